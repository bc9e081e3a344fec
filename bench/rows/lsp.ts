import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Editor } from "../../test/support/editor.js";
import { addToEveryNode } from "../fleet/write.js";
import { JobFailed } from "../processes.js";
import { count, duration, megabytes, type Result } from "../result.js";
import type { Workspace } from "../workspace.js";

/** Every node reads this class, so an edit to it is the dearest that there is. */
const EDITED = "classes/edited.yml";
const TEXT = "pillars:\n  edited:\n    number: 0\n    domain: ${_param:cluster_domain}\n    whole: ${linux}\n";

const ROUNDS = 20;
const PARTS = 10;

/** About the pace of typing. After each tenth of the edits, the whole fleet is checked. */
const KEY_PRESS_MS = 40;

async function timed(work: () => Promise<boolean>, what: string): Promise<number> {
  const start = performance.now();
  if (!(await work())) throw new JobFailed(`the language server gave a wrong ${what}`);
  return performance.now() - start;
}

function againstLimit(work: string, times: readonly number[], limit: number): Result {
  const sorted = [...times].sort((one, other) => one - other);
  const [median = 0, slowest = 0] = [sorted[sorted.length >> 1], sorted.at(-1)];
  const against = `the slowest of ${times.length}: ${duration(slowest)}`;
  return {
    work,
    tree: "saltclass",
    ours: duration(median),
    against,
    outcome: `${median < limit ? "under" : "**over**"} ${duration(limit)}`,
  };
}

/** A line of Linux's account of a process, in bytes. */
function memoryOf({ server }: Editor, line: "VmRSS" | "VmHWM"): number {
  return 1024 * Number(new RegExp(`${line}:\\s*(\\d+)`).exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1]);
}

/** Each round breaks the class and mends it, and asks its questions while the fleet is being checked. */
async function* answers(editor: Editor, nodes: number): AsyncGenerator<Result> {
  const [hovers, completions, diagnoses]: [number[], number[], number[]] = [[], [], []];
  const diagnosed = async (old: string, text: string, faults: number): Promise<boolean> => {
    editor.replace(EDITED, old, text);
    await editor.diagnosed(EDITED, (found) => found.length === faults);
    return true;
  };
  const hovered = async (near: string): Promise<boolean> =>
    /[oO]n \d+ node/.test((await editor.hover(EDITED, near)) ?? "");
  const completed = async (): Promise<boolean> =>
    (await editor.completions(EDITED, "${_param:‸")).includes("cluster_domain");
  for (let round = 0; round < ROUNDS; round++) {
    for (const near of ["cluster_‸domain", "${lin‸ux}"]) hovers.push(await timed(() => hovered(near), "hover"));
    completions.push(await timed(completed, "completion"));
    diagnoses.push(await timed(() => diagnosed("cluster_domain", "cluster_domian", 1), "diagnostic"));
    diagnoses.push(await timed(() => diagnosed("cluster_domian", "cluster_domain", 0), "diagnostic"));
    await setTimeout(100 * round);
  }
  const fleet = `in an editor, over ${count(nodes)} nodes`;
  yield againstLimit(`a hover ${fleet}`, hovers, 100);
  yield againstLimit(`a completion ${fleet}`, completions, 100);
  yield againstLimit(`the open class's diagnostics after an edit ${fleet}`, diagnoses, 300);
}

async function memory(editor: Editor, edits: number): Promise<Result> {
  const sizes: number[] = [];
  for (let edit = 0; edit < edits; edit++) {
    editor.replace(EDITED, `number: ${edit}\n`, `number: ${edit + 1}\n`);
    await setTimeout(KEY_PRESS_MS);
    if ((edit + 1) % Math.ceil(edits / PARTS) !== 0) continue;
    await editor.settled();
    sizes.push(memoryOf(editor, "VmRSS"));
  }
  const rise = Math.max(...sizes) / Math.max(...sizes.slice(0, sizes.length / 2)) - 1;
  return {
    work: `the language server's peak memory, over ${count(edits)} edits`,
    tree: "saltclass",
    ours: megabytes(memoryOf(editor, "VmHWM")),
    against: `after each tenth: ${sizes.map((bytes) => Math.round(bytes / 1e6)).join(", ")}`,
    outcome: `${(rise * 100).toFixed(1)}% more in the second half`,
  };
}

export async function* lsp(workspace: Workspace): AsyncGenerator<Result> {
  const prepare = (root: string): void => addToEveryNode(root, "edited", TEXT);
  const { root } = await workspace.tree("saltclass", { label: "saltclass in an editor", prepare });
  const editor = await new Editor(root).start();
  try {
    editor.open(EDITED);
    await editor.settled();
    yield* answers(editor, workspace.nodes);
    yield await memory(editor, workspace.nodes);
  } finally {
    await editor.stop();
  }
}
