/**
 * What PyYAML's `dump` writes with libyaml, as Salt calls it. The text may become a minion's file, so it is Salt's to the
 * character, down to where a long line is folded. Only anchors are missing, which PyYAML writes for an object met twice.
 */

import { Float, isScalar } from "../../../base/values/value.js";
import { sortedBy } from "../../../jinja/python/comparison.js";
import { checkTextLength, replaceEach, spend, visit } from "../../../jinja/python/fuel.js";
import { numeric } from "../../../jinja/python/numbers.js";
import { type Dict, type PyValue, Tuple, truthy, unmarked } from "../../../jinja/python/objects.js";
import { hexEscape, repr } from "../../../jinja/python/text.js";
import { wrongType } from "../../../jinja/python/undefined.js";
import { scalarYaml } from "../../../yaml/write.js";
import { isOrdered } from "../ordered-dicts.js";

export interface DumpOptions {
  /** With null, only a collection of scalars is written in flow style. */
  readonly flowStyle: PyValue;
  /** The column after which a line is folded at the next chance. */
  readonly width: number;
  readonly allowsUnicode: boolean;
  /** Whether an `OrderedDict` keeps its order. Any other dict is sorted. */
  readonly keepsOrder: boolean;
}

export const YAML_WIDTH = 80;

/** A key of more bytes is written as `? key`. */
const LONGEST_KEY = 128;

/** PyYAML's short escapes, each under the character that it stands for. */
const ESCAPED = '\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029';
const ESCAPES = '0abtnvfre"\\N_LP';
export const ESCAPED_IN_ASCII: RegExp = /[^ -~]|["\\]/gu;
export const ESCAPED_IN_UNICODE: RegExp = /["\\\u2028\u2029\ufeff]|[^ -~\xa0-\ud7ff\ue000-\ufffd]/gu;
const SPECIAL_IN_ASCII = /[^\n -~]| \n|\n /;
const SPECIAL_IN_UNICODE = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]| [\n\u2028\u2029]|[\n\u2028\u2029] /u;
const LINE_BREAK = /[\n\r\x85\u2028\u2029]/;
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

/** Any scalar but a string. */
export function plainText(value: PyValue): string {
  if (!isScalar(value)) wrongType("a scalar that YAML can hold", value);
  if (value instanceof Float) return scalarYaml(value);
  return typeof value === "bigint" ? repr(value) : String(value);
}

function itemsOf(value: PyValue): readonly PyValue[] | undefined {
  if (value instanceof Map) return Array.from(value.values());
  return Array.isArray(value) ? value : value instanceof Tuple ? value.entries : undefined;
}

/** Where a node stands. `indent` is that of the collection that holds it, and -1 at the root. */
interface Nesting {
  readonly indent: number;
  readonly depth: number;
  readonly inFlow: boolean;
  /** As the value of a key on the same line, a list is not indented. As such a key, text is never folded. */
  readonly role?: "key" | "value";
}

class Emitter {
  text = "";
  private column = 0;
  private endsInSpace = true;
  /** Whether the line holds only indentation and the `-`, `?` and `:` that count as such. */
  private isIndentation = true;

  constructor(private readonly options: DumpOptions) {}

  node(marked: PyValue, nesting: Nesting): void {
    visit(nesting.depth);
    const value = unmarked(marked);
    const items = itemsOf(value);
    if (items !== undefined) this.collection(value, items, nesting);
    else if (typeof value === "string") this.string(value, nesting);
    else this.write(plainText(value), { spaced: true });
  }

  private collection(value: PyValue, items: readonly PyValue[], nesting: Nesting): void {
    const { flowStyle } = this.options;
    const wantsFlow = flowStyle === null ? items.every((item) => isScalar(unmarked(item))) : truthy(flowStyle);
    const inFlow = nesting.inFlow || wantsFlow || items.length === 0;
    const isFlush = !inFlow && !(value instanceof Map) && nesting.role === "value" && !this.isIndentation;
    const indent = nesting.indent < 0 ? (inFlow ? 2 : 0) : nesting.indent + (isFlush ? 0 : 2);
    const inner = { indent, inFlow, depth: nesting.depth + 1 };
    if (inFlow) this.write(value instanceof Map ? "{" : "[", { spaced: true, opens: true });
    for (const [index, item] of (value instanceof Map ? this.keysOf(value) : items).entries()) {
      if (inFlow && index > 0) this.write(",");
      if (!inFlow || this.isPastWidth) this.startLine(indent);
      if (value instanceof Map) this.entry(item, value.get(item) ?? null, inner);
      else {
        if (!inFlow) this.write("-", { spaced: true, indents: true });
        this.node(item, inner);
      }
    }
    if (inFlow) this.write(value instanceof Map ? "}" : "]");
  }

  private get isPastWidth(): boolean {
    return this.column > this.options.width;
  }

  /** PyYAML sorts keys, unless they are of kinds that cannot be compared. */
  private keysOf(dict: Dict): PyValue[] {
    const keys = Array.from(dict.keys());
    if (this.options.keepsOrder && isOrdered(dict)) return keys;
    const sortable = keys.every((key) => typeof key === "string") || keys.every((key) => numeric(key) !== undefined);
    return sortable ? sortedBy(keys, (key) => key) : keys;
  }

  private entry(key: PyValue, value: PyValue, nesting: Nesting): void {
    const text = unmarked(key);
    const isSimple =
      typeof text === "string" ? Buffer.byteLength(text) <= LONGEST_KEY && !LINE_BREAK.test(text) : isScalar(text);
    if (isSimple) {
      this.node(key, { ...nesting, role: "key" });
      this.write(":");
    } else {
      this.write("?", { spaced: true, indents: !nesting.inFlow });
      this.node(key, nesting);
      if (!nesting.inFlow || this.isPastWidth) this.startLine(nesting.indent);
      this.write(":", { spaced: true, indents: !nesting.inFlow });
    }
    this.node(value, { ...nesting, role: "value" });
  }

  private string(value: string, { indent, inFlow, role }: Nesting): void {
    spend(4 + (value.length >> 1));
    const { allowsUnicode } = this.options;
    const isDouble = (allowsUnicode ? SPECIAL_IN_UNICODE : SPECIAL_IN_ASCII).test(value);
    const isQuoted =
      LINE_BREAK.test(value) ||
      BLOCK_SYNTAX.test(value) ||
      (inFlow && FLOW_SYNTAX.test(value)) ||
      TYPED.some((shape) => shape.test(value));
    const quote = isDouble ? '"' : isQuoted ? "'" : "";
    const escaped = isDouble
      ? doubleQuoted(value, allowsUnicode ? ESCAPED_IN_UNICODE : ESCAPED_IN_ASCII).slice(1, -1)
      : value.replaceAll("'", isQuoted ? "''" : "'");
    this.write(quote, { spaced: true });
    if (role === "key") this.write(escaped);
    else this.fold(escaped, Math.max(indent, 0) + 2, isDouble);
    this.write(quote);
  }

  /** A line is folded at a lone space. Between double quotes a run of spaces will do, as `\` protects the second. */
  private fold(text: string, indent: number, isDouble: boolean): void {
    for (const { 0: part, index } of text.matchAll(/ +|[\n\u2028\u2029]+|[^ \n\u2028\u2029]+/g)) {
      if (LINE_BREAK.test(part)) {
        // A lone line break would be read as a space, so a run of them takes one more.
        this.text += part.replace(/^\n/, "\n\n");
        [this.column, this.isIndentation, this.endsInSpace] = [0, true, true];
        this.startLine(indent);
        continue;
      }
      const isInner = index > 0 && index + 1 < text.length;
      if (part.startsWith(" ") && isInner && this.isPastWidth && (isDouble || part === " ")) {
        this.startLine(indent);
        if (part !== " ") this.write(`\\${part.slice(1)}`);
      } else this.write(part);
    }
  }

  private write(text: string, { spaced = false, opens = false, indents = false } = {}): void {
    const written = spaced && !this.endsInSpace ? ` ${text}` : text;
    this.text += written;
    this.column += written.length;
    this.endsInSpace = opens;
    this.isIndentation &&= indents;
  }

  private startLine(indent: number): void {
    if (!this.isIndentation || this.column > indent || (this.column === indent && !this.endsInSpace)) {
      this.text += "\n";
      this.column = 0;
    }
    spend(2 + (indent >> 4));
    this.text += " ".repeat(indent - this.column);
    checkTextLength(this.text.length);
    [this.column, this.isIndentation, this.endsInSpace] = [indent, true, true];
  }
}

/** It has no line break at its end. */
export function dumpYaml(value: PyValue, options: DumpOptions): string {
  const emitter = new Emitter(options);
  emitter.node(value, { indent: -1, depth: 0, inFlow: false });
  checkTextLength(emitter.text.length);
  return emitter.text;
}
