/**
 * YAML that `yaml` reads and Salt's loader refuses. A class may hold it, since only we read that. In an SLS file it would
 * pass a review here, and then fail on the master.
 */
import type { Node, Pair, ParsedNode, Scalar } from "yaml";
import { library } from "../base/libraries/library.js";
import { blockScalar } from "./block-scalar.js";
import type { Builder } from "./builder.js";

/** A scalar, or brackets with all that they hold. A tab inside one is text, or is harmless. */
interface Leaf {
  readonly start: number;
  readonly end: number;
  readonly isUnquoted: boolean;
}

const LEADING_TAB = /^ *(?:- +)*-?(?=\t)/gm;
const BLOCK_THAT_OPENS_WITH_TAB = /[|>][-+]?(?![-+\d])[^\n]*\n[ \n]*(?=\t)/y;

export function refuseAsSalt(root: ParsedNode | null, builder: Builder): void {
  const { visit, isScalar } = library("yaml");
  const text = builder.source.text.replaceAll("\x85", "\n");
  const leaves: Leaf[] = [];
  const anchors = new Set<string>();
  const refuse = (subject: string, offset: number, help: string): null =>
    builder.refuse(`Salt cannot read ${subject}`, offset, help);
  const isInBrackets = (offset: number): boolean => offset < (leaves.at(-1)?.end ?? 0);

  function checkAnchor(anchor: string, start: number): void {
    if (anchors.has(anchor)) refuse("a second anchor of one name", start, "rename it");
    else if (!/^[\w-]+$/.test(anchor))
      refuse("the name of this anchor", start, 'use only letters, digits, "_" and "-"');
    anchors.add(anchor);
  }

  function checkUnquoted({ source = "", tag }: Scalar, start: number, isKey: boolean): void {
    if (tag === undefined && !isKey && (source === "=" || source === "<<")) refuse("this value", start, "quote it");
    if (isInBrackets(start) && source.startsWith(":"))
      refuse('text that starts with ":" in brackets', start, "quote it");
  }

  function checkKey({ key, srcToken }: Pair): void {
    const colon = srcToken?.sep?.find(({ type }) => type === "map-value-ind")?.offset;
    if (colon === undefined || srcToken?.start.some(({ type }) => type === "explicit-key-ind")) return;
    const { range, anchor, tag } = key as ParsedNode;
    if (range[0] === range[1] && !anchor && !tag)
      refuse("a key that is empty", colon, "did a template print nothing here?");
    else if (text.slice(range[0], colon).includes("\n")) {
      refuse("a key that spans lines", range[0], 'is a "," or a ":" missing at the end of this line?');
    }
  }

  function checkNode(role: unknown, node: Node): void {
    const [start = 0, end = 0] = node.range ?? [];
    const { srcToken: token } = node;
    if (node.anchor !== undefined) checkAnchor(node.anchor, start);
    if (isScalar(node) && node.type === "PLAIN") checkUnquoted(node, start, role === "key");
    if (token === undefined || token.type === "block-map" || token.type === "block-seq" || isInBrackets(start)) return;
    if (token.type !== "block-scalar") {
      leaves.push({ start, end, isUnquoted: token.type === "scalar" });
      return;
    }
    BLOCK_THAT_OPENS_WITH_TAB.lastIndex = start;
    const opensWithTab = BLOCK_THAT_OPENS_WITH_TAB.test(text);
    leaves.push({ start, end: opensWithTab ? start : blockScalar(text, start, token.indent).end, isUnquoted: false });
  }

  visit(root, { Node: checkNode, Pair: (_, pair) => checkKey(pair) });

  let next = 0;
  for (const { 0: margin, index } of text.matchAll(LEADING_TAB)) {
    const tab = index + margin.length;
    while ((leaves[next]?.start ?? Number.POSITIVE_INFINITY) < tab) next++;
    const { end = 0, isUnquoted = false } = leaves[next - 1] ?? {};
    // libyaml skips an indented tab while it looks for more lines of an unquoted value.
    const isSkipped = isUnquoted && (margin !== "" || isScalar(root)) && text.slice(end, tab).trim() === "";
    if (tab >= end && !isSkipped) refuse("a tab at the start of a line", tab, "delete it, or use spaces");
  }
}
