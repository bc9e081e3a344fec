import type { CST } from "yaml";
import type { Source } from "../diagnostics/source.js";
import { intern } from "../values/intern.js";
import type { Key, Value } from "../values/value.js";
import { blockScalar } from "./block-scalar.js";
import { setPlaces } from "./places.js";
import { type Flavour, plainScalar } from "./scalars.js";

const DEEPEST = 100;
const LONGEST_FILE = 1_000_000;
const LONGEST_KEY = 1000;
const SIMPLE_TEXT: Readonly<Record<string, RegExp>> = {
  scalar: /^[^,%|>@`?\n][^\n]*$/,
  "single-quoted-scalar": /^'[^'\n]*'$/,
  "double-quoted-scalar": /^"[^"\\\n]*"$/,
};

/** The types of the tokens that matter among these, in a row: `""` where there are only blanks and comments. */
function marks(tokens: readonly CST.Token[] | undefined, inFlow: boolean = false): string {
  let found = "";
  for (const { type } of tokens ?? []) {
    if (type !== "space" && (inFlow || (type !== "newline" && type !== "comment"))) found += type;
  }
  return found;
}

/**
 * Values straight from `yaml`'s tokens, for the usual file: one with no anchor, tag, escape, folded line or fault.
 * That spares the composer, a third of the cost of parsing. At anything else it gives undefined, and read.ts takes over.
 */
export class TidyReader {
  constructor(
    private readonly source: Source,
    private readonly flavour: Flavour,
  ) {}

  read(tokens: readonly CST.Token[]): Value | undefined {
    const { text } = this.source;
    const document = tokens.find((token) => token.type === "document");
    if (document === undefined || marks(tokens) !== "document" || marks(document.end) !== "") return undefined;
    if (text.length > LONGEST_FILE || text.includes("\t") || text.includes("\u00a0")) return undefined;
    const opening = marks(document.start);
    const isOpened = opening === "" || (opening === "doc-start" && document.start.at(-1)?.type === "newline");
    return isOpened && document.value?.type === "block-map" ? this.value(document.value, 0) : undefined;
  }

  private value(token: CST.Token | null | undefined, depth: number): Value | undefined {
    if (depth > DEEPEST) return undefined;
    switch (token?.type) {
      case "scalar":
      case "single-quoted-scalar":
      case "double-quoted-scalar":
        if (!SIMPLE_TEXT[token.type]?.test(token.source) || marks(token.end) !== "") return undefined;
        return token.type === "scalar" ? plainScalar(token.source, this.flavour) : token.source.slice(1, -1);
      case "block-scalar": {
        const [header, ...rest] = token.props;
        const isSimple =
          header?.type === "block-scalar-header" && /^[|>][-+]?$/.test(header.source) && marks(rest) === "";
        const margin = /^( +)[^ \n]/.exec(token.source)?.[1];
        const isEven =
          margin !== undefined && token.source.split("\n").every((line) => line === "" || line.startsWith(margin));
        return isSimple && isEven ? blockScalar(token, this.source.text) : undefined;
      }
      case "block-map":
        return this.map(token, depth + 1);
      case "block-seq":
        return this.list(token, depth + 1);
      case "flow-collection": {
        const kind = token.start.source === "[" ? "seq" : "map";
        if (marks(token.end) !== `flow-${kind}-end`) return undefined;
        return kind === "seq" ? this.list(token, depth + 1) : this.map(token, depth + 1);
      }
      default:
        return undefined;
    }
  }

  private list(token: CST.BlockSequence | CST.FlowCollection, depth: number): Value | undefined {
    const inFlow = token.type === "flow-collection";
    const list: Value[] = [];
    const offsets: number[] = [];
    for (const item of token.items) {
      const opening = marks(item.start, inFlow);
      if (item.sep !== undefined) return undefined;
      if (item.value === undefined && opening === "" && item === token.items.at(-1)) break;
      const isOpened = opening === (!inFlow ? "seq-item-ind" : list.length === 0 ? "" : "comma");
      const value = isOpened ? this.value(item.value, depth) : undefined;
      if (value === undefined || item.value === undefined) return undefined;
      list.push(value);
      offsets.push(item.value.offset, item.value.offset);
    }
    setPlaces(list, { source: this.source, offsets });
    return list;
  }

  private map(token: CST.BlockMap | CST.FlowCollection, depth: number): Value | undefined {
    const inFlow = token.type === "flow-collection";
    const map = new Map<Key, Value>();
    const offsets: number[] = [];
    for (const item of token.items) {
      const { key: keyToken, sep, value: valueToken } = item;
      if (marks(item.start, inFlow) !== (inFlow && map.size > 0 ? "comma" : "")) return undefined;
      if (sep === undefined && valueToken === undefined && item === token.items.at(-1)) break;
      if (!keyToken || !("source" in keyToken && "indent" in keyToken) || keyToken.type === "block-scalar")
        return undefined;
      if (sep?.[0]?.type !== "map-value-ind" || marks(sep, inFlow) !== "map-value-ind") return undefined;
      if (!inFlow && keyToken.indent !== token.indent) return undefined;
      const isBlock = valueToken?.type === "block-map" || valueToken?.type === "block-seq";
      if (isBlock && (inFlow || !sep.some(({ type }) => type === "newline"))) return undefined;
      const key = this.value(keyToken, depth);
      if (typeof key !== "string" || key === "<<" || key.length > LONGEST_KEY || map.has(key)) return undefined;
      const value = valueToken === undefined ? null : this.value(valueToken, depth);
      if (value === undefined) return undefined;
      map.set(intern(key), value);
      offsets.push(keyToken.offset, (valueToken ?? keyToken).offset);
    }
    setPlaces(map, { source: this.source, offsets });
    return map;
  }
}
