import { Float } from "../../base/values/value.js";
import { dictKey } from "./comparison.js";
import { formatFloat, formatInteger, formatText, type Spec } from "./format-spec.js";
import { fail, replaceEach, spend, unsupported } from "./fuel.js";
import { numeric } from "./numbers.js";
import { PythonObject, type PyValue, typeOf, unmarked } from "./objects.js";
import { entryAt } from "./sequences.js";
import { ascii, repr, str } from "./text.js";
import { Undefined } from "./undefined.js";

const PIECE = /\{\{|\}\}|\{((?:[^{}]|\{[^{}]*\}){0,1000})\}|[{}]/g;
const FIELD = /^([^.[!:{]*)((?:\.[^.[!:]+|\[[^\]]+\])*)(?:!([rsa]))?(?::(.*))?$/s;
const SPEC = /^(?:(.)?([<>=^]))?([-+ ]?)(z?)(#?)(0?)(\d*)([,_]?)(?:\.(\d+))?([bcdeEfFgGnosxX%]?)$/su;

/** Python's `str.format`. */
export function braceFormat(format: string, args: readonly PyValue[], named: ReadonlyMap<PyValue, PyValue>): string {
  let automatic = 0;
  let numbered = false;
  const argument = (name: string): PyValue | undefined => {
    if (/\D/.test(name)) return named.get(name);
    numbered ||= name !== "";
    const index = name === "" ? automatic++ : Number(name);
    return numbered && automatic > 0 ? fail("a format mixes {} with numbered fields") : args[index];
  };
  const expand = (text: string): string =>
    replaceEach(text, PIECE, ([piece, field]) => {
      if (piece === "{{" || piece === "}}") return piece.charAt(0);
      spend(8 + piece.length);
      const parts = field === undefined ? null : FIELD.exec(field);
      if (!parts) fail("a format has a malformed field", 'write a brace as "{{" or "}}"');
      const [, name = "", path = "", conversion, spec = ""] = parts;
      let value = argument(name);
      for (const [step] of path.matchAll(/\.[^.[]+|\[[^\]]+\]/g)) {
        if (value !== undefined) value = follow(value, step);
      }
      if (value === undefined) fail("a format has a field with no value", `the field is ${piece}`);
      if (conversion !== undefined) value = convert(value, conversion);
      return formatValue(value, expand(spec));
    });
  return expand(format);
}

/** Applies `!r`, `!a` or `!s`. */
function convert(value: PyValue, conversion: string): string {
  if (conversion === "r") return repr(value);
  return conversion === "a" ? ascii(value) : str(value);
}

function follow(owner: PyValue, step: string): PyValue | undefined {
  if (owner instanceof Undefined) owner.fail();
  if (step.startsWith(".")) return owner instanceof PythonObject ? owner.attribute(step.slice(1)) : undefined;
  const name = step.slice(1, -1);
  const key = /\D/.test(name) ? name : Number(name);
  if (owner instanceof Map) return owner.get(dictKey(owner, key));
  return typeof key === "number" ? entryAt(owner, key) : undefined;
}

function formatValue(value: PyValue, written: string): string {
  if (written === "") return str(value);
  if (value instanceof Undefined) value.fail();
  const invalid = (): never => fail(`a format does not suit ${typeOf(value)}`, `the format is "${written}"`);
  const [, fill, align, sign = "", z, alternate, zero, width, grouping = "", places, type = ""] =
    SPEC.exec(written) ?? invalid();
  if (z) unsupported('"z" in a format');
  const text = unmarked(value);
  const spec: Spec = {
    fill: fill ?? (zero || " "),
    align: align ?? (zero && typeof text !== "string" ? "=" : ""),
    sign,
    alternate: alternate === "#",
    width: Number(width),
    grouping,
    precision: places === undefined ? places : Number(places),
    type,
  };
  if (typeof text === "string") {
    const suitsText = /^s?$/.test(sign + alternate + grouping + type) && align !== "=";
    return suitsText ? formatText(text, spec) : invalid();
  }
  const number = numeric(value) ?? invalid();
  if (/s|,[bcnoxX]|_[cn]/.test(grouping + type)) invalid();
  if (/[eEfFgG%]/.test(type)) return formatFloat(number, spec);
  if (number instanceof Float) return /^n?$/.test(type) ? formatFloat(number, spec) : invalid();
  const isSignedCharacter = type === "c" && (sign !== "" || alternate !== "");
  if (places !== undefined || isSignedCharacter) invalid();
  return formatInteger(number, spec);
}
