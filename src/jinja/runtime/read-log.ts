/**
 * The key paths that a template reads from the pillar, also by way of variables, loops, copies and merges.
 *
 * Each list and dict has trails: the paths in the pillar that it was found at, or that were merged into it. Reading a key
 * of it is a read of that key at the end of each trail, and the value that is found has those longer trails. So in
 *
 *     {% set app = salt['grains.filter_by'](defaults, merge=pillar.app.lookup) %}
 *     {{ app.port }}
 *
 * `app.port` reads app:lookup:port. That is listed as a miss if the pillar has no such key, though the defaults have one.
 */

import type { Position } from "../../base/diagnostics/diagnostic.js";
import { keyIn } from "../../base/values/keys.js";
import type { Lookup } from "../../base/values/lookup.js";
import { isList, isMap, isScalar, type Key, type Value } from "../../base/values/value.js";
import type { Spot } from "../python/fuel.js";
import { PythonObject, type PyValue } from "../python/objects.js";
import { rangeAt } from "../syntax/extent.js";

/**
 * What a template did with a value. A list or a dict is a `step` if it was only held, tested or merged, and a `loop` if
 * the template went through its entries. One that was printed or computed with is `whole`, and so is any other value.
 */
export type ReadUse = "step" | "loop" | "whole";

export interface TrackedRead {
  /** The keys, and the indexes of lists, from the top. */
  readonly path: readonly Key[];
  /** As the context gave it, so a secret is still `Opaque`. Undefined if the path leads to nothing. */
  readonly value: Value | undefined;
  readonly use: ReadUse;
  readonly position: Position;
  /** For a list or a dict that a tag printed, as it is or through filters: where that text starts in the output. */
  readonly printedAt?: number;
}

export interface Trail {
  readonly path: readonly Key[];
  readonly spot: Spot;
  /** Undefined for as long as the template has not asked for this value by its key, and has made no use of it. */
  use: ReadUse | undefined;
  /** A step to a deeper key is not listed, as `db` is not in `pillar.db.port`. */
  leadsFurther: boolean;
}

/** The lists and dicts that one tag printed. */
export interface PrintedTrails {
  readonly offset: number;
  readonly trails: readonly Trail[];
}

/** A dict that hundreds of others were merged into would multiply every read of it. */
const MOST_TRAILS = 32;

function isContainer(value: PyValue | undefined): value is PyValue[] | Map<PyValue, PyValue> {
  return Array.isArray(value) || value instanceof Map;
}

export class ReadLog {
  /** By spot and path, so that a loop lists a read once. */
  private readonly trails = new Map<string, Trail>();
  /** One shared list or dict may lie at many paths, so only the last that it was reached by count. */
  private readonly reached = new Map<PyValue, readonly Trail[]>();
  private readonly merged = new Map<PyValue, readonly Trail[]>();
  private readonly topValues = new Map<Key, Value | undefined>();
  /** The trails of the operands of the print that is running, which are not yet marked as used. */
  private printing: Trail[] | undefined;
  private readonly printed = new Set<Trail>();

  constructor(private readonly pillar: Lookup) {}

  /** `container` stands for what the pillar has at each of the paths. */
  track(container: PyValue, paths: readonly (readonly Key[])[], spot: Spot): void {
    if (isContainer(container))
      this.merged.set(
        container,
        paths.map((path) => this.trailTo(path, spot)),
      );
  }

  /** The template asked `owner` for `key`, and got `member`. If there was none, it would have gone on to `rest`. */
  lookedUp(owner: PyValue, key: Key, member: PyValue | undefined, spot: Spot, rest: readonly Key[] = []): void {
    const parents = this.trailsOf(owner);
    if (parents.length === 0) return;
    // What an index from the end finds depends on the whole list.
    const isFromEnd = Array.isArray(owner) && typeof key === "number" && key < 0;
    const trails = parents.map((parent) => {
      parent.leadsFurther = true;
      if (isFromEnd) parent.use = "whole";
      const trail = this.trailTo([...parent.path, isFromEnd ? owner.length + key : key, ...rest], spot);
      trail.use ??= isContainer(member) ? "step" : "whole";
      return trail;
    });
    if (isContainer(member)) this.reached.set(member, trails);
  }

  /** The template goes through the entries of `container`. */
  opened(container: PyValue, spot: Spot): void {
    const parents = this.trailsOf(container);
    if (parents.length === 0 || !isContainer(container)) return;
    for (const parent of parents) if (parent.use !== "whole") parent.use = "loop";
    for (const [key, member] of container.entries()) {
      if (!isContainer(member) || !isScalar(key)) continue;
      this.reached.set(
        member,
        parents.map(({ path }) => this.trailTo([...path, key], spot)),
      );
    }
  }

  mergedInto(target: PyValue, source: PyValue): void {
    const more = this.trailsOf(source);
    if (more.length === 0) return;
    this.merged.set(target, [...new Set([...(this.merged.get(target) ?? []), ...more])].slice(-MOST_TRAILS));
  }

  /** The template computes with `operand`, and so with all that it holds. */
  usedWhole(operand: PyValue): void {
    if (typeof operand !== "object" || operand === null) return;
    const values = new Set<PyValue>([operand]);
    for (const value of values) {
      const trails = this.trailsOf(value);
      if (value === operand && this.printing !== undefined) this.printing.push(...trails);
      else for (const trail of trails) trail.use = "whole";
      // The trails of a value from the pillar cover all that is inside it, unless more was merged in.
      if (trails.length > 0 && !this.merged.has(value)) continue;
      const members = isContainer(value) ? value.values() : value instanceof PythonObject ? value.contents() : [];
      for (const member of members)
        if (typeof member === "object" && !this.isCovered(member, trails)) values.add(member);
    }
  }

  /** Runs a print, and gives the trails of the lists and dicts that it used whole. */
  duringPrint(print: () => void): readonly Trail[] {
    const outer = this.printing;
    const trails: Trail[] = [];
    this.printing = trails;
    try {
      print();
    } finally {
      this.printing = outer;
      for (const trail of trails) this.printed.add(trail);
    }
    return trails;
  }

  /** `prints` are those that have reached the output. */
  reads(prints: readonly PrintedTrails[]): TrackedRead[] {
    const inOutput = new Set(prints.flatMap(({ trails }) => trails));
    const listed = [...this.trails.values()].flatMap((trail) => {
      const use = this.printed.has(trail) && !inOutput.has(trail) ? "whole" : trail.use;
      const isImplied = use === "step" && (trail.leadsFurther || inOutput.has(trail));
      return use === undefined || isImplied ? [] : this.readOf(trail, use);
    });
    const printed = prints.flatMap(({ offset, trails }) =>
      [...new Set(trails)].map((trail) => ({ ...this.readOf(trail, "whole"), printedAt: offset })),
    );
    return [...listed, ...printed];
  }

  /** The last read at a spot, if it missed. */
  missAt({ source, at }: Spot): TrackedRead | undefined {
    const trail = [...this.trails.values()].findLast(({ spot }) => spot.source === source && spot.at === at);
    const read = trail && this.readOf(trail, "whole");
    return read?.value === undefined ? read : undefined;
  }

  private trailsOf(value: PyValue): readonly Trail[] {
    const [reached = [], merged] = [this.reached.get(value), this.merged.get(value)];
    return merged === undefined ? reached : [...new Set([...reached, ...merged])];
  }

  /** Whether a member has trails, and each of them only goes on from one of its owner's. */
  private isCovered(member: PyValue, owners: readonly Trail[]): boolean {
    const trails = this.trailsOf(member);
    const goesOn = ({ path }: Trail): boolean =>
      owners.some((owner) => owner.path.every((key, depth) => key === path[depth]));
    return trails.length > 0 && trails.every(goesOn);
  }

  private trailTo(path: readonly Key[], spot: Spot): Trail {
    const identity = `${spot.source.file}\0${spot.at}\0${path.join("\0")}`;
    const trail = this.trails.get(identity) ?? { path, spot, use: undefined, leadsFurther: false };
    this.trails.set(identity, trail);
    return trail;
  }

  private readOf({ path, spot }: Trail, use: ReadUse): TrackedRead {
    return { path, value: this.valueAt(path), use, position: rangeAt(spot.source, spot.at) };
  }

  private valueAt([top, ...keys]: readonly Key[]): Value | undefined {
    if (top === undefined) return this.pillar.all();
    if (!this.topValues.has(top)) this.topValues.set(top, this.pillar.get(top));
    let value = this.topValues.get(top);
    for (const key of keys) {
      if (isMap(value)) value = value.get(keyIn(value, key));
      else value = isList(value) && typeof key === "number" ? value[key] : undefined;
    }
    return value;
  }
}
