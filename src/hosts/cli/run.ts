import { type Command, CommanderError } from "commander";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { screened } from "../../reports/hiding/hider.js";
import type { Hiding } from "../../reports/hiding/levels.js";
import { EXIT_FAULT, EXIT_USAGE, printDiagnostics, WrongCall } from "./output.js";

/** A reader that has had enough, such as `head`, is no fault. A full disk is. */
function onOutputError(error: NodeJS.ErrnoException): never {
  if (error.code === "EPIPE") process.exit();
  process.stderr.write(`error: the output cannot be written: ${error.code}\n`);
  process.exit(EXIT_FAULT);
}

/** Runs the command line, and turns its outcome into an exit status. The program must have `exitOverride` set. */
export async function runProgram(program: Command): Promise<void> {
  process.stdout.on("error", onOutputError);
  process.stderr.on("error", () => {});
  let hiding: Hiding | undefined;
  program.hook("preAction", (_program, command) => {
    hiding = command.opts<{ hide?: Hiding }>().hide;
  });
  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT_USAGE;
    else {
      printDiagnostics(diagnosticsOf(error).map((each) => screened(each, hiding)));
      process.exitCode = error instanceof WrongCall ? EXIT_USAGE : EXIT_FAULT;
    }
  }
}
