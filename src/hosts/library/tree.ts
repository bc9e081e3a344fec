import { isError } from "../../diagnostics/diagnostic.js";
import { TreeError } from "../../diagnostics/tree-error.js";
import { type Engine, openEngine } from "../../engine/engine.js";
import { nodeOf } from "../../engine/request.js";
import type { Overrides } from "../../hierarchy/settings.js";
import { type CheckReport, checkTree } from "../../inspect/check/check.js";
import { diffSides } from "../../inspect/diff/diff.js";
import { openSides } from "../../inspect/diff/sides.js";
import { type Explanation, explainAsPlain } from "../../inspect/explain/plain.js";
import { filterNodes } from "../../inspect/filter.js";
import { type Graph, graphOf } from "../../inspect/graph.js";
import { toPlain } from "../../values/plain.js";
import { recordValue } from "../../values/record.js";
import {
  type Difference,
  type DiffOptions,
  type FleetOptions,
  filterOf,
  fleetInputsOf,
  hidingOf,
  type NodesOptions,
} from "./fleet.js";
import { inputsOf, overridesOf, type ResolveOptions, type TreeOptions } from "./inputs.js";
import { type NodeResult, nodeResult } from "./node.js";

/** A tree on disk. It keeps its caches, and sees every edit. A fault in the tree throws a `TreeError`. */
export class Tree {
  readonly #engine: Engine;
  readonly #overrides: Overrides;

  constructor(root: string, options: TreeOptions) {
    this.#overrides = overridesOf(options);
    this.#engine = openEngine(root, this.#overrides);
    this.#engine.request();
  }

  resolve(id: string, options: ResolveOptions = {}): NodeResult {
    return nodeResult(this.#engine.request().resolve(id, inputsOf(options)));
  }

  /** As for a node that has these classes and nothing else. */
  resolveClasses(classes: readonly string[], options: ResolveOptions = {}): NodeResult {
    return nodeResult(nodeOf(this.#engine.request().attemptClasses(classes, inputsOf(options))));
  }

  /** The ids, sorted. It throws where a fault could make the list too short. */
  nodes(options: NodesOptions = {}): string[] {
    const { ids, diagnostics } = filterNodes(this.#engine.request(), filterOf(options), fleetInputsOf(options));
    if (diagnostics.some(isError)) throw new TreeError(structuredClone(diagnostics));
    return [...ids];
  }

  /** Where a value came from, or why a class or a state is there. With no key, all of the node. */
  explain(id: string, key?: string, options: ResolveOptions = {}): Explanation {
    return explainAsPlain(this.#engine.request(), id, key, inputsOf(options));
  }

  /** Compares two git revisions or folders: by default, `HEAD` and this tree. */
  diff(before?: string, after?: string, options: DiffOptions = {}): Difference {
    const hiding = hidingOf(options);
    const sides = openSides([before, after], () => this.#engine, this.#overrides);
    return toPlain(recordValue(diffSides(sides, fleetInputsOf(options), hiding))) as unknown as Difference;
  }

  /** Every fault, as data and not thrown. */
  check(options: FleetOptions = {}): CheckReport {
    return structuredClone(checkTree(this.#engine, fleetInputsOf(options)));
  }

  /** What includes what, for one node or for the whole tree. */
  graph(id?: string, options: FleetOptions = {}): Graph {
    return structuredClone(graphOf(this.#engine.request(), id, fleetInputsOf(options)));
  }
}

export function openTree(root: string, options: TreeOptions = {}): Tree {
  return new Tree(root, options);
}
