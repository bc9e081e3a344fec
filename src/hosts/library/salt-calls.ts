import { Caches } from "../../base/caches.js";
import { type PlainObject, toPlain } from "../../base/values/plain.js";
import type { ResolvedNode } from "../../workspace/node.js";
import { openWorkspace, type Workspace } from "../../workspace/workspace.js";
import type { ResolveOptions, TreeOptions } from "./inputs.js";

export interface HostOptions extends Omit<TreeOptions, "rev">, ResolveOptions {
  /** The tree; `/srv/saltclass` by default. */
  readonly path?: string | undefined;
}

/** What a workspace weighs besides its caches, which are counted themselves. */
const WORKSPACE_BYTES = 100_000;

/** These functions have no object to keep anything in, so this is the process's one budget for them. */
const CACHES = new Caches();

/** One workspace serves every call that names the same tree and keys, whatever stands in for Salt. */
function workspaceFor(options: HostOptions): Workspace {
  const { path = "/srv/saltclass", env, strict, dialect, classesDir, nodesDir, hostPillar, recorded } = options;
  const keys = { gpgKeydir: options.gpgKeydir, sopsAgeKeyFile: options.sopsAgeKeyFile };
  const tree = { root: path, env, strict, dialect, classesDir, nodesDir, hostPillar, recorded, ...keys };
  const workspaces = CACHES.shared<string, Workspace>("workspaces");
  const key = JSON.stringify([process.cwd(), tree]);
  return workspaces.get(key) ?? workspaces.set(key, openWorkspace(tree, CACHES), WORKSPACE_BYTES);
}

function resolveForHost(id: string, options: HostOptions): ResolvedNode {
  const workspace = workspaceFor(options).with({ ...options, only: id });
  return workspace.whenQuiet({}, (request) => request.resolve(id));
}

/** Salt's `ext_pillar`. An id with no node throws, as any other fault does. */
export function extPillar(id: string, pillar?: object, options: HostOptions = {}): PlainObject {
  return toPlain(resolveForHost(id, { ...options, pillar: pillar ?? options.pillar }).extPillar()) as PlainObject;
}

/** Salt's `master_tops`: the states, under the environment. */
export function top(id: string, options: HostOptions = {}): Record<string, string[]> {
  return toPlain(resolveForHost(id, options).top()) as Record<string, string[]>;
}
