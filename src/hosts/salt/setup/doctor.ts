import { summarize } from "../../../diagnostics/render.js";
import { diagnosticsOf } from "../../../diagnostics/tree-error.js";
import type { SaltSite } from "./config.js";
import { staleKeys } from "./install.js";
import { runTool } from "./salt-python.js";

export interface Finding {
  readonly status: "ok" | "warning" | "error";
  readonly subject: string;
  readonly detail: string;
}

function dropInFindings(site: SaltSite): Finding[] {
  const finding = (detail: string): Finding => ({ status: "error", subject: "drop-in", detail });
  try {
    return staleKeys(site).map((key) => finding(`its ${key} is out of date: run \`pillarclass salt install\` again`));
  } catch (error) {
    return diagnosticsOf(error).map((found) => finding(summarize(found)));
  }
}

/** Asks Salt's own loader, since only that knows which file answers. Throws a `TreeError` if Salt cannot be run. */
export async function examine(site: SaltSite, python: string, node: string | undefined): Promise<Finding[]> {
  const findings: Finding[] = [];
  for await (const line of runTool(python, "doctor", JSON.stringify({ ...site, node })))
    findings.push(JSON.parse(line));
  return [...findings, ...dropInFindings(site)];
}
