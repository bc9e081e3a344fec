import type { Diagnostic, Position } from "../../base/diagnostics/diagnostic.js";
import { intern } from "../../base/values/intern.js";
import { splitPath } from "../../base/values/path.js";
import { MapSkeleton } from "../../base/values/skeleton.js";
import { type Key, Opaque, type Value } from "../../base/values/value.js";
import type { Site } from "./site.js";

/** A value that depends on the rest of a node. Whatever holds none of these is finished, and is never walked. */
export abstract class Pending {
  // Only for the type checker, to which any value would otherwise fit an empty class.
  declare protected readonly pending: true;
}

export type Unresolved = Value | Pending;
export type UnresolvedMap = ReadonlyMap<Key, Unresolved>;

/** A scalar, or a part of one, that means more than its text. */
export abstract class Expression extends Pending {
  constructor(
    readonly written: string,
    readonly site: Site,
  ) {
    super();
  }

  position(): Position {
    return this.site.position();
  }
}

export type Part = string | Expression;

/** As much of a path as is surely keys. What follows may be a value, as in the shell's `${PASSWORD:-hunter2}`. */
function keysAtStart(path: string): string {
  return /^[\p{L}\p{M}\p{N}_./@-]*(?::[\p{L}\p{N}_./@][\p{L}\p{M}\p{N}_./@-]*)*/u.exec(path)?.[0] ?? "";
}

export class Reference extends Expression {
  /** The path, where no nested reference makes it vary. */
  readonly segments: readonly string[] | undefined;
  /** The same path as one string, which is equal for references to one place. */
  readonly fixedPath: string | undefined;

  constructor(
    written: string,
    site: Site,
    /** Where it starts in the scalar. */
    private readonly index: number,
    readonly path: readonly Part[],
    readonly fallback: Unresolved | undefined,
    /** Whether it stands where another tool's `${ }` could: in a value, in a dialect that lets such text be. */
    readonly mayBeForeign: boolean = false,
  ) {
    super(written, site);
    this.fixedPath = path.every((part) => typeof part === "string") ? intern(path.join("")) : undefined;
    this.segments = this.fixedPath === undefined ? undefined : splitPath(this.fixedPath);
  }

  override position(): Position {
    return this.site.positionOf(this.written, this.index);
  }

  /** Its path as a message may give it: with no default, and nothing of a secret. */
  get shownPath(): string {
    if (this.site.isSecret) return "(hidden)";
    let shown = "";
    for (const part of this.path) {
      if (typeof part !== "string") {
        shown += part instanceof Reference ? part.shown : "...";
        continue;
      }
      const keys = keysAtStart(part);
      if (keys !== part && `${keys}:` !== part) return `${shown}${keys}...`;
      shown += part;
    }
    return shown;
  }

  get shown(): string {
    return this.written.startsWith("$<") ? `$<${this.shownPath}>` : `\${${this.shownPath}}`;
  }
}

/** Text with references, or with escaped ones, which templates see as written. */
export class Interpolation extends Expression {
  constructor(
    written: string,
    site: Site,
    readonly parts: readonly Part[],
  ) {
    super(written, site);
  }
}

/** A scalar whose value depends on who asks, and with which keys. expand/unsealer.ts decides. */
export abstract class Sealed extends Expression {}

/** A secret, an encrypted value that was not opened, or what a template could not know. */
export class Concealed extends Sealed {
  constructor(
    readonly value: Opaque,
    site: Site,
  ) {
    super(String(value), site);
  }
}

/** Text with PGP messages in it. */
export class PgpText extends Sealed {
  constructor(
    written: string,
    site: Site,
    readonly parts: readonly Part[],
  ) {
    super(written, site);
  }
}

/** Text under Ansible's `!vault` or `!unsafe`. */
export class AnsibleText extends Sealed {
  constructor(
    written: string,
    site: Site,
    readonly tag: "vault" | "unsafe",
  ) {
    super(written, site);
  }
}

/**
 * Text with a `$` in it that a template built from a secret. A `${` from a password means nothing, and one beside it is
 * a reference, so the text is parsed only once the node's passwords are known.
 */
export class PrintedSecret extends Expression {
  constructor(
    written: string,
    site: Site,
    /** Throws a `TreeError`. */
    readonly parse: (stretch: string) => Unresolved,
  ) {
    super(written, site);
  }
}

/** Whether not even the type of a value is known. */
export function isUnknown(value: unknown): boolean {
  const opaque = value instanceof Concealed ? value.value : value;
  return opaque instanceof Opaque && (opaque.reason === "unknown" || opaque.reason === "failed");
}

export interface QueryTest {
  /** How this test joins the outcome of those before it. */
  readonly joiner: "and" | "or";
  readonly exported: string;
  readonly equal: boolean;
  /** A `self:` operand is a reference. */
  readonly against: Unresolved;
}

export interface Question {
  /** The export to collect from each node. Without one, the answer lists the nodes. */
  readonly collect: string | undefined;
  readonly tests: readonly QueryTest[];
  readonly allEnvironments: boolean;
  readonly ignoreErrors: boolean;
}

/** `$[ ... ]`, over other nodes' exports. */
export class Query extends Expression {
  constructor(
    written: string,
    site: Site,
    private readonly index: number,
    readonly question: Question,
  ) {
    super(written, site);
  }

  override position(): Position {
    return this.site.positionOf(this.written, this.index);
  }
}

/** A query with a slip in it. That fails only the nodes that need its value. */
export class MalformedQuery extends Expression {
  constructor(
    written: string,
    site: Site,
    readonly faults: readonly Diagnostic[],
    /** What it gives where the rules let it pass. */
    readonly asText: Unresolved,
  ) {
    super(written, site);
  }
}

export class PendingMap extends Pending {
  /** Its holes are the keys whose values are pending, and `openValues` are those values. */
  readonly skeleton: MapSkeleton;
  readonly openValues: readonly Pending[];
  /** Whether any node has expanded it, for expand/shared-values.ts. It changes no answer. */
  seen = false;

  constructor(readonly entries: UnresolvedMap) {
    super();
    const holes: Key[] = [];
    const openValues: Pending[] = [];
    entries.forEach((value, key) => {
      if (!(value instanceof Pending)) return;
      holes.push(key);
      openValues.push(value);
    });
    // A copy has no room to grow. With that room, these two lists would be a fifth of what a file weighs.
    this.openValues = openValues.slice();
    this.skeleton = new MapSkeleton(entries, holes.slice());
  }
}

export class PendingList extends Pending {
  seen = false;

  constructor(readonly items: readonly Unresolved[]) {
    super();
  }
}

export type Effect = "replace" | "append" | "remove" | "final";

/** A key's value with an instruction for the merge: a tag, a `^`, or a prefix on the key. */
export class Marked extends Pending {
  constructor(
    readonly effect: Effect | undefined,
    readonly value: Unresolved,
    /** The list's `!remove` entries. */
    readonly removals: readonly Unresolved[] = [],
  ) {
    super();
  }
}

/** One map's values for `k`, `~k` and `=k`, which reclass merges in the order written. */
export class RepeatedKey extends Pending {
  constructor(
    readonly holder: UnresolvedMap,
    readonly key: Key,
    readonly values: readonly Unresolved[],
  ) {
    super();
  }
}

export function mapOf(entries: UnresolvedMap): Unresolved {
  for (const value of entries.values()) if (value instanceof Pending) return new PendingMap(entries);
  return entries as Value;
}

export function listOf(items: readonly Unresolved[]): Unresolved {
  return items.some((item) => item instanceof Pending) ? new PendingList(items) : (items as Value);
}

export function entriesOf(value: Unresolved | undefined): UnresolvedMap | undefined {
  return value instanceof PendingMap ? value.entries : value instanceof Map ? value : undefined;
}

export function itemsOf(value: Unresolved | undefined): readonly Unresolved[] | undefined {
  return value instanceof PendingList ? value.items : Array.isArray(value) ? value : undefined;
}

/** Whether an expression may give a map or a list, and not only a scalar. */
export function isIndirectExpression(value: Unresolved): boolean {
  return (
    value instanceof Reference ||
    value instanceof Query ||
    value instanceof MalformedQuery ||
    value instanceof PrintedSecret
  );
}
