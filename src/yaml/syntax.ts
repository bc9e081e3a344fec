import { Composer, type CST, Lexer, type ParsedNode, Parser } from "yaml";
import type { Source } from "../diagnostics/source.js";
import { fault, TreeError } from "../diagnostics/tree-error.js";
import { LIMITS } from "../values/limits.js";
import { conflictMarker, syntaxError } from "./syntax-error.js";

// libyaml refuses these, or reads them as line breaks.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const CONTROL_CHARACTER = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]/;

const DASH_STAND_IN = "\x01";

// Scalars stay text, for our own rules to read. `yaml`'s check for repeated keys is quadratic.
const OPTIONS = {
  schema: "failsafe",
  resolveKnownTags: false,
  uniqueKeys: false,
  merge: false,
  keepSourceTokens: true,
} as const;

export function tooDeep(source: Source, offset: number): TreeError {
  return fault("limit-exceeded", `maps and lists are nested more than ${LIMITS.nesting} deep`, [
    source.position(offset),
  ]);
}

export function tooMany(source: Source, offset: number): TreeError {
  const message = `the file holds more than ${LIMITS.resultValues} values, with its aliases written out`;
  return fault("limit-exceeded", message, [source.position(offset)]);
}

/** Counts values without building them, since the syntax tree of too many would not fit in memory. */
function refuseTooManyValues(source: Source): void {
  if (source.text.length < LIMITS.resultValues) return;
  if (source.text.replace(/[^-,:]+/g, "").length <= LIMITS.resultValues) return;
  let values = 0;
  let separators = 0;
  for (const token of new Lexer().lex(source.text)) {
    if (token === "," || token === "-") separators++;
    else if (token === ":") values++;
    if (Math.max(values, separators) > LIMITS.resultValues) throw tooMany(source, 0);
  }
}

/** Throws a `TreeError`. */
export function parseTokens(source: Source): CST.Token[] {
  refuseControlCharacters(source);
  refuseTooManyValues(source);
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  // libyaml reads the lone dash of `[tar, -f, -]` as text. The lexer does too, if it meets a stand-in for it.
  const masked = source.text.replace(/(?<=[\s[,])-(?=[,\]}])/g, DASH_STAND_IN);
  const isMasked = masked !== source.text;
  for (const lexeme of new Lexer().lex(masked)) {
    for (const token of parser.next(isMasked ? lexeme.replaceAll(DASH_STAND_IN, "-") : lexeme)) tokens.push(token);
    if (parser.stack.length > LIMITS.nesting + 8) throw tooDeep(source, parser.offset);
  }
  tokens.push(...parser.end());
  return tokens;
}

function refuseControlCharacters(source: Source): void {
  const control = source.text.search(CONTROL_CHARACTER);
  if (source.text[control] === "\0") {
    throw fault("encoding", "the file holds NUL bytes, as UTF-16 does", [source.position(control)], "save it as UTF-8");
  }
  if (control >= 0) {
    const help = 'delete it, or write it as an escape in double quotes, such as "\\e"';
    throw fault("yaml-syntax", "the file holds a control character", [source.position(control)], help);
  }
}

/** The syntax tree of the one document that the tokens spell. Throws a `TreeError`. */
export function compose(tokens: readonly CST.Token[], source: Source): ParsedNode | null {
  const [document, second] = new Composer(OPTIONS).compose(tokens, true, source.text.length);
  // libyaml takes a comment that touches a closing quote or bracket, and the value is the same.
  const error = document?.errors.find(({ message }) => !message.startsWith("Comments must be separated"));
  if (error !== undefined) throw new TreeError([conflictMarker(source) ?? syntaxError(error, source)]);
  if (second !== undefined) {
    throw fault(
      "yaml-syntax",
      "a second YAML document starts here",
      [source.position(second.range[0])],
      'remove the "---"',
    );
  }
  return document?.contents ?? null;
}
