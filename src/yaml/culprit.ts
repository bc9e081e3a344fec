import type { CST, Document, Node, Pair, YAMLError } from "yaml";
import { library } from "../base/libraries/library.js";

/** A fault that needs advice of its own, though `yaml` gives it the same code as many others. */
export interface Culprit {
  readonly kind:
    | "open quote"
    | "open bracket"
    | "block scalar"
    | "lone key"
    | "stray key"
    | "stray entry"
    | "indented start";
  /** Where the cause lies, if not where `yaml` gave up. A quote or a bracket can open far above that. */
  readonly offset?: number;
}

const CLOSING: Readonly<Record<string, string>> = { "[": "]", "{": "}" };

function isClosed({ source }: CST.FlowScalar): boolean {
  return source.length > 1 && source.at(-1) === source[0];
}

/**
 * A quote that is left open runs to the end of the file, or else to the next quote, and the rest of that line then
 * makes no sense.
 */
function isOpenQuote(token: CST.FlowScalar, at: number, text: string): boolean {
  if (at < token.offset) return false;
  if (!isClosed(token)) return true;
  const end = token.offset + token.source.length;
  return (
    token.source.includes("\n") && !text.slice(end, at).includes("\n") && !/^ *(?:[\n,\]}#]|$)/.test(text.slice(end))
  );
}

/** `yaml` puts some faults of a line where the value before it ended, which is above any blank lines and comments. */
export function pastBlanks(text: string, offset: number): number {
  const blanks = /(?: *(?:#.*)?\n)* */y;
  blanks.lastIndex = offset;
  const next = offset + (blanks.exec(text)?.[0].length ?? 0);
  return next < text.length ? next : offset;
}

function marginAt(text: string, offset: number): number {
  const lineStart = text.lastIndexOf("\n", offset - 1) + 1;
  return text.slice(lineStart, offset + 1).search(/[^ ]|$/);
}

/** A bracket that is left open may be closed by one that belongs to a later key, at the margin of its own. */
function isOpenBracket(token: CST.FlowCollection, at: number, end: number, text: string): boolean {
  if (token.end[0]?.source !== CLOSING[token.start.source]) return true;
  const isOnLaterLine = at < end && text.slice(token.offset, at).includes("\n");
  return isOnLaterLine && marginAt(text, at) <= marginAt(text, token.offset);
}

/** A key that is indented unlike its neighbours reads as more text of the unquoted value above it. */
function strayKey({ range, srcToken }: Node, text: string): Culprit | undefined {
  const [start = 0, end = 0] = range ?? [];
  const secondLine = /\n\s*/.exec(text.slice(start, end));
  if (srcToken?.type !== "scalar" || secondLine === null) return undefined;
  const lineStart = text.lastIndexOf("\n", end - 1) + 1;
  const margin = marginAt(text, end - 1);
  const before = text.slice(text.lastIndexOf("\n", start) + 1, start);
  // Where both lines start at one column, the first has lost its colon.
  if (/^[ -]*$/.test(before) && before.length === margin) return undefined;
  return secondLine.index + secondLine[0].length + start === lineStart + margin
    ? { kind: "stray key", offset: lineStart + margin }
    : undefined;
}

function inNode({ code, pos: [at] }: YAMLError, { srcToken: token, range }: Node, text: string): Culprit | undefined {
  const [start = 0, end = 0] = range ?? [];
  switch (token?.type) {
    case "flow-collection":
      return start < at && isOpenBracket(token, at, end, text) ? { kind: "open bracket", offset: start } : undefined;
    case "single-quoted-scalar":
    case "double-quoted-scalar":
      return isOpenQuote(token, at, text) ? { kind: "open quote", offset: start } : undefined;
    case "block-scalar":
      return code === "MISSING_CHAR" && start < at && at < end ? { kind: "block scalar" } : undefined;
    default:
      return undefined;
  }
}

function inPair({ code, pos }: YAMLError, { key, srcToken }: Pair, text: string): Culprit | undefined {
  const [start, end] = (key as Node | null)?.range ?? [];
  const hasColon = srcToken?.sep?.some(({ type }) => type === "map-value-ind");
  // A list entry that is out of line is taken for a key, and blamed on the end of the value above it.
  if (srcToken?.key?.type === "block-seq" && code === "BLOCK_AS_IMPLICIT_KEY" && pastBlanks(text, pos[0]) === start) {
    return { kind: "stray entry", offset: start };
  }
  if (hasColon && pos[0] === start && code.endsWith("_IMPLICIT_KEY")) return strayKey(key as Node, text);
  const isLoneKey = code === "MISSING_CHAR" && pos[0] === start && pos[1] === end && !hasColon;
  return isLoneKey ? { kind: "lone key" } : undefined;
}

/** A first key that is indented makes `yaml` end the document at the next key that is not. */
function indentedStart({ pos: [at] }: YAMLError, { contents }: Document.Parsed, text: string): Culprit | undefined {
  const [start = 0, end = Number.POSITIVE_INFINITY] = contents?.range ?? [];
  return at >= end && marginAt(text, at) < marginAt(text, start)
    ? { kind: "indented start", offset: start }
    : undefined;
}

/** Tells what an error is about from the syntax tree. Of several parts, the innermost wins, though what is left open beats what it swallows. */
export function culpritOf(error: YAMLError, document: Document.Parsed, text: string): Culprit | undefined {
  const { visit } = library("yaml");
  let culprit: Culprit | undefined;
  visit(document, {
    Node: (_, node) => {
      culprit = inNode(error, node, text) ?? culprit;
      return culprit?.kind === "open quote" ? visit.BREAK : undefined;
    },
    Pair: (_, pair) => {
      if (culprit?.kind !== "open bracket") culprit = inPair(error, pair, text) ?? culprit;
    },
  });
  return culprit ?? indentedStart(error, document, text);
}
