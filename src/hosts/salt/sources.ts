import type { Caches } from "../../base/caches.js";
import type { Key, Value, ValueMap } from "../../base/values/value.js";
import { ENVIRONMENT_MARK } from "../../sources/environment-mark.js";
import type { Files } from "../../sources/files.js";
import { FolderFiles } from "../../sources/folder-files.js";
import { GitSource } from "../../sources/git/git-source.js";
import { rootOf } from "../../workspace/root.js";
import { folderFor, followsEnvironment } from "./environment.js";
import type { HostRequest, TreeSource } from "./request.js";
import { WireError } from "./wire.js";

/** The share of a request's time that it may spend waiting for a fetch. */
const SHARE_FOR_FETCH = 2 / 3;

export interface OpenedSource {
  /** Names the folder or the branch, whichever commit that is at. */
  readonly name: string;
  readonly files: Files;
  /** For Salt's log. */
  readonly warnings: readonly string[];
}

/** Finds the files of a source. Only Salt's configuration names remotes, so their number needs no bound. */
export class Sources {
  private readonly remotes = new Map<string, GitSource>();

  constructor(private readonly caches: Caches) {}

  /** The request's environment must have been checked. Throws a `TreeError`. */
  open(source: TreeSource, request: HostRequest): OpenedSource {
    const { environment } = request;
    if (source.git === undefined) {
      const { root } = source;
      const name = followsEnvironment(source)
        ? folderFor(environment, root, request.stanza.fallback)
        : rootOf(root, {});
      return { name, files: new FolderFiles(name), warnings: [] };
    }
    const remote = this.remote(source.git, source, request);
    const { ref, files, warnings } =
      source.branch === ENVIRONMENT_MARK ? remote.environment(environment) : remote.branch(source.branch);
    return { name: ref, files, warnings };
  }

  /** Fetches each of the stanza's remotes now, and gives their branches and tags. Throws a `TreeError`. */
  update(request: HostRequest): ValueMap {
    const fetched = new Map<Key, Value>();
    for (const { remote } of this.remotesOf(request)) {
      const { url, branches, tags } = remote.update();
      fetched.set(url, new Map(Object.entries({ ...tags, ...branches })));
    }
    return fetched;
  }

  /** For `doctor`: what each remote serves, and how its last fetch went. Throws a `TreeError`. */
  describe(request: HostRequest): ValueMap[] {
    return this.remotesOf(request).map(({ source, remote }) => {
      const isByNode = source === request.stanza.storage?.classes && source.branch === ENVIRONMENT_MARK;
      const { name, files } = this.open(isByNode ? { ...source, branch: undefined } : source, request);
      const { url, fetchedAt = 0, error } = remote.status();
      const fetched = new Date(fetchedAt).toISOString().replace(/\.\d+Z$/, "Z");
      const facts = { name: `${name} of ${url}`, commit: files.revision ?? null, fetched, failure: error ?? null };
      return new Map(Object.entries(facts));
    });
  }

  close(): void {
    for (const remote of this.remotes.values()) void remote.close();
  }

  private remotesOf(request: HostRequest): { source: TreeSource; remote: GitSource }[] {
    const { source, storage } = request.stanza;
    const sources = storage === undefined ? [source] : [storage.nodes, storage.classes];
    return sources.flatMap((one) =>
      one.git === undefined ? [] : [{ source: one, remote: this.remote(one.git, one, request) }],
    );
  }

  private remote(
    url: string,
    { root, updateInterval }: TreeSource,
    { cachedir, stanza, timeout }: HostRequest,
  ): GitSource {
    if (cachedir === undefined) throw new WireError("there is no cachedir to keep a mirror in");
    const options = { url, cachedir, root, updateInterval, fallback: stanza.fallback, wait: timeout * SHARE_FOR_FETCH };
    const key = JSON.stringify(options);
    const remote = this.remotes.get(key) ?? new GitSource(options, this.caches);
    this.remotes.set(key, remote);
    return remote;
  }
}
