import { writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Argument, Command, InvalidArgumentError } from "commander";
import { TreeError } from "../src/base/diagnostics/tree-error.js";
import { PROJECT } from "../test/support/python.js";
import { chart } from "./chart.js";
import { NODES } from "./fleet/fleet.js";
import { hardware, versions } from "./machine.js";
import { JobFailed } from "./processes.js";
import { type Result, TABLE_HEAD, tableRow } from "./result.js";
import { cold } from "./rows/cold.js";
import { deploy } from "./rows/deploy.js";
import { inventory, review, yaml } from "./rows/fleet.js";
import { fromGit } from "./rows/git.js";
import { lsp } from "./rows/lsp.js";
import { memory } from "./rows/memory.js";
import { ownTree } from "./rows/own-tree.js";
import { pillar } from "./rows/pillar.js";
import { query, queryAfterEdit } from "./rows/query.js";
import { questions } from "./rows/questions.js";
import { scaling } from "./rows/scaling.js";
import { secrets } from "./rows/secrets.js";
import { states } from "./rows/states.js";
import { targets } from "./rows/targets.js";
import { warm } from "./rows/warm.js";
import { whole } from "./rows/whole.js";
import { Workspace } from "./workspace.js";

type Rows = (workspace: Workspace) => AsyncIterable<Result> | Iterable<Result>;

const ROWS: Readonly<Record<string, Rows>> = {
  ...{ whole, cold, inventory, yaml, review, warm, query, edit: queryAfterEdit, secrets, pillar, states },
  ...{ git: fromGit, memory, deploy, scaling, targets, lsp, questions },
};

const FEWEST_NODES = 20;

interface Options {
  readonly nodes: number;
  readonly tree?: string;
  readonly grainsByNode?: string;
  readonly chart?: string | true;
}

function nodeCount(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= FEWEST_NODES) return Number(text);
  throw new InvalidArgumentError(`It must be ${FEWEST_NODES} or more.`);
}

/** npm runs a script in the project's folder, and says where it was called from. */
function fromCaller(path: string): string {
  return resolve(process.env.INIT_CWD ?? ".", path);
}

function chosenRows(names: readonly string[], { tree, grainsByNode }: Options): [string, Rows][] {
  const isEverything = names.includes("all") || (names.length === 0 && tree === undefined);
  const generated = Object.entries(ROWS).filter(([name]) => isEverything || names.includes(name));
  if (tree === undefined) return generated;
  return [["tree", (workspace) => ownTree(workspace, tree, basename(tree), grainsByNode)], ...generated];
}

/** The table goes to the standard output, and all else to the standard error. A row that fails does not stop the rest. */
async function measure(workspace: Workspace, rows: readonly [string, Rows][]): Promise<Result[]> {
  console.log(`On ${hardware()}, with ${versions()}.\n\n${TABLE_HEAD}`);
  const results: Result[] = [];
  for (const [name, row] of rows) {
    const start = performance.now();
    try {
      for await (const result of row(workspace)) {
        console.log(tableRow(result));
        results.push(result);
        if (result.isFault) process.exitCode = 1;
      }
      console.error(`${name} took ${Math.round((performance.now() - start) / 1000)} s`);
    } catch (error) {
      if (!(error instanceof JobFailed || error instanceof TreeError)) throw error;
      console.log(tableRow({ work: name, tree: "", ours: "**failed**" }));
      console.error(error.message);
      process.exitCode = 1;
    }
  }
  return results;
}

await new Command("npm run bench --")
  .description("Times pillarclass beside its peers, and prints a Markdown table.")
  .addArgument(new Argument("[rows...]", "what to measure on generated trees").choices([...Object.keys(ROWS), "all"]))
  .option("--tree <dir>", "measure your own tree, beside every peer that can read it", fromCaller)
  .option("--grains-by-node <file>", "the grains of that tree's nodes", fromCaller)
  .option("--nodes <count>", "a smaller generated fleet, for a trial", nodeCount, NODES)
  .option("--chart [file]", "draw the ratios to the peers (default: docs/performance.svg)", fromCaller)
  .action(async (names: string[], options: Options): Promise<void> => {
    const workspace = new Workspace(options.nodes);
    process.on("exit", () => workspace.remove());
    process.on("SIGINT", () => process.exit(130));
    const results = await measure(workspace, chosenRows(names, options));
    if (options.chart === undefined) return;
    const file = options.chart === true ? join(PROJECT, "docs", "performance.svg") : options.chart;
    writeFileSync(file, chart(results, `${hardware()}.`));
  })
  .parseAsync();
