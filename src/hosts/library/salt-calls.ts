import { Caches } from "../../base/caches.js";
import { type PlainObject, toPlain } from "../../base/values/plain.js";
import { Hider } from "../../reports/hiding/hider.js";
import type { ResolvedNode } from "../../workspace/node.js";
import type { Request } from "../../workspace/request.js";
import { openWorkspace, type Workspace } from "../../workspace/workspace.js";
import { hidingOf } from "./fleet.js";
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
  const hiding = hidingOf(options);
  const resolve = (request: Request): ResolvedNode => new Hider(hiding, [request]).errors(() => request.resolve(id));
  return new Hider(hiding).errors(() =>
    workspaceFor(options)
      .with({ ...options, only: id })
      .whenQuiet({}, resolve),
  );
}

/** Salt's `ext_pillar`. An id with no node throws, as any other fault does. */
export function extPillar(id: string, pillar?: object, options: HostOptions = {}): PlainObject {
  return toPlain(resolveForHost(id, { ...options, pillar: pillar ?? options.pillar }).extPillar()) as PlainObject;
}

/** Salt's `master_tops`: the states, under the environment. */
export function top(id: string, options: HostOptions = {}): Record<string, string[]> {
  return toPlain(resolveForHost(id, options).top()) as Record<string, string[]>;
}
