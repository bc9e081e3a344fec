import { DIALECT_NAMES } from "../../src/dialects/dialects.js";
import type { DataMap, Entity, Fleet } from "../fleet/model.js";
import { writeFleet } from "../fleet/write.js";
import { inventoryOf, type Job, race } from "../processes.js";
import { atMost, count, type Result } from "../result.js";
import type { Workspace } from "../workspace.js";

const LIMIT = 11;
const SIZE = 3000;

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

export async function* scaling(workspace: Workspace): AsyncGenerator<Result> {
  for (const form of DIALECT_NAMES) {
    const { nodes } = workspace;
    const fleets = race(1, {
      small: inventoryOf(await workspace.tree(form)),
      large: inventoryOf(await workspace.tree(form, nodes * 10)),
    });
    yield atMost(
      `\`inventory\` of ${count(nodes * 10)} nodes`,
      form,
      fleets.large,
      [count(nodes), fleets.small],
      LIMIT,
    );

    for (const [what, make] of Object.entries({ "list entries": longList, references: manyReferences })) {
      const job = (size: number): Job => {
        const root = `${workspace.folder}/${form}-${make.name}-${size}`;
        writeFleet(root, make(size), form);
        return inventoryOf(root);
      };
      // The start is taken off, or it would hide a cost that grows faster than the input.
      const { start, small, large } = race(3, { start: job(0), small: job(SIZE), large: job(SIZE * 10) });
      const measure = `${count(SIZE * 10)} ${what} in a node, less the start`;
      yield atMost(measure, form, large - start, [count(SIZE), small - start], LIMIT);
    }
  }
}
