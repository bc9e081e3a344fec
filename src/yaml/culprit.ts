import type { CST, Document, Node, Pair, YAMLError } from "yaml";
import { library } from "../base/libraries/library.js";

/** A fault that needs advice of its own, though `yaml` gives it the same code as many others. */
export interface Culprit {
  readonly kind: "open quote" | "open bracket" | "block scalar" | "lone key";
  /** Where a quote or a bracket opens, which can be far above where `yaml` gave up. */
  readonly opening?: number;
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

function inNode({ code, pos: [at] }: YAMLError, { srcToken: token, range }: Node, text: string): Culprit | undefined {
  const [start = 0, end = 0] = range ?? [];
  switch (token?.type) {
    case "flow-collection":
      return start < at && token.end[0]?.source !== CLOSING[token.start.source]
        ? { kind: "open bracket", opening: start }
        : undefined;
    case "single-quoted-scalar":
    case "double-quoted-scalar":
      return isOpenQuote(token, at, text) ? { kind: "open quote", opening: start } : undefined;
    case "block-scalar":
      return code === "MISSING_CHAR" && start < at && at < end ? { kind: "block scalar" } : undefined;
    default:
      return undefined;
  }
}

function inPair({ code, pos }: YAMLError, { key, srcToken }: Pair): Culprit | undefined {
  const [start, end] = (key as Node | null)?.range ?? [];
  const hasColon = srcToken?.sep?.some(({ type }) => type === "map-value-ind");
  const isLoneKey = code === "MISSING_CHAR" && pos[0] === start && pos[1] === end && !hasColon;
  return isLoneKey ? { kind: "lone key" } : undefined;
}

/** Tells what an error is about from the syntax tree. Of several parts, the innermost wins, and an open quote beats all. */
export function culpritOf(error: YAMLError, document: Document.Parsed, text: string): Culprit | undefined {
  const { visit } = library("yaml");
  let culprit: Culprit | undefined;
  visit(document, {
    Node: (_, node) => {
      culprit = inNode(error, node, text) ?? culprit;
      return culprit?.kind === "open quote" ? visit.BREAK : undefined;
    },
    Pair: (_, pair) => {
      culprit = inPair(error, pair) ?? culprit;
    },
  });
  return culprit;
}
