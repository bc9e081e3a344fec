import { readFileSync } from "node:fs";
import { findTree } from "../../reports/editor/find-tree.js";
import { reasonOf } from "../../sources/text.js";
import type { WorkspaceOptions } from "../../workspace/options.js";
import { rootOf } from "../../workspace/root.js";
import type { ServedOptions } from "./jobs.js";
import type { OpenDocuments } from "./open-documents.js";
import { EditorText } from "./ranges.js";
import { ServedTree, type TreeListener } from "./served-tree.js";

/** A tree outlasts its last open file by this long, since an editor closes one file just before it opens the next. */
const LINGER_MS = 5 * 60_000;

/** It is undefined where the file cannot be read. */
function savedText(file: string): string | undefined {
  try {
    return new EditorText(file, readFileSync(file, "utf8")).source.text;
  } catch (error) {
    reasonOf(error);
    return undefined;
  }
}

/** The trees of the open files. */
export class ServedTrees {
  /** The folders that the editor has open. */
  projects: readonly string[] = [];
  private readonly byRoot = new Map<string, ServedTree>();
  /** The root that answers questions about each open file. */
  private readonly roots = new Map<string, string>();
  private sweeper: NodeJS.Timeout | undefined;

  /** With a `root` among the options, that tree is the only one. */
  constructor(
    private readonly options: WorkspaceOptions,
    private readonly documents: OpenDocuments,
    private readonly listener: TreeListener,
  ) {}

  all(): ServedTree[] {
    return [...this.byRoot.values()];
  }

  treeOf(file: string): ServedTree | undefined {
    return this.byRoot.get(this.roots.get(file) ?? "");
  }

  /** Call it once `documents` has the new text. `before` is undefined for a file that has just been opened. */
  update(file: string, before: string | undefined): void {
    if (before === undefined) this.assign(file);
    this.tell(file, before ?? savedText(file), this.documents.drafts.get(file));
  }

  /** Call it once `documents` has let go of the file, whose text was `before`. */
  close(file: string, before: string): void {
    this.tell(file, before, savedText(file));
    this.roots.delete(file);
    clearTimeout(this.sweeper);
    this.sweeper = setTimeout(() => this.sweep(), LINGER_MS);
  }

  /** A save may have made a tree, or changed the folders of one. */
  lookAtDisk(): void {
    for (const { file } of this.documents.all()) this.assign(file);
    if (this.sweeper === undefined) this.sweep();
    for (const tree of this.all()) tree.poll();
  }

  private tell(file: string, before: string | undefined, after: string | undefined): void {
    for (const tree of this.all().filter((each) => each === this.treeOf(file) || each.holds(file))) {
      if (before === after) tree.open(file);
      else tree.edit(file, before ?? "", after ?? "");
    }
  }

  private assign(file: string): void {
    const options = this.optionsFor(file);
    if (options === undefined) return;
    const known = this.byRoot.get(options.root);
    this.roots.set(file, options.root);
    if (known !== undefined && (known.options.states !== undefined || options.states === undefined)) return;
    known?.close();
    this.byRoot.set(options.root, new ServedTree(options, this.documents.drafts, this.listener));
  }

  private optionsFor(file: string): ServedOptions | undefined {
    const { options } = this;
    if (options.root !== undefined) return { ...options, root: rootOf(options.root, options) };
    const found = findTree(file, this.projects, options);
    if (found === undefined) return undefined;
    return { ...options, root: found.root, states: options.states ?? (found.states ? [found.states] : undefined) };
  }

  private sweep(): void {
    this.sweeper = undefined;
    const inUse = new Set(this.roots.values());
    for (const [root, tree] of this.byRoot) {
      if (inUse.has(root)) continue;
      tree.close();
      this.byRoot.delete(root);
      this.listener.onFindings();
    }
  }
}
