/** The host's pillar is the one that Salt has compiled by the time it calls us. */

import { Findings } from "../base/diagnostics/findings.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import type { ValueMap } from "../base/values/value.js";
import type { NodeContext, NodeInputs, Resolution } from "../model/resolution.js";
import type { Settings } from "../model/settings.js";
import type { Tree } from "../model/tree.js";
import { mergeWithHost } from "../pillar/host.js";

export interface HostPillar {
  readonly pillars: ValueMap;
  /** It is undefined where the pillar is only data, and was not compiled here. */
  readonly resolution: Resolution | undefined;
}

/** Compiles a plain pillar for one minion. Throws a `TreeError`, as a fault there fails the minion's whole pillar. */
export function compileHostPillar(tree: Tree, id: string, context: NodeContext): HostPillar {
  const resolution = tree
    .findNode(id)
    ?.begin({ ...context, findings: new Findings(tree.settings, context.findings.keepsNotes) });
  const pillars = resolution?.finish()?.pillars;
  const diagnostics = resolution?.diagnostics ?? [];
  if (pillars === undefined) throw new TreeError(diagnostics);
  // Beside a class tree, a minion may well get nothing from it.
  for (const each of diagnostics) if (each.code !== "empty-pillar") context.findings.add(each, each.chain);
  return { pillars, resolution };
}

/** What the minion gets: Salt lays `ours` over the host's pillar, and what later ext_pillars give over both. */
export function mergeAsSalt(settings: Settings, { pillar, laterPillar }: NodeInputs, ours: ValueMap): ValueMap {
  const merged = pillar === undefined ? ours : mergeWithHost(settings, pillar.all(), ours);
  return laterPillar === undefined ? merged : mergeWithHost(settings, merged, laterPillar);
}
