import { closest } from "../../base/diagnostics/suggest.js";
import { Annotation } from "../../base/values/annotation.js";
import { joinPath, segmentIndex, segmentKey } from "../../base/values/path.js";
import { pythonStr } from "../../base/values/python.js";
import { nearSpelling } from "../document/near-spelling.js";
import {
  Concealed,
  entriesOf,
  isExpression,
  isPending,
  isUnknown,
  itemsOf,
  Marked,
  PendingList,
  PendingMap,
  type Unresolved,
} from "../document/unresolved.js";
import type { WrittenScalar } from "../document/written-scalar.js";
import type { Collapsed } from "../merge/collapse.js";
import { ABSENT, type Absent, type Layer, Layers, ReferencedEntry } from "../merge/layers.js";
import { ListJoin } from "../merge/list-join.js";

/** What following a path asks of the expander. */
export interface Walker {
  open(value: Unresolved): Unresolved | Absent;
  outcome(layers: Layers): Collapsed | undefined;
  isCollapsing(layers: Layers): boolean;
  /** Whether a path may end in a list index. */
  readonly endsInLists: boolean;
}

/** How far a path got. */
export class Missing {
  constructor(
    readonly segments: readonly string[],
    /** How many of the segments exist. */
    readonly reached: number,
    private readonly holder: Unresolved | Absent,
    readonly ownKey: boolean = false,
  ) {}

  /** Whether the path stopped at a map that lacks its next key. */
  get lacksKey(): boolean {
    return !this.ownKey && (this.holder === ABSENT || entriesOf(this.holder) !== undefined);
  }

  /** The path that was surely meant, if one key of it is a slip of the finger. */
  nearPath(): string | undefined {
    return this.mended(nearSpelling);
  }

  /** Why nothing was found, or what may have been meant. */
  explanation(): string | undefined {
    if (this.ownKey) return "it names the very key that holds it";
    const meant = this.mended(closest);
    if (meant !== undefined) return `did you mean "${meant}"?`;
    const before = joinPath(this.segments.slice(0, this.reached));
    return this.reached === 0 ? undefined : `"${before}" has no "${this.segments[this.reached]}" in it`;
  }

  private mended(pick: typeof closest): string | undefined {
    const entries = this.ownKey || this.holder === ABSENT ? undefined : entriesOf(this.holder);
    const near = pick(this.segments[this.reached] ?? "", Array.from(entries?.keys() ?? [], pythonStr));
    return near === undefined
      ? undefined
      : joinPath(this.segments.map((each, at) => (at === this.reached ? near : each)));
  }
}

/** SOPS writes a string of one byte so. */
const ONE_CHARACTER = /^ENC\[AES256_GCM,data:..==,.*,type:str\]$/;

/** An entry that is still encrypted and may be the `^` of its list. Without the key, no index into that list is known. */
function hiddenCaretIn(list: Unresolved): Unresolved | undefined {
  const firsts = list instanceof ListJoin ? list.parts.map(({ entries }) => entries[0]?.value) : [itemsOf(list)?.[0]];
  return firsts
    .map((first) => (first instanceof ReferencedEntry ? first.target : first))
    .find((first) => first instanceof Concealed && ONE_CHARACTER.test(String(first.value.content)));
}

function childOf(holder: Unresolved, segment: string): Unresolved | undefined {
  const entries = entriesOf(holder);
  if (entries !== undefined) {
    const found = entries.get(segment);
    return found === undefined ? entries.get(segmentKey(entries, segment)) : found;
  }
  const index = segmentIndex(segment);
  if (index === undefined) return undefined;
  return (
    hiddenCaretIn(holder) ?? (holder instanceof ListJoin ? holder.entryAt(index)?.value : itemsOf(holder)?.[index])
  );
}

/** Whether a key's value is `scalar`, be it reached directly or through a referenced map. */
function isScalarAt(scalar: WrittenScalar, key: Unresolved, walker: Walker): boolean {
  if (isExpression(key)) return key.scalar === scalar;
  const values = new Set<Unresolved>([key]);
  for (const value of values) {
    if (isExpression(value) && value.scalar === scalar) return true;
    if (value instanceof Marked) values.add(value.value);
    else if (value instanceof ReferencedEntry) values.add(value.target);
    else if (value instanceof Layers) {
      for (const layer of walker.isCollapsing(value) ? value.layers : value.layers.slice(-1)) values.add(layer.value);
    }
  }
  return false;
}

/** The scalars with references at any depth of a list. */
class ScalarsWithin extends Annotation {
  readonly #scalars = new Set<WrittenScalar>();

  constructor(list: PendingList) {
    super(list);
    const values = new Set<Unresolved>([list]);
    for (const value of values) {
      if (isExpression(value)) this.#scalars.add(value.scalar);
      else if (value instanceof Marked) values.add(value.value);
      else if (value instanceof PendingMap) for (const inner of value.entries.values()) values.add(inner);
      else if (value instanceof PendingList) for (const inner of value.items) values.add(inner);
    }
  }

  static has(value: Unresolved, scalar: WrittenScalar): boolean {
    return value instanceof PendingList && (#scalars in value ? value : new ScalarsWithin(value)).#scalars.has(scalar);
  }
}

/** Whether a key's value is a list that holds `scalar`, as in `command: [sh, -c, "${command}"]`. */
function isListAround(scalar: WrittenScalar, key: Unresolved, walker: Walker): boolean {
  if (key instanceof ReferencedEntry) return isListAround(scalar, key.target, walker);
  if (!(key instanceof Layers)) return ScalarsWithin.has(key instanceof Marked ? key.value : key, scalar);
  const isAround = ({ value }: Layer): boolean => isListAround(scalar, value, walker);
  if (!key.layers.some(isAround)) return false;
  // Through an alias, the scalar can also stand in a layer that is overridden.
  return walker.isCollapsing(key) || (walker.outcome(key)?.run.some(isAround) ?? false);
}

/**
 * The unexpanded value at a path. A reference written in `scalar` cannot pass through the key that holds it, nor end at
 * the list that does. A path into an unknown value gives that value.
 */
export function locate(
  root: Unresolved,
  segments: readonly string[],
  walker: Walker,
  scalar?: WrittenScalar,
): Unresolved | Missing {
  let value = root;
  for (let index = 0; index < segments.length; index++) {
    const holder = isPending(value) && !(value instanceof PendingMap) ? walker.open(value) : value;
    if (holder === ABSENT) return new Missing(segments, index, holder);
    const isLast = index === segments.length - 1;
    const isBarred = isLast && !walker.endsInLists && !entriesOf(holder);
    const child = isBarred ? undefined : childOf(holder, segments[index] ?? "");
    if (child === undefined) return isUnknown(holder) ? holder : new Missing(segments, index, holder);
    if (scalar !== undefined && isPending(child)) {
      const isOwnKey = isScalarAt(scalar, child, walker) || (isLast && isListAround(scalar, child, walker));
      if (isOwnKey) return new Missing(segments, index, holder, true);
    }
    value = child;
  }
  const isRemoved = mayBeRemoved(value) && walker.open(value) === ABSENT;
  return isRemoved ? new Missing(segments, segments.length - 1, ABSENT) : value;
}

function mayBeRemoved(value: Unresolved): boolean {
  if (value instanceof Marked || value instanceof ReferencedEntry) return true;
  const last = value instanceof Layers ? value.layers.at(-1) : undefined;
  return last !== undefined && (last.effect === "remove" || last.value instanceof ReferencedEntry);
}
