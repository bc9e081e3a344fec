import { availableParallelism, cpus, machine, totalmem, type } from "node:os";
import { join } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { venv } from "../test/support/python.js";
import { outputOf } from "./processes.js";
import type { Result } from "./result.js";

function versionOf(environment: string, name: string): string {
  const script = "import importlib.metadata, sys; print(importlib.metadata.version(sys.argv[1]))";
  return `${name} ${outputOf(join(venv(environment), "python"), "-c", script, name)}`;
}

export function hardware(): string {
  const memory = Math.round(totalmem() / 2 ** 30);
  return `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory} GiB, ${type()} ${machine()}`;
}

/** Installs the peers, if they are missing. */
export function versions(): string {
  return [
    `pillarclass ${manifest.version}`,
    `Node ${process.versions.node}`,
    outputOf(join(venv("salt"), "python"), "--version"),
    versionOf("salt", "salt"),
    versionOf("reclass", "kapicorp-reclass"),
    versionOf("reclass", "reclass-rs"),
  ].join(", ");
}

export const TABLE_HEAD = `| measure | fleet | pillarclass | against | result | target | |\n${"|---".repeat(7)}|`;

export function tableRow({ measure, form, ours, against, outcome, target, met }: Result): string {
  return `| ${[measure, form, ours, against, outcome, target, met ? "met" : "**missed**"].join(" | ")} |`;
}
