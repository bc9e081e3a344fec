import picocolors from "picocolors";
import { type Diagnostic, faultKey, isError } from "../../base/diagnostics/diagnostic.js";
import { type Palette, printable, render } from "../../base/diagnostics/render.js";
import { TreeError } from "../../base/diagnostics/tree-error.js";
import { screened } from "../../reports/hiding/hider.js";
import type { Coverage } from "../../reports/survey.js";
import { nodesText } from "./formats/words.js";

export const EXIT_FAULT = 1;
export const EXIT_USAGE = 2;

/** A fault of the command line and not of the tree, such as a revision that names nothing. */
export class WrongCall extends TreeError {}

export type Colours = ReturnType<typeof picocolors.createColors>;

export function coloursFor(stream: NodeJS.WriteStream): Colours {
  return picocolors.createColors(stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb");
}

export function paletteFor(stream: NodeJS.WriteStream): Palette {
  const { bold, red, yellow, cyan, blue } = coloursFor(stream);
  return { error: (text) => bold(red(text)), warning: (text) => bold(yellow(text)), note: cyan, frame: blue };
}

/** Waits until the text is taken, so that a slow reader holds the work back and a closed pipe ends it. */
export function print(text: string | Uint8Array): Promise<void> {
  return new Promise((resolve) => process.stdout.write(text, (error) => error ?? resolve()));
}

export function printMessage(text: string): void {
  process.stderr.write(text);
}

/** Each fault once, however many nodes meet it. `printed` carries that on from one call to the next. */
export function printDiagnostics(diagnostics: readonly Diagnostic[], printed: Set<string> = new Set()): void {
  for (const each of diagnostics) {
    const key = faultKey(each);
    if (!printed.has(key)) printMessage(`${render(screened(each), paletteFor(process.stderr))}\n`);
    printed.add(key);
  }
}

/** As `printDiagnostics`, and an error among them fails the command. */
export function printFaults(diagnostics: readonly Diagnostic[], printed?: Set<string>): void {
  printDiagnostics(diagnostics, printed);
  if (diagnostics.some(isError)) process.exitCode = EXIT_FAULT;
}

/** The answer to a question about a fleet. Its last line says if it is short, since the errors may have scrolled away. */
export async function printAnswer({ failed, diagnostics }: Coverage, text: string): Promise<void> {
  printFaults(diagnostics);
  await print(text);
  if (failed.length > 0) printMessage(`The answer leaves out what failed, on ${nodesText(failed, printable)}\n`);
}
