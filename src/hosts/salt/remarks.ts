import { type Diagnostic, isError } from "../../base/diagnostics/diagnostic.js";
import { printable, summarize } from "../../base/diagnostics/render.js";
import { Hider, screened } from "../../reports/hiding/hider.js";
import type { Attempt, Request } from "../../workspace/request.js";

/** The attempt, with the secrets taken out of its diagnostics. A node that has nothing to report pays nothing. */
export function withSecretsHidden(attempt: Attempt, request: Request): Attempt {
  if (attempt.diagnostics.length === 0) return attempt;
  // To judge a help, the hider has Salt send its whole pillar. Only a failure is worth that.
  const hider = new Hider("secrets", [request], { quotes: attempt.node === undefined });
  hider.observe(attempt);
  return { ...attempt, diagnostics: attempt.diagnostics.map((diagnostic) => hider.diagnostic(diagnostic)) };
}

/** Text that no diagnostic carries, such as git's, with whatever looks secret taken out. */
export function hiddenText(text: string): string {
  return new Hider().node().lines(text.split("\n")).join("\n");
}

/** What a reply has for Salt's log. Nothing enters it but through the hider. */
export class Remarks {
  private readonly warnings: string[] = [];
  /** The help of each error, which the minion is not sent since it may hold values. */
  private helps: string[] | undefined;
  profile: string | undefined;

  warn(text: string): void {
    this.warnings.push(hiddenText(text));
  }

  /** Keeps the warnings and the helps, and gives the text of the errors, for the minion. */
  add(diagnostics: readonly Diagnostic[]): string {
    const shown = diagnostics.map((diagnostic) => screened(diagnostic));
    for (const diagnostic of shown) {
      if (!isError(diagnostic)) this.warnings.push(summarize(diagnostic));
      else if (diagnostic.help !== undefined) {
        this.helps ??= [];
        this.helps.push(`${summarize(diagnostic)}; help: ${printable(diagnostic.help)}`);
      }
    }
    return shown.filter(isError).map(summarize).join("\n");
  }
}
