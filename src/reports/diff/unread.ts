import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { ClassFile } from "../../classes/walk/class-index.js";
import type { Hierarchy } from "../../classes/walk/hierarchy.js";
import { couldMean, includedBy, namesIn } from "../check/mentions.js";
import type { Edits } from "./edits.js";

/** In a plain pillar: the entries of a top file, or those of an SLS file's `include`. */
function slsNamesIn(path: string, text: string): string[] {
  const section = path.endsWith("top.sls") ? text : (/^include:.*(?:\n(?![\w"']).*)*/m.exec(text)?.[0] ?? "");
  const open = section.replace(/\{%.{0,500}?%\}|#.*/g, " ").replace(/\{\{.{0,500}?\}\}/g, "*");
  const lists = open.match(/^ *- .*|\[.*\]/gm) ?? [];
  return lists.flatMap((list) => list.match(/[\w*./][\w*./-]*/g) ?? []).map((name) => name.replace(/^\.+/, "*"));
}

function isEncryptedClass({ code, positions: [position] }: Diagnostic, { visits }: Hierarchy): boolean {
  if (code !== "decrypt" || position === undefined) return false;
  const names = visits.flatMap(({ document }) => (document.file === position.file ? document.classes : []));
  return names.some((name) => name.positions()[0]?.line === position.line);
}

/**
 * What a node might have read, had it been known in full. A template leaves out a block whose condition is unknown,
 * and with it the classes and the imports in that block. Encrypted `classes` may name any class.
 */
export class Unread {
  private readonly byFile = new Map<string, boolean>();
  private classes: Map<string, ClassFile> | undefined;
  private inAnyClass: boolean | undefined;

  constructor(private readonly edits: Edits) {}

  mayHoldEdit(hierarchy: Hierarchy): boolean {
    return hierarchy.gaps.some((gap) => {
      if (isEncryptedClass(gap, hierarchy)) return this.anyClassIsEdited();
      return gap.positions.some(({ file }) => this.leadsToEdit(file));
    });
  }

  private allClasses(): Map<string, ClassFile> {
    this.classes ??= new Map(this.edits.request.tree.classes.all().found.map((file) => [file.name, file]));
    return this.classes;
  }

  private anyClassIsEdited(): boolean {
    this.inAnyClass ??= this.anyIsEdited(Array.from(this.allClasses().values(), ({ path }) => path));
    return this.inAnyClass;
  }

  private anyIsEdited(paths: readonly string[]): boolean {
    const imported = includedBy(this.edits.request.tree, paths);
    return [...paths, ...imported].some((path) => this.edits.inFile(path));
  }

  private leadsToEdit(start: string): boolean {
    const known = this.byFile.get(start);
    if (known !== undefined) return known;
    const files = new Map<string, ClassFile | undefined>([[start, this.classAt(start)]]);
    for (const [path, file] of files) for (const named of this.namedIn(path, file)) files.set(named.path, named);
    const verdict = this.anyIsEdited([...files.keys()]);
    this.byFile.set(start, verdict);
    return verdict;
  }

  private classAt(path: string): ClassFile | undefined {
    return [...this.allClasses().values()].find((file) => file.path === path);
  }

  private namedIn(path: string, file: ClassFile | undefined): ClassFile[] {
    const { tree, settings } = this.edits.request;
    const classes = this.allClasses();
    const names =
      settings.nodesDir === undefined ? slsNamesIn(path, tree.cache.textOf(path)) : namesIn(tree, path, file);
    return names.flatMap((name) => couldMean(name, classes));
  }
}
