import type { MarkedText } from "../../states/highstate.js";

/** One line of a rendered file. Compare what is `real`, and print what is `shown`. */
export interface FileLine {
  readonly real: string;
  readonly shown: string;
}

const STAND_INS = { secret: "(hidden)", unknown: "(unknown)" } as const;

/** The lines of `text.split("\n")`. A secret of several lines is hidden on each. */
export function hiddenText({ text, spans }: MarkedText): FileLine[] {
  let [real, shown, done] = ["", "", 0];
  for (const { start, end, opacity } of spans) {
    const [before, inside] = [text.slice(done, start), text.slice(start, end)];
    const blanked = inside.replace(/[^\n]+/g, STAND_INS[opacity]);
    // What stands for an unknown value is arbitrary, and must not look like a change.
    real += before + (opacity === "secret" ? inside : blanked);
    shown += before + blanked;
    done = end;
  }
  const shownLines = (shown + text.slice(done)).split("\n");
  return (real + text.slice(done)).split("\n").map((line, index) => ({ real: line, shown: shownLines[index] ?? "" }));
}
