import { resolve } from "node:path";
import { fault } from "../../../base/diagnostics/tree-error.js";
import { EMPTY_MAP, type Value, type ValueMap } from "../../../base/values/value.js";
import { saltOptions } from "../../../pillar/host.js";
import { isPillarSettings } from "../../../pillar/settings.js";
import type { SaltCaller } from "../../../template/salt/caller.js";
import type { Request } from "../../../workspace/request.js";
import { toWire, unpackMap } from "../wire.js";
import type { SaltOutcome, SaltSide } from "./compare.js";
import { runTool } from "./salt-python.js";

export interface SaltRun {
  readonly python: string | undefined;
  readonly gpgKeydir: string | undefined;
}

function mapOf(fields: Readonly<Record<string, Value>>): ValueMap {
  return new Map(Object.entries(fields));
}

/** Which of python/tools resolves this tree as Salt does, and what it needs to know of the tree. */
function toolFor(request: Request, { gpgKeydir }: SaltRun): { tool: string; tree: Record<string, Value> } {
  const { tree } = request;
  const { files } = tree.cache;
  if (files.revision !== undefined) throw fault("invalid-config", "Salt cannot read a revision: check it out", []);
  const options = saltOptions(request);
  if (options !== undefined) {
    const keys = gpgKeydir === undefined ? [] : [["gpg_keydir", resolve(gpgKeydir)] as const];
    const paths = isPillarSettings(tree.settings) ? tree.settings.masterPaths : [];
    const folders = new Map(paths.map(({ onMaster, here }) => [onMaster, here]));
    return { tool: "compile_pillar", tree: { options: new Map([...options, ...keys]), master_paths: folders } };
  }
  const folders = tree.kind === "classes" ? [...tree.settings.classesDirs, tree.settings.nodesDir] : [];
  if (tree.settings.dialect !== "saltclass" || folders.join() !== "classes,nodes") {
    const help = "--against compares with a dump of the pillars, from whichever source";
    throw fault("invalid-config", "SaltClass reads only the saltclass dialect, from classes/ and nodes/", [], help);
  }
  return { tool: "compare", tree: { root: files.root } };
}

/** The calls of a node's templates that something answers in Salt's place. Salt's side gets the same answers. */
function answeredCalls(request: Request, id: string): ValueMap[] {
  const inputs = request.givenInputs(id);
  const calls: ValueMap[] = [];
  if (inputs.salt === undefined) return calls;
  const salt: SaltCaller = (name, args, kwargs, changed) => {
    const returns = inputs.salt?.(name, args, kwargs, changed);
    if (returns !== undefined) calls.push(mapOf({ name, args, kwargs, returns }));
    return returns;
  };
  request.attempt(id, { ...inputs, salt });
  return calls;
}

/** The installed Salt's own SaltClass, or its own pillar compiler. Throws a `TreeError` if Salt cannot be run. */
export async function installedSalt(request: Request, ids: readonly string[], run: SaltRun): Promise<SaltSide> {
  const { tool, tree } = toolFor(request, run);
  const nodes = ids.map((id) => {
    const { grains, pillar } = request.inputsOf(id);
    const calls = answeredCalls(request, id);
    return mapOf({ id, grains: grains?.all() ?? EMPTY_MAP, pillar: pillar?.all() ?? EMPTY_MAP, calls });
  });
  const messages = runTool(run.python, tool, `${toWire(mapOf({ ...tree, nodes }))}\n`);
  const heading = await messages.next();
  return {
    saltVersion: String(heading.value?.salt),
    ours: (node) => node.extPillar(),
    async next(): Promise<SaltOutcome> {
      const { value: message } = await messages.next();
      if (message?.value !== undefined) return { pillar: unpackMap(message.value) };
      return { error: String(message?.error ?? "Salt ended before this node") };
    },
  };
}
