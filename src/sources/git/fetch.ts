import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { BareRepository, FetchError } from "./bare-repository.js";
import { SubmoduleFetch } from "./fetch-submodules.js";
import { git, records } from "./git.js";
import type { FetchJob } from "./mirror.js";
import { withLock } from "./mirror-lock.js";
import { isSince, type MirrorState, type Ref, readState, repositoryFolder, writeState } from "./mirror-state.js";
import { scrubbed } from "./url.js";

const REFSPECS = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];

const SHA256_LENGTH = 64;

/** What a remote says of itself. */
interface Remote {
  readonly url: string;
  readonly defaultBranch: string | undefined;
  readonly usesSha256: boolean;
}

/** Brings a mirror up to date, unless another process has just done so, and writes down what came of it. */
export function fetchMirror({ url, folder, since, verify }: FetchJob): void {
  withLock(folder, () => {
    const before = readState(folder);
    if (isSince(verify ? before?.verifiedAt : before?.attemptedAt, since)) return;
    const attemptedAt = Date.now();
    let state: MirrorState;
    try {
      const remote = askRemote(url, folder);
      const refs = fetchOrRebuild(remote, folder, before?.refs ?? [], verify);
      state = { attemptedAt, fetchedAt: Date.now(), defaultBranch: remote.defaultBranch, refs };
    } catch (error) {
      // Nobody reads this process's output, so even a full disk is reported through the state.
      state = { refs: [], ...before, attemptedAt, error: (error as Error).message };
    }
    writeState(folder, { ...state, verifiedAt: verify ? Date.now() : before?.verifiedAt });
  });
}

/** Needs no local repository, so its failure is the remote's and never a reason to rebuild the mirror. */
function askRemote(url: string, mirror: string): Remote {
  const { options } = new BareRepository(join(mirror, "none"));
  const answer = git(options, ["ls-remote", "--symref", "--", url, "HEAD", "refs/heads/*"]);
  if (!answer.ok) throw new FetchError(scrubbed(answer.complaint, url));
  const text = answer.output.toString();
  const defaultBranch = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(text)?.[1];
  return { url, defaultBranch, usesSha256: /^[\da-f]+(?=\t)/m.exec(text)?.[0].length === SHA256_LENGTH };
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
    if (isSound()) throw error;
    return rebuild(remote, bare.folder);
  }
}

/** Clones beside the old repository, which goes on being served until the new one is whole. */
function rebuild(remote: Remote, folder: string): Ref[] {
  const fresh = new BareRepository(`${folder}.new`);
  const old = `${folder}.old`;
  for (const leftover of [fresh.folder, old]) rmSync(leftover, { recursive: true, force: true });
  fresh.run(["init", "--quiet", "--bare", "--template=", ...(remote.usesSha256 ? ["--object-format=sha256"] : [])]);
  const refs = fetchRefs(remote, fresh, []);
  if (existsSync(folder)) renameSync(folder, old);
  renameSync(fresh.folder, folder);
  rmSync(old, { recursive: true, force: true });
  return refs;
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

function fetchRefs({ url }: Remote, bare: BareRepository, before: readonly Ref[]): Ref[] {
  const complaint = bare.fetch(url, REFSPECS);
  if (complaint !== undefined) throw new FetchError(complaint);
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

/** The branches, and the tags that lead to a commit. */
function listRefs(bare: BareRepository): Ref[] {
  const names = records(bare.run(["for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags"]));
  const commits = records(
    bare.run(
      ["cat-file", "--batch-check=%(objectname)"],
      names.map((name) => `${name}^{commit}`),
    ),
  );
  return names.flatMap((fullName, index): Ref[] => {
    const commit = commits[index] ?? "";
    const kind = fullName.startsWith("refs/heads/") ? "branch" : "tag";
    if (/^[\da-f]+$/.test(commit)) return [{ kind, name: fullName.replace(/^refs\/\w+\//, ""), commit }];
    if (kind === "branch") throw new FetchError(`the mirror lacks the commit of ${fullName}`);
    return [];
  });
}
