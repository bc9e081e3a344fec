import type { CST, Document, Node, Pair, YAMLError } from "yaml";
import { library } from "../base/libraries/library.js";

/** Faults that need advice of their own, though `yaml` gives them the same codes as many others. */
export type Culprit = "open quote" | "open bracket" | "block scalar" | "lone key";

const CLOSING: Readonly<Record<string, string>> = { "[": "]", "{": "}" };

function isClosed({ source }: CST.FlowScalar): boolean {
  return source.length > 1 && source.at(-1) === source[0];
}

/** What is left open is reported where it ends. */
function inNode({ code, pos: [at] }: YAMLError, { srcToken: token, range }: Node): Culprit | undefined {
  const [start = 0, end = 0] = range ?? [];
  if (token?.type === "flow-collection") {
    return at === end && token.end[0]?.source !== CLOSING[token.start.source] ? "open bracket" : undefined;
  }
  if (code !== "MISSING_CHAR") return undefined;
  if (token?.type === "block-scalar") return start < at && at < end ? "block scalar" : undefined;
  const isQuoted = token?.type === "single-quoted-scalar" || token?.type === "double-quoted-scalar";
  return isQuoted && at === end && !isClosed(token) ? "open quote" : undefined;
}

function inPair({ code, pos }: YAMLError, { key, srcToken }: Pair): Culprit | undefined {
  const [start, end] = (key as Node | null)?.range ?? [];
  const hasColon = srcToken?.sep?.some(({ type }) => type === "map-value-ind");
  return code === "MISSING_CHAR" && pos[0] === start && pos[1] === end && !hasColon ? "lone key" : undefined;
}

/** Tells what an error is about from the part of the syntax tree that it points to. Of several, the innermost wins. */
export function culpritOf(error: YAMLError, document: Document.Parsed): Culprit | undefined {
  if (error.code !== "MISSING_CHAR" && error.code !== "BAD_INDENT") return undefined;
  let culprit: Culprit | undefined;
  library("yaml").visit(document, {
    Node: (_, node) => {
      culprit = inNode(error, node) ?? culprit;
    },
    Pair: (_, pair) => {
      culprit = inPair(error, pair) ?? culprit;
    },
  });
  return culprit;
}
