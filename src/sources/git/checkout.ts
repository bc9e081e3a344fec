import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join, relative, resolve } from "node:path";
import type { Caches } from "../../base/caches.js";
import { diagnostic } from "../../base/diagnostics/diagnostic.js";
import { fault, TreeError } from "../../base/diagnostics/tree-error.js";
import { type Files, isWithin } from "../files.js";
import { FolderFiles } from "../folder-files.js";
import { GitFiles } from "./files.js";
import { git, REPOSITORY_VARIABLES, records } from "./git.js";
import { GitTree, type GitTreeOptions, type Located } from "./git-tree.js";
import { listingsByPath } from "./object-cache.js";
import { ObjectStore } from "./object-store.js";

/** A revision that names nothing. The fault is the caller's and not the tree's. */
export class RevisionError extends TreeError {
  constructor(message: string, help: string) {
    super([diagnostic("error", "tree-not-found", message, [], help)]);
  }
}

/** Git's reason that it finds no repository. */
export class NoCheckout {
  constructor(readonly complaint: string) {}

  /** Whether there is a repository, which git will not read because another user owns it. */
  get isRefused(): boolean {
    return this.complaint.includes("safe.directory");
  }
}

/** The real paths of a checkout's parts. */
interface CheckoutLayout {
  readonly top: string;
  readonly gitFolder: string;
  /** Where the objects are. Worktrees of one repository share it. */
  readonly commonFolder: string;
}

/** A git checkout. It is only read, except that a partial clone fetches the files that it lacks. */
export class Checkout {
  private readonly repository: ObjectStore;

  private constructor(
    private readonly layout: CheckoutLayout,
    variables: NodeJS.ProcessEnv = {},
  ) {
    const { top, gitFolder, commonFolder } = layout;
    const packs = join(commonFolder, "objects", "pack");
    const isPartial = existsSync(packs) && readdirSync(packs).some((name) => name.endsWith(".promisor"));
    const env = { ...variables, GIT_DIR: gitFolder, GIT_WORK_TREE: top };
    this.repository = new ObjectStore({ name: top, folder: top, env, isPartial });
  }

  /** The checkout that holds a folder: the one that GIT_DIR and GIT_WORK_TREE name, or else the one that git finds. */
  static around(path: string): Checkout | NoCheckout {
    const folder = nearestOnDisk(resolve(path));
    const enclosing = layoutAt(folder);
    const variables = repositoryVariables();
    if (variables.GIT_DIR === undefined && variables.GIT_WORK_TREE === undefined) {
      return enclosing instanceof NoCheckout ? enclosing : new Checkout(enclosing);
    }
    const named = namedLayout(variables);
    if (named instanceof NoCheckout) return named;
    if (enclosing instanceof NoCheckout)
      return isWithin(folder, named.top) ? new Checkout(named, variables) : enclosing;
    // A hook has only GIT_DIR, with which git would take any current folder for the top.
    if (enclosing.gitFolder === named.gitFolder && variables.GIT_WORK_TREE === undefined) {
      return new Checkout(enclosing, variables);
    }
    // The folder may belong to another repository than the hook's, such as a submodule.
    const isNested = enclosing.top !== named.top && isWithin(enclosing.top, named.top);
    return isNested || !isWithin(folder, named.top) ? new Checkout(enclosing) : new Checkout(named, variables);
  }

  /** The real path of its top folder. */
  get top(): string {
    return this.layout.top;
  }

  /** The id of the commit that a revision names, if it names one. */
  commit(revision: string): string | undefined {
    return this.repository.commit(revision);
  }

  /** The tree at the absolute path `root`, as it would be with a commit checked out. */
  filesAt(root: string, commit: string, caches: Caches): GitFiles {
    return new GitFiles(root, this.tree(commit, caches), "outside", commit);
  }

  /** The tree as it is on the disk, with the files that a sparse checkout leaves out. */
  workingFiles(root: string, caches: Caches): Files {
    const mayBeSparse = existsSync(join(this.layout.gitFolder, "info", "sparse-checkout"));
    const skipped = mayBeSparse ? this.repository.skippedEntries() : [];
    if (skipped.length === 0) return new FolderFiles(root);
    return new GitFiles(root, this.tree(listingsByPath(skipped), caches), "first");
  }

  private tree(contents: GitTreeOptions["contents"], caches: Caches): GitTree {
    const openSubmodule = (submodule: Located): ObjectStore => this.openSubmodule(submodule);
    return new GitTree({ top: this.layout.top, repository: this.repository, contents, openSubmodule }, caches);
  }

  private openSubmodule({ path, object }: Located): ObjectStore {
    const layout = layoutAt(path);
    const submodule = layout instanceof NoCheckout ? undefined : new Checkout(layout);
    if (submodule?.commit(object) !== undefined) return submodule.repository;
    const message = `the submodule ${relative(this.layout.top, path)} lacks the commit ${object.slice(0, 12)}`;
    throw fault("unreadable-file", message, [], 'run "git submodule update --init", and "git fetch" inside it');
  }
}

/** The tree at the absolute path `root`, in a revision of the checkout around it. Throws a `RevisionError`. */
export function revisionFiles(root: string, revision: string, caches: Caches): GitFiles {
  const checkout = Checkout.around(root);
  if (checkout instanceof NoCheckout) {
    throw new RevisionError(
      `git ${checkout.isRefused ? "refuses the" : "finds no"} repository at ${root}`,
      `git says "${checkout.complaint}"`,
    );
  }
  const commit = checkout.commit(revision);
  if (commit !== undefined) return checkout.filesAt(root, commit, caches);
  const help = "check its spelling; a shallow clone may have to fetch it first";
  throw new RevisionError(`"${revision}" is not a git revision`, help);
}

/** The tree at the absolute path `root`, with the files that a sparse checkout leaves out, if it is in one. */
export function workingFiles(root: string, caches: Caches): Files {
  const checkout = Checkout.around(root);
  return checkout instanceof NoCheckout ? new FolderFiles(root) : checkout.workingFiles(root, caches);
}

/** The real path of a folder, or of its nearest parent if the folder is only in some revision. */
function nearestOnDisk(path: string): string {
  return existsSync(path) ? realpathSync(path) : nearestOnDisk(dirname(path));
}

/** With absolute paths, since git will run in another folder. */
function repositoryVariables(): NodeJS.ProcessEnv {
  const variables: NodeJS.ProcessEnv = {};
  for (const name of REPOSITORY_VARIABLES) {
    const value = process.env[name];
    if (!value) continue;
    const paths = name === "GIT_ALTERNATE_OBJECT_DIRECTORIES" ? value.split(delimiter) : [value];
    variables[name] = paths.map((path) => resolve(path)).join(delimiter);
  }
  return variables;
}

/** A bare repository has no working tree, so the current folder stands for its top. */
function namedLayout(variables: NodeJS.ProcessEnv): CheckoutLayout | NoCheckout {
  const layout = layoutAt(process.cwd(), variables);
  return layout instanceof NoCheckout ? layoutAt(process.cwd(), { GIT_WORK_TREE: ".", ...variables }) : layout;
}

function layoutAt(folder: string, env: NodeJS.ProcessEnv = {}): CheckoutLayout | NoCheckout {
  const answer = git({ folder, env }, ["rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir"]);
  if (!answer.ok) return new NoCheckout(answer.complaint);
  const [top = "", gitFolder = "", commonFolder = ""] = records(answer.output);
  return { top, gitFolder, commonFolder: resolve(folder, commonFolder) };
}
