import { sliceText, strip, textLength } from "../python/characters.js";
import { fail, spend } from "../python/fuel.js";

/** The places where Python's `textwrap` may break: at spaces, around a dash, and after a hyphen inside a word. */
function breaks(): RegExp {
  const letter = "[\\p{L}\\p{Nl}\\p{No}_]";
  const dashStart = "(?<=[\\p{L}\\p{N}_!\"'&.,?])";
  const dashEnd = "-{2,80}(?=[\\p{L}\\p{N}_])";
  const hyphen = `(?<=${letter}{2}-|${letter}-${letter}-)(?=${letter}-?${letter})`;
  return new RegExp(`([ \\t-\\r]+|${dashStart}${dashEnd})|${hyphen}`, "u");
}

/** Python's `textwrap.wrap` of one line. */
export function wrapLine(line: string, width: number, breakLongWords: boolean, breakOnHyphens: boolean): string[] {
  if (width <= 0) fail('"wordwrap" needs a width above zero');
  spend(20 + 4 * line.length);
  const pending = line
    .split(breakOnHyphens ? breaks() : /([ \t-\r]+)/)
    .filter(Boolean)
    .reverse();
  const blank = (chunk: string | undefined): boolean => chunk !== undefined && strip(chunk, null) === "";
  const lines: string[] = [];
  while (pending.length > 0) {
    if (lines.length > 0 && blank(pending.at(-1))) pending.pop();
    const chunks: string[] = [];
    let room = width;
    for (let next = pending.at(-1); next !== undefined && textLength(next) <= room; next = pending.at(-1)) {
      room -= textLength(next);
      chunks.push(next);
      pending.pop();
    }
    const long = pending.at(-1) ?? "";
    if (textLength(long) > width && (breakLongWords || chunks.length === 0)) {
      let head = breakLongWords ? sliceText(long, 0, room) : long;
      const hyphen = breakLongWords && breakOnHyphens ? head.lastIndexOf("-") : -1;
      if (hyphen > 0 && /[^-]/.test(head.slice(0, hyphen))) head = head.slice(0, hyphen + 1);
      chunks.push(head);
      pending.pop();
      if (head !== long) pending.push(long.slice(head.length));
    }
    if (blank(chunks.at(-1))) chunks.pop();
    if (chunks.length > 0) lines.push(chunks.join(""));
  }
  return lines;
}
