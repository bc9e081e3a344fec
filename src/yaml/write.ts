import { floatRepr } from "../base/values/python.js";
import { Float, isList, isScalar, type Key, type Scalar, type Value } from "../base/values/value.js";
import { bytesOfText, holdsBytes } from "./binary.js";
import { plainScalar } from "./scalars.js";

const INDENT = "  ";

/** A longer key must be written as `? key`. */
const LONGEST_KEY = 1024;

/** Most text: a word or a path, or a dotted address. It is plain unless it is a word such as `yes`. */
const USUAL_TEXT = /^(?:[a-zA-Z/][\w./@=-]+|\d+\.\d+\.\d[\w./-]*)$/;
const ASCII_LINES = /^[\n -~]*$/;
const PLAIN_SHAPE = /^(?![-?:](?: |$)|.*\u00a0|---|\.\.\.|.*(?:: | #|[: ]$))[^\s,[\]{}#&*!|>'"%@`]/;
// Text to Salt, but not to every reader: dates, `y`, `08`, `1e3`, `0o7`, and the keys `<<` and `=`.
const AMBIGUOUS =
  /^(?:[yYnN=]|<<|\d{4}-\d\d?-\d\d?(?:[Tt ].*)?|[-+]?(?:0[box][\da-fA-F_]*|\.?[\d_]+\.?[\d_]*(?:[eE][-+]?\d+)?))$/;
/** What JSON leaves as it is, and YAML refuses or a terminal acts on. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/g;
/** What would need an indentation or a keep indicator in a `|` block, or could be taken for a document marker. */
const UNFIT_FOR_BLOCK = /^\s|\s\n$|[^\S\n]$|^---|\n---|\n\.\.\./;

/** Other than line breaks. The pattern for all of Unicode takes a millisecond to compile, so ASCII goes first. */
function hasInvisibleCharacter(text: string): boolean {
  return !ASCII_LINES.test(text) && /(?!\n)[\p{C}\u2028\u2029]/u.test(text);
}

function floatYaml({ value }: Float): string {
  // YAML 1.1 takes a number for a float only when it has a dot.
  return floatRepr(value)
    .replace(/^(-?\d)e/, "$1.0e")
    .replace(/inf|nan/, ".$&");
}

function doubleQuote(text: string): string {
  return JSON.stringify(text).replace(UNPRINTABLE, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** A scalar on one line, spelled so that Salt's loader reads the same value back. An `Opaque` is its text. */
export function scalarYaml(value: Scalar): string {
  if (typeof value !== "string") return value instanceof Float ? floatYaml(value) : String(value);
  const isUsual = USUAL_TEXT.test(value);
  if (!isUsual && holdsBytes(value)) return `!!binary ${bytesOfText(value).toString("base64")}`;
  if (!isUsual && (value.includes("\n") || hasInvisibleCharacter(value))) return doubleQuote(value);
  const hasPlainShape = isUsual || (PLAIN_SHAPE.test(value) && !AMBIGUOUS.test(value));
  return hasPlainShape && plainScalar(value, "salt") === value ? value : `'${value.replaceAll("'", "''")}'`;
}

function fitsBlock(text: string): boolean {
  return text.includes("\n") && !UNFIT_FOR_BLOCK.test(text) && !hasInvisibleCharacter(text);
}

function literalBlock(text: string, depth: number): string {
  const endsLine = text.endsWith("\n");
  const lines = `\n${endsLine ? text.slice(0, -1) : text}`;
  return (endsLine ? "|" : "|-") + lines.replace(/\n+/g, `$&${INDENT.repeat(depth)}`);
}

function newLine(depth: number): string {
  return `\n${INDENT.repeat(depth)}`;
}

function hasEntries(value: Value): boolean {
  return !isScalar(value) && (isList(value) ? value.length : value.size) > 0;
}

function isLongKey(key: Key): boolean {
  // An escape is six characters at most.
  return String(key).length > LONGEST_KEY / 7 && scalarYaml(key).length > LONGEST_KEY;
}

function entryYaml(key: Key, value: Value, depth: number): string {
  const text = indentedYaml(value, depth + 1);
  if (isLongKey(key)) return `? ${scalarYaml(key)}${newLine(depth)}: ${text}`;
  return `${scalarYaml(key)}:${hasEntries(value) ? newLine(depth + 1) : " "}${text}`;
}

/** The text has no margin on its first line, and no line break after its last. */
function indentedYaml(value: Value, depth: number): string {
  if (isScalar(value)) {
    return depth > 0 && typeof value === "string" && fitsBlock(value) ? literalBlock(value, depth) : scalarYaml(value);
  }
  if (!hasEntries(value)) return isList(value) ? "[]" : "{}";
  if (isList(value)) return value.map((item) => `- ${indentedYaml(item, depth + 1)}`).join(newLine(depth));
  const entries: string[] = [];
  value.forEach((item, key) => {
    entries.push(entryYaml(key, item, depth));
  });
  return entries.join(newLine(depth));
}

export function toYaml(value: Value): string {
  return `${indentedYaml(value, 0)}\n`;
}
