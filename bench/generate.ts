import { join } from "node:path";
import { Command } from "commander";
import { makeFleet } from "./fleet/fleet.js";
import { describeShape } from "./fleet/shape.js";
import { TREE_KINDS, writeFleet } from "./fleet/write.js";

new Command("tsx bench/generate.ts")
  .description("Writes the benchmark's fleet, once for each kind of tree.")
  .argument("<dir>", `gets the folders ${TREE_KINDS.join(", ")}`)
  .action((folder: string): void => {
    const fleet = makeFleet();
    for (const kind of TREE_KINDS) writeFleet(join(folder, kind), fleet, kind);
    console.log(describeShape(fleet, join(folder, "saltclass")));
  })
  .parse();
