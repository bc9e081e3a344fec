import { Float, integer, type Scalar } from "../base/values/value.js";
import { binaryScalar } from "./binary.js";

/** Whose loader to follow. They differ in leading zeros, repeated keys and `<<`. */
export type Flavour = "salt" | "pyyaml";

/** Each word in its three spellings: `yes`, `Yes` and `YES`. */
function spellings(value: boolean | null, ...words: string[]): [string, boolean | null][] {
  const forms = words.flatMap((word) => [word, word.charAt(0).toUpperCase() + word.slice(1), word.toUpperCase()]);
  return forms.map((form) => [form, value]);
}

const WORDS: ReadonlyMap<string, boolean | null> = new Map([
  ...spellings(true, "yes", "true", "on"),
  ...spellings(false, "no", "false", "off"),
  ...spellings(null, "null", "~", ""),
]);
const LONGEST_WORD = 5;

const SMALL_INTEGER = /^(?:0|[1-9]\d{0,14})$/;
const INTEGER = /^[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)$/;
const FLOAT =
  /^(?:(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;

/** The value of an unquoted scalar. */
export function plainScalar(text: string, flavour: Flavour): Scalar {
  if (text.length <= LONGEST_WORD) {
    const word = WORDS.get(text);
    if (word !== undefined) return word;
  }
  // Every number starts with a digit, a sign or a dot, and all of those sort before ":".
  if (text.charCodeAt(0) >= 0x3a) return text;
  if (SMALL_INTEGER.test(text)) return Number(text);
  if (INTEGER.test(text)) return readInteger(text, flavour) ?? text;
  return FLOAT.test(text) ? (readFloat(text) ?? text) : text;
}

function readInteger(written: string, flavour: Flavour): number | bigint | undefined {
  const text = (flavour === "salt" ? written.replace(/^0+(?![bx]|$)/, "") : written).replaceAll("_", "");
  const digits = text.replace(/^[-+]/, "");
  if (!/^(?:0b[01]+|0x[\da-fA-F]+|0[0-7]*|[1-9]\d*(?::\d+)*)$/.test(digits)) return undefined;
  const size = /^0\d/.test(digits)
    ? BigInt(`0o${digits}`)
    : digits.split(":").reduce((sum, part) => sum * 60n + BigInt(part), 0n);
  return integer(text.startsWith("-") ? -size : size);
}

function readFloat(written: string): Float | undefined {
  const digits = written.replaceAll("_", "").toLowerCase().replace(/^[-+]/, "");
  if (/^\.?nan$/.test(digits)) return new Float(Number.NaN);
  const size = /^\.?inf$/.test(digits) ? Number.POSITIVE_INFINITY : baseSixty(digits);
  return Number.isNaN(size) || digits === "" ? undefined : new Float(written.startsWith("-") ? -size : size);
}

/** `1:30.5` is 90.5. The sum starts from the right, as PyYAML's does, so that it rounds the same way. */
function baseSixty(digits: string): number {
  const parts = digits.split(":").reverse();
  return parts.reduce((sum, part, place) => sum + Number(part) * 60 ** place, 0);
}

export const CORE_TAG = "tag:yaml.org,2002:";

export const SCALAR_TAGS: readonly string[] = ["str", "timestamp", "int", "float", "bool", "null", "binary"];

/** The value of a scalar under one of YAML's own tags, such as `str`. Undefined where the two do not fit. */
export function taggedScalar(text: string, tag: string, flavour: Flavour): Scalar | undefined {
  switch (tag) {
    case "str":
    case "timestamp":
    case "python/unicode":
      return text;
    case "int":
      return readInteger(text, flavour);
    case "float":
      return readFloat(text);
    case "bool":
      return WORDS.get(text.toLowerCase()) ?? undefined;
    case "binary":
      return binaryScalar(text);
    case "null":
      return null;
    default:
      return undefined;
  }
}
