import { Document, Pair, Scalar as ScalarNode, type ScalarTag, YAMLMap, YAMLSeq } from "yaml";
import { floatRepr } from "../values/python.js";
import { Float, isList, isMap, type Scalar, type Value } from "../values/value.js";
import { plainScalar } from "./scalars.js";

const INVISIBLE = /[\p{C}\u2028\u2029]/u;
const PLAIN_SHAPE = /^(?![-?:](?: |$)|.*\u00a0|---|\.\.\.|.*(?:: | #|[: ]$))[^\s,[\]{}#&*!|>'"%@`]/;
// Text to Salt, but not to every reader: dates, `y`, `08`, `1e3`, `0o7`, and the keys `<<` and `=`.
const AMBIGUOUS =
  /^(?:[yYnN=]|<<|\d{4}-\d\d?-\d\d?(?:[Tt ].*)?|[-+]?(?:0[box][\da-fA-F_]*|\.?[\d_]+\.?[\d_]*(?:[eE][-+]?\d+)?))$/;

/** A scalar on one line, spelled so that Salt's loader reads the same value back. */
export function scalarYaml(value: Scalar): string {
  if (value instanceof Float) {
    // YAML 1.1 takes a number for a float only when it has a dot.
    return floatRepr(value.value)
      .replace(/^(-?\d)e/, "$1.0e")
      .replace(/inf|nan/, ".$&");
  }
  if (typeof value !== "string") return String(value);
  if (INVISIBLE.test(value)) {
    const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
    return JSON.stringify(value).replace(
      /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/g,
      escapeUnit,
    );
  }
  const plain = PLAIN_SHAPE.test(value) && !AMBIGUOUS.test(value) && plainScalar(value, "salt") === value;
  return plain ? value : `'${value.replaceAll("'", "''")}'`;
}

/** A scalar that is already spelled. `yaml` would quote by the rules of another schema. */
class Spelled {
  constructor(readonly text: string) {}
}

const SPELLED: ScalarTag = {
  tag: "!spelled",
  default: true,
  identify: (value) => value instanceof Spelled,
  resolve: (text) => text,
  stringify: ({ value }) => (value as Spelled).text,
};

/** Lines that a `|` block holds with no indentation or keep indicator. */
function fitsBlock(value: Value): value is string {
  if (typeof value !== "string" || !value.includes("\n")) return false;
  return !/^\s|\s\n$|[^\S\n]$|^---|\n---|\n\.\.\./.test(value) && !INVISIBLE.test(value.replaceAll("\n", ""));
}

function toNode(value: Value, depth: number): ScalarNode | YAMLMap | YAMLSeq {
  if (isList(value)) return Object.assign(new YAMLSeq(), { items: value.map((item) => toNode(item, depth + 1)) });
  if (isMap(value)) {
    const items = Array.from(value, ([key, item]) => new Pair(toNode(key, 0), toNode(item, depth + 1)));
    return Object.assign(new YAMLMap(), { items });
  }
  if (depth > 0 && fitsBlock(value)) return Object.assign(new ScalarNode(value), { type: ScalarNode.BLOCK_LITERAL });
  return new ScalarNode(new Spelled(scalarYaml(value)));
}

export function toYaml(value: Value): string {
  const document = new Document(null, { schema: "failsafe", customTags: [SPELLED] });
  // With none, `yaml` does not search the whole document for tags to declare.
  document.directives = undefined;
  document.contents = toNode(value, 0);
  return document.toString({ lineWidth: 0, blockQuote: "literal" });
}
