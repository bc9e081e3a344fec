import { Float } from "../../../base/values/value.js";
import { arithmetic, negate } from "../../../jinja/python/arithmetic.js";
import { contains, equals, order, sortedBy } from "../../../jinja/python/comparison.js";
import { fillDict, newDict } from "../../../jinja/python/container-methods.js";
import { fail, joinText, spend } from "../../../jinja/python/fuel.js";
import { asFloat, numeric, parseFloatOf, parseInteger, truncated } from "../../../jinja/python/numbers.js";
import { NO_NAMED, type PyValue, unmarked } from "../../../jinja/python/objects.js";
import { asDict, lengthOf, slice, toList } from "../../../jinja/python/sequences.js";
import { asText } from "../../../jinja/python/text.js";
import { asciiOnly, dumpWithSeparators } from "./json.js";

/** An argument that starts with `&`, which the function applies to each entry. */
type QueryExpression = (item: PyValue) => PyValue;
export type QueryArgument = PyValue | QueryExpression;

/** JMESPath's name for a value's type. */
export function typeName(marked: PyValue): string {
  const value = unmarked(marked);
  if (value === null) return "null";
  if (typeof value === "string" || typeof value === "boolean") return typeof value;
  if (Array.isArray(value)) return "array";
  if (value instanceof Map) return "object";
  return numeric(value) === undefined ? "other" : "number";
}

/** Unlike in Python, 1 is not true. */
export function sameJson(left: PyValue, right: PyValue): boolean {
  return typeName(left) === typeName(right) && equals(left, right);
}

function sum(numbers: PyValue): PyValue {
  return toList(numbers).reduce((total: PyValue, item) => arithmetic("+", total, item), 0);
}

function average(numbers: PyValue): PyValue {
  const count = lengthOf(numbers) ?? 0;
  return count === 0 ? null : arithmetic("/", sum(numbers), count);
}

function toNumber(value: PyValue): PyValue {
  if (typeName(value) !== "string") return typeName(value) === "number" ? value : null;
  const float = parseFloatOf(asText(value));
  return parseInteger(asText(value)) ?? (float === undefined ? null : new Float(float));
}

/** The first of the greatest entries, or with a `sign` of -1 of the least. */
function extreme(list: PyValue, sign: 1 | -1, keyOf: QueryExpression = (item) => item): PyValue {
  const [first = null, ...rest] = toList(list);
  return rest.reduce((best, item) => (sign * order(keyOf(item), keyOf(best)) > 0 ? item : best), first);
}

const ANY = "null|string|boolean|array|object|number|other";

/** Each function with its parameters' types. `number[]` is an array of numbers, and `...` repeats the last. */
const FUNCTIONS: Readonly<Record<string, readonly [types: string, run: (...args: PyValue[]) => PyValue]>> = {
  abs: ["number", (value) => (asFloat(value) < 0 ? negate(value) : value)],
  avg: ["number[]", average],
  ceil: ["number", (value) => (value instanceof Float ? truncated(Math.ceil(value.value)) : value)],
  contains: [`array|string ${ANY}`, (subject, wanted) => contains(subject, wanted)],
  ends_with: ["string string", (text, end) => asText(text).endsWith(asText(end))],
  floor: ["number", (value) => (value instanceof Float ? truncated(Math.floor(value.value)) : value)],
  join: ["string string[]", (separator, texts) => joinText(toList(texts), asText(separator), asText)],
  keys: ["object", (dict) => toList(dict)],
  length: ["string|array|object", (value) => lengthOf(value) ?? 0],
  max: ["number[]|string[]", (list) => extreme(list, 1)],
  merge: ["object ...", (...dicts) => dicts.reduce((all, dict) => fillDict(asDict(all), [dict], NO_NAMED), newDict())],
  min: ["number[]|string[]", (list) => extreme(list, -1)],
  not_null: [`${ANY} ...`, (...values) => values.find((value) => value !== null) ?? null],
  reverse: ["array|string", (value) => slice(value, [null, null, -1])],
  sort: ["number[]|string[]", (list) => sortedBy(toList(list), (item) => item)],
  starts_with: ["string string", (text, start) => asText(text).startsWith(asText(start))],
  sum: ["number[]", sum],
  to_array: [ANY, (value) => (Array.isArray(value) ? value : [value])],
  to_number: [ANY, toNumber],
  to_string: [
    ANY,
    (value) => (typeName(value) === "string" ? value : asciiOnly(dumpWithSeparators(value, false, null, ",", ":"))),
  ],
  type: [ANY, typeName],
  values: ["object", (dict) => Array.from(asDict(dict).values())],
};

function hasType(value: PyValue, types: string): boolean {
  spend(1 + (Array.isArray(value) ? value.length : 0));
  return types.split("|").some((type) => {
    if (!type.endsWith("[]")) return typeName(value) === type;
    return Array.isArray(value) && value.every((entry) => `${typeName(entry)}[]` === type);
  });
}

function wrongArguments(name: string): never {
  fail("a function in a JMESPath query is unknown, or is given the wrong arguments", `the function is ${name}`);
}

/** The functions that take an array and an expression. */
function applyExpression(name: string, args: readonly QueryArgument[]): PyValue {
  const [list, expression] = name === "map" ? [args[1], args[0]] : args;
  if (args.length !== 2 || !Array.isArray(list) || typeof expression !== "function") wrongArguments(name);
  const keys = list.map((item) => expression(item));
  if (name === "map") return keys;
  if (!hasType(keys, "number[]|string[]")) wrongArguments(name);
  if (name === "sort_by") return sortedBy(toList(list), expression);
  if (name !== "max_by" && name !== "min_by") wrongArguments(name);
  return extreme(list, name === "max_by" ? 1 : -1, expression);
}

export function callQueryFunction(name: string, args: readonly QueryArgument[]): PyValue {
  const values = args.filter((arg): arg is PyValue => typeof arg !== "function");
  if (values.length < args.length) return applyExpression(name, args);
  const [signature, run] = (Object.hasOwn(FUNCTIONS, name) ? FUNCTIONS[name] : undefined) ?? wrongArguments(name);
  const [first = "", ...rest] = signature.split(" ");
  const types = [first, ...(rest[0] === "..." ? values.slice(1).map(() => first) : rest)];
  const fits = types.length === values.length && values.every((value, index) => hasType(value, types[index] ?? ""));
  return fits ? run(...values) : wrongArguments(name);
}
