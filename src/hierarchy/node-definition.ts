import { diagnostic, type Position } from "../diagnostics/diagnostic.js";
import { startOf } from "../diagnostics/source.js";
import { diagnosticsOf, fault, TreeError } from "../diagnostics/tree-error.js";
import { Compiler } from "../document/compile.js";
import { type Document, emptyDocument, type Name } from "../document/document.js";
import { SETTINGS_FILE } from "../engine/settings.js";
import type { Tree } from "../engine/tree.js";
import type { NodePattern } from "./node-patterns.js";

/** What is being resolved: a node, or some classes alone. */
export interface NodeDefinition {
  readonly id: string;
  readonly file: string | undefined;
  /** Classes that come before the file's own: from patterns, or from the caller. */
  readonly given: Document;
  /** Whether the caller named the classes, so that each must exist. */
  readonly named: boolean;
}

function givenClasses(tree: Tree, classes: readonly (readonly [string, readonly Position[]])[]): Document {
  const document = emptyDocument(SETTINGS_FILE);
  if (classes.length === 0) return document;
  const diagnostics = [...document.diagnostics];
  const names = classes.map(([written, positions]): Name => {
    const position = positions[0] ?? startOf("(given classes)");
    const source = { file: position.file, text: written, position: (): Position => position };
    return {
      written,
      value: new Compiler(source, tree.settings, diagnostics).text(written, 0),
      positions: () => positions,
    };
  });
  return { ...document, classes: names, diagnostics };
}

/** Undefined when there is no such node. Throws a `TreeError` when that cannot be told, or there are two. */
export function findNode(tree: Tree, id: string): NodeDefinition | undefined {
  const { settings } = tree;
  const index = tree.nodes();
  const [file, ...others] = index.filesOf(id);
  if (file !== undefined && others.length > 0) {
    const positions = [file, ...others].map(({ path }) => startOf(path));
    throw fault("duplicate-node", `${positions.length} files describe the node "${id}"`, positions, "keep one of them");
  }
  if (file === undefined && index.faults.length > 0) throw new TreeError(index.faults.flatMap(diagnosticsOf));
  const matching = (patterns: readonly NodePattern[], name: string): [string, readonly Position[]][][] =>
    patterns.flatMap((pattern) => {
      const classes = pattern.classesFor(name);
      return classes === undefined
        ? []
        : [classes.map((written): [string, readonly Position[]] => [written, pattern.positions])];
    });
  const matches = [
    ...(file === undefined ? [] : matching(settings.patterns, settings.patternsMatchPath ? file.stem : id)),
    ...matching(settings.nodePatterns, id),
  ];
  if (file !== undefined || matches.length > 0)
    return { id, file: file?.path, given: givenClasses(tree, matches.flat()), named: false };
  if (settings.nodePatterns.length === 0) tree.requireFolder(settings.nodesDir);
  return undefined;
}

export function classesAlone(tree: Tree, id: string, classes: readonly string[]): NodeDefinition {
  return {
    id,
    file: undefined,
    given: givenClasses(
      tree,
      classes.map((name) => [name, []]),
    ),
    named: true,
  };
}

export function nodeNotFound(tree: Tree, id: string): TreeError {
  const message = `there is no node "${id}" in ${tree.settings.nodesDir}/`;
  return new TreeError([diagnostic("error", "node-not-found", message, [], tree.nodes().suggest(id))]);
}
