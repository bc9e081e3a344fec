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
};

/** A run of spaces and line breaks, as it reads outside a block scalar: one break is a space, and more lose one. */
export function foldBlanks(blanks: string): string {
  const breaks = blanks.replaceAll(" ", "");
  if (breaks === "") return blanks;
  return breaks.length === 1 ? " " : breaks.slice(1);
}

/** The text between single quotes. */
export function singleQuoted(written: string): string {
  const text = written.replaceAll("''", "'");
  return text.includes("\n") ? text.replace(/[ \n]+/g, foldBlanks) : text;
}

/** The text between double quotes, whose escapes are known to be good. */
export function doubleQuoted(written: string): string {
  if (!written.includes("\\") && !written.includes("\n")) return written;
  return written.replace(/\\(?:\n *|x..|u....|.)|[ \n]+/g, (part) => {
    if (!part.startsWith("\\")) return foldBlanks(part);
    const letter = part.charAt(1);
    if (letter === "\n") return "";
    return ESCAPES[letter] ?? String.fromCharCode(Number.parseInt(part.slice(2), 16));
  });
}
