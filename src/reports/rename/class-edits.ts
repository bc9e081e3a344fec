/** Moves a class's file, and edits each name that leads to it, and each relative name that leads from it. */

import { posix } from "node:path";
import { startOf } from "../../base/diagnostics/source.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import { fault, TreeError } from "../../base/diagnostics/tree-error.js";
import { globRegex, isGlob } from "../../base/values/glob.js";
import { canonicalName } from "../../classes/walk/class-index.js";
import type { ClassFile } from "../../model/tree.js";
import { analyse, mayName } from "../../template/analyse.js";
import type { AnyTree } from "../../workspace/dialects.js";
import { namesAt } from "../written/names.js";
import { FILLER, placeOf, type WrittenWord } from "../written/words.js";
import type { WrittenFile } from "../written/written-file.js";
import type { RenameDraft } from "./draft.js";

/** A reference, a template's print, or a group of a node pattern. */
const COMPUTED = new RegExp(String.raw`\$[{<].*[}>]|${FILLER}+|\\+(?:\d+|g<\w+>)`, "g");

const FROM_OWN_FOLDER = /^(?:["']\.\.?\/|tpldir|slspath)/;

/** A name without the environment that a plain pillar may put before it. */
function bare(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

/** The file keeps its ending, and stays an `init` or a dotted file if it is one. */
function movedFile(file: ClassFile, name: string): ClassFile {
  const { dir, name: stem, ext } = posix.parse(file.path);
  const isDotted = stem.includes(".") && dir === file.root;
  const steps = isDotted ? [name] : [...name.split("."), ...(stem === "init" ? [stem] : [])];
  return { name, root: file.root, path: posix.join(file.root, ...steps) + ext, folders: steps.slice(0, -1) };
}

export class ClassChange {
  readonly file: ClassFile;
  readonly moved: ClassFile;
  /** The two names as files write them. */
  readonly old: string;
  readonly name: string;

  /** Throws a `TreeError` unless there is exactly one file to move, and room for it. */
  constructor(tree: AnyTree, from: string, to: string) {
    const { found, faults } = tree.classes.find(canonicalName(from));
    const [file, twin] = found;
    if (faults.length > 0) throw new TreeError(faults.flatMap(({ diagnostics }) => diagnostics));
    if (file === undefined) {
      const names = tree.classes.all().found.map(({ name }) => name);
      throw fault("class-not-found", `there is no class "${from}"`, [], didYouMean(from, names));
    }
    if (twin !== undefined) {
      throw fault("ambiguous-class", `two files are the class "${from}"`, [startOf(file.path), startOf(twin.path)]);
    }
    this.old = bare(file.name);
    this.name = bare(to);
    this.file = { ...file, name: this.old };
    this.moved = movedFile(file, this.name);
    const taken = tree.classes.all().found.find(({ name }) => bare(name) === this.name)?.path ?? this.moved.path;
    if (tree.cache.files.stamp(taken) !== undefined) {
      throw fault("unsafe-rename", `the name "${this.name}" is taken`, [startOf(taken)]);
    }
  }
}

export class ClassEditor {
  private readonly files: ReadonlyMap<string, ClassFile>;

  constructor(
    private readonly change: ClassChange,
    private readonly draft: RenameDraft,
    private readonly tree: AnyTree,
  ) {
    this.files = new Map(tree.classes.all().found.map((file) => [file.path, file]));
  }

  move(): void {
    const { file, moved } = this.change;
    const { files } = this.tree.cache;
    const isLink = (path: string): boolean =>
      files.realPath(path) !== posix.join(files.realPath(posix.dirname(path)) ?? "", posix.basename(path));
    if (isLink(file.path) && posix.dirname(file.path) !== posix.dirname(moved.path)) {
      this.draft.refuse("a link cannot move to another folder", [startOf(file.path)], "make a new link there");
    }
    const real = isLink(file.path) ? undefined : files.realPath(file.path);
    for (const path of this.files.keys()) {
      if (path === file.path || files.realPath(path) !== real) continue;
      this.draft.refuse(`a link to ${file.path} would lead to nothing`, [startOf(path)]);
    }
    this.draft.move(file.path, moved.path);
  }

  edit(text: WrittenFile): void {
    this.checkImports(text);
    // Beside a tree of classes, the SLS files of Salt's own pillar have names of their own.
    if (text.kind.startsWith("pillar") !== (this.tree.kind === "plain")) return;
    const from = this.files.get(text.source.file);
    for (const name of text.outline().flatMap((scalar) => namesAt(scalar, text))) {
      if (name.of === "class" && this.seesFile(name.environment, from)) this.editName(name, from);
    }
  }

  /** A template names a file by its path, which is not rewritten. */
  private checkImports({ source, style, kind }: WrittenFile): void {
    const { file, moved } = this.change;
    const changesFolder = source.file === file.path && posix.dirname(file.path) !== posix.dirname(moved.path);
    if (style === undefined || kind === "state") return;
    for (const use of analyse(source, style).files) {
      const positions = [source.position(use.start, use.end)];
      if (changesFolder && FROM_OWN_FOLDER.test(source.text.slice(use.start))) {
        this.draft.refuse(
          "this file is found from the class's folder, which would change",
          positions,
          "name it from the root",
        );
      }
      if (!use.isComputed && mayName(use, source.file, file.path)) {
        this.draft.doubt(
          `a template may load ${file.path} by its path`,
          positions,
          "move what it needs to a file of its own",
        );
      }
    }
  }

  /** In a plain pillar, the same name may be another file in another environment. */
  private seesFile(environment: string | undefined, from: ClassFile | undefined): boolean {
    const { tree, change } = this;
    if (tree.kind !== "plain") return true;
    const { byName } = tree.roots.environments();
    const named = byName.get(environment ?? "");
    return (named ? [named] : [...byName.values()]).some(
      (each) => each.find(change.old)?.source.file === change.file.path && (from === undefined || each.at(from.path)),
    );
  }

  private absolute(written: string, from: ClassFile | undefined): string {
    if (this.tree.kind === "classes") {
      const { naming } = this.tree;
      return naming.canonical(naming.absolute(written, from) ?? written);
    }
    const folders = from && posix.relative(from.root, posix.dirname(from.path)).split("/").filter(Boolean);
    return canonicalName(written.startsWith(".") ? [...(folders ?? []), written.slice(1)].join(".") : written);
  }

  private editName({ text, place }: WrittenWord, from: ClassFile | undefined): void {
    const { draft, change } = this;
    const { old, name, file, moved } = change;
    const fromLater = from?.path === file.path ? moved : from;
    const pattern = text.replace(COMPUTED, "*");
    const absolute = this.absolute(pattern, from);
    const positions = [placeOf(place)];
    if (pattern !== text) {
      const message = `a name that is computed may be "${old}"`;
      if (absolute !== this.absolute(pattern, fromLater))
        draft.refuse("a relative name is computed", positions, "write it in full");
      else if (pattern === "*") draft.warn(message, positions);
      else if (globRegex(absolute).test(old)) draft.doubt(message, positions, "write the name out");
      return;
    }
    if (isGlob(absolute) && this.matches(absolute, old) !== this.matches(absolute, name)) {
      draft.refuse(`this glob matches only one of "${old}" and "${name}"`, positions);
    }
    const wanted = absolute === old ? name : absolute;
    if (this.absolute(text, fromLater) === wanted) return;
    // A name stays relative where the same dots can still lead to it.
    const dots = /^\.*/.exec(text)?.[0] ?? "";
    const relative = wanted.split(".").map((_, index, steps) => dots + steps.slice(index).join("."));
    const spelling = relative.find((each) => this.absolute(each, fromLater) === wanted) ?? wanted;
    draft.replace(place, dots === "" && text.includes("/") ? spelling.replaceAll(".", "/") : spelling);
  }

  /** In a tree of classes, a glob stays within one folder. */
  private matches(glob: string, name: string): boolean {
    const isLevel = this.tree.kind === "plain" || glob.split(".").length === name.split(".").length;
    return isLevel && globRegex(glob).test(name);
  }
}
