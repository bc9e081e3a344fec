import type { Diagnostic, Position } from "../../base/diagnostics/diagnostic.js";
import { splitPath } from "../../base/values/path.js";
import { type Key, Opaque, type Value } from "../../base/values/value.js";
import type { Layers, ReferencedEntry } from "../merge/layers.js";
import type { ListJoin } from "../merge/list-join.js";
import type { WrittenScalar } from "./written-scalar.js";

/** A value that depends on the rest of a node. Whatever holds none of these is finished, and is never walked. */
export type Pending =
  Expression | PendingMap | PendingList | Marked | RepeatedKey | Layers | ListJoin | ReferencedEntry;

/** A scalar, or a part of one, that means more than its text. */
export type Expression =
  Reference | UnclosedReference | Interpolation | Query | MalformedQuery | PrintedSecret | Sealed;

/** A scalar whose value depends on who asks, and with which keys. expand/unsealer.ts decides. */
export type Sealed = Concealed | PgpText | AnsibleText;

export type Unresolved = Value | Pending;
export type UnresolvedMap = ReadonlyMap<Key, Unresolved>;

/** Each member of `Pending` extends this, so that one test tells them all from finished values. */
export abstract class PendingBase {
  abstract readonly kind: Pending["kind"];
}

abstract class ExpressionBase extends PendingBase {
  constructor(
    readonly written: string,
    readonly scalar: WrittenScalar,
  ) {
    super();
  }

  position(): Position {
    return this.scalar.position();
  }
}

export type Part = string | Expression;

/** As much of a path as is surely keys. What follows may be a value, as in the shell's `${PASSWORD:-hunter2}`. */
function keysAtStart(path: string): string {
  return /^ *[\p{L}\p{M}\p{N}_./@-]*(?::[\p{L}\p{N}_./@][\p{L}\p{M}\p{N}_./@-]*)*(?: +$)?/u.exec(path)?.[0] ?? "";
}

export class Reference extends ExpressionBase {
  readonly kind = "reference";
  /** The path as one string, where no nested reference makes it vary. It is equal for references to one place. */
  readonly fixedPath: string | undefined;
  private keys: readonly string[] | undefined;

  constructor(
    written: string,
    scalar: WrittenScalar,
    /** Where it starts in the scalar. */
    private readonly index: number,
    readonly path: readonly Part[],
    readonly fallback: Unresolved | undefined,
    /** Whether it stands where another tool's `${ }` could: in a value, in a dialect that lets such text be. */
    readonly mayBeForeign: boolean = false,
  ) {
    super(written, scalar);
    this.fixedPath = path.every((part) => typeof part === "string") ? path.join("") : undefined;
  }

  /** The keys of `fixedPath`. Most references are overridden or repeat another, and are never asked for them. */
  get segments(): readonly string[] | undefined {
    if (this.fixedPath !== undefined) this.keys ??= splitPath(this.fixedPath);
    return this.keys;
  }

  override position(): Position {
    return this.scalar.positionOf(this.written, this.index);
  }

  /** Its path as a message may give it: with no default, and nothing of a secret. */
  get shownPath(): string {
    if (this.scalar.isSecret) return "(hidden)";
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

/** A `${` or `$<` and a path, with nothing to close it. It is text, and a slip only if that path exists. */
export class UnclosedReference extends ExpressionBase {
  readonly kind = "unclosed";

  constructor(
    written: string,
    scalar: WrittenScalar,
    private readonly index: number,
    readonly segments: readonly string[],
  ) {
    super(written, scalar);
  }

  override position(): Position {
    return this.scalar.positionOf(this.written, this.index);
  }
}

/** Text with references, or with escaped ones, which templates see as written. */
export class Interpolation extends ExpressionBase {
  readonly kind = "interpolation";

  constructor(
    written: string,
    scalar: WrittenScalar,
    readonly parts: readonly Part[],
  ) {
    super(written, scalar);
  }
}

/** A secret, an encrypted value that was not opened, or what a template could not know. */
export class Concealed extends ExpressionBase {
  readonly kind = "concealed";

  constructor(
    readonly value: Opaque,
    scalar: WrittenScalar,
  ) {
    super(String(value), scalar);
  }
}

/** Text with PGP messages in it. */
export class PgpText extends ExpressionBase {
  readonly kind = "pgp";

  constructor(
    written: string,
    scalar: WrittenScalar,
    readonly parts: readonly Part[],
  ) {
    super(written, scalar);
  }
}

/** Text under Ansible's `!vault` or `!unsafe`. */
export class AnsibleText extends ExpressionBase {
  readonly kind = "ansible";

  constructor(
    written: string,
    scalar: WrittenScalar,
    readonly tag: "vault" | "unsafe",
  ) {
    super(written, scalar);
  }
}

/**
 * Text with a `$` in it that a template built from a secret. A `${` from a password means nothing, and one beside it is
 * a reference, so the text is parsed only once the node's passwords are known.
 */
export class PrintedSecret extends ExpressionBase {
  readonly kind = "printed secret";

  constructor(
    written: string,
    scalar: WrittenScalar,
    /** Throws a `TreeError`. */
    readonly parse: (stretch: string) => Unresolved,
  ) {
    super(written, scalar);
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

export interface ParsedQuery {
  /** The export to collect from each node. Without one, the answer lists the nodes. */
  readonly collect: string | undefined;
  readonly tests: readonly QueryTest[];
  readonly allEnvironments: boolean;
  readonly ignoreErrors: boolean;
}

/** `$[ ... ]`, over other nodes' exports. */
export class Query extends ExpressionBase {
  readonly kind = "query";

  constructor(
    written: string,
    scalar: WrittenScalar,
    private readonly index: number,
    readonly question: ParsedQuery,
  ) {
    super(written, scalar);
  }

  override position(): Position {
    return this.scalar.positionOf(this.written, this.index);
  }
}

/** A query with a slip in it. That fails only the nodes that need its value. */
export class MalformedQuery extends ExpressionBase {
  readonly kind = "malformed query";

  constructor(
    written: string,
    scalar: WrittenScalar,
    readonly faults: readonly Diagnostic[],
    /** What it gives where the rules let it pass. */
    readonly asText: Unresolved,
  ) {
    super(written, scalar);
  }
}

export class PendingMap extends PendingBase {
  readonly kind = "map";

  constructor(readonly entries: UnresolvedMap) {
    super();
  }
}

export class PendingList extends PendingBase {
  readonly kind = "list";

  constructor(readonly items: readonly Unresolved[]) {
    super();
  }
}

export type Effect = "replace" | "append" | "remove" | "final";

/** A key's value with an instruction for the merge: a tag, a `^`, or a prefix on the key. */
export class Marked extends PendingBase {
  readonly kind = "marked";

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
export class RepeatedKey extends PendingBase {
  readonly kind = "repeated key";

  constructor(
    readonly holder: UnresolvedMap,
    readonly key: Key,
    readonly values: readonly Unresolved[],
  ) {
    super();
  }
}

export function mapOf(entries: UnresolvedMap): Unresolved {
  for (const value of entries.values()) if (isPending(value)) return new PendingMap(entries);
  return entries as Value;
}

export function listOf(items: readonly Unresolved[]): Unresolved {
  return items.some((item) => isPending(item)) ? new PendingList(items) : (items as Value);
}

export function entriesOf(value: Unresolved | undefined): UnresolvedMap | undefined {
  return value instanceof PendingMap ? value.entries : value instanceof Map ? value : undefined;
}

export function itemsOf(value: Unresolved | undefined): readonly Unresolved[] | undefined {
  return value instanceof PendingList ? value.items : Array.isArray(value) ? value : undefined;
}

export function isPending(value: unknown): value is Pending {
  return value instanceof PendingBase;
}

export function isExpression(value: unknown): value is Expression {
  return value instanceof ExpressionBase;
}

/** Whether a value may turn out to be a map, a list or a scalar, so that it must be looked up before it can merge. */
export function isIndirect(value: Unresolved): boolean {
  if (!isPending(value)) return false;
  switch (value.kind) {
    case "reference":
    case "query":
    case "malformed query":
    case "printed secret":
    case "referenced entry":
      return true;
    case "unclosed":
    case "interpolation":
    case "concealed":
    case "pgp":
    case "ansible":
    case "map":
    case "list":
    case "list join":
    case "layers":
    case "marked":
    case "repeated key":
      return false;
  }
}

/** Whether a value is surely a scalar, though it is still to be worked out. */
export function isScalarExpression(value: Unresolved): boolean {
  return isExpression(value) && !isIndirect(value);
}
