const REST_OF_LINE = /[^\n\u2028\u2029]*/y;

export interface BlockScalar {
  readonly text: string;
  /** The offset at which its last line of text ends, or its header if it has none. */
  readonly end: number;
}

/**
 * The `|` or `>` block whose header is at `offset`, in a collection indented by `outer`, as libyaml reads it.
 * `yaml` ends one with a newline even where the file stops without one, as it does once Jinja has dropped it, and
 * loses lines that hold only spaces.
 */
export function blockScalar(file: string, offset: number, outer: number): BlockScalar {
  const start = endOfLine(file, offset) + 1;
  const header = /^\S*/.exec(file.slice(offset, start))?.[0] ?? "";
  const step = /\d/.exec(header)?.[0];
  const indent = step === undefined ? Math.max(outer + 1, widestLeadingMargin(file, start)) : outer + Number(step);
  let text = "";
  let end = offset + header.length;
  let lineBreak = "";
  let emptyLines = "";
  let lastFolds = false;
  for (let at = start; at < file.length; ) {
    const lineEnd = endOfLine(file, at);
    const margin = file.slice(at, Math.min(lineEnd, at + indent));
    if (/[^ ]/.test(margin)) break;
    const line = file.slice(at + margin.length, lineEnd);
    at = lineEnd + 1;
    if (line === "") {
      emptyLines += file.charAt(lineEnd);
      continue;
    }
    const folds = header.startsWith(">") && !/^[ \t]/.test(line);
    text += (lastFolds && folds && lineBreak === "\n" ? emptyLines || " " : lineBreak + emptyLines) + line;
    end = lineEnd;
    lineBreak = file.charAt(lineEnd);
    emptyLines = "";
    lastFolds = folds;
  }
  if (!header.includes("-")) text += lineBreak;
  if (header.includes("+")) text += emptyLines;
  return { text, end };
}

function endOfLine(file: string, offset: number): number {
  REST_OF_LINE.lastIndex = offset;
  REST_OF_LINE.test(file);
  return REST_OF_LINE.lastIndex;
}

/** The most spaces that start a line, down to the first line with anything else on it. */
function widestLeadingMargin(file: string, start: number): number {
  const blank = /[ \n\u2028\u2029]*/y;
  blank.lastIndex = start;
  const margins = (blank.exec(file)?.[0] ?? "").split(/[^ ]/);
  return margins.reduce((widest, margin) => Math.max(widest, margin.length), 0);
}
