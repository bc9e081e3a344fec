import type { Output } from "../../jinja/runtime/output.js";
import { PLACEHOLDER_LENGTH } from "../../jinja/runtime/unknowns.js";
import { indentOf } from "../parse/yaml-lines.js";

const PLACEHOLDERS = `(?:\\d{${PLACEHOLDER_LENGTH}} *)+`;
const ALONE = new RegExp(`^( *)${PLACEHOLDERS}$`);
const MERGED = new RegExp(`(<<: +)(\\d{${PLACEHOLDER_LENGTH}})`, "g");

/** A line that leaves a value to the next one: `key:` or `-`, perhaps with a tag, an anchor or a comment. */
const OPENS_VALUE = /(?::|^ *(?:- +)*-)(?: +[!&]\S+)*(?: +#.*| *)$/;

/** The placeholder keeps at least this many digits, which tell it from the others. */
const FEWEST_DIGITS = 4;

function isContent(line: string): boolean {
  return !/^\s*(?:#|$|---\s*$)/.test(line);
}

/** The column of the key or the dash whose value the line leaves open. */
function parentColumn(line: string): number {
  return /^[ -]*$/.test(line) ? line.lastIndexOf("-") : (/^ *(?:- +)*/.exec(line)?.[0].length ?? 0);
}

/** The column at which a placeholder is a value between these lines, or undefined if there is no room for one. */
function valueColumn(column: number, previous: string | undefined, next: string | undefined): number | undefined {
  if (previous === undefined) return next === undefined ? column : undefined;
  const isInFlow = /[[{,] *$/.test(previous) && /^ *[,\]}]/.test(next ?? "");
  if (isInFlow) return column;
  if (!OPENS_VALUE.test(previous)) return undefined;
  const parent = parentColumn(previous);
  if (next !== undefined) {
    const isListUnderKey = indentOf(next) === parent && previous[parent] !== "-" && /^ *-(?: |$)/.test(next);
    if (indentOf(next) > parent || isListUnderKey) return undefined;
  }
  return Math.max(column, parent + 1);
}

/**
 * The output's text, with each placeholder in a form that YAML takes at its place. No offset moves.
 *
 * One that has a line to itself stands for any number of lines. It stays a value where one is due, and becomes a comment
 * among other entries:
 *
 *     peers:                  peers:
 *       900000000001            900000000001
 *     900000000002      →     #00000000002
 *     port: 80                port: 80
 */
export function fitPlaceholders(output: Output): string {
  const isPlaceholder = (offset: number): boolean => output.opacityAt(offset, offset + 1) === "unknown";
  const text = output.text.replace(MERGED, (whole: string, key: string, _: string, offset: number) =>
    isPlaceholder(offset + key.length) ? key + "{}".padEnd(PLACEHOLDER_LENGTH) : whole,
  );
  const lines = text.split("\n");
  const placeholderLines = new Set<number>();
  let offset = 0;
  for (const [index, line] of lines.entries()) {
    if (ALONE.test(line) && isPlaceholder(offset + indentOf(line))) placeholderLines.add(index);
    offset += line.length + 1;
  }
  const following = nextContent(lines, placeholderLines);
  let previous: string | undefined;
  return lines
    .map((line, index) => {
      const fitted = placeholderLines.has(index) ? fitLine(line, previous, following[index]) : line;
      if (isContent(fitted)) previous = fitted;
      return fitted;
    })
    .join("\n");
}

/** For each line, the first later one that is neither blank, a comment nor a placeholder. */
function nextContent(lines: readonly string[], placeholderLines: ReadonlySet<number>): (string | undefined)[] {
  const following = new Array<string | undefined>(lines.length);
  for (let index = lines.length - 1; index > 0; index--) {
    const line = lines[index] ?? "";
    following[index - 1] = isContent(line) && !placeholderLines.has(index) ? line : following[index];
  }
  return following;
}

function fitLine(line: string, previous: string | undefined, next: string | undefined): string {
  const indent = indentOf(line);
  const column = valueColumn(indent, previous, next);
  if (column === undefined || column - indent > PLACEHOLDER_LENGTH - FEWEST_DIGITS) {
    return `${line.slice(0, indent)}#${line.slice(indent + 1)}`;
  }
  return `${" ".repeat(column)}9${line.slice(column + 1)}`;
}
