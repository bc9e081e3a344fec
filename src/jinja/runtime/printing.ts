import type { PyValue } from "../python/objects.js";
import { operate } from "./operation.js";
import type { Output } from "./output.js";
import { stretchesOf, withPlaceholders } from "./printed-data.js";
import type { Run } from "./run.js";
import { PartlyUnknown } from "./unknowns.js";

type DataWriter = (data: PyValue) => PyValue;

/** Writes the value of the tag at `at`. `filter` is the tag's last, if that only writes data as text. */
export function print(run: Run, at: number, output: Output, produce: () => PyValue, filter?: DataWriter): void {
  if (run.readLog === undefined) {
    write(run, at, output, produce, filter);
    return;
  }
  const offset = output.text.length;
  const trails = run.readLog.duringPrint(() => write(run, at, output, produce, filter));
  if (trails.length > 0) output.printedTrails.push({ offset, trails });
}

function printedText(run: Run, value: PyValue): PyValue {
  if (typeof value === "string") return value;
  return operate(run, "computes", [value], () => run.environment.language.print(value));
}

function write(
  run: Run,
  at: number,
  output: Output,
  produce: () => PyValue,
  filter: DataWriter = (data) => data,
): void {
  const { secrets, suspects, warnings } = run;
  const { language } = run.environment;
  const warningsBefore = warnings.length;
  run.lastCall = undefined;
  secrets.touched = false;
  const data = produce();
  const isClearData = !secrets.touched && (data instanceof Map || Array.isArray(data));
  const filled = isClearData ? withPlaceholders(run, data) : undefined;
  const value = filter(filled ?? data);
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
  const text = printedText(run, value);
  const stretches =
    isClearData && typeof text === "string" && (secrets.touched || filled !== undefined)
      ? stretchesOf(run, data, text, (marked) => printedText(run, filter(marked)))
      : undefined;
  if (typeof text !== "string" || (filled !== undefined && stretches === undefined)) {
    output.computed(run.unknowns.placeholder(), run.source, at, "unknown");
    return;
  }
  if (warnings.length > warningsBefore && output === run.output && language.endsInComment?.(output.text)) {
    run.forgetWarnings(warningsBefore);
  }
  output.suspectName = suspects?.printed(value, text) ?? output.suspectName;
  if (stretches === undefined) output.computed(text, run.source, at, secrets.touched ? "secret" : undefined);
  else for (const stretch of stretches) output.computed(stretch.text, run.source, at, stretch.opacity);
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
