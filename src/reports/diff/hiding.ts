import { equal } from "../../base/values/equality.js";
import { compareText } from "../../base/values/python.js";
import { isScalar, type Key, Opaque, type Value } from "../../base/values/value.js";
import type { Hider } from "../hiding/hider.js";
import { HIDDEN } from "../hiding/levels.js";
import { type Change, changeKey } from "./compare.js";

function is(reason: Opaque["reason"], value: Value): boolean {
  return value instanceof Opaque && value.reason === reason;
}

function holdsHidden(value: Value): boolean {
  return isScalar(value) ? value === HIDDEN : [...value.values()].some(holdsHidden);
}

function withValuesHidden(change: Change, hider: Hider): Change {
  const isPillar = change.section === "pillars";
  const sides = change.kind === "changed" ? [change.before, change.after] : [];
  // The value that a secret replaces is most likely one too.
  const replacesSecret = hider.hiding !== "none" && sides.some((side) => is("secret", side) || is("encrypted", side));
  let hidden = false;
  const shown = (value: Value, ...below: Key[]): Value => {
    if (!isPillar) return value;
    const path = [...(change.path as Key[]), ...below];
    const result = replacesSecret && !(value instanceof Opaque) ? HIDDEN : hider.value(value, path);
    hidden ||= holdsHidden(result) && !equal(result, value);
    return result;
  };
  const path = hider.hiding === "none" ? change.path.map((key) => hider.value(key)) : change.path.map(printedKey);
  const entries = (list: readonly Value[]): Value[] => list.map((entry, index) => shown(entry, index));
  const values =
    change.kind === "entries"
      ? { gained: entries(change.gained), lost: entries(change.lost) }
      : {
          ...("before" in change && { before: shown(change.before) }),
          ...("after" in change && { after: shown(change.after) }),
        };
  const isCiphertext = sides.length > 0 && sides.every((side) => is("encrypted", side));
  return { ...change, path, ...values, hidden, ...(isCiphertext && { ciphertext: true }) };
}

function printedKey(key: Value): Value {
  return key instanceof Opaque ? String(key) : key;
}

/** Changes that look alike once hidden are joined, or they would tell which nodes share a password. */
export function hideChanges(changes: readonly Change[], hider: Hider): Change[] {
  const alike = new Map<string, Change[]>();
  for (const change of changes) {
    const shown = withValuesHidden(change, hider);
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
