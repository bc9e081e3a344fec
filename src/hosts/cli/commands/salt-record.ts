import { join } from "node:path";
import { printable } from "../../../base/diagnostics/render.js";
import type { SaltSite } from "../../salt/setup/config.js";
import { record } from "../../salt/setup/record.js";
import { recordedFiles } from "../../salt/setup/recorded-files.js";
import { replaceFile } from "../../salt/setup/write-file.js";
import { count, someOf } from "../formats/words.js";
import { EXIT_FAULT, print, printMessage } from "../output.js";
import { ProgressLine } from "../progress.js";

export interface RecordOptions {
  readonly dir: string;
  readonly env?: string;
  readonly hide: "secrets" | "none";
}

export async function run(site: SaltSite, glob: string | undefined, options: RecordOptions): Promise<void> {
  const onProgress = new ProgressLine("recording").show;
  const recording = await record(site, { glob, environment: options.env, onProgress });
  const { files, hidden } = recordedFiles(recording, options.hide === "secrets");
  for (const { name, text } of files) replaceFile(join(options.dir, name), text, { mode: 0o600 });

  for (const [caveat, nodes] of recording.caveats) {
    if (nodes.size > 0) printMessage(`warning: ${printable(`${caveat}, on ${someOf([...nodes])}`)}\n`);
  }
  for (const [id, errors] of recording.errors) {
    for (const error of errors) printMessage(`error: ${printable(`the pillar of ${id} has an error: ${error}`)}\n`);
    process.exitCode = EXIT_FAULT;
  }
  const flags = files.map(({ name, flag }) => `${flag} ${join(options.dir, name)}`);
  const lines = [
    `Recorded ${count(recording.grains.size, "minion")} in ${options.dir}`,
    ...(hidden ? ["Values that look secret are written as (hidden): --hide none keeps them"] : []),
    `Use them with: ${flags.join(" ")}`,
  ];
  await print(`${lines.map(printable).join("\n")}\n`);
}
