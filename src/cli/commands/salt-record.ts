import { join } from "node:path";
import { printable } from "../../diagnostics/render.js";
import type { SaltSite } from "../../hosts/salt/setup/config.js";
import { record } from "../../hosts/salt/setup/record.js";
import { recordedFiles } from "../../hosts/salt/setup/recorded-files.js";
import { replaceFile } from "../../hosts/salt/setup/write-file.js";
import { EXIT_FAULT, print, printMessage } from "../output.js";
import { showProgress } from "../progress.js";

export interface RecordOptions {
  readonly dir: string;
  readonly env?: string;
  readonly hide: "secrets" | "none";
}

const NODES_NAMED = 5;

/** The first few, and how many more there are. */
export function nameNodes(nodes: readonly string[]): string {
  const more = nodes.length > NODES_NAMED ? ` and ${nodes.length - NODES_NAMED} more` : "";
  return nodes.slice(0, NODES_NAMED).join(", ") + more;
}

export async function run(site: SaltSite, glob: string | undefined, options: RecordOptions): Promise<void> {
  const onProgress = (done: number, total: number): void => showProgress("recording", done, total);
  const recording = await record(site, { glob, environment: options.env, onProgress });
  const { files, hidden } = recordedFiles(recording, options.hide === "secrets");
  for (const { name, text } of files) replaceFile(join(options.dir, name), text, { mode: 0o600 });

  for (const [caveat, nodes] of recording.caveats) {
    printMessage(`warning: ${printable(`${caveat}, on ${nameNodes([...nodes])}`)}\n`);
  }
  for (const [id, errors] of recording.errors) {
    for (const error of errors) printMessage(`error: ${printable(`the pillar of ${id} has an error: ${error}`)}\n`);
    process.exitCode = EXIT_FAULT;
  }
  const { size } = recording.grains;
  const flags = files.map(({ name, flag }) => `${flag} ${join(options.dir, name)}`);
  const lines = [
    `Recorded ${size} ${size === 1 ? "minion" : "minions"} in ${options.dir}`,
    ...(hidden ? ["Values that look secret are written as (hidden): --hide none keeps them"] : []),
    `Use them with: ${flags.join(" ")}`,
  ];
  await print(`${lines.map(printable).join("\n")}\n`);
}
