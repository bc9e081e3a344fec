import { scalarJson } from "../../base/values/json.js";
import { isScalar } from "../../base/values/value.js";
import { sortedBy } from "./comparison.js";
import { joinText, repeatText, replaceEach, scanned, visit } from "./fuel.js";
import { asInteger, spendOnDigits } from "./numbers.js";
import { type PyValue, Tuple, unmarked } from "./objects.js";
import { wrongType } from "./undefined.js";

/** Python's `json.dumps`, with `ensure_ascii` off. */
export function dumpJson(root: PyValue, sortKeys: boolean, indent: PyValue): string {
  const unit = indent === null || typeof indent === "string" ? indent : repeatText(" ", asInteger(indent));

  function enclose(
    brackets: string,
    items: readonly PyValue[],
    depth: number,
    entry: (item: PyValue) => string,
  ): string {
    if (unit === null || items.length === 0) return brackets[0] + joinText(items, ", ", entry) + brackets[1];
    const margin = `\n${repeatText(unit, depth)}`;
    return brackets[0] + margin + unit + joinText(items, `,${margin}${unit}`, entry) + margin + brackets[1];
  }

  function write(marked: PyValue, depth: number): string {
    visit(depth);
    const value = unmarked(marked);
    spendOnDigits(value);
    if (isScalar(value)) return scanned(scalarJson(value));
    if (Array.isArray(value) || value instanceof Tuple) {
      return enclose("[]", Array.isArray(value) ? value : value.entries, depth, (item) => write(item, depth + 1));
    }
    if (!(value instanceof Map)) wrongType("data that JSON can hold", value);
    const keys = Array.from(value.keys());
    return enclose("{}", sortKeys ? sortedBy(keys, (key) => key) : keys, depth, (key) => {
      if (!isScalar(key)) wrongType("a key that JSON can hold", key);
      const name = write(key, depth);
      return `${typeof key === "string" ? name : `"${name}"`}: ${write(value.get(key) ?? null, depth + 1)}`;
    });
  }

  return write(root, 0);
}

export function escapeInJson(json: string, characters: RegExp): string {
  return replaceEach(json, characters, ([unit]) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Jinja2's `tojson`: sorted, in ASCII, and safe inside HTML. */
export function htmlSafeJson(value: PyValue, indent: PyValue): string {
  return escapeInJson(dumpJson(value, true, indent), /[<>&'\x7f-\uffff]/g);
}
