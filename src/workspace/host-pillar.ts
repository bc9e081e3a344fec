import { Findings } from "../base/diagnostics/findings.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import type { ValueMap } from "../base/values/value.js";
import type { NodeContext, Resolution } from "../model/resolution.js";
import type { Tree } from "../model/tree.js";
import { mergeWithHost } from "../pillar/host.js";

/** The pillar that Salt has compiled by the time it calls us. */
export interface HostPillar {
  readonly pillars: ValueMap;
  /** Undefined where it is only data, and was not compiled here. */
  readonly resolution: Resolution | undefined;
  /** What the minion gets, once Salt has laid `ours` over it. */
  under(ours: ValueMap): ValueMap;
}

export function hostFromData(pillars: ValueMap): HostPillar {
  return { pillars, resolution: undefined, under: (ours) => mergeWithHost(undefined, pillars, ours) };
}

/** Compiles a plain pillar for one minion. Throws a `TreeError`, as a fault there fails the minion's whole pillar. */
export function compileHost(tree: Tree, id: string, context: NodeContext): HostPillar {
  const resolution = tree.findNode(id)?.begin({ ...context, findings: new Findings(tree.settings) });
  const pillars = resolution?.finish()?.pillars;
  const diagnostics = resolution?.diagnostics ?? [];
  if (pillars === undefined) throw new TreeError(diagnostics);
  // Beside a class tree, a minion may well get nothing from it.
  for (const found of diagnostics) if (found.code !== "empty-pillar") context.findings.add(found, found.chain);
  return { pillars, resolution, under: (ours) => mergeWithHost(tree.settings, pillars, ours) };
}
