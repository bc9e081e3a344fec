import { printable } from "../../../base/diagnostics/render.js";
import { JSON_INDENT } from "../../../yaml/format.js";
import { type DoctorFinding, examine } from "../../salt/setup/doctor.js";
import type { SaltSite } from "../../salt/setup/site.js";
import { coloursFor, EXIT_FAULT, print } from "../output.js";

export interface DoctorOptions {
  readonly env?: string;
  readonly output: "text" | "json";
}

function describe({ status, subject, detail }: DoctorFinding): string {
  const lines = detail.split("\n").map(printable);
  // It ends in settings, which must be fit to paste.
  if (status === "help") return `\n${lines.join("\n")}\n\n`;
  const { green, yellow, red } = coloursFor(process.stdout);
  const paint = { ok: green, warning: yellow, error: red }[status];
  return lines.map((line) => `${paint(status.padEnd(8))} ${subject.padEnd(12)} ${line}\n`).join("");
}

export async function run(site: SaltSite, node: string | undefined, options: DoctorOptions): Promise<void> {
  const findings = await examine(site, { node, environment: options.env });
  if (findings.some(({ status }) => status === "error")) process.exitCode = EXIT_FAULT;
  if (options.output === "json") await print(`${JSON.stringify(findings, null, JSON_INDENT)}\n`);
  else await print(findings.map(describe).join(""));
}
