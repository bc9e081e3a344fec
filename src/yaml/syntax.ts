import type { CST, Document, ParsedNode, YAMLError } from "yaml";
import type { Source } from "../base/diagnostics/source.js";
import { fault, TreeError } from "../base/diagnostics/tree-error.js";
import { library } from "../base/libraries/library.js";
import { LIMITS } from "../base/values/limits.js";
import { lex } from "./lexer.js";
import { MOST_TOKENS, tooDeep, tooManyTokens } from "./limits.js";
import { conflictMarker, syntaxError } from "./syntax-error.js";

// libyaml refuses these.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const CONTROL_CHARACTER = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]/;

// Scalars stay text, for our own rules to read. `yaml`'s check for repeated keys is quadratic.
const OPTIONS = {
  schema: "failsafe",
  resolveKnownTags: false,
  uniqueKeys: false,
  merge: false,
  keepSourceTokens: true,
} as const;

/** The syntax tree of the one document in a source. Throws a `TreeError`. */
export function syntaxTree(source: Source): ParsedNode | null {
  refuseControlCharacters(source);
  const [document, second] = compose(parseTokens(source), source);
  const error = document?.errors.find((each) => !isTouchingComment(each, source));
  if (document !== undefined && error !== undefined) {
    throw new TreeError([conflictMarker(source) ?? syntaxError(error, document, source)]);
  }
  if (second !== undefined) {
    const position = source.position(second.range[0]);
    throw fault("yaml-syntax", "a second YAML document starts here", [position], 'remove the "---"');
  }
  return document?.contents ?? null;
}

function refuseControlCharacters(source: Source): void {
  const control = source.text.search(CONTROL_CHARACTER);
  if (control < 0) return;
  const positions = [source.position(control, control + 1)];
  if (source.text[control] === "\0") {
    throw fault("encoding", "the file holds NUL bytes, as UTF-16 does", positions, "save it as UTF-8");
  }
  const help = 'delete it, or write it as an escape in double quotes, such as "\\e"';
  throw fault("yaml-syntax", "the file holds a control character", positions, help);
}

function parseTokens(source: Source): CST.Token[] {
  const { Parser } = library("yaml");
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let count = 0;
  for (const lexeme of lex(source.text, parser)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > LIMITS.nesting + 8) throw tooDeep(source, parser.offset);
    if (++count > MOST_TOKENS) throw tooManyTokens(source, parser.offset);
  }
  tokens.push(...parser.end());
  return tokens;
}

/** The first two documents. */
function compose(tokens: readonly CST.Token[], source: Source): (Document.Parsed | undefined)[] {
  const { Composer } = library("yaml");
  // `yaml` makes an Error of every fault. With a stack for each, a large file of them would not fit in memory.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    const [first, second] = new Composer(OPTIONS).compose(tokens, true, source.text.length);
    return [first, second];
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** libyaml takes a comment that touches a closing quote or bracket, and the value is the same. */
function isTouchingComment({ code, pos: [start] }: YAMLError, { text }: Source): boolean {
  return code === "MISSING_CHAR" && text.charAt(start) === "#";
}
