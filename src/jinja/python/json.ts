import { scalarJson } from "../../values/json.js";
import { isScalar } from "../../values/value.js";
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
    const thing = unmarked(marked);
    spendOnDigits(thing);
    if (isScalar(thing)) return scanned(scalarJson(thing));
    if (Array.isArray(thing) || thing instanceof Tuple) {
      return enclose("[]", Array.isArray(thing) ? thing : thing.entries, depth, (item) => write(item, depth + 1));
    }
    if (!(thing instanceof Map)) wrongType("data that JSON can hold", thing);
    const keys = Array.from(thing.keys());
    return enclose("{}", sortKeys ? sortedBy(keys, (key) => key) : keys, depth, (key) => {
      if (!isScalar(key)) wrongType("a key that JSON can hold", key);
      const name = write(key, depth);
      return `${typeof key === "string" ? name : `"${name}"`}: ${write(thing.get(key) ?? null, depth + 1)}`;
    });
  }

  return write(root, 0);
}

/** Jinja2's `tojson`: sorted, in ASCII, and safe inside HTML. */
export function htmlSafeJson(thing: PyValue, indent: PyValue): string {
  return replaceEach(
    dumpJson(thing, true, indent),
    /[<>&'\x7f-\uffff]/g,
    ([unit]) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
