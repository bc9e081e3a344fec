import type { PyValue } from "../python/objects.js";
import { operate } from "./operation.js";
import type { Output } from "./output.js";
import type { Run } from "./run.js";
import { PartlyUnknown } from "./unknowns.js";

/** Writes the value of the tag at `at`. */
export function print(run: Run, at: number, output: Output, produce: () => PyValue): void {
  const { secrets } = run;
  run.lastCall = undefined;
  secrets.touched = false;
  const value = produce();
  const called = run.lastCall as Output | undefined;
  run.at = at;
  if (value instanceof PartlyUnknown) {
    output.append(value.output);
  } else if (called?.text === value && called.hasSecret === secrets.touched) {
    output.append(called);
  } else {
    const { language } = run.environment;
    const text = typeof value === "string" ? value : operate(run, "computes", [value], () => language.print(value));
    if (typeof text === "string") output.computed(text, run.source, at, secrets.touched ? "secret" : undefined);
    else output.computed(run.unknowns.placeholder(), run.source, at, "unknown");
  }
}

/** Writes for a block that gives one of `texts`, when we cannot tell which. */
export function writeEitherOf(run: Run, at: number, output: Output, texts: readonly Output[]): void {
  const { unknowns, source } = run;
  const model = texts.find(({ text }) => text.trim() !== "");
  if (model === undefined) {
    output.computed(texts[0]?.text ?? "", source, at);
    return;
  }
  unknowns.guessed = true;
  if (unknowns.guess !== "placeholder") {
    const guessed = (unknowns.guess === "first" ? model : texts.at(-1)) ?? model;
    output.append(guessed, "unknown");
    // Whoever captures this text must still learn that it is not certain.
    output.hasUnknown = true;
    return;
  }
  // The white space around the text keeps the placeholder on the same line, at the same depth.
  const { text } = model;
  output.computed(text.slice(0, text.length - text.trimStart().length), source, at);
  output.computed(unknowns.placeholder(), source, at, "unknown");
  output.computed(text.slice(text.trimEnd().length), source, at);
}
