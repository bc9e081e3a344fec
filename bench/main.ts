import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Argument, Command, InvalidArgumentError } from "commander";
import { PROJECT } from "../test/support/python.js";
import { checkAgainstReclassRs } from "./agreement.js";
import { chart } from "./chart.js";
import { NODES } from "./fleet/fleet.js";
import { describeShape } from "./fleet/shape.js";
import { count, type Result } from "./result.js";
import { inventory, resolve, review } from "./rows/commands.js";
import { memory, warm } from "./rows/requests.js";
import { scaling } from "./rows/scaling.js";
import { hardware, TABLE_HEAD, tableRow, versions } from "./table.js";
import { Workspace } from "./workspace.js";

const ROWS = { warm, inventory, resolve, review, scaling, memory };
type Row = keyof typeof ROWS;

/** reclass-rs takes minutes for the fleet. Unless that time is wanted, it checks this many nodes. */
const SAMPLE = 10;

interface Options {
  readonly nodes: number;
  readonly chart?: string | true;
}

function nodeCount(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < SAMPLE) throw new InvalidArgumentError(`It must be ${SAMPLE} or more.`);
  return Number(text);
}

async function measure(workspace: Workspace, rows: readonly Row[]): Promise<Result[]> {
  console.log(`${hardware()}.\n${versions()}.\n`);
  console.log(`${describeShape(workspace.fleet, await workspace.tree("saltclass"))}\n`);
  const sample = rows.includes("inventory") ? [] : workspace.fleet.nodes.slice(0, SAMPLE).map(({ name }) => name);
  console.error("Checking the values against reclass-rs's");
  const reclassRs = await checkAgainstReclassRs(workspace, sample);
  console.log(`In both dialects, the values of ${count(sample.length || workspace.nodes)} nodes equal reclass-rs's.\n`);
  console.log(TABLE_HEAD);
  const results: Result[] = [];
  for (const row of rows) {
    for await (const result of ROWS[row](workspace, reclassRs)) {
      console.log(tableRow(result));
      results.push(result);
    }
  }
  return results;
}

await new Command("npm run bench --")
  .description("Times pillarclass beside its peers, and prints a Markdown table.")
  .addArgument(new Argument("[rows...]", "what to measure; review is check and diff").choices(Object.keys(ROWS)))
  .option("--nodes <count>", "a smaller fleet, for a trial", nodeCount, NODES)
  .option("--chart [file]", "draw the ratios to the peers (default: docs/performance.svg)")
  .action(async (rows: Row[], options: Options): Promise<void> => {
    const workspace = new Workspace(options.nodes);
    process.on("exit", () => workspace.remove());
    process.on("SIGINT", () => process.exit(130));
    const results = await measure(workspace, rows.length > 0 ? rows : (Object.keys(ROWS) as Row[]));
    if (options.chart === undefined) return;
    const file = options.chart === true ? join(PROJECT, "docs", "performance.svg") : options.chart;
    writeFileSync(file, chart(results, `${count(options.nodes)} nodes. ${hardware()}.`));
  })
  .parseAsync();
