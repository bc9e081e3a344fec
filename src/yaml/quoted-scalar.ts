const ESCAPES: Readonly<Record<string, string>> = {
  "0": "\0",
  a: "\x07",
  b: "\b",
  e: "\x1b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  " ": " ",
  '"': '"',
  "/": "/",
  "\\": "\\",
  "\t": "\t",
  N: "\x85",
  _: "\xa0",
  L: "\u2028",
  P: "\u2029",
};

const LINE_BREAK = /[\n\u2028\u2029]/;
const BLANKS = /[ \t\n\u2028\u2029]+/g;
const ESCAPE_OR_BLANKS = /\\(?:[\n\u2028\u2029][ \t\n\u2028\u2029]*|x..|u....|U.{8}|.)|[ \t\n\u2028\u2029]+/g;

function breaksIn(blanks: string): string {
  return blanks.replace(/[ \t]/g, "");
}

/**
 * A run of blanks and line breaks, as it reads outside a block scalar: one break is a space, and more lose one.
 * U+2028 and U+2029 are line breaks that are never lost.
 */
export function foldBlanks(blanks: string): string {
  const breaks = breaksIn(blanks);
  if (breaks === "") return blanks;
  return breaks.startsWith("\n") ? breaks.slice(1) || " " : breaks;
}

/** The text of an unquoted scalar. */
export function foldLines(written: string): string {
  return LINE_BREAK.test(written) ? written.replace(BLANKS, foldBlanks) : written;
}

/** The text between single quotes. */
export function singleQuoted(written: string): string {
  return foldLines(written.replaceAll("''", "'"));
}

/** The text between double quotes, whose escapes are known to be good. */
export function doubleQuoted(written: string): string {
  if (!written.includes("\\") && !LINE_BREAK.test(written)) return written;
  return written.replace(ESCAPE_OR_BLANKS, (part) => {
    if (!part.startsWith("\\")) return foldBlanks(part);
    const letter = part.charAt(1);
    if (LINE_BREAK.test(letter)) return breaksIn(part.slice(2));
    return ESCAPES[letter] ?? String.fromCodePoint(Number.parseInt(part.slice(2), 16));
  });
}
