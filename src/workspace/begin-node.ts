/** Begins a node beside Salt's own pillar, which the caller gives as data, or which a plain pillar stands in for. */

import { TreeError } from "../base/diagnostics/tree-error.js";
import { lookupOf } from "../base/values/lookup.js";
import { EMPTY_MAP, type ValueMap } from "../base/values/value.js";
import type { NodeContext, NodeInputs, Resolution } from "../model/resolution.js";
import type { Settings } from "../model/settings.js";
import type { NodeDefinition } from "../model/tree.js";
import { BesideHostPillar } from "./beside-host-pillar.js";
import type { AnyTree } from "./dialects.js";
import { compileHostPillar, type HostPillar, mergeAsSalt } from "./host-pillar.js";
import { ResolvedNode } from "./node.js";

/** How far a node is to be taken: to its files alone, to what the tree gives it, or to that with Salt's own pillar. */
export type Goal = "walk" | "pillar" | "merged";

/** What a request supplies to each of its nodes. */
export interface Surroundings {
  readonly settings: Settings;
  /** The plain pillar that stands in for Salt's own, if the settings name one. */
  hostTree(): AnyTree | undefined;
  /** A context with findings of its own. */
  contextFor(inputs: NodeInputs): NodeContext;
}

export interface Begun {
  /** With Salt's own pillar, where one was compiled. */
  readonly inputs: NodeInputs;
  readonly resolution: Resolution;
}

/** What the minion gets. The settings of a plain pillar that stands in for Salt's own also say how the master merges. */
export function minionPillarOf(around: Surroundings, inputs: NodeInputs, ours: ValueMap): ValueMap {
  return mergeAsSalt(around.hostTree()?.settings ?? around.settings, inputs, ours);
}

/** What our ext_pillar gives a master that calls it before it compiles its own pillar. Throws a `TreeError`. */
function extPillarAlone(around: Surroundings, id: string, definition: NodeDefinition, inputs: NodeInputs): ValueMap {
  const resolution = definition.begin(around.contextFor(inputs));
  const content = resolution.finish();
  if (content === undefined) throw new TreeError(resolution.diagnostics);
  return new ResolvedNode(id, content, [], around.settings.metadata, undefined).extPillar();
}

/** Throws a `TreeError`. */
export function beginNode(
  around: Surroundings,
  id: string,
  definition: NodeDefinition,
  given: NodeInputs,
  goal: Goal,
): Begun {
  const context = around.contextFor(given);
  const beside = (ours: Resolution, inputs: NodeInputs, hostPillar: HostPillar): Begun => {
    const merge =
      goal === "merged" ? (pillars: ValueMap): ValueMap => minionPillarOf(around, inputs, pillars) : undefined;
    return { inputs, resolution: new BesideHostPillar(ours, hostPillar, context.findings, merge) };
  };
  const seeing = (pillars: ValueMap): NodeContext => ({ ...context, inputs: { ...given, pillar: lookupOf(pillars) } });

  const hostTree = given.pillar === undefined ? around.hostTree() : undefined;
  // Under `ext_pillar_first` the plain pillar sees what the classes set, and they see nothing of it.
  const comesLast = hostTree?.kind === "plain" && hostTree.settings.extPillarFirst;
  if (hostTree !== undefined && !(comesLast && goal === "walk")) {
    const hostContext = comesLast ? seeing(extPillarAlone(around, id, definition, given)) : context;
    const hostPillar = compileHostPillar(hostTree, id, hostContext);
    const withHostPillar = seeing(hostPillar.pillars);
    return beside(definition.begin(comesLast ? context : withHostPillar), withHostPillar.inputs, hostPillar);
  }

  const ours = definition.begin(context);
  // Salt would have to send all of its pillar, so that is read only where the request needs it.
  const merges = goal === "merged" && (given.pillar ?? given.laterPillar) !== undefined;
  const notesOverlaps = given.pillar !== undefined && context.findings.wants("pillar-overlap", "note");
  if (!merges && !notesOverlaps) return { inputs: given, resolution: ours };
  return beside(ours, given, { pillars: given.pillar?.all() ?? EMPTY_MAP, resolution: undefined });
}
