import { availableParallelism, cpus, machine, totalmem, type } from "node:os";
import { join } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { PROJECT, venv } from "../test/support/python.js";
import { outputOf } from "./processes.js";

function python(environment: string, ...args: string[]): string {
  return outputOf({ command: [join(venv(environment), "python"), ...args], cwd: PROJECT });
}

function versionOf(environment: string, name: string): string {
  const script = "import importlib.metadata, sys; print(importlib.metadata.version(sys.argv[1]))";
  return `${name} ${python(environment, "-c", script, name)}`;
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
    python("salt", "--version"),
    versionOf("salt", "salt"),
    versionOf("reclass", "kapicorp-reclass"),
    versionOf("reclass", "reclass-rs"),
  ].join(", ");
}
