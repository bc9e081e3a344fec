import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { diagnosticsOf } from "../diagnostics/tree-error.js";
import type { Request } from "../engine/request.js";
import type { Hierarchy } from "../hierarchy/hierarchy.js";
import { compareText } from "../values/python.js";
import { readAlone } from "./lone-class.js";
import type { InputsOf } from "./select.js";
import { type Progress, Tally } from "./tally.js";

/** A node or a class. */
export interface Vertex {
  readonly name: string;
  /** Null for a class that does not exist, and for a node that only a pattern gives. */
  readonly file: string | null;
  /** The classes that it names, in order. Where that depends on the node, those of all nodes. */
  readonly includes: string[];
}

export interface Graph {
  readonly nodes: Vertex[];
  readonly classes: Vertex[];
  /** What was wrong on the way. After an error, classes may be missing. */
  readonly diagnostics: Diagnostic[];
}

/** One node's classes; or, with no id, every node and class. Nothing is merged. Throws a `TreeError` for a wrong id. */
export function graphOf(request: Request, only: string | undefined, inputsOf: InputsOf, progress?: Progress): Graph {
  const { tree } = request;
  const ids = only === undefined ? request.nodeIds() : [only];
  const tally = new Tally();
  const nodes: Vertex[] = [];
  const includes = new Map<string, Set<string>>();
  const walk = (id: string): Hierarchy | undefined => {
    try {
      const { hierarchy, diagnostics } = request.walk(id, inputsOf(id));
      for (const found of diagnostics) tally.add(found);
      return hierarchy;
    } catch (error) {
      if (only !== undefined) throw error;
      for (const found of diagnosticsOf(error)) tally.add(found);
      return undefined;
    }
  };
  for (const [index, id] of ids.entries()) {
    progress?.(index, ids.length);
    const own = new Set<string>();
    for (const { className, parents } of walk(id)?.visits ?? []) {
      const names = className === undefined ? own : (includes.get(className) ?? new Set<string>());
      if (className !== undefined) includes.set(className, names);
      for (const parent of parents) names.add(parent.className);
    }
    nodes.push({ name: id, file: tree.nodes().filesOf(id)[0]?.path ?? null, includes: [...own] });
  }
  progress?.(ids.length, ids.length);
  if (only === undefined) {
    const { found, faults } = tree.classes.all();
    const unlisted = request.indexFaults().filter(({ code }) => code !== "tree-not-found");
    for (const fault of [...unlisted, ...faults.flatMap(diagnosticsOf)]) tally.add(fault);
    for (const file of found.filter(({ name }) => !includes.has(name))) {
      const { parents } = readAlone(tree, tree.classes.find(file.name).found[0] ?? file);
      const named = parents.filter(({ name, globbed }) => !globbed || name !== file.name);
      includes.set(file.name, new Set(named.map(({ name }) => name)));
    }
  }
  const names = new Set([...includes.keys(), ...nodes.flatMap((node) => node.includes)]);
  for (const parents of includes.values()) for (const name of parents) names.add(name);
  const classes = [...names].sort(compareText).map(
    (name): Vertex => ({
      name,
      file: tree.classes.find(name).found[0]?.path ?? null,
      includes: [...(includes.get(name) ?? [])],
    }),
  );
  return { nodes, classes, diagnostics: tally.diagnostics() };
}
