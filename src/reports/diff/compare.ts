import { equal, fingerprint } from "../../base/values/equality.js";
import { isList, isMap, type Key, Opaque, type Value, type ValueList, type ValueMap } from "../../base/values/value.js";
import type { ChangeOf, Edit, NodeSection } from "./difference.js";

export type Change = ChangeOf<Value>;

interface Compared {
  readonly before: Value;
  /** Undefined when there are no changes, which holds at any path. */
  readonly where: string | undefined;
  readonly changes: readonly Change[];
}

const NO_CHANGES: readonly Change[] = [];

/** The same for two changes that differ only in their nodes. `subject` is a section, or whatever else the path lies in. */
export function changeKey(subject: string, path: readonly Value[], edit: Edit<Value>): string {
  const values = edit.kind === "entries" ? [edit.lost, edit.gained] : [];
  const sides = ["before" in edit ? edit.before : null, "after" in edit ? edit.after : null];
  return [subject, edit.kind, ...[path, ...values, ...sides].map(fingerprint)].join(" ");
}

/** A float key, or one that was built from a secret, is another object on each side. */
function entryAt(map: ValueMap, key: Key): Value | undefined {
  const value = map.get(key);
  if (value !== undefined || typeof key !== "object") return value;
  for (const [other, entry] of map) if (equal(other, key)) return entry;
  return undefined;
}

/** Splits a list into the entries that the other holds too, counting repeats, and the rest. */
function splitByPresence(list: ValueList, other: ValueList): { kept: Value[]; own: Value[]; ownIndexes: number[] } {
  const counts = new Map<string, number>();
  for (const print of other.map(fingerprint)) counts.set(print, (counts.get(print) ?? 0) + 1);
  const split = { kept: [] as Value[], own: [] as Value[], ownIndexes: [] as number[] };
  for (const [index, entry] of list.entries()) {
    const print = fingerprint(entry);
    const left = counts.get(print) ?? 0;
    counts.set(print, left - 1);
    (left > 0 ? split.kept : split.own).push(entry);
    if (left <= 0) split.ownIndexes.push(index);
  }
  return split;
}

/** Two lists less what they begin and end with alike, and the number of entries cut from the start. */
export function trimAlike<T extends Value>(before: readonly T[], after: readonly T[]): [T[], T[], number] {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && equal(before[head] as T, after[head] as T)) head++;
  while (head + tail < shorter && equal(before.at(-1 - tail) as T, after.at(-1 - tail) as T)) tail++;
  return [before.slice(head, before.length - tail), after.slice(head, after.length - tail), head];
}

/** Finds the changes between values, and gives every node the very same object for the same change. */
export class Comparer {
  readonly changes = new Map<string, Change>();
  /** Nodes share maps and lists, so most pairs have been met before. */
  private readonly compared = new WeakMap<object, Compared>();
  private readonly path: Key[] = [];
  private section: NodeSection = "pillars";

  changesIn(section: NodeSection, before: Value, after: Value): readonly Change[] {
    this.section = section;
    return this.compare(before, after);
  }

  private compare(before: Value, after: Value): readonly Change[] {
    if (before === after) return NO_CHANGES;
    const alike = (isMap(before) && isMap(after)) || (isList(before) && isList(after));
    if (!alike) return equal(before, after) ? NO_CHANGES : [this.change({ kind: "changed", before, after })];
    const known = this.compared.get(after as object);
    if (known?.before === before && (known.where === undefined || known.where === this.where())) return known.changes;
    const changes = isMap(before) ? this.maps(before, after as ValueMap) : this.lists(before, after as ValueList);
    this.compared.set(after as object, { before, where: changes.length > 0 ? this.where() : undefined, changes });
    return changes;
  }

  private maps(before: ValueMap, after: ValueMap): readonly Change[] {
    const changes: Change[] = [];
    let shared = 0;
    for (const [key, value] of after) {
      const earlier = entryAt(before, key);
      if (earlier !== undefined) shared++;
      if (earlier !== value) this.under(key, earlier, value, changes);
    }
    if (shared < before.size)
      for (const [key, value] of before)
        if (entryAt(after, key) === undefined) this.under(key, value, undefined, changes);
    return changes;
  }

  private under(key: Key, before: Value | undefined, after: Value | undefined, changes: Change[]): void {
    this.path.push(key);
    if (before === undefined) changes.push(this.change({ kind: "added", after: after as Value }));
    else if (after === undefined) changes.push(this.change({ kind: "removed", before }));
    else for (const change of this.compare(before, after)) changes.push(change);
    this.path.pop();
  }

  private lists(wholeBefore: ValueList, wholeAfter: ValueList): readonly Change[] {
    if (wholeBefore.length === wholeAfter.length && wholeBefore.every((entry, index) => entry === wholeAfter[index]))
      return NO_CHANGES;
    const [before, after, offset] = trimAlike(wholeBefore, wholeAfter);
    const [old, now] = [splitByPresence(before, after), splitByPresence(after, before)];
    const changes: Change[] = [];
    // A map that keeps its place and some of its values was edited, and not exchanged. So was a ciphertext.
    const inPlace = equal(old.ownIndexes, now.ownIndexes);
    const edited =
      inPlace && old.own.every((entry, at) => overlap(entry, now.own[at]) || areCiphertexts(entry, now.own[at]));
    if (edited) for (const index of now.ownIndexes) this.under(offset + index, before[index], after[index], changes);
    else changes.push(this.change({ kind: "entries", gained: now.own, lost: old.own }));
    const [from, to] = trimAlike(old.kept, now.kept);
    if (from.length > 0) changes.push(this.change({ kind: "reordered", before: from, after: to }));
    return changes;
  }

  private where(): string {
    return this.section + this.path.map(fingerprint).join();
  }

  private change(edit: Edit<Value>): Change {
    const { section } = this;
    const path = [...this.path];
    const key = changeKey(section, path, edit);
    const change = this.changes.get(key) ?? { section, path, ...edit, hidden: false, nodes: [] };
    this.changes.set(key, change);
    return change;
  }
}

function areCiphertexts(...values: readonly (Value | undefined)[]): boolean {
  return values.every((value) => value instanceof Opaque && value.reason === "encrypted");
}

/** Whether two maps agree in half their entries, or in the first, which is where a list's maps have their name. */
function overlap(one: Value, other: Value | undefined): boolean {
  if (!isMap(one) || !isMap(other)) return false;
  const agree = Array.from(one, ([key, value]) => other.has(key) && equal(value, other.get(key) ?? null));
  return agree[0] === true || 2 * agree.filter(Boolean).length >= Math.max(one.size, other.size);
}
