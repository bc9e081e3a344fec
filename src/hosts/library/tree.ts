import { selectNodes } from "../../inspect/select.js";
import { type Engine, nodeOf, openEngine } from "../../resolve/engine.js";
import { inputsOf, overridesOf, type ResolveOptions, type TreeOptions } from "./inputs.js";
import { type NodeResult, nodeResult } from "./node.js";

/** A tree on disk. It keeps its caches, and sees every edit. A fault in the tree throws a `TreeError`. */
export class Tree {
  readonly #engine: Engine;

  constructor(root: string, options: TreeOptions) {
    this.#engine = openEngine(root, overridesOf(options));
    this.#engine.snapshot();
  }

  resolve(id: string, options: ResolveOptions = {}): NodeResult {
    return nodeResult(this.#engine.snapshot().resolve(id, inputsOf(options)));
  }

  /** As for a node that has these classes and nothing else. */
  resolveClasses(classes: readonly string[], options: ResolveOptions = {}): NodeResult {
    return nodeResult(nodeOf(this.#engine.snapshot().attemptClasses(classes, inputsOf(options))));
  }

  /** The ids, sorted. */
  nodes(): string[] {
    return [...selectNodes(this.#engine.snapshot())];
  }
}

export function openTree(root: string, options: TreeOptions = {}): Tree {
  return new Tree(root, options);
}
