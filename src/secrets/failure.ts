import { diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import type { Unfinished } from "../sources/unfinished.js";

/** `damaged` is a fault of the file, such as a bad MAC. The others are faults of this machine. */
export type FailureReason = "missing-key" | "missing-program" | "timeout" | "damaged";

/** Why something could not be decrypted. Nothing in it comes from the plaintext. */
export class Failure {
  constructor(
    readonly reason: FailureReason,
    readonly message: string,
    readonly help: string,
  ) {}
}

/** The error `decrypt`. */
export class DecryptError extends TreeError {
  readonly reason: FailureReason;
  /** True when the secret may be sound, and this machine has no means to open it. A report goes on without it. */
  readonly lacksKeys: boolean;

  constructor({ reason, message, help }: Failure, position: Position) {
    super([diagnostic("error", "decrypt", message, [position], help)]);
    this.reason = reason;
    this.lacksKeys = reason === "missing-key" || reason === "missing-program";
  }
}

export function missingProgram(program: string, reason: string): Failure {
  return new Failure("missing-program", `${program} cannot be run: ${reason}`, `install ${program}`);
}

/** For a run that never reached an exit status. */
export function unfinished(program: string, run: Unfinished, timeoutMs: number): Failure {
  if (run.outcome === "not-started") return missingProgram(program, run.reason);
  const help = "if gpg-agent hangs, end it; it starts again when it is needed";
  return new Failure("timeout", `${program} did not answer within ${timeoutMs / 1000} s`, help);
}
