import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DIALECT_NAMES } from "../src/dialects/dialects.js";
import { inventoryOf, python, time } from "./processes.js";
import type { Workspace } from "./workspace.js";

type Values = Record<string, unknown>;

/** The two disagree on `_reclass_` for an id with dots, and each has metadata of its own. */
function withoutMetadata({ __saltclass__, __reclass__, _reclass_, ...values }: Values): Values {
  return values;
}

/** Throws unless we give reclass-rs's values in both syntaxes, for these nodes or all. Gives reclass-rs's time. */
export async function checkAgainstReclassRs(workspace: Workspace, sample: readonly string[] = []): Promise<number> {
  const output = join(workspace.folder, "inventory.json");
  const cwd = await workspace.tree("reclass");
  const elapsed = time({ command: [...python("reclass", "reclass_rs_json.py"), ...sample], cwd, output });
  const theirs: Record<string, { parameters: Values }> = JSON.parse(readFileSync(output, "utf8"));
  const ids = sample.length > 0 ? sample : workspace.fleet.nodes.map(({ name }) => name);
  for (const dialect of DIALECT_NAMES) {
    time({ ...inventoryOf(await workspace.tree(dialect)), output });
    const ours: Record<string, Values> = JSON.parse(readFileSync(output, "utf8"));
    for (const id of ids) {
      const [mine, peers] = [ours[id], theirs[id]?.parameters];
      if (mine === undefined || peers === undefined) throw new Error(`${id} is missing from an inventory`);
      deepStrictEqual({ dialect, id, ...withoutMetadata(mine) }, { dialect, id, ...withoutMetadata(peers) });
    }
  }
  return elapsed;
}
