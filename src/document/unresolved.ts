import type { Position } from "../diagnostics/diagnostic.js";
import type { Source } from "../diagnostics/source.js";
import { intern } from "../values/intern.js";
import { splitPath } from "../values/path.js";
import { MapSkeleton } from "../values/skeleton.js";
import type { Key, Value } from "../values/value.js";

/** A value that depends on the rest of a node. Whatever holds none of these is finished, and is never walked. */
export abstract class Pending {
  // Only for the type checker, to which any value would otherwise fit an empty class.
  declare protected readonly pending: true;
}

export type Unresolved = Value | Pending;
export type UnresolvedMap = ReadonlyMap<Key, Unresolved>;

/** One scalar in a file. The references written in it share it, which is how one knows its own key. */
export class Site {
  constructor(
    readonly source: Source,
    readonly offset: number,
    private readonly length: number,
  ) {}

  /** The place of `written` inside the scalar, which may span many lines. */
  position(written: string = ""): Position {
    const reach = this.source.text.slice(this.offset, this.offset + 8 * this.length + 80);
    return this.source.position(this.offset + Math.max(0, reach.indexOf(written)));
  }
}

/** A scalar, or a part of one, that the reference syntax gave a meaning. */
export abstract class Expression extends Pending {
  constructor(
    readonly written: string,
    readonly site: Site,
  ) {
    super();
  }

  position(): Position {
    return this.site.position(this.written);
  }
}

export type Part = string | Reference | Query;

export class Reference extends Expression {
  /** The path, where no nested reference makes it vary. */
  readonly segments: readonly string[] | undefined;

  constructor(
    written: string,
    site: Site,
    readonly path: readonly Part[],
    readonly fallback: Unresolved | undefined,
  ) {
    super(written, site);
    this.segments = path.every((part) => typeof part === "string") ? splitPath(path.join("")).map(intern) : undefined;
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

export interface QueryTest {
  /** How this test joins the outcome of those before it. */
  readonly joiner: "and" | "or";
  readonly exported: string;
  readonly equal: boolean;
  /** A `self:` operand is a reference. */
  readonly against: Value | Reference;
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
    readonly question: Question,
  ) {
    super(written, site);
  }
}

/** The values that a map or list has had, for resolve/expand/shared-values.ts. It changes no answer. */
export interface History {
  readonly variants: { readonly inputs: readonly Value[]; readonly value: Value }[];
  hits: number;
}

export class PendingMap extends Pending {
  /** Its holes are the keys whose values are pending, and `openValues` are those values. */
  readonly skeleton: MapSkeleton;
  readonly openValues: Pending[] = [];
  history: History | "seen" | undefined;

  constructor(readonly entries: UnresolvedMap) {
    super();
    const holes: Key[] = [];
    entries.forEach((value, key) => {
      if (!(value instanceof Pending)) return;
      holes.push(key);
      this.openValues.push(value);
    });
    this.skeleton = new MapSkeleton(entries, holes);
  }
}

export class PendingList extends Pending {
  history: History | "seen" | undefined;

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
