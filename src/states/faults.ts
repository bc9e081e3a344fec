import type { Code } from "../base/diagnostics/codes.js";
import { type Diagnostic, diagnostic, faultKey, isError, type Position } from "../base/diagnostics/diagnostic.js";
import { Findings, type Strictness } from "../base/diagnostics/findings.js";
import { diagnosticsOf } from "../base/diagnostics/tree-error.js";

/** What goes wrong while one minion's states compile. */
export class Faults {
  /**
   * True once some state may be missing from what we have, because a file is broken or a part of it is unknown.
   * From then on, a name that leads nowhere is no fault of the line that holds it.
   */
  mayLackStates = false;
  /** True once something unknown has decided more than a value: a block of lines, a file, or what a name refers to. */
  mayReadMore = false;
  /** The state modules that have a state whose name is unknown, as that of a command with a password in it is. */
  readonly withUnknownNames: Set<string> = new Set();
  private readonly findings: Findings;
  private readonly gapsByFault = new Map<string, Diagnostic>();

  constructor(strictness: Strictness) {
    this.findings = new Findings(strictness);
  }

  get diagnostics(): Diagnostic[] {
    return this.findings.all();
  }

  /**
   * An encrypted value that only fills in a value leaves nothing unchecked. A file template cannot tell such a value from
   * the result of a call that had no answer, so where there is such a call, it alone is named.
   */
  get gaps(): Diagnostic[] {
    const all = [...this.gapsByFault.values()];
    const calls = all.filter(({ code }) => code !== "decrypt");
    return this.mayReadMore && !calls.some(({ unanswered }) => unanswered) ? all : calls;
  }

  /** Something unknown stands where states, or the names of files that hold them, should be. */
  meetUnknownStates(): void {
    this.mayLackStates = true;
    this.mayReadMore = true;
  }

  /** Whether a name that we find in no state of the module may be the unknown name of one. `id` is any module. */
  mayBeUnknownName(module: string): boolean {
    const mayBe = module === "id" ? this.withUnknownNames.size > 0 : this.withUnknownNames.has(module);
    this.mayReadMore ||= mayBe;
    return mayBe;
  }

  add(diagnostic: Diagnostic): void {
    this.findings.add(diagnostic, []);
  }

  addGap(gap: Diagnostic): void {
    this.gapsByFault.set(faultKey(gap), gap);
  }

  error(code: Code, message: string, positions: readonly Position[], help?: string): void {
    this.add(diagnostic("error", code, message, positions, help));
  }

  warn(code: Code, message: string, positions: readonly Position[], help?: string): void {
    this.add(diagnostic("warning", code, message, positions, help));
  }

  /** Something is written in a form that Salt refuses, so the states in it are lost. */
  malformed(message: string, positions: readonly Position[], help?: string): void {
    this.mayLackStates = true;
    this.error("invalid-state", message, positions, help);
  }

  /** Runs work that finds states, and takes a `TreeError` from it as a fault. */
  guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      for (const diagnostic of diagnosticsOf(error)) {
        this.mayLackStates ||= isError(diagnostic);
        this.add(diagnostic);
      }
    }
  }
}
