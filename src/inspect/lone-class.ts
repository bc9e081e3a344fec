import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { absoluteName } from "../resolve/class-name.js";
import { type ClassFile, canonicalName } from "../tree/class-index.js";
import type { Document, Name } from "../tree/document.js";
import { hasTemplateSyntax } from "../tree/template/file-template.js";
import type { Tree } from "../tree/tree.js";
import { isGlob } from "../values/glob.js";
import type { Lookup } from "../values/lookup.js";
import { EMPTY_MAP, type ValueMap } from "../values/value.js";

export interface Parent {
  /** Canonical; as written, where its dots climb out of the classes folder. */
  readonly name: string;
  readonly via: Name;
  readonly globbed: boolean;
}

/** A class file read by itself, with no node. */
export interface LoneClass {
  readonly file: ClassFile;
  readonly document: Document;
  /** Those that any node would meet. */
  readonly faults: readonly Diagnostic[];
  /** Those that do not depend on the node. */
  readonly parents: readonly Parent[];
}

const WHILE_RENDERING = ["template", "undefined-variable", "salt-function", "limit-exceeded"];

/** The classes that a name or a glob in a file stands for, whether or not they exist. */
export function classesNamed(tree: Tree, written: string, from: ClassFile | undefined): readonly string[] {
  const { dialect } = tree.settings;
  const absolute = absoluteName(written, from, dialect);
  if (absolute === undefined) return [written];
  if (dialect.classGlobs && isGlob(absolute)) return tree.classes.match(absolute.replaceAll("/", ".")).found;
  return [canonicalName(absolute)];
}

export function readAlone(tree: Tree, file: ClassFile): LoneClass {
  let needsNode = false;
  const noting = <T>(answer: T): T => {
    needsNode = true;
    return answer;
  };
  const nothing: Lookup = { get: (): undefined => noting(undefined), all: (): ValueMap => noting(EMPTY_MAP) };
  const document = tree.loader.load(file.path, {
    get minionId(): string {
      return noting("minion.example.com");
    },
    grains: nothing,
    pillar: nothing,
    opts: nothing,
    salt: (): null => noting(null),
  });
  // Once a template has asked about its node, only the lines that it leaves alone can be judged.
  const isCertain = (line: string | undefined): boolean => !needsNode || !hasTemplateSyntax(line ?? "");
  const faults = document.diagnostics.filter(
    ({ code, positions }) =>
      !(needsNode && WHILE_RENDERING.includes(code)) && positions.every(({ excerpt }) => isCertain(excerpt)),
  );
  const parents = document.classes.flatMap((via): Parent[] => {
    if (typeof via.value !== "string" || !isCertain(via.positions()[0]?.excerpt)) return [];
    const globbed = tree.settings.dialect.classGlobs && isGlob(via.value);
    return classesNamed(tree, via.value, file).map((name) => ({ name, via, globbed }));
  });
  return { file, document, faults, parents };
}
