import type { Code } from "../base/diagnostics/codes.js";
import type { Diagnostic, Position } from "../base/diagnostics/diagnostic.js";
import type { Lookup } from "../base/values/lookup.js";
import { EMPTY_MAP, type ValueMap } from "../base/values/value.js";
import type { ClassFile, LoneFile, Tree } from "../model/tree.js";
import type { TemplateContext } from "../template/context.js";
import { hasTemplateSyntax } from "../template/language.js";
import type { Request } from "../workspace/request.js";

/** A class file that was read by itself, with no node. */
export interface LoneClass {
  readonly lone: LoneFile;
  /** Whether any node would meet this fault of the file. */
  isCertain(fault: Diagnostic): boolean;
  /** The classes that it names whatever the node is. */
  readonly parents: LoneFile["parents"];
}

const SECTION_START = /^\w/;
const WHILE_RENDERING: readonly Code[] = ["template", "undefined-variable", "salt-function", "limit-exceeded"];
/** These faults are blamed on a section's first line, and may be caused by any other line of it. */
const OF_A_SECTION: readonly Code[] = ["invalid-document", "invalid-schema"];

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
  const lone = tree.readAlone(file, template, mode);
  // Once a template has asked about its node, only the lines that it leaves alone can be judged.
  const isPlain = (text: string | undefined): boolean => !needsNode || !hasTemplateSyntax(text ?? "");
  const isCertain = ({ code, positions }: Diagnostic): boolean => {
    if (needsNode && WHILE_RENDERING.includes(code)) return false;
    return positions.every((position) =>
      isPlain(OF_A_SECTION.includes(code) ? blockAt(tree, position) : position.excerpt),
    );
  };
  const parents = lone.parents.filter(({ via }) => isPlain(via.positions()[0]?.excerpt));
  return { lone, isCertain, parents };
}
