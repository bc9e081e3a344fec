import { homedir } from "node:os";

/** A command line up to the cursor, with the shell's quoting taken off. */
export interface Words {
  readonly finished: readonly string[];
  /** The word under the cursor. It is empty after a space. */
  readonly typed: string;
  /** The quotation mark that is still open at the cursor, if any. */
  readonly openQuote: string | undefined;
}

const PIECES =
  /(?<space>\s+)|'(?<single>[^']*)(?<endSingle>')?|"(?<double>(?:\\.|[^"])*)(?<endDouble>")?|\\?(?<plain>.)/gs;

/** Nothing is expanded but `~/`, so pressing Tab never runs a part of the line. */
export function splitLine(line: string): Words {
  const finished: string[] = [];
  let word: string | undefined;
  let openQuote: string | undefined;
  for (const { groups = {} } of line.matchAll(PIECES)) {
    const { space, single, endSingle, double, endDouble, plain } = groups;
    if (space !== undefined) {
      if (word !== undefined) finished.push(word.replace(/^~(?=\/|$)/, homedir));
      word = undefined;
      continue;
    }
    word = (word ?? "") + (plain ?? single ?? double?.replace(/\\(["$\\`])/g, "$1"));
    if (single !== undefined && endSingle === undefined) openQuote = "'";
    if (double !== undefined && endDouble === undefined) openQuote = '"';
  }
  return { finished, typed: word ?? "", openQuote };
}
