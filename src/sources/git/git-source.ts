import { createHash } from "node:crypto";
import { join, posix, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import type { Caches } from "../../cache/caches.js";
import { fault, type TreeError } from "../../diagnostics/tree-error.js";
import { type Files, isWithin } from "../files.js";
import { unreadable } from "../text.js";
import { inMirror } from "./bare-repository.js";
import { GitFiles } from "./files.js";
import { GitTree, type Located } from "./git-tree.js";
import { Mirror } from "./mirror.js";
import { isSince, type MirrorState, type Ref, repositoryFolder } from "./mirror-state.js";
import { ObjectStore } from "./object-store.js";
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

export interface Served {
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
/** After a failure, requests do not each try the remote again. */
const RETRY_MS = 1000;
/** With no fetch ended for this long past the interval, one hangs or none can start. */
const OVERDUE_MS = 60_000;
const LONGEST_NAME_SHOWN = 100;

/** The branches and tags of one remote, served from a mirror. Its methods throw a `TreeError`. */
export class GitSource {
  /** With no credentials. */
  private readonly url: string;
  private readonly mirror: Mirror;
  private readonly repository: ObjectStore;
  private readonly waitMs: number;
  /** A made-up path. It names the tree in messages, and nothing on the disk answers to it. */
  private readonly top: string;
  private readonly root: string;
  private timer: Worker | undefined;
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
    this.waitMs = wait * 1000;
    this.mirror = new Mirror({ url, folder, fetchScript, intervalMs });
    const repair = (): void => this.repair();
    this.repository = new ObjectStore({ ...inMirror(repositoryFolder(folder)), name: this.url, repair });
    this.top = posix.resolve(`/git:${this.url.replace(/^\w+:\/\//, "")}`);
    this.root = posix.resolve(this.top, `./${root}`);
    if (!isWithin(this.root, this.top)) throw fault("invalid-config", `"root" leads out of ${this.url}`, []);
  }

  /** The tree of a Salt environment. The name is only looked up in a table, so a minion may choose it. */
  environment(name: string): Served {
    return this.branch(name === "base" ? undefined : name);
  }

  /** The tree of a branch, or else of a tag, or else of the fallback. With no name, that of the default branch. */
  branch(name: string | undefined): Served {
    const state = this.currentState();
    const named = (wanted: string | undefined): Ref | undefined =>
      wanted === undefined ? undefined : this.refs.get(wanted);
    const ref = named(name ?? state.defaultBranch) ?? named(this.options.fallback);
    if (ref === undefined) throw this.notFound(name);
    const lacksPartOfTree = ref.gap?.paths.some((path) => this.overlapsRoot(path)) ?? false;
    const commit = lacksPartOfTree ? (ref.lastWhole ?? ref.commit) : ref.commit;
    const problem = this.fetchProblem(state) ?? (commit === ref.commit ? undefined : ref.gap?.complaint);
    const warning =
      problem && `${this.url}: ${problem}; serving ${ref.name} at its last good commit, ${commit.slice(0, 12)}`;
    const warnings = warning === undefined || this.warned.has(warning) ? [] : [warning];
    for (const given of warnings) this.warned.add(given);
    return { files: this.filesAt(commit), ref: ref.name, warnings };
  }

  /** Fetches now, and waits for it. */
  update(): GitStatus {
    const since = Date.now();
    if (!this.fetchUntil(({ attemptedAt }) => isSince(attemptedAt, since), since)) throw this.stillFetching();
    const status = this.status();
    if (status.error !== undefined) throw fault("tree-not-found", `${this.url} cannot be fetched: ${status.error}`, []);
    return status;
  }

  /** Runs and writes nothing. */
  status(): GitStatus {
    const { defaultBranch, fetchedAt, attemptedAt, error, refs = [] } = this.readState() ?? {};
    const commits = (wanted: Ref["kind"]): Record<string, string> =>
      Object.fromEntries(refs.filter(({ kind }) => kind === wanted).map(({ name, commit }) => [name, commit]));
    const { folder } = this.mirror.options;
    const [branches, tags] = [commits("branch"), commits("tag")];
    return { url: this.url, folder, defaultBranch, branches, tags, fetchedAt, attemptedAt, error };
  }

  /** Stops fetching in the background, until the next request. */
  async close(): Promise<void> {
    const { timer } = this;
    this.timer = undefined;
    await timer?.terminate();
  }

  private currentState(): MirrorState {
    if (this.timer === undefined) this.startFetching();
    let state = this.readState();
    if (state?.fetchedAt === undefined) state = this.firstFetch();
    if (state !== this.state) this.adopt(state);
    return state;
  }

  private startFetching(): void {
    const { fetchScript, intervalMs } = this.mirror.options;
    // A mirror that nobody has kept fresh, as when the master was down, is worth the first request's wait.
    const since = Date.now() - intervalMs - Math.min(intervalMs, OVERDUE_MS);
    if (this.readState()?.fetchedAt !== undefined)
      this.fetchUntil(({ attemptedAt }) => isSince(attemptedAt, since), since);
    this.timer = new Worker(fetchScript, { workerData: this.mirror.options, execArgv: [] });
    this.timer.unref();
  }

  private firstFetch(): MirrorState {
    const since = Date.now() - RETRY_MS;
    const before = this.readState();
    const isDone = (state: MirrorState): boolean => state !== before || isSince(state.attemptedAt, since);
    const state = this.fetchUntil(isDone, since) ? this.readState() : undefined;
    if (state === undefined) throw this.stillFetching();
    if (state.fetchedAt !== undefined) return state;
    const help = 'the master\'s user must be able to run "git ls-remote" on it, with no prompt';
    throw fault("tree-not-found", `${this.url} cannot be fetched: ${state.error}`, [], help);
  }

  private repair(): void {
    const since = Date.now() - RETRY_MS;
    this.fetchUntil(({ verifiedAt }) => isSince(verifiedAt, since), since, true);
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
    this.repair();
    if (this.repository.commit(object) !== undefined) return this.repository;
    const message = `the submodule ${posix.relative(this.top, path)} lacks the commit ${object.slice(0, 12)}`;
    throw fault("unreadable-file", message, [], ".gitmodules must give its URL");
  }

  private overlapsRoot(pathInRepository: string): boolean {
    const path = posix.join(this.top, pathInRepository);
    return isWithin(path, this.root) || isWithin(this.root, path);
  }

  private fetchProblem({ error, attemptedAt }: MirrorState): string | undefined {
    if (error !== undefined) return `the fetch failed (${error})`;
    const isOverdue = Date.now() - attemptedAt > this.mirror.options.intervalMs + OVERDUE_MS;
    return isOverdue ? `no fetch has ended since ${new Date(attemptedAt).toISOString()}` : undefined;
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

  private stillFetching(): TreeError {
    const message = `the fetch of ${this.url} has not ended after ${this.waitMs / 1000} s`;
    return fault("tree-not-found", message, [], "it goes on in the background, so try again");
  }

  private readState(): MirrorState | undefined {
    try {
      return this.mirror.state();
    } catch (error) {
      throw unreadable(this.mirror.options.folder, error);
    }
  }

  private fetchUntil(isDone: (state: MirrorState) => boolean, since: number, verify: boolean = false): boolean {
    try {
      return this.mirror.fetchUntil(isDone, { since, verify }, this.waitMs);
    } catch (error) {
      throw unreadable(this.mirror.options.folder, error);
    }
  }
}
