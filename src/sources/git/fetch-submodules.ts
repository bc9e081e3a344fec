import type { BareRepository } from "./bare-repository.js";
import { records } from "./git.js";
import type { SubmoduleGap } from "./mirror-state.js";
import { ObjectStore } from "./object-store.js";
import { isLocal, submoduleUrl } from "./url.js";

const MOST_NESTING = 10;

/** A failure this slow, such as an old tag's host that no longer answers, must not hold up every fetch. */
const SLOW_FAILURE_MS = 10_000;
const SLOW_RETRY_MS = 15 * 60 * 1000;

/** A branch chooses its submodules' URLs, so they get no transport that runs a command or reads the master's disk. */
const REMOTE_PROTOCOLS = "ssh:https:http:git";

type FetchProblem = Omit<SubmoduleGap, "paths">;

/** Fetches the pinned commits of submodules into the mirror's own repository, so that one store has every object. */
export class SubmoduleFetch {
  private readonly objects: ObjectStore;
  /** What came of each pinned commit, by its URL and id. */
  private readonly outcomes = new Map<string, FetchProblem | undefined>();
  /** The complaint about each URL that could not be fetched at all, and when to try it again. */
  private readonly unreachable = new Map<string, FetchProblem>();

  constructor(private readonly bare: BareRepository) {
    this.objects = new ObjectStore({ ...bare.options, name: "the mirror" });
  }

  /** Those of these commits that declare submodules. */
  withSubmodules(commits: readonly string[]): Set<string> {
    const names = commits.map((commit) => `${commit}:.gitmodules`);
    const types = records(this.bare.run(["cat-file", "--batch-check=%(objecttype)"], names));
    return new Set(commits.filter((_, index) => types[index] === "blob"));
  }

  /** Fetches the submodules of a commit that came from `url`, and theirs. Undefined if none is left missing. */
  complete(commit: string, url: string, depth: number = 0): SubmoduleGap | undefined {
    const urls = this.declaredUrls(commit);
    const paths: string[] = [];
    let first: FetchProblem | undefined;
    for (const { path, kind, object } of this.objects.entriesAt(commit, [...urls.keys()])) {
      const written = kind === "submodule" ? urls.get(path) : undefined;
      if (written === undefined) continue;
      const problem = this.problemWith(object, submoduleUrl(written, url), isLocal(url), depth);
      if (problem === undefined) continue;
      paths.push(path);
      first ??= { ...problem, complaint: `the submodule ${path} cannot be fetched: ${problem.complaint}` };
    }
    return first && { ...first, paths };
  }

  private problemWith(commit: string, url: string, mayBeLocal: boolean, depth: number): FetchProblem | undefined {
    if (depth >= MOST_NESTING) return { complaint: `submodules are nested more than ${MOST_NESTING} deep`, retryAt: 0 };
    const key = `${commit} ${mayBeLocal} ${url}`;
    if (!this.outcomes.has(key)) {
      this.outcomes.set(key, this.pin(commit, url, mayBeLocal) ?? this.complete(commit, url, depth + 1));
    }
    return this.outcomes.get(key);
  }

  /** Gets a commit under a ref of its own, which tells that it is whole and keeps git from pruning it. */
  private pin(commit: string, url: string, mayBeLocal: boolean): FetchProblem | undefined {
    const pinned = `refs/pinned/${commit}`;
    if (this.bare.attempt(["rev-parse", "--verify", "--quiet", `${pinned}^{commit}`]).ok) return undefined;
    const source = `${mayBeLocal} ${url}`;
    if (this.unreachable.has(source)) return this.unreachable.get(source);
    const began = Date.now();
    const env = { GIT_ALLOW_PROTOCOL: mayBeLocal ? `${REMOTE_PROTOCOLS}:file` : REMOTE_PROTOCOLS };
    if (this.bare.fetch(url, [`+${commit}:${pinned}`], env) === undefined) return undefined;
    // Some servers give only what a branch or a tag names.
    const everything = ["+refs/heads/*:refs/submodule/heads/*", "+refs/tags/*:refs/submodule/tags/*"];
    const complaint = this.bare.fetch(url, everything, env);
    if (complaint !== undefined) {
      const wasSlow = Date.now() - began > SLOW_FAILURE_MS;
      this.unreachable.set(source, { complaint, retryAt: wasSlow ? Date.now() + SLOW_RETRY_MS : 0 });
      return this.unreachable.get(source);
    }
    const isThere = this.bare.attempt(["update-ref", pinned, `${commit}^{commit}`]).ok;
    return isThere ? undefined : { complaint: `its repository lacks the commit ${commit.slice(0, 12)}`, retryAt: 0 };
  }

  /** The URL of each submodule, by its path. */
  private declaredUrls(commit: string): Map<string, string> {
    const answer = this.bare.attempt(["config", "--no-includes", "--blob", `${commit}:.gitmodules`, "--list", "-z"]);
    const settings = new Map<string, string>();
    for (const record of answer.ok ? records(answer.output, "\0") : []) {
      const [key = "", ...lines] = record.split("\n");
      settings.set(key, lines.join("\n"));
    }
    const urls = new Map<string, string>();
    for (const [key, path] of settings) {
      const url = key.endsWith(".path") ? settings.get(key.replace(/path$/, "url")) : undefined;
      if (url !== undefined) urls.set(path, url);
    }
    return urls;
  }
}
