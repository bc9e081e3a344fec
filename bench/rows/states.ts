import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { toPlain } from "../../src/base/values/plain.js";
import { highstateOf } from "../../src/workspace/highstate.js";
import { openWorkspace } from "../../src/workspace/workspace.js";
import { addStates, STATES_FOLDER } from "../fleet/states.js";
import { outputOf, pillarclass, saltScript } from "../processes.js";
import { againstPeer, count, disagreement, megabytes, type Result } from "../result.js";
import type { Tree, Workspace } from "../workspace.js";

/** Salt is too slow for the whole fleet, so its time is worked out from this many minions, spread over it. */
const SAMPLE = 12;

interface Measured {
  readonly oursMs: number;
  readonly peak: number;
  /** For one minion. */
  readonly saltMs: number;
  readonly results: readonly { readonly low: unknown; readonly files: unknown }[];
}

/** What Salt needs to compile each minion of the sample, and what we make of it. */
function sampleOf({ root, grains }: Tree): { id: string; task: object; low: unknown[]; files: object }[] {
  const states = join(root, STATES_FOLDER);
  const request = openWorkspace({ root, states: [states], grainsByNode: grains }).request();
  const grainsById: Record<string, object> = JSON.parse(readFileSync(grains, "utf8"));
  const ids = request.nodeIds();
  return ids
    .filter((_, index) => index % Math.ceil(ids.length / SAMPLE) === 0)
    .map((id) => {
      const attempt = request.attempt(id);
      const highstate = highstateOf(request, attempt);
      const { environment = "base", states: named = [] } = attempt.node ?? {};
      const pillar = toPlain(request.minionPillar(attempt));
      const task = { roots: { [environment]: [states] }, minion: id, grains: grainsById[id], pillar, files: true };
      const texts = highstate.files.map(({ path, content }) => [
        path,
        { text: content.kind === "text" && content.text },
      ]);
      const low = toPlain(highstate.data()) as unknown[];
      return { id, task: { ...task, named: { [environment]: named } }, low, files: Object.fromEntries(texts) };
    });
}

/** Our time is that of the whole of `check`, which also resolves the pillars and judges the reads. Salt is handed its pillars. */
export async function* states(workspace: Workspace): AsyncGenerator<Result> {
  const tree = await workspace.tree("saltclass", { label: "saltclass with formulas", prepare: addStates });
  const sample = sampleOf(tree);
  const tasks = join(tree.scratch, "state-tasks.json");
  writeFileSync(tasks, JSON.stringify(sample.map(({ task }) => task)));
  const options = ["--states", join(tree.root, STATES_FOLDER), "--grains-by-node", tree.grains];
  const { command } = pillarclass(tree.root, "check", ...options);
  const { oursMs, peak, saltMs, results }: Measured = JSON.parse(outputOf(saltScript("states", { command, tasks })));

  const mean = (sizes: number[]): number => Math.round(sizes.reduce((sum, size) => sum + size) / sizes.length);
  const [chunks, files] = [sample.map(({ low }) => low.length), sample.map(({ files }) => Object.keys(files).length)];
  const work = `\`check\` of ${count(workspace.nodes)} minions, with ${mean(chunks)} states and ${mean(files)} file templates each`;
  const row = { work, tree: tree.label };
  const differing = sample.find(
    ({ low, files }, index) => !isDeepStrictEqual([low, files], [results[index]?.low, results[index]?.files]),
  );
  const peer = "Salt's compiler";
  yield differing
    ? disagreement(row, oursMs, peer, differing.id)
    : againstPeer(row, oursMs, [peer, saltMs * workspace.nodes]);
  yield { work: "its peak memory", tree: tree.label, ours: megabytes(peak) };
}
