import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { BareRepository, FetchError } from "./bare-repository.js";
import { SubmoduleFetch } from "./fetch-submodules.js";
import type { FetchJob } from "./mirror.js";
import { withLock } from "./mirror-lock.js";
import { isSince, type MirrorState, type Ref, readState, repositoryFolder, writeState } from "./mirror-state.js";
import { type Advertisement, askRemote, confirmRefs, listRefs, noteDefaultBranch } from "./refs.js";

const REFSPECS = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];

const SHA256_LENGTH = 64;

interface Remote extends Advertisement {
  readonly url: string;
}

/** Brings a mirror up to date, unless another process has just done so, and writes down what came of it. */
export function fetchMirror({ url, folder, since, verify }: FetchJob): void {
  withLock(folder, () => {
    const before = readState(folder);
    if (isSince(verify ? before?.verifiedAt : before?.attemptedAt, since)) return;
    const attemptedAt = Date.now();
    let state: MirrorState;
    try {
      // Asked with no repository, so that a failure is the remote's, and never a reason to rebuild the mirror.
      const remote = { url, ...askRemote(new BareRepository(join(folder, "none")), url) };
      const refs = fetchOrRebuild(remote, folder, before?.refs ?? [], verify);
      state = { attemptedAt, fetchedAt: Date.now(), defaultBranch: remote.defaultBranch, refs };
    } catch (error) {
      // Nobody reads this process's output, so a failure is reported through the state.
      state = { refs: [], ...before, attemptedAt, error: (error as Error).message };
    }
    writeState(folder, { ...state, verifiedAt: verify ? Date.now() : before?.verifiedAt });
  });
}

function fetchOrRebuild(remote: Remote, mirror: string, before: readonly Ref[], verify: boolean): Ref[] {
  const bare = new BareRepository(repositoryFolder(mirror));
  const isSound = (): boolean => bare.attempt(["fsck", "--no-dangling", "--no-progress"]).ok;
  // A mirror with no refs is made anew, since an empty remote did not tell which hash it uses.
  if (before.length === 0 || !existsSync(bare.folder) || (verify && !isSound())) return rebuild(remote, bare.folder);
  try {
    removeLeftovers(bare.folder);
    return fetchRefs(remote, bare, before);
  } catch (error) {
    // Half a pack may have filled the disk, and the state must still be written.
    removeLeftovers(bare.folder);
    if (isSound()) throw error;
    return rebuild(remote, bare.folder);
  }
}

/** Clones beside the old repository, which goes on being served until the new one is whole. */
function rebuild(remote: Remote, folder: string): Ref[] {
  const [object = ""] = remote.objects.values();
  // As a variable, since that beats the user's own default, and a git with only one hash has no option for it.
  const hash = { GIT_DEFAULT_HASH: object.length === SHA256_LENGTH ? "sha256" : "sha1" };
  const fresh = new BareRepository(`${folder}.new`, hash);
  const old = `${folder}.old`;
  const removeDrafts = (): void => {
    for (const draft of [fresh.folder, old]) rmSync(draft, { recursive: true, force: true });
  };
  removeDrafts();
  try {
    fresh.run(["init", "--quiet", "--bare", "--template="]);
    const refs = fetchRefs(remote, fresh, []);
    if (existsSync(folder)) renameSync(folder, old);
    renameSync(fresh.folder, folder);
    return refs;
  } finally {
    removeDrafts();
  }
}

/** A killed git leaves lock files, which stop every later fetch, and half a pack. No ref's name can end in `.lock`. */
function removeLeftovers(folder: string, holdsRefs: boolean = false): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    const isLeftover = entry.name.endsWith(".lock") || (!holdsRefs && entry.name.startsWith("tmp_"));
    if (isLeftover) rmSync(path, { recursive: true, force: true });
    else if (entry.isDirectory()) removeLeftovers(path, holdsRefs || entry.name === "refs");
  }
}

function fetchRefs(remote: Remote, bare: BareRepository, before: readonly Ref[]): Ref[] {
  const { url } = remote;
  const complaint = bare.fetch(url, REFSPECS);
  if (complaint !== undefined) throw new FetchError(complaint);
  confirmRefs(bare, url, remote);
  noteDefaultBranch(bare, remote.defaultBranch);
  const refs = listRefs(bare);
  const whole = new Set(before.filter(({ gap }) => gap === undefined).map(({ commit }) => commit));
  const submodules = new SubmoduleFetch(bare);
  const toComplete = submodules.withSubmodules(refs.map(({ commit }) => commit).filter((commit) => !whole.has(commit)));
  return refs.map((ref) => {
    if (!toComplete.has(ref.commit)) return ref;
    const earlier = before.find(({ kind, name }) => kind === ref.kind && name === ref.name);
    if (earlier?.commit === ref.commit && Date.now() < (earlier.gap?.retryAt ?? 0)) return earlier;
    const gap = submodules.complete(ref.commit, url);
    if (gap === undefined) return ref;
    return { ...ref, gap, lastWhole: earlier?.gap === undefined ? earlier?.commit : earlier.lastWhole };
  });
}
