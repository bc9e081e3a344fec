import type { Code } from "../base/diagnostics/codes.js";
import type { Diagnostic, Position } from "../base/diagnostics/diagnostic.js";
import type { Lookup } from "../base/values/lookup.js";
import { EMPTY_MAP, type ValueMap } from "../base/values/value.js";
import type { Document, Name } from "../classes/document/document.js";
import type { ClassFile } from "../classes/walk/class-index.js";
import type { Tree } from "../model/tree.js";
import type { TemplateContext } from "../template/context.js";
import { hasTemplateSyntax } from "../template/file-template.js";
import type { Request } from "../workspace/request.js";

export interface Parent {
  /** Canonical; as written, where its dots climb out of the classes folder. */
  readonly name: string;
  readonly via: Name;
  readonly globbed: boolean;
}

/** A class file read by itself, with no node. */
export interface LoneClass {
  readonly document: Document;
  /** Whether any node would meet this fault of the file. */
  isCertain(found: Diagnostic): boolean;
  /** Those that do not depend on the node. */
  readonly parents: readonly Parent[];
}

const SECTION_START = /^\w/;
const WHILE_RENDERING: readonly Code[] = ["template", "undefined-variable", "salt-function", "limit-exceeded"];

/** The classes that a name or a glob in a file stands for, whether or not they exist. */
export function classesNamed(tree: Tree, written: string, from: ClassFile | undefined): readonly string[] {
  const absolute = tree.naming.absolute(written, from);
  if (absolute === undefined) return [written];
  const glob = tree.naming.glob(absolute);
  return glob === undefined ? [tree.naming.canonical(absolute)] : tree.classes.match(glob).found;
}

/** A line, with the rest of its section if it opens one. */
function blockAt(tree: Tree, { file, line }: Position): string {
  const lines = tree.cache.textOf(file).split("\n");
  const [first = "", ...rest] = lines.slice(line - 1);
  if (!SECTION_START.test(first)) return first;
  const end = rest.findIndex((later) => SECTION_START.test(later));
  return [first, ...(end < 0 ? rest : rest.slice(0, end))].join("\n");
}

/** What a template sees where there is no node. It calls `onUse` whenever the template asks about one. */
function anyNode(onUse: () => void): TemplateContext {
  const noting = <T>(answer: T): T => {
    onUse();
    return answer;
  };
  const nothing: Lookup = { get: (): undefined => noting(undefined), all: (): ValueMap => noting(EMPTY_MAP) };
  return {
    get minionId(): string {
      return noting("minion.example.com");
    },
    grains: nothing,
    pillar: nothing,
    opts: nothing,
    salt: (): null => noting(null),
  };
}

export function readAlone({ tree, mode }: Request, file: ClassFile): LoneClass {
  let needsNode = false;
  const template = anyNode(() => {
    needsNode = true;
  });
  const document = tree.load(file, { template, mode });
  // Once a template has asked about its node, only the lines that it leaves alone can be judged.
  const isPlain = (text: string | undefined): boolean => !needsNode || !hasTemplateSyntax(text ?? "");
  const isCertain = ({ code, positions }: Diagnostic): boolean => {
    if (needsNode && WHILE_RENDERING.includes(code)) return false;
    return positions.every((position) =>
      isPlain(code === "invalid-document" ? blockAt(tree, position) : position.excerpt),
    );
  };
  const parents = document.classes.flatMap((via): Parent[] => {
    if (typeof via.value !== "string" || !isPlain(via.positions()[0]?.excerpt)) return [];
    const globbed = tree.naming.glob(via.value) !== undefined;
    return classesNamed(tree, via.value, file).map((name) => ({ name, via, globbed }));
  });
  return { document, isCertain, parents };
}
