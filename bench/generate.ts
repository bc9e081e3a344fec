import { join } from "node:path";
import { Command } from "commander";
import { makeFleet } from "./fleet/fleet.js";
import { describeShape } from "./fleet/shape.js";
import { FORMS, writeFleet } from "./fleet/write.js";

new Command("tsx bench/generate.ts")
  .description("Writes the benchmark's fleet, once in each form.")
  .argument("<dir>", `gets the folders ${FORMS.join(", ")}`)
  .action((folder: string): void => {
    const fleet = makeFleet();
    for (const form of FORMS) writeFleet(join(folder, form), fleet, form);
    console.log(describeShape(fleet, join(folder, "saltclass")));
  })
  .parse();
