import { summarize } from "../../../base/diagnostics/render.js";
import { diagnosticsOf } from "../../../base/diagnostics/tree-error.js";
import { Hider, screened } from "../../../reports/hiding/hider.js";
import type { Message } from "../wire.js";
import { adviceFor, describeFailure, sharedFailures } from "./failing.js";
import { dropInProblems } from "./install.js";
import { runTool } from "./salt-python.js";
import { commandFor, type SaltSite } from "./site.js";

export interface DoctorFinding {
  readonly status: "ok" | "warning" | "error" | "help";
  readonly subject: string;
  readonly detail: string;
}

/** The request to try. */
export interface DoctorTarget {
  readonly node: string | undefined;
  readonly environment: string | undefined;
}

/** Asks Salt's own loader, since only that knows which file answers. Throws a `TreeError` if Salt cannot be run. */
export async function examine(site: SaltSite, trial: DoctorTarget): Promise<DoctorFinding[]> {
  const findings: DoctorFinding[] = [];
  const failed: Message[] = [];
  const install = commandFor(site, "install");
  for await (const message of runTool(site.python, "doctor", JSON.stringify({ ...site, ...trial }))) {
    const { status, subject, detail } = message;
    if (status === undefined) {
      failed.push(message);
      continue;
    }
    // Salt's own errors may quote a value.
    const lines = new Hider().node().lines(String(detail).split("\n"));
    const shown = lines.join("\n").replaceAll("pillarclass salt install", () => install);
    findings.push({ status: status as DoctorFinding["status"], subject: String(subject), detail: shown });
  }
  return [...findings, ...minionFindings(failed), ...(await dropInFindings(site))];
}

function minionFindings(failed: readonly Message[]): DoctorFinding[] {
  const failures = sharedFailures(failed);
  const advice = adviceFor(failures.flatMap(({ error, lacksGrains }) => (lacksGrains ? [] : [error])));
  const findings = failures.map((failure): DoctorFinding => {
    return { status: failure.lacksGrains ? "warning" : "error", subject: "minions", detail: describeFailure(failure) };
  });
  return advice.length === 0
    ? findings
    : [...findings, { status: "help", subject: "minions", detail: advice.join("\n") }];
}

async function dropInFindings(site: SaltSite): Promise<DoctorFinding[]> {
  const summaries = (error: unknown): string[] => diagnosticsOf(error).map((each) => summarize(screened(each)));
  const problems = await dropInProblems(site).catch(summaries);
  if (problems !== undefined) return problems.map((detail) => ({ status: "error", subject: "drop-in", detail }));
  const detail = `there is none, so states would run on if the package were gone: run \`${commandFor(site, "install")}\``;
  return [{ status: "warning", subject: "drop-in", detail }];
}
