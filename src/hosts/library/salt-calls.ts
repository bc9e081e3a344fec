import { resolve } from "node:path";
import { Caches } from "../../base/caches.js";
import { type PlainObject, toPlain } from "../../base/values/plain.js";
import type { Engine } from "../../workspace/engine.js";
import type { ResolvedNode } from "../../workspace/node.js";
import { overridesOf, type ResolveOptions, siteInputsOf, type TreeOptions } from "./inputs.js";
import { engineOf } from "./open.js";

export interface HostOptions extends Omit<TreeOptions, "rev">, ResolveOptions {
  /** The tree; `/srv/saltclass` by default. */
  readonly path?: string | undefined;
}

/** What an engine weighs besides its caches, which are counted themselves. */
const ENGINE_BYTES = 100_000;

/** These functions have no object to keep anything in, so this is the process's one budget for them. */
const CACHES = new Caches();

function engineFor(options: HostOptions): Engine {
  const root = resolve(options.path ?? "/srv/saltclass");
  const engines = CACHES.shared<string, Engine>("engines");
  const key = JSON.stringify([root, overridesOf(options)]);
  return engines.get(key) ?? engines.set(key, engineOf(root, options, CACHES), ENGINE_BYTES);
}

function resolveForHost(id: string, options: HostOptions): ResolvedNode {
  const inputs = siteInputsOf(options, options, CACHES, id);
  return engineFor(options).whenQuiet(inputs, (request) => request.resolve(id));
}

/** Salt's `ext_pillar`. An id with no node throws, as any other fault does. */
export function extPillar(id: string, pillar?: object, options: HostOptions = {}): PlainObject {
  return toPlain(resolveForHost(id, { ...options, pillar: pillar ?? options.pillar }).extPillar()) as PlainObject;
}

/** Salt's `master_tops`: the states, under the environment. */
export function top(id: string, options: HostOptions = {}): Record<string, string[]> {
  return toPlain(resolveForHost(id, options).top()) as Record<string, string[]>;
}
