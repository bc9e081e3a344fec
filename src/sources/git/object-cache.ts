import type { Cache, Caches } from "../../base/caches.js";
import { LIMITS } from "../../base/values/limits.js";
import { copyOf } from "../text.js";
import type { GitEntry, ItemKind, ObjectStore } from "./object-store.js";

/** What a name in a git folder stands for. */
export interface GitItem {
  readonly kind: ItemKind;
  readonly object: string;
}

export type GitListing = ReadonlyMap<string, GitItem>;

/** An entry of a map, an item and an object id. */
const ITEM_BYTES = 180;
/** An object id, and an array with its buffer. */
const BLOB_BYTES = 250;
/** One call reads ahead no more than this, so that it cannot empty the caches. */
const MOST_BATCH_BYTES = 16 * 1024 * 1024;

/** Git's folders and files by object id. Equal ids have equal contents, so all commits share them. */
export class ObjectCache {
  private readonly listings: Cache<string, GitListing>;
  private readonly sizes: Cache<string, number>;
  private readonly blobs: Cache<string, Uint8Array>;

  constructor(caches: Caches) {
    this.listings = caches.shared("git folders");
    this.sizes = caches.shared("git file sizes");
    this.blobs = caches.shared("git files");
  }

  knownListing(object: string): GitListing | undefined {
    return this.listings.get(object);
  }

  /** Lists a commit or a tree, and if it is to go `deep`, keeps every folder below it too. */
  loadListing(repository: ObjectStore, object: string, deep: boolean): GitListing {
    const entries = repository.entries(object, deep);
    const byPath = listingsByPath(entries);
    for (const { path, kind, object } of deep ? entries : []) {
      if (kind === "folder" && this.listings.get(object) === undefined)
        this.keep(object, byPath.get(path) ?? new Map());
    }
    return this.keep(object, byPath.get("") ?? new Map());
  }

  /** `others` names the blobs that are worth reading in the same call, if this one has to be read. */
  size(repository: ObjectStore, object: string, others: () => string[]): number {
    return this.sizes.get(object) ?? this.loadBlobs(repository, object, others()).size;
  }

  /** Undefined for a file past the limit. */
  blob(repository: ObjectStore, object: string, others: () => string[]): Uint8Array | undefined {
    return this.blobs.get(object) ?? this.loadBlobs(repository, object, others()).bytes;
  }

  private keep(object: string, listing: GitListing): GitListing {
    let bytes = 0;
    for (const name of listing.keys()) bytes += ITEM_BYTES + 2 * name.length;
    return this.listings.set(object, listing, bytes);
  }

  private loadBlobs(
    repository: ObjectStore,
    wanted: string,
    others: readonly string[],
  ): { size: number; bytes: Uint8Array | undefined } {
    const objects = [...new Set([wanted, ...others.filter((object) => this.blobs.get(object) === undefined)])];
    const sizes = repository.sizes(objects);
    const batch: string[] = [];
    let room = MOST_BATCH_BYTES;
    for (const [index, object] of objects.entries()) {
      const size = this.sizes.set(object, sizes[index] ?? 0, 0);
      if (size > Math.min(room, LIMITS.fileBytes)) continue;
      room -= size + BLOB_BYTES;
      batch.push(object);
    }
    const blobs = repository.blobs(batch);
    for (const [index, blob] of blobs.entries()) this.blobs.set(batch[index] ?? "", blob, blob.length + BLOB_BYTES);
    return { size: sizes[0] ?? 0, bytes: batch[0] === wanted ? blobs[0] : undefined };
  }
}

/** The listing of each folder that holds one of these entries, or a folder that does. The top's path is empty. */
export function listingsByPath(entries: readonly GitEntry[]): Map<string, GitListing> {
  const listings = new Map<string, Map<string, GitItem>>();
  const add = (path: string, item: GitItem): void => {
    const slash = path.lastIndexOf("/");
    const folder = path.slice(0, Math.max(0, slash));
    const listing = listings.get(folder) ?? new Map<string, GitItem>();
    // The index, unlike a commit, has no entries for folders.
    if (!listings.has(folder) && folder !== "") add(folder, { kind: "folder", object: "" });
    listings.set(folder, listing);
    const name = path.slice(slash + 1);
    if (!listing.has(name)) listing.set(copyOf(name), item);
  };
  for (const { path, kind, object } of entries) add(path, { kind, object: copyOf(object) });
  return listings;
}
