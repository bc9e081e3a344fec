import { createHash } from "node:crypto";
import { join, posix, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Caches } from "../../base/caches.js";
import { fault, type TreeError } from "../../base/diagnostics/tree-error.js";
import { type Files, isWithin } from "../files.js";
import { inMirror } from "./bare-repository.js";
import { GitFiles } from "./files.js";
import { GitTree, type Located } from "./git-tree.js";
import { type MirrorState, type Ref, repositoryFolder } from "./mirror-state.js";
import { ObjectStore } from "./object-store.js";
import { Updater } from "./updater.js";
import { shownUrl } from "./url.js";

export interface GitSourceOptions {
  readonly url: string;
  /** Salt's. The mirror goes into a folder of its own inside it. */
  readonly cachedir: string;
  /** The tree's folder in the repository. */
  readonly root?: string | undefined;
  /** The branch or tag for a name that has none. */
  readonly fallback?: string | undefined;
  /** Seconds between fetches. */
  readonly updateInterval?: number | undefined;
  /** Seconds that a call may wait for a fetch. */
  readonly wait?: number | undefined;
  /** The path of `git-fetch.js`, for code that is not run from the folder that has it. */
  readonly fetchScript?: string | undefined;
}

export interface ServedRef {
  /** The same object while the commit is the same. */
  readonly files: Files;
  /** The name of the branch or tag. */
  readonly ref: string;
  /** For the log. Each is given once. */
  readonly warnings: readonly string[];
}

/** Times are in milliseconds since 1970. Nothing in it has credentials. */
export interface GitStatus {
  readonly url: string;
  readonly folder: string;
  readonly defaultBranch: string | undefined;
  /** Commits by name. */
  readonly branches: Readonly<Record<string, string>>;
  readonly tags: Readonly<Record<string, string>>;
  /** When the last good fetch ended. */
  readonly fetchedAt: number | undefined;
  readonly attemptedAt: number | undefined;
  /** Why the last fetch failed. */
  readonly error: string | undefined;
}

const DEFAULT_INTERVAL = 60;
const DEFAULT_WAIT = 20;
const SHORTEST_INTERVAL_MS = 100;
const LONGEST_NAME_SHOWN = 100;

/** The branches and tags of one remote, served from a mirror. Its methods throw a `TreeError`. */
export class GitSource {
  /** With no credentials. */
  private readonly url: string;
  private readonly folder: string;
  private readonly updater: Updater;
  private readonly repository: ObjectStore;
  /** A made-up path. It names the tree in messages, and nothing on the disk answers to it. */
  private readonly top: string;
  private readonly root: string;
  private state: MirrorState | undefined;
  private refs = new Map<string, Ref>();
  /** By commit, and only for those that a ref of the mirror names. */
  private readonly files = new Map<string, GitFiles>();
  /** The warnings that have been given since the last fetch. */
  private readonly warned = new Set<string>();

  constructor(
    private readonly options: GitSourceOptions,
    private readonly caches: Caches,
  ) {
    const { url, cachedir, root = ".", updateInterval = DEFAULT_INTERVAL, wait = DEFAULT_WAIT } = options;
    const folder = resolve(cachedir, "pillarclass", "git", createHash("sha256").update(url).digest("hex").slice(0, 32));
    const fetchScript = options.fetchScript ?? join(fileURLToPath(import.meta.url), "..", "git-fetch.js");
    const intervalMs = Math.max(SHORTEST_INTERVAL_MS, updateInterval * 1000);
    this.url = shownUrl(url);
    this.folder = folder;
    this.updater = new Updater({ url, folder, fetchScript, intervalMs }, wait * 1000);
    const repair = (): void => this.updater.repair();
    this.repository = new ObjectStore({ ...inMirror(repositoryFolder(folder)), name: this.url, repair });
    this.top = posix.resolve(`/git:${this.url.replace(/^\w+:\/\//, "")}`);
    this.root = posix.resolve(this.top, `./${root}`);
    if (!isWithin(this.root, this.top)) throw fault("invalid-config", `"root" leads out of ${this.url}`, []);
  }

  /** The tree of a Salt environment. The name is only looked up in a table, so a minion may choose it. */
  environment(name: string): ServedRef {
    return this.branch(name === "base" ? undefined : name);
  }

  /** The tree of a branch, or else of a tag, or else of the fallback. With no name, that of the default branch. */
  branch(name: string | undefined): ServedRef {
    const state = this.updater.servedState();
    if (state !== this.state) this.adopt(state);
    const named = (wanted: string | undefined): Ref | undefined =>
      wanted === undefined ? undefined : this.refs.get(wanted);
    const ref = named(name ?? state.defaultBranch) ?? named(this.options.fallback);
    if (ref === undefined) throw this.notFound(name);
    const lacksPartOfTree = ref.gap?.paths.some((path) => this.overlapsRoot(path)) ?? false;
    const commit = lacksPartOfTree ? (ref.lastWhole ?? ref.commit) : ref.commit;
    const problem = this.updater.problemWith(state) ?? (commit === ref.commit ? undefined : ref.gap?.complaint);
    const warning =
      problem && `${this.url}: ${problem}; serving ${ref.name} at its last good commit, ${commit.slice(0, 12)}`;
    const warnings = warning === undefined || this.warned.has(warning) ? [] : [warning];
    for (const given of warnings) this.warned.add(given);
    return { files: this.filesAt(commit), ref: ref.name, warnings };
  }

  /** Fetches now, and waits for it. */
  update(): GitStatus {
    this.updater.fetchNow();
    return this.status();
  }

  /** Runs and writes nothing. */
  status(): GitStatus {
    const { defaultBranch, fetchedAt, attemptedAt, error, refs = [] } = this.updater.state() ?? {};
    const commits = (wanted: Ref["kind"]): Record<string, string> =>
      Object.fromEntries(refs.filter(({ kind }) => kind === wanted).map(({ name, commit }) => [name, commit]));
    const [branches, tags] = [commits("branch"), commits("tag")];
    return { url: this.url, folder: this.folder, defaultBranch, branches, tags, fetchedAt, attemptedAt, error };
  }

  /** Stops fetching in the background, until the next request. */
  close(): Promise<void> {
    return this.updater.close();
  }

  private adopt(state: MirrorState): void {
    this.state = state;
    this.warned.clear();
    this.refs = new Map();
    for (const ref of state.refs) {
      if (ref.kind === "branch" || !this.refs.has(ref.name)) this.refs.set(ref.name, ref);
    }
    const served = new Set(state.refs.flatMap(({ commit, lastWhole }) => [commit, lastWhole]));
    for (const commit of this.files.keys()) if (!served.has(commit)) this.files.delete(commit);
  }

  private filesAt(commit: string): GitFiles {
    const known = this.files.get(commit);
    // A new object after a failure, so that nothing that was built on the failed reads is used again.
    if (known !== undefined && known.failure === undefined) return known;
    const openSubmodule = (submodule: Located): ObjectStore => this.openSubmodule(submodule, commit);
    const tree = new GitTree(
      { top: this.top, repository: this.repository, contents: commit, openSubmodule },
      this.caches,
    );
    const files = new GitFiles(this.root, tree, "never", commit);
    this.files.set(commit, files);
    return files;
  }

  /** A mirror keeps the objects of its submodules beside its own. */
  private openSubmodule({ path, object }: Located, commit: string): ObjectStore {
    if (this.repository.commit(object) !== undefined) return this.repository;
    const gap = this.state?.refs.find((ref) => ref.commit === commit)?.gap;
    if (gap !== undefined) throw fault("unreadable-file", gap.complaint, []);
    this.updater.repair();
    if (this.repository.commit(object) !== undefined) return this.repository;
    const message = `the submodule ${posix.relative(this.top, path)} lacks the commit ${object.slice(0, 12)}`;
    throw fault("unreadable-file", message, [], ".gitmodules must give its URL");
  }

  private overlapsRoot(pathInRepository: string): boolean {
    const path = posix.join(this.top, pathInRepository);
    return isWithin(path, this.root) || isWithin(this.root, path);
  }

  private notFound(name: string | undefined): TreeError {
    const lacking =
      name === undefined ? "default branch" : `branch or tag ${JSON.stringify(name.slice(0, LONGEST_NAME_SHOWN))}`;
    const { fallback } = this.options;
    const message = `${this.url} has no ${lacking}${fallback === undefined ? "" : `, nor the fallback "${fallback}"`}`;
    const help =
      'after a push, "salt-run pillarclass.update" fetches at once; "fallback" names a branch to use instead';
    return fault("environment-not-found", message, [], help);
  }
}
