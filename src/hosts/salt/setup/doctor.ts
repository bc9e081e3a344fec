import { summarize } from "../../../base/diagnostics/render.js";
import { diagnosticsOf } from "../../../base/diagnostics/tree-error.js";
import type { SaltSite } from "./config.js";
import { dropInProblems } from "./install.js";
import { runTool } from "./salt-python.js";

export interface Finding {
  readonly status: "ok" | "warning" | "error";
  readonly subject: string;
  readonly detail: string;
}

/** The request to try. */
export interface Trial {
  readonly node: string | undefined;
  readonly environment: string | undefined;
}

/** Asks Salt's own loader, since only that knows which file answers. Throws a `TreeError` if Salt cannot be run. */
export async function examine(site: SaltSite, trial: Trial): Promise<Finding[]> {
  const findings: Finding[] = [];
  const task = JSON.stringify({ ...site, ...trial });
  for await (const { status, subject, detail } of runTool(site.python, "doctor", task)) {
    findings.push({ status: status as Finding["status"], subject: String(subject), detail: String(detail) });
  }
  const problems = await dropInProblems(site).catch((error: unknown) => diagnosticsOf(error).map(summarize));
  return [...findings, ...problems.map((detail): Finding => ({ status: "error", subject: "drop-in", detail }))];
}
