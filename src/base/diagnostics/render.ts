import type { Diagnostic, Position, Severity } from "./diagnostic.js";

type Paint = (text: string) => string;
export type Palette = Readonly<Record<Severity | "frame", Paint>>;

const NO_COLOUR: Palette = { error: String, warning: String, note: String, frame: String };
const EXCERPT_WIDTH = 160;
const CHAIN_ENDS = 4;

/** Spells out the characters that would steer a terminal or start a new line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function describePosition({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

export function describeChain(chain: readonly string[]): string | undefined {
  const [node, ...classes] = chain;
  if (classes.length === 0) return undefined;
  const hidden = classes.length - 2 * CHAIN_ENDS;
  if (hidden > 1) classes.splice(CHAIN_ENDS, hidden, `${hidden} more classes, the last of`);
  return `${node} includes ${classes.join(", which includes ").replace("the last of, which", "the last of which")}`;
}

/** One line with no source text and no values: safe to send to a minion. */
export function summarize(reported: Diagnostic): string {
  const places = reported.positions.length === 0 ? "" : ` at ${reported.positions.map(describePosition).join(", ")}`;
  const chain = describeChain(reported.chain);
  return printable(`${reported.severity}[${reported.code}]: ${reported.message}${places}${chain ? ` (${chain})` : ""}`);
}

/** As much of a line as fits, around its culprit, and the marks to put under that. */
function excerptOf({ excerpt = "", column, endColumn = column }: Position): {
  text: string;
  margin: string;
  underline: string;
} {
  const from = Math.max(0, column - EXCERPT_WIDTH / 2 - 20);
  const upTo = (end: number): string =>
    printable(excerpt.slice(from, Math.min(end, from + EXCERPT_WIDTH)).replaceAll("\t", " "));
  const before = upTo(column - 1).length;
  const width = Math.max(1, upTo(endColumn - 1).length - before);
  return { text: upTo(excerpt.length), margin: " ".repeat(before), underline: "^".repeat(width) };
}

/** The full form, for a terminal. Each of `notes` adds a closing line. */
export function render(reported: Diagnostic, palette: Palette = NO_COLOUR, notes: readonly string[] = []): string {
  const gutter = " ".repeat(reported.positions.reduce((width, { line }) => Math.max(width, String(line).length), 2));
  const lines = [
    `${palette[reported.severity](`${reported.severity}[${reported.code}]`)}: ${printable(reported.message)}`,
  ];
  for (const position of reported.positions) {
    const label = position.label === undefined ? "" : ` ${printable(position.label)}`;
    const heading = `${gutter}${palette.frame("-->")} ${printable(describePosition(position))}`;
    if (position.excerpt === undefined) {
      lines.push(heading + label);
      continue;
    }
    const { text, margin, underline } = excerptOf(position);
    lines.push(
      heading,
      palette.frame(`${gutter} |`),
      `${palette.frame(`${String(position.line).padStart(gutter.length)} |`)} ${text}`,
      `${palette.frame(`${gutter} |`)} ${margin}${palette[reported.severity](underline + label)}`,
    );
  }
  for (const note of [describeChain(reported.chain), reported.help && `help: ${reported.help}`, ...notes]) {
    if (note) lines.push(`${gutter} ${palette.frame("=")} ${printable(note)}`);
  }
  return `${lines.join("\n")}\n`;
}
