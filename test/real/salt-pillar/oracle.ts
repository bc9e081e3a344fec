import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { summarize } from "../../../src/base/diagnostics/render.js";
import { lookupOf } from "../../../src/base/values/lookup.js";
import { fromPlain } from "../../../src/base/values/plain.js";
import { pythonRepr } from "../../../src/base/values/python.js";
import type { ValueMap } from "../../../src/base/values/value.js";
import { parseMessage, toWire, unpack } from "../../../src/hosts/salt/wire.js";
import { saltOptions } from "../../../src/pillar/host.js";
import type { RequestOptions } from "../../../src/workspace/request.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { PROJECT, PYTHON_ENV, SALT, venv } from "../../support/python.js";

const ORACLE = join(PROJECT, "src/hosts/salt/python/tools/compile_pillar.py");

export interface Site {
  readonly root: string;
  /** Each minion's grains. */
  readonly minions: Record<string, object>;
  /** Master options beside those that the tree's settings give. */
  readonly options?: object;
  /** What every call of a Salt function returns, on both sides. */
  readonly answers?: Record<string, unknown>;
  /** Salt functions that may run, beyond those that the oracle always allows. */
  readonly functions?: readonly string[];
  readonly request?: RequestOptions;
}

/** A pillar as Python prints it, so that types and key order count; or why there is none. */
export type Outcome =
  { readonly pillar: string; readonly error?: never } | { readonly error: string; readonly pillar?: never };

export interface Compared {
  readonly site: Site;
  readonly id: string;
  readonly salt: Outcome;
  readonly ours: Outcome;
}

function prepare(site: Site) {
  const request = openWorkspace({ root: site.root, dialect: "pillar" }).request(site.request);
  const answers = fromPlain(site.answers ?? {}) as ValueMap;
  const ours = Object.entries(site.minions).map(([id, grains]) => {
    const inputs = { grains: lookupOf(fromPlain(grains) as ValueMap), salt: (name: string) => answers.get(name) };
    const { node, diagnostics } = request.attempt(id, inputs);
    const error = diagnostics.filter(({ severity }) => severity === "error").map(summarize);
    return { site, id, ours: node ? { pillar: pythonRepr(node.extPillar()) } : { error: error.join("\n") } };
  });
  const nodes = Object.entries(site.minions).map(([id, grains]) => ({ id, grains }));
  const options = new Map([...(saltOptions(request) ?? []), ...(fromPlain(site.options ?? {}) as ValueMap)]);
  const task = new Map(fromPlain({ nodes, functions: site.functions ?? [] }) as ValueMap);
  return { ours, line: toWire(task.set("options", options).set("answers", answers)) };
}

/** Compiles every minion of every site here, and with Salt's own compiler in one Python process. */
export function compareWithSalt(sites: readonly Site[]): Compared[] {
  const prepared = sites.map(prepare);
  const output = execFileSync(join(venv(SALT), "python"), [ORACLE], {
    input: prepared.map(({ line }) => `${line}\n`).join(""),
    encoding: "utf8",
    env: { ...PYTHON_ENV, PATH: process.env.PATH },
    maxBuffer: 1 << 30,
  });
  const [, ...answers] = output.trimEnd().split("\n").map(parseMessage);
  return prepared
    .flatMap(({ ours }) => ours)
    .map((minion, index) => {
      const { value, error } = answers[index] ?? { error: "Salt gave no answer" };
      return {
        ...minion,
        salt: error === undefined ? { pillar: pythonRepr(unpack(value)) } : { error: String(error) },
      };
    });
}
