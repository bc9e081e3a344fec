import { Caches } from "../../base/caches.js";
import { diagnosticsOf, TreeError } from "../../base/diagnostics/tree-error.js";
import type { Files } from "../../sources/files.js";
import { FolderFiles } from "../../sources/folder-files.js";
import { Checkout, NoCheckout, RevisionError } from "../../sources/git/checkout.js";
import { isFolder, type WorkspaceOptions } from "../../workspace/options.js";
import type { Request, RequestOptions } from "../../workspace/request.js";
import { filesOf, rootOf } from "../../workspace/root.js";
import type { Workspace } from "../../workspace/workspace.js";

/** One of the two states of a tree that are compared. */
export interface Side {
  readonly name: string;
  readonly files: Files;
}

/** Faults that say which side they are in. */
class SideFault extends TreeError {}

function within<T>({ name }: Side, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof SideFault) throw error;
    throw new SideFault(diagnosticsOf(error).map((fault) => ({ ...fault, message: `in ${name}: ${fault.message}` })));
  }
}

function unknownRevision(name: string): RevisionError {
  if (name === "HEAD") return new RevisionError("nothing is committed yet", "commit the tree first");
  const isRange = /[^./]\.\.\.?[^./]/.test(name);
  const help = isRange
    ? 'give the two ends of a range as two arguments, with no ".."'
    : "check its spelling; a shallow clone may have to fetch it first";
  return new RevisionError(`"${name}" is neither a folder nor a git revision`, help);
}

class SideFinder {
  /** Finding one runs git. */
  private readonly checkouts = new Map<string, Checkout | NoCheckout>();

  constructor(
    private readonly options: WorkspaceOptions,
    private readonly caches: Caches,
  ) {}

  own(): Side {
    const { rev } = this.options;
    return rev === undefined ? this.onDisk("the working tree", this.ownRoot()) : this.revision(rev);
  }

  revision(name: string, alternative: string = ""): Side {
    const root = this.ownRoot();
    const checkout = this.checkoutAround(root);
    if (checkout instanceof NoCheckout) {
      const help = `to do without git, name a folder to compare with; git says "${checkout.complaint}"`;
      throw new RevisionError(`${alternative}git finds no repository at ${root}`, help);
    }
    const commit = checkout.commit(name);
    if (commit === undefined) throw unknownRevision(name);
    return { name, files: checkout.filesAt(root, commit, this.caches) };
  }

  folderOrRevision(name: string): Side {
    if (!isFolder(name)) return this.revision(name, `"${name}" is not a folder, and `);
    // No revision starts as a path does, and asking git takes as long as comparing a small tree.
    const checkout = /^\.{0,2}\//.test(name) ? undefined : this.checkoutAround(this.ownRootOr("."));
    if (checkout instanceof Checkout && checkout.commit(name) !== undefined) {
      const help = `write ./${name} for the folder, or ${name}~0 for the revision`;
      throw new RevisionError(`"${name}" is both a folder and a git revision`, help);
    }
    return this.onDisk(name, rootOf(name, this.options));
  }

  /** The nodes that a sparse checkout leaves out would seem to be removed, so those come from git. */
  private onDisk(name: string, root: string): Side {
    const checkout = this.checkoutAround(root);
    const files = checkout instanceof NoCheckout ? new FolderFiles(root) : checkout.workingFiles(root, this.caches);
    return { name, files };
  }

  private ownRoot(): string {
    return filesOf(this.options, this.caches).root;
  }

  /** Two folders can be compared from anywhere. */
  private ownRootOr(otherwise: string): string {
    try {
      return this.ownRoot();
    } catch (error) {
      if (error instanceof TreeError) return otherwise;
      throw error;
    }
  }

  private checkoutAround(root: string): Checkout | NoCheckout {
    const checkout = this.checkouts.get(root) ?? Checkout.around(root);
    this.checkouts.set(root, checkout);
    return checkout;
  }
}

/**
 * Finds two sides, each named by a folder or a revision: by default `HEAD`, and the tree that the options name.
 * Throws a `RevisionError` for a name that means no side, or two.
 */
export function findSides(
  options: WorkspaceOptions,
  before: string | undefined,
  after: string | undefined,
  caches: Caches = new Caches(),
): [Side, Side] {
  const finder = new SideFinder(options, caches);
  const old = before === undefined ? finder.revision("HEAD") : finder.folderOrRevision(before);
  return [old, after === undefined ? finder.own() : finder.folderOrRevision(after)];
}

/**
 * Runs `work` on both sides, each in one state throughout, with the workspace's inputs. A side whose nodes cannot all
 * be listed is refused, since the rest would seem to be removed or unchanged. Throws a `TreeError`.
 */
export function readSides<T>(
  workspace: Workspace,
  [old, now]: readonly [Side, Side],
  options: RequestOptions,
  work: (before: Request, after: Request) => T,
): T {
  const read = (side: Side, opened: Workspace, then: (request: Request) => T): T =>
    within(side, () =>
      opened.read(options, (request) => {
        const faults = request.indexFaults();
        if (faults.length > 0) throw new TreeError(faults);
        return then(request);
      }),
    );
  const newer = within(now, () => (workspace.files === now.files ? workspace : workspace.at({ files: now.files })));
  const older = within(now, () => newer.at({ files: old.files }));
  return read(old, older, (before) => read(now, newer, (after) => work(before, after)));
}
