import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { summarize } from "../../../src/base/diagnostics/render.js";
import { toPlain } from "../../../src/base/values/plain.js";
import { type HighstateView, showHighstate } from "../../../src/reports/states/show.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { PROJECT, PYTHON_ENV, venv } from "../../support/python.js";

export interface StateSite {
  readonly root: string;
  readonly id: string;
  readonly grains: object;
  /** The master options that the tree's settings give too. */
  readonly settings?: object;
}

interface SaltResult {
  high: object;
  errors: string[];
  low: object[];
  low_errors: string[];
  files: Record<string, { text?: string; error?: string }>;
}

/** Data, or why there is none. */
type Outcome = { value?: unknown; error?: string };

function prepare({ root, id, grains, settings }: StateSite) {
  const workspace = openWorkspace({ root, grains });
  const ours = (view: HighstateView): Outcome => {
    const { value, diagnostics } = showHighstate(workspace, id, { ...view, hide: "none" });
    return value === undefined ? { error: diagnostics.map(summarize).join("\n") } : { value: toPlain(value) };
  };
  const request = workspace.request();
  const roots = Array.from(request.settings.fileRoots, ([name, folders]) => [
    name,
    folders.map((each) => join(root, each)),
  ]);
  const pillar = toPlain(request.minionPillar(request.attempt(id)));
  return { ours, task: { roots: Object.fromEntries(roots), minion: id, grains, pillar, files: true, settings } };
}

/** Compiles each minion here, and with Salt 3008, whose compiler is the one that we follow, in one Python process. */
export function compareWithSalt(sites: readonly StateSite[]) {
  const prepared = sites.map(prepare);
  const output = execFileSync(join(venv("salt"), "python"), [join(PROJECT, "test/real/salt-states/oracle.py")], {
    input: prepared.map(({ task }) => `${JSON.stringify(task)}\n`).join(""),
    encoding: "utf8",
    env: PYTHON_ENV,
    maxBuffer: 1 << 30,
  });
  const results: SaltResult[] = output
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  return prepared.map(({ ours }, index) => {
    const { high, errors, low, low_errors, files } = results[index] as SaltResult;
    const outcome = (value: unknown, faults: string[]): Outcome =>
      faults.length > 0 ? { error: faults.join("\n") } : { value };
    const texts = errors.length > 0 ? [] : Object.entries(files);
    return [
      { what: "high", ours: ours({}), salt: outcome(high, errors) },
      { what: "low", ours: ours({ low: true }), salt: outcome(low, [...errors, ...low_errors]) },
      ...(low_errors.length > 0 ? [] : texts).map(([file, { text, error }]) => ({
        what: file,
        ours: ours({ file }),
        salt: outcome(text, error === undefined ? [] : [error]),
      })),
    ];
  });
}
