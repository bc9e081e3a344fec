import type { PyValue } from "../python/objects.js";
import { operate } from "./operation.js";
import type { Output } from "./output.js";
import type { Run } from "./run.js";
import { PartlyUnknown } from "./unknowns.js";

/** Writes the value of the tag at `at`. */
export function print(run: Run, at: number, output: Output, produce: () => PyValue): void {
  if (run.readLog === undefined) {
    write(run, at, output, produce);
    return;
  }
  const offset = output.text.length;
  const trails = run.readLog.duringPrint(() => write(run, at, output, produce));
  if (trails.length > 0) output.printedTrails.push({ offset, trails });
}

function write(run: Run, at: number, output: Output, produce: () => PyValue): void {
  const { secrets, suspects, warnings } = run;
  const { language } = run.environment;
  const warningsBefore = warnings.length;
  run.lastCall = undefined;
  secrets.touched = false;
  const value = produce();
  const called = run.lastCall as Output | undefined;
  run.at = at;
  if (value instanceof PartlyUnknown) {
    output.append(value.output);
    return;
  }
  if (called?.text === value && called.hasSecret === secrets.touched) {
    output.append(called);
    return;
  }
  const text = typeof value === "string" ? value : operate(run, "computes", [value], () => language.print(value));
  if (typeof text !== "string") {
    output.computed(run.unknowns.placeholder(), run.source, at, "unknown");
    return;
  }
  if (warnings.length > warningsBefore && output === run.output && language.endsInComment?.(output.text)) {
    run.forgetWarnings(warningsBefore);
  }
  output.suspectName = suspects?.printed(value, text) ?? output.suspectName;
  output.computed(text, run.source, at, secrets.touched ? "secret" : undefined);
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
