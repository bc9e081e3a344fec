import { type BareRepository, FetchError } from "./bare-repository.js";
import { records } from "./git.js";
import type { MirrorState, Ref } from "./mirror-state.js";

/** The repository notes this itself, so that it can still be served when the state is lost. */
const DEFAULT_BRANCH = "pillarclass.defaultBranch";

/** What a remote says of itself. */
export interface Advertisement {
  readonly defaultBranch: string | undefined;
  /** The object of each branch and tag, by its full name. */
  readonly objects: ReadonlyMap<string, string>;
}

function objectsIn(listing: string): Map<string, string> {
  const lines = listing.matchAll(/^([\da-f]+)\t(refs\/(?:heads|tags)\/[^^\n]+)$/gm);
  return new Map(Array.from(lines, ([, object = "", name = ""]) => [name, object]));
}

/** It needs no local repository. Throws a `FetchError`. */
export function askRemote(bare: BareRepository, url: string): Advertisement {
  const answer = bare.withRemote(["ls-remote", "--symref"], url, ["HEAD", "refs/heads/*", "refs/tags/*"]);
  if (!answer.ok) throw new FetchError(answer.complaint);
  const listing = answer.output.toString();
  return { defaultBranch: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1], objects: objectsIn(listing) };
}

/** git can pass over a ref and still exit with 0. Throws a `FetchError` if a fetch has left one unlike the remote's. */
export function confirmRefs(bare: BareRepository, url: string, { objects: before }: Advertisement): void {
  const ours = objectsIn(bare.run(["for-each-ref", "--format=%(objectname)%09%(refname)"]).toString());
  const differing = [...before.keys(), ...ours.keys()].filter((name) => ours.get(name) !== before.get(name));
  if (differing.length === 0) return;
  // A ref that has moved since the remote was asked was pushed meanwhile, and the next fetch looks at it again.
  const now = askRemote(bare, url).objects;
  const stuck = differing.find((name) => now.get(name) === before.get(name));
  if (stuck !== undefined) throw new FetchError(`git reported no error, but did not bring ${stuck} up to date`);
}

/** The branches, and the tags that lead to a commit. Throws a `FetchError`. */
export function listRefs(bare: BareRepository): Ref[] {
  const names = records(bare.run(["for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags"]));
  const peeled = names.map((name) => `${name}^{commit}`);
  const commits = records(bare.run(["cat-file", "--batch-check=%(objectname)"], peeled));
  return names.flatMap((fullName, index): Ref[] => {
    const commit = commits[index] ?? "";
    const kind = fullName.startsWith("refs/heads/") ? "branch" : "tag";
    if (/^[\da-f]+$/.test(commit)) return [{ kind, name: fullName.replace(/^refs\/\w+\//, ""), commit }];
    if (kind === "branch") throw new FetchError(`the mirror lacks the commit of ${fullName}`);
    return [];
  });
}

export function noteDefaultBranch(bare: BareRepository, name: string | undefined): void {
  bare.run(["config", DEFAULT_BRANCH, name ?? ""]);
}

/** What a repository can tell of its last fetch when the state is lost. Undefined if no fetch into it has ended. */
export function salvageRefs(bare: BareRepository): Pick<MirrorState, "defaultBranch" | "refs"> | undefined {
  try {
    const [name] = records(bare.run(["config", "--local", DEFAULT_BRANCH]));
    return { defaultBranch: name || undefined, refs: listRefs(bare) };
  } catch (error) {
    if (error instanceof FetchError) return undefined;
    throw error;
  }
}
