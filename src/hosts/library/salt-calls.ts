import { resolve } from "node:path";
import { type Engine, openEngine } from "../../engine/engine.js";
import type { ResolvedNode } from "../../engine/node.js";
import { type PlainObject, toPlain } from "../../values/plain.js";
import { inputsOf, overridesOf, type ResolveOptions, type TreeOptions } from "./inputs.js";

export interface HostOptions extends TreeOptions, Omit<ResolveOptions, "pillar"> {
  /** The tree; `/srv/saltclass` by default. */
  readonly path?: string | undefined;
}

const KEPT_ENGINES = 16;
const engines = new Map<string, Engine>();

function resolveForHost(id: string, pillar: object | undefined, options: HostOptions): ResolvedNode {
  const root = resolve(options.path ?? "/srv/saltclass");
  const overrides = overridesOf(options);
  const key = JSON.stringify([root, overrides]);
  if (!engines.has(key) && engines.size >= KEPT_ENGINES) engines.clear();
  const engine = engines.get(key) ?? openEngine(root, overrides);
  engines.set(key, engine);
  return engine.request().resolveForHost(id, inputsOf({ ...options, pillar }));
}

/** Salt's `ext_pillar`. An unknown id gets empty metadata, unless the tree is strict. */
export function extPillar(id: string, pillar: object = {}, options: HostOptions = {}): PlainObject {
  return toPlain(resolveForHost(id, pillar, options).extPillar()) as PlainObject;
}

/** Salt's `master_tops`: the states, under the environment. */
export function top(id: string, options: HostOptions = {}): Record<string, string[]> {
  return toPlain(resolveForHost(id, undefined, options).top()) as Record<string, string[]>;
}
