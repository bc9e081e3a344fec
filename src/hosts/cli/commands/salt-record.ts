import { join } from "node:path";
import { printable } from "../../../base/diagnostics/render.js";
import { fault } from "../../../base/diagnostics/tree-error.js";
import { Hider } from "../../../reports/hiding/hider.js";
import { hasStates } from "../../../workspace/highstate.js";
import { openWorkspace, type Workspace } from "../../../workspace/workspace.js";
import { type Recorder, record } from "../../salt/setup/record.js";
import { recordStates } from "../../salt/setup/record-states.js";
import { recordedFiles } from "../../salt/setup/recorded-files.js";
import type { SaltSite } from "../../salt/setup/site.js";
import { writeFile } from "../../salt/setup/write-file.js";
import { count, someOf } from "../formats/words.js";
import { EXIT_FAULT, print, printMessage } from "../output.js";
import { ProgressLine } from "../progress.js";

export interface RecordOptions {
  readonly dir: string;
  readonly env?: string;
  readonly hide: "secrets" | "none";
  readonly states?: boolean;
  readonly root?: string;
}

/** The tree, with its own `file_roots` if it names any, and otherwise with the master's. Throws a `TreeError`. */
function treeWithStates({ folder, stateFolders }: Recorder, options: RecordOptions): Workspace {
  const root = options.root ?? folder;
  if (root === undefined) {
    throw fault("invalid-config", "--states needs the tree in a folder", [], "name a checkout of it with --root");
  }
  const workspace = openWorkspace({ root, env: options.env, recorded: options.dir });
  return hasStates(workspace.request()) ? workspace : workspace.at({ states: stateFolders });
}

export async function run(site: SaltSite, glob: string | undefined, options: RecordOptions): Promise<void> {
  const onProgress = new ProgressLine("recording").show;
  const recorder = await record(site, { glob, environment: options.env, onProgress });
  const write = (withStates: boolean): boolean => {
    const { files, hidden } = recordedFiles(recorder, options.hide === "secrets", withStates);
    for (const [name, text] of files) writeFile(join(options.dir, name), text, { mode: 0o600 });
    return hidden;
  };
  // The pillar's files come first, since the tree cannot be opened while its setting `recorded` names nothing.
  let hidden = write(false);
  if (options.states) {
    await recordStates(site, treeWithStates(recorder, options), recorder, new ProgressLine("asking minions").show);
    hidden = write(true);
  }

  for (const [caveat, nodes] of recorder.caveats) {
    if (nodes.size > 0) printMessage(`warning: ${printable(`${caveat}, on ${someOf([...nodes])}`)}\n`);
  }
  for (const [id, errors] of recorder.errors) {
    for (const error of new Hider().node().lines(errors)) printMessage(`error: ${printable(`${id}: ${error}`)}\n`);
    process.exitCode = EXIT_FAULT;
  }
  const lines = [
    `Recorded ${count(recorder.grains.size, "minion")} in ${options.dir}`,
    ...(hidden ? ["Values that look secret are written as (hidden): --hide none keeps them"] : []),
    `Use them with --recorded ${options.dir}, or copy the folder into the tree and name it in the setting "recorded"`,
  ];
  await print(`${lines.map(printable).join("\n")}\n`);
}
