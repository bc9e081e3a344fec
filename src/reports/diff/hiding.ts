import { equal } from "../../base/values/equality.js";
import { compareText } from "../../base/values/python.js";
import { isList, isMap, isScalar, type Key, Opaque, type Value } from "../../base/values/value.js";
import type { Attempt } from "../../workspace/request.js";
import type { Hider } from "../hiding/hider.js";
import { HIDDEN } from "../hiding/levels.js";
import { type NodeHider, Screened } from "../hiding/node-hider.js";
import { type Change, changeKey } from "./compare.js";

function is(reason: Opaque["reason"], value: Value): boolean {
  return value instanceof Opaque && value.reason === reason;
}

function holdsHidden(value: Value): boolean {
  return isScalar(value) ? value === HIDDEN : [...value.values()].some(holdsHidden);
}

/** Two hidden forms of one value, as one that hides whatever either does. */
function hiddenInEither(one: Value, other: Value | undefined): Value {
  if (other === undefined) return one;
  if (isList(one) && isList(other)) return one.map((item, index) => hiddenInEither(item, other[index]));
  if (!isMap(one) || !isMap(other)) return other === HIDDEN ? other : one;
  return Screened.mark(new Map(Array.from(one, ([key, item]) => [key, hiddenInEither(item, other.get(key))])));
}

/** A change's values in a row: `before` and `after`, or the entries that are gained and then those that are lost. */
function valuesOf(change: Change): Value[] {
  if (change.kind === "entries") return [...change.gained, ...change.lost];
  return [...("before" in change ? [change.before] : []), ...("after" in change ? [change.after] : [])];
}

function withValues(change: Change, values: readonly Value[]): Change {
  if (change.kind === "entries") {
    return { ...change, gained: values.slice(0, change.gained.length), lost: values.slice(change.gained.length) };
  }
  const [before = null, after = null] = [values[0], values.at(-1)];
  return { ...change, ...("before" in change && { before }), ...("after" in change && { after }) };
}

/** Nodes share their changes. A value that is a secret on one of them is hidden for all. */
export class HiddenChanges {
  private readonly shown = new Map<Change, readonly Value[]>();
  private readonly paths = new Map<Change, readonly Key[]>();

  constructor(private readonly hider: Hider) {}

  /** Takes the changes of one node, with its attempts on the two sides. */
  note(changes: readonly Change[], ...sides: readonly Attempt[]): void {
    const node = this.hider.node(...sides);
    for (const change of changes) {
      if (change.section !== "pillars") continue;
      const earlier = this.shown.get(change);
      this.paths.set(
        change,
        ((this.paths.get(change) ?? change.path) as Key[]).map((key) => node.key(key)),
      );
      if (earlier?.every((value) => value === HIDDEN)) continue;
      const values = this.hiddenValues(change, node);
      this.shown.set(
        change,
        values.map((value, index) => hiddenInEither(value, earlier?.[index])),
      );
    }
  }

  /** Changes that look alike once hidden are joined, or they would tell which nodes share a password. */
  all(changes: readonly Change[]): Change[] {
    const alike = new Map<string, Change[]>();
    for (const change of changes) {
      const shown = this.hidden(change);
      const key = `${shown.ciphertext} ${changeKey(shown.section, shown.path, shown)}`;
      const group = alike.get(key) ?? [];
      group.push(shown);
      alike.set(key, group);
    }
    return Array.from(alike.values(), (group) => ({
      ...(group[0] as Change),
      nodes: [...new Set(group.flatMap(({ nodes }) => nodes))].sort(compareText),
    }));
  }

  private hiddenValues(change: Change, node: NodeHider): Value[] {
    const real = valuesOf(change);
    const path = change.path as Key[];
    const values = real.map((value, index) => node.value(value, change.kind === "entries" ? [...path, index] : path));
    // The value that a secret replaces is most likely one too.
    const isSecret = (value: Value): boolean => is("secret", value) || is("encrypted", value);
    if (change.kind !== "changed" || this.hider.hiding === "none" || !real.some(isSecret)) return values;
    return real.map((value) => (value instanceof Opaque ? String(value) : HIDDEN));
  }

  private hidden(change: Change): Change {
    const real = valuesOf(change);
    const alone = this.hider.node();
    const values = change.section === "pillars" ? (this.shown.get(change) ?? this.hiddenValues(change, alone)) : real;
    const shownKey = (key: Value): Value => (key instanceof Opaque ? alone.value(key) : key);
    const hidden = values.some((value, index) => holdsHidden(value) && !equal(value, real[index] ?? null));
    const isCiphertext = change.kind === "changed" && real.every((side) => is("encrypted", side));
    return {
      ...withValues(change, values),
      path: (this.paths.get(change) ?? change.path).map(shownKey),
      hidden,
      ...(isCiphertext && { ciphertext: true }),
    };
  }
}
