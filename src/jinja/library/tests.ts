import { Float } from "../../base/values/value.js";
import { arithmetic } from "../python/arithmetic.js";
import type { Definitions } from "../python/builtins.js";
import { compare, contains, equals } from "../python/comparison.js";
import { numeric } from "../python/numbers.js";
import { Markup, PythonObject, type PyValue, Range, Tuple, unmarked } from "../python/objects.js";
import { itemsOf } from "../python/sequences.js";
import { str } from "../python/text.js";
import { isLower, isUpper } from "../python/text-methods.js";
import { Undefined } from "../python/undefined.js";

function isSequence(value: PyValue): boolean {
  if (value instanceof Undefined) return !value.isStrict;
  return typeof value === "string" || [Array, Map, Tuple, Markup, Range].some((type) => value instanceof type);
}

export const TESTS: Definitions<PyValue> = {
  "boolean()": (value) => typeof value === "boolean",
  "callable()": (value) => value instanceof Undefined || (value instanceof PythonObject && value.call !== undefined),
  "defined()": (value) => !(value instanceof Undefined),
  "divisibleby(num)": (value, divisor) => equals(arithmetic("%", value, divisor), 0),
  "==|eq|equalto(other)": (value, other) => equals(value, other),
  "escaped()": (value) => value instanceof Markup,
  "even()": (value) => equals(arithmetic("%", value, 2), 0),
  "false()": (value) => value === false,
  "float()": (value) => value instanceof Float,
  ">=|ge(other)": (value, other) => compare(">=", value, other),
  ">|gt|greaterthan(other)": (value, other) => compare(">", value, other),
  "in(seq)": (value, container) => contains(container, value),
  "integer()": (value) => typeof value === "number" || typeof value === "bigint",
  "iterable()": (value) => itemsOf(value) !== undefined,
  "<=|le(other)": (value, other) => compare("<=", value, other),
  "lower()": (value) => isLower(str(value)),
  "<|lt|lessthan(other)": (value, other) => compare("<", value, other),
  "mapping()": (value) => value instanceof Map,
  "!=|ne(other)": (value, other) => !equals(value, other),
  "none()": (value) => value === null,
  "number()": (value) => numeric(value) !== undefined,
  "odd()": (value) => equals(arithmetic("%", value, 2), 1),
  "sameas(other)": (value, other) => (typeof value === "string" ? equals(value, other) : value === other),
  "sequence()": isSequence,
  "string()": (value) => typeof unmarked(value) === "string",
  "true()": (value) => value === true,
  "undefined()": (value) => value instanceof Undefined,
  "upper()": (value) => isUpper(str(value)),
};
