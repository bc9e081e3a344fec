/** What a line of a template's output is to YAML, as far as the lines above it tell. */

const OPENS_BLOCK = /(?::|^ *-) +(?:[!&]\S+ +)*[|>][-+\d]{0,2} *(?: #.*)?$/;

export function indentOf(line: string): number {
  return line.search(/[^ ]|$/);
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** The indentation of the block scalar that the line at `start` lies in, if there is one. */
export function blockIndent(text: string, start: number): number | undefined {
  let indent = indentOf(text.slice(start, start + 1000));
  for (let end = start - 1; end > 0 && indent > 0; end = lineStart(text, end) - 1) {
    const line = text.slice(lineStart(text, end), end);
    if (line.trim() === "" || indentOf(line) >= indent) continue;
    if (OPENS_BLOCK.test(line)) return indent;
    indent = indentOf(line);
  }
  return undefined;
}

/** Whether the end of the text lies in a comment. A line that has quotes or brackets before its `#` may not be one. */
export function endsInComment(text: string): boolean {
  const start = lineStart(text, text.length);
  return /^(?:[^"'[{#]* )?#/.test(text.slice(start)) && blockIndent(text, start) === undefined;
}
