import { Float, isScalar } from "../../../base/values/value.js";
import type { Definitions } from "../../../jinja/python/builtins.js";
import { sortedBy } from "../../../jinja/python/comparison.js";
import { joinText, repeatText, replaceEach, spend, visit } from "../../../jinja/python/fuel.js";
import { numeric } from "../../../jinja/python/numbers.js";
import { type Dict, Markup, type PyValue, Tuple, truthy, unmarked } from "../../../jinja/python/objects.js";
import { asDict } from "../../../jinja/python/sequences.js";
import { hexEscape, repr, str } from "../../../jinja/python/text.js";
import { wrongType } from "../../../jinja/python/undefined.js";
import { scalarYaml } from "../../../yaml/write.js";

/** PyYAML's short escapes, each under the character that it stands for. */
const ESCAPED = '\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029';
const ESCAPES = '0abtnvfre"\\N_LP';
const NOT_ASCII = /[^ -~]|["\\]/gu;
const NOT_PRINTABLE = /[^ -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
/** Text that YAML 1.1 would read as something else: a word, an integer, a float or a date. */
const TYPED = [
  /^(?:|~|<<|=|[Nn]ull|NULL|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF)$/,
  /^[-+]?(?:0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(?::[0-5]?\d)*)$/,
  /^[-+]?(?:\d[\d_]*\.[\d_]*(?:[eE][-+]\d+)?|\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|\.(?:inf|Inf|INF))$/,
  /^\.(?:\d[\d_]*(?:[eE][-+]\d+)?|nan|NaN|NAN)$/,
  /^\d{4}-\d\d-\d\d$/,
  /^\d{4}-\d\d?-\d\d?(?:[Tt]| +)\d\d?:\d\d:\d\d(?:\.\d*)?(?: *(?:Z|[-+]\d\d?(?::\d\d)?))?$/,
];
const BLOCK_SYNTAX = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[-?:](?: |$))|: |:$| #| $/;
const FLOW_SYNTAX = /[,?[\]{}:]/;

export function doubleQuoted(text: string, escaped: RegExp): string {
  const body = replaceEach(text, escaped, ([character]) => {
    const short = ESCAPES[ESCAPED.indexOf(character)];
    if (short !== undefined) return `\\${short}`;
    const long = hexEscape(character);
    return long.slice(0, 2) + long.slice(2).toUpperCase();
  });
  return `"${body}"`;
}

function singleQuoted(text: string): string {
  // A lone line break folds into a space, so a run of them takes one more.
  const body = replaceEach(text, /'|[\n\x85\u2028\u2029]+/g, ([special]) =>
    special === "'" ? "''" : special.replace(/^\n/, "\n\n"),
  );
  return `'${body}'`;
}

function scalar(value: PyValue, quote: (text: string) => string): string {
  if (typeof value === "string") return quote(value);
  if (!isScalar(value)) wrongType("a scalar that YAML can hold", value);
  if (value instanceof Float) return scalarYaml(value);
  return typeof value === "bigint" ? repr(value) : String(value);
}

function quoted(text: string, inFlow: boolean): string {
  spend(4 + (text.length >> 1));
  if (NOT_PRINTABLE.test(text)) return doubleQuoted(text, new RegExp(`${NOT_PRINTABLE.source}|["\\\\]`, "gu"));
  const isTyped = TYPED.some((shape) => shape.test(text));
  const needsQuotes = isTyped || BLOCK_SYNTAX.test(text) || (inFlow && FLOW_SYNTAX.test(text));
  return needsQuotes ? singleQuoted(text) : text;
}

/** PyYAML sorts keys, unless they are of kinds that cannot be compared. */
function keysOf(dict: Dict): PyValue[] {
  const keys = Array.from(dict.keys());
  const sortable = keys.every((key) => typeof key === "string") || keys.every((key) => numeric(key) !== undefined);
  return sortable ? sortedBy(keys, (key) => key) : keys;
}

function entriesOf(value: PyValue): readonly PyValue[] | undefined {
  return Array.isArray(value) ? value : value instanceof Tuple ? value.entries : undefined;
}

/** With `flow` null, only a collection of scalars is written in flow style. */
function dump(marked: PyValue, flow: boolean | null, margin: number, depth: number): string {
  visit(depth);
  const value = unmarked(marked);
  const items = value instanceof Map ? Array.from(value.values()) : entriesOf(value);
  if (items === undefined) return scalar(value, (text) => quoted(text, flow === true && depth > 0));
  const inline = isInline(value, flow);
  const inner = (item: PyValue, indent: number): string => dump(item, inline || flow, margin + indent, depth + 1);
  const newline = (indent: number): string => `\n${repeatText(" ", margin + indent)}`;
  if (!(value instanceof Map)) {
    return inline
      ? `[${joinText(items, ", ", (item) => inner(item, 0))}]`
      : joinText(items, newline(0), (item) => `- ${inner(item, 2)}`);
  }
  const text = joinText(keysOf(value), inline ? ", " : newline(0), (key) => {
    const item = value.get(key) ?? null;
    const indent = item instanceof Map ? 2 : 0;
    const name = scalar(key, (written) => quoted(written, inline));
    const gap = inline || isInline(item, flow) ? " " : newline(indent);
    return `${name}:${gap}${inner(item, indent)}`;
  });
  return inline ? `{${text}}` : text;
}

function isInline(value: PyValue, flow: boolean | null): boolean {
  const items = value instanceof Map ? Array.from(value.values()) : (entriesOf(value) ?? []);
  return items.length === 0 || (flow ?? items.every((item) => isScalar(unmarked(item))));
}

/** PyYAML's `dump`, but with no long line folded. */
export function dumpYaml(value: PyValue, flowStyle: PyValue): string {
  return dump(value, flowStyle === null ? null : truthy(flowStyle), 0, 0);
}

export const YAML_FILTERS: Definitions<PyValue> = {
  "dict_to_sls_yaml_params(flow_style?)": (value, flow = false) => {
    const parameters = Array.from(asDict(value), (pair): Dict => new Map([pair]));
    return new Markup(dumpYaml(parameters, flow));
  },
  // Salt folds long lines, which breaks the indentation of the file that they land in. The values are the same.
  "yaml(flow_style?)": (value, flow = true) => new Markup(dumpYaml(value, flow)),
  "yaml_dquote()": (value) => doubleQuoted(str(value), NOT_ASCII),
  "yaml_encode()": (value) => scalar(unmarked(value), (text) => doubleQuoted(text, NOT_ASCII)),
  "yaml_squote()": (value) => singleQuoted(str(value)),
};
