import { closest } from "../diagnostics/suggest.js";
import {
  Expression,
  entriesOf,
  itemsOf,
  Marked,
  Pending,
  PendingMap,
  type Reference,
  type Site,
  type Unresolved,
} from "../document/unresolved.js";
import { ABSENT, type Absent, Layers, ReferencedEntry } from "../merge/layers.js";
import { ListJoin } from "../merge/list-join.js";
import { segmentIndex, segmentKey } from "../values/path.js";
import { pythonStr } from "../values/python.js";
import { isScalar, type Scalar } from "../values/value.js";
import { FAILED } from "./evaluation.js";

export interface Walker {
  open(value: Unresolved): Unresolved | Absent;
  isCollapsing(layers: Layers): boolean;
  /** Whether a path may end in a list index. */
  readonly endsInLists: boolean;
}

/** How far a path got. */
export class Missing {
  constructor(
    private readonly segments: readonly string[],
    private readonly reached: number,
    private readonly holder: Unresolved | Absent,
    readonly ownKey: boolean = false,
  ) {}

  /** Whether the path stopped at a map that lacks its next key. */
  get lacksKey(): boolean {
    return !this.ownKey && (this.holder === ABSENT || entriesOf(this.holder) !== undefined);
  }

  help(): string | undefined {
    if (this.ownKey) return "it names the very key that holds it";
    const before = this.segments.slice(0, this.reached);
    const entries = this.holder === ABSENT ? undefined : entriesOf(this.holder);
    const near = closest(this.segments[this.reached] ?? "", Array.from(entries?.keys() ?? [], pythonStr));
    if (near !== undefined)
      return `did you mean "${[...before, near, ...this.segments.slice(this.reached + 1)].join(":")}"?`;
    return before.length === 0 ? undefined : `"${before.join(":")}" has no "${this.segments[this.reached]}" in it`;
  }
}

function childOf(holder: Unresolved, segment: string): Unresolved | undefined {
  const entries = entriesOf(holder);
  if (entries !== undefined) {
    const found = entries.get(segment);
    return found === undefined ? entries.get(segmentKey(entries, segment)) : found;
  }
  const index = segmentIndex(segment);
  if (index === undefined) return undefined;
  return holder instanceof ListJoin ? holder.entryAt(index)?.value : itemsOf(holder)?.[index];
}

/** Whether a key's value is the scalar at `site`, be it reached directly or through a referenced map. */
function holds(key: Unresolved, site: Site, walker: Walker): boolean {
  if (key instanceof Expression) return key.site === site;
  const values = new Set([key]);
  for (const value of values) {
    if (value instanceof Expression && value.site === site) return true;
    if (value instanceof Marked) values.add(value.value);
    else if (value instanceof ReferencedEntry) values.add(value.target);
    else if (value instanceof Layers) {
      for (const layer of walker.isCollapsing(value) ? value.layers : value.layers.slice(-1)) values.add(layer.value);
    }
  }
  return false;
}

/** The unexpanded value at a path. A reference written at `site` cannot pass through the key that holds it. */
export function locate(
  root: Unresolved,
  segments: readonly string[],
  walker: Walker,
  site?: Site,
): Unresolved | Missing {
  let value = root;
  for (let index = 0; index < segments.length; index++) {
    const holder = value instanceof Pending && !(value instanceof PendingMap) ? walker.open(value) : value;
    if (holder === FAILED) return FAILED;
    const barred = holder === ABSENT || (!walker.endsInLists && index === segments.length - 1 && !entriesOf(holder));
    const child = barred ? undefined : childOf(holder, segments[index] ?? "");
    if (child === undefined) return new Missing(segments, index, holder);
    if (site !== undefined && child instanceof Pending && holds(child, site, walker))
      return new Missing(segments, index, holder, true);
    value = child;
  }
  return mayBeRemoved(value) && walker.open(value) === ABSENT
    ? new Missing(segments, segments.length - 1, ABSENT)
    : value;
}

/** The scalar that a reference names, if nothing on the way to it is undecided. */
export function plainTarget(root: Unresolved, { segments }: Reference): Scalar | undefined {
  if (segments === undefined) return undefined;
  let value: Unresolved | undefined = root;
  for (const segment of segments) value = entriesOf(value)?.get(segment);
  return isScalar(value) ? value : undefined;
}

function mayBeRemoved(value: Unresolved): boolean {
  if (value instanceof Marked || value instanceof ReferencedEntry) return true;
  const last = value instanceof Layers ? value.layers.at(-1) : undefined;
  return last !== undefined && (last.effect === "remove" || last.value instanceof ReferencedEntry);
}
