import type { DataMap, Entity, Fleet } from "../fleet/model.js";
import { writeFleet } from "../fleet/write.js";
import { type Job, pillarclass, race } from "../processes.js";
import { againstOurselves, count, type Result } from "../result.js";
import { inventoryAsJson, type Workspace } from "../workspace.js";

/** Any less, and the time is lost in the noise of a start. */
const SIZE = 10_000;

function oneNode(inherited: DataMap, own: DataMap): Fleet {
  const base: Entity = { name: "base", path: "classes/base.yml", classes: [], states: [], pillars: inherited };
  return {
    classes: [base],
    nodes: [{ name: "web", path: "nodes/web.yml", classes: ["base"], states: [], pillars: own }],
  };
}

function indexes(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

/** Half is inherited, so that the join has to look for repeats. */
function longList(size: number): Fleet {
  const half = (prefix: string): DataMap => ({ packages: indexes(size / 2).map((index) => `${prefix}-${index}`) });
  return oneNode(half("lib"), half("app"));
}

function manyReferences(size: number): Fleet {
  const map = (value: (index: number) => string): DataMap =>
    Object.fromEntries(indexes(size).map((index) => [`key_${index}`, value(index)]));
  return oneNode(
    { urls: map((index) => `https://\${_param:key_${index}}/`) },
    { _param: map((index) => `host${index}`) },
  );
}

/** Ten times the input should take no more than ten times as long. */
export async function* scaling(workspace: Workspace): AsyncGenerator<Result> {
  const nodes = Math.ceil(workspace.nodes / 2);
  const fleets = race(1, {
    small: inventoryAsJson(await workspace.tree("saltclass", { nodes })),
    large: inventoryAsJson(await workspace.tree("saltclass", { nodes: nodes * 10 })),
  });
  const row = { work: `\`inventory\` of ${count(nodes * 10)} nodes`, tree: "saltclass" };
  yield againstOurselves(row, fleets.large, [`of ${count(nodes)}`, fleets.small]);

  for (const [what, make] of Object.entries({ "list entries": longList, references: manyReferences })) {
    const job = (size: number): Job => {
      const root = workspace.subfolder(`${make.name}-${size}`);
      writeFleet(root, make(size), "saltclass");
      return pillarclass(root, "inventory", "--output", "json");
    };
    // The start is taken off, or it would hide a cost that grows faster than the input.
    const { start, small, large } = race(5, { start: job(0), small: job(SIZE), large: job(SIZE * 10) });
    const work = `${count(SIZE * 10)} ${what}, less the start`;
    yield againstOurselves({ work, tree: "one node" }, large - start, [count(SIZE), small - start]);
  }
}
