import { Caches } from "../../base/caches.js";
import { isError } from "../../base/diagnostics/diagnostic.js";
import { TreeError } from "../../base/diagnostics/tree-error.js";
import { toPlain } from "../../base/values/plain.js";
import { recordValue } from "../../base/values/record.js";
import { type CheckReport, checkTree } from "../../reports/check/check.js";
import { diffSides } from "../../reports/diff/diff.js";
import { openSides } from "../../reports/diff/sides.js";
import { type Explanation, explainAsPlain } from "../../reports/explain/plain.js";
import { filterNodes } from "../../reports/filter.js";
import { type Graph, graphOf } from "../../reports/graph.js";
import type { Engine } from "../../workspace/engine.js";
import { nodeOf } from "../../workspace/request.js";
import { Site } from "../../workspace/site.js";
import {
  type CheckOptions,
  type Difference,
  type DiffOptions,
  type ExplainOptions,
  type FleetOptions,
  filterOf,
  hidingOf,
  type NodesOptions,
  type PillarOptions,
} from "./fleet.js";
import { overridesOf, type ResolveOptions, siteInputsOf, type TreeOptions } from "./inputs.js";
import { type NodeResult, nodeResult } from "./node.js";
import { engineOf } from "./open.js";

/** A tree on disk. It keeps its caches, and sees every edit. A fault in the tree throws a `TreeError`. */
export class Tree {
  readonly #engine: Engine;
  readonly #options: TreeOptions;

  constructor(root: string, options: TreeOptions) {
    this.#options = { ...options };
    this.#engine = engineOf(root, options, new Caches());
    this.#engine.request();
  }

  resolve(id: string, options: PillarOptions = {}): NodeResult {
    return nodeResult(this.#site(options, id).read({ merged: options.merged }, (request) => request.resolve(id)));
  }

  /** As for a node that has these classes and nothing else. */
  resolveClasses(classes: readonly string[], options: PillarOptions = {}): NodeResult {
    const site = this.#site(options, "");
    const inputs = site.inputs.inputsOf("");
    return nodeResult(
      nodeOf(site.read({ merged: options.merged }, (request) => request.attemptClasses(classes, inputs))),
    );
  }

  /** The ids, sorted. It throws where a fault could make the list too short. */
  nodes(options: NodesOptions = {}): string[] {
    const { ids, isComplete, diagnostics } = filterNodes(this.#site(options), filterOf(options));
    if (isComplete && !diagnostics.some(isError)) return [...ids];
    throw new TreeError(diagnostics.map((found) => ({ ...structuredClone(found), severity: "error" })));
  }

  /** Where a value came from, or why a class or a state is there. With no key, all of the node. */
  explain(id: string, key?: string, options: ExplainOptions = {}): Explanation {
    const hide = hidingOf(options, "marked");
    return explainAsPlain(this.#site(options, id), id, key, { hide, merged: options.merged });
  }

  /** Compares two git revisions or folders: by default, `HEAD` and this tree. */
  diff(before?: string, after?: string, options: DiffOptions = {}): Difference {
    const hide = hidingOf(options);
    const sides = openSides(before, after, {
      own: () => this.#engine,
      revision: this.#options.rev,
      overrides: overridesOf(this.#options),
      inputs: this.#site(options).inputs,
      caches: this.#engine.caches,
    });
    const difference = diffSides(sides, { hide, ignore: options.ignore, merged: options.merged });
    return toPlain(recordValue(difference)) as unknown as Difference;
  }

  /** Every fault, as data and not thrown. */
  check(options: CheckOptions = {}): CheckReport {
    return structuredClone(checkTree(this.#site(options), { states: options.states, hide: hidingOf(options) }).report);
  }

  /** What includes what, for one node or for the whole tree. */
  graph(id?: string, options: FleetOptions = {}): Graph {
    return structuredClone(graphOf(this.#site(options), id));
  }

  #site(options: ResolveOptions, only?: string): Site {
    return new Site(this.#engine, siteInputsOf(this.#options, options, this.#engine.caches, only));
  }
}

export function openTree(root: string, options: TreeOptions = {}): Tree {
  return new Tree(root, options);
}
