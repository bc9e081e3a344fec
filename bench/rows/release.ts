import { readFileSync } from "node:fs";
import { join } from "node:path";
import { OLD_COMMIT, oldRelease } from "../../test/real/compatibility/old-release.js";
import { PROJECT } from "../../test/support/python.js";
import { commitAll, type Job, outputOf, race, saltScript } from "../processes.js";
import { againstOurselves, count, type Result, type RowName } from "../result.js";
import { command, inventoryAsJson, type Tree, type Workspace } from "../workspace.js";
import { EDITS, editClass } from "./fleet.js";
import { WARM_REQUEST } from "./warm.js";

type Times = Readonly<Record<"ours" | "released", number>>;

const SHORT_ROUNDS = 9;
const LONG_ROUNDS = 3;

function againstRelease(row: RowName, { ours, released }: Times): Result {
  return againstOurselves(row, ours, [OLD_COMMIT, released]);
}

function* warmRequests({ root, grains, scratch, label }: Tree): Generator<Result> {
  const builds = { ours: join(PROJECT, "dist"), released: join(oldRelease(), "dist") };
  const times: Record<"first" | "repeated", Times> = JSON.parse(
    outputOf(saltScript("release", { root, grains, scratch, builds })),
  );
  yield againstRelease({ work: WARM_REQUEST, tree: label }, times.first);
  yield againstRelease({ work: "the same minions again", tree: label }, times.repeated);
}

function raceCommand(rounds: number, ours: Job): Times {
  const [node, _program, ...args] = ours.command;
  return race(rounds, { ours, released: { ...ours, command: [node, join(oldRelease(), "dist", "cli.js"), ...args] } });
}

/** This build against the last release, which no change should be slower than. */
export async function* release(workspace: Workspace): AsyncGenerator<Result> {
  for (const kind of ["saltclass", "templated", "reclass"] as const) yield* warmRequests(await workspace.tree(kind));

  const tree = await workspace.tree("saltclass", { label: "saltclass, with an edit", prepare: commitAndEdit });
  const [id = ""] = Object.keys(JSON.parse(readFileSync(tree.grains, "utf8")));
  const fleet = `of ${count(workspace.nodes)} nodes`;
  const commands: [work: string, rounds: number, job: Job][] = [
    ["`resolve` of one node", SHORT_ROUNDS, command(tree, "resolve", id)],
    [`\`inventory\` ${fleet}`, LONG_ROUNDS, inventoryAsJson(tree)],
    [`\`check\` ${fleet}`, LONG_ROUNDS, command(tree, "check")],
    [`\`diff\` ${fleet}, all changed`, LONG_ROUNDS, { ...command(tree, "diff", "--exit-code"), status: 1 }],
  ];
  for (const [work, rounds, job] of commands)
    yield againstRelease({ work, tree: "saltclass" }, raceCommand(rounds, job));
}

function commitAndEdit(root: string): void {
  commitAll(root);
  editClass(root, EDITS["a class of every node"]);
}
