/**
 * Tells an answer from one state of a folder from an answer that was read while a deploy was under way.
 *
 * A request notes the newest change time of all that it depends on. For a missing file, that is its folder's.
 * If the tree has been seen quiet since that time, the answer is from that quiet state, and nothing more is done.
 * Otherwise the whole tree is watched until it is quiet, and the request runs again if it overlapped a change.
 */

import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { startOf } from "../base/diagnostics/source.js";
import { fault, type TreeError } from "../base/diagnostics/tree-error.js";
import type { FileCache } from "./file-cache.js";
import type { Entry, Files } from "./files.js";
import { sleep } from "./sleep.js";

/** A tree is quiet when nothing in it has changed for this long. */
const QUIET_MS = 700;
const LOCK_POLL_MS = 50;
/** No deploy is taken to last longer, so a change this old needs no look at the rest of the tree. */
const LONGEST_DEPLOY_MS = 600_000;
/** The root may hold much that is not ours. */
const MOST_OTHER_FOLDERS = 5000;

interface PathChange {
  readonly path: string;
  readonly time: number;
}

export function treeChanging(path: string): TreeError {
  const help = "try again when the deploy has ended; switching a symbolic link to a new folder is atomic";
  return fault("tree-changing", "the tree is being changed", [startOf(path)], help);
}

/** Where git would put its index lock for the checkout around a folder, if there is one. */
function indexLockPath(folder: string): string | undefined {
  const marker = join(folder, ".git");
  const stats = statSync(marker, { throwIfNoEntry: false });
  if (stats === undefined) return dirname(folder) === folder ? undefined : indexLockPath(dirname(folder));
  if (stats.isDirectory()) return join(marker, "index.lock");
  return resolve(folder, readFileSync(marker, "utf8").replace("gitdir:", "").trim(), "index.lock");
}

/** What cannot be read here is passed over: a request that needs it fails by itself. */
function orUndefined<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** git's index lock and when it was taken, if there is one. */
function indexLock(files: Files): PathChange | undefined {
  const path = orUndefined(() => indexLockPath(files.realPath(".") ?? files.root));
  return path === undefined ? undefined : orUndefined(() => ({ path, time: statSync(path).ctimeMs }));
}

/** The tree is quiet, so git has stalled or was killed, and it may have left half a checkout. */
function checkoutLocked({ path }: PathChange): TreeError {
  const message = `git has not finished with the tree: ${path} is still there`;
  const help = 'if no git is running, delete that file, and let "git status" show whether the checkout is whole';
  return fault("tree-changing", message, [], help);
}

/** Finds the newest change in a tree. */
class Scan {
  newest: PathChange = { path: ".", time: 0 };
  private readonly entered = new Set<string>();

  constructor(private readonly files: Files) {}

  /** Every file and folder, through links too. */
  everything(path: string): void {
    for (const { name } of this.look(path)) this.everything(`${path}/${name}`);
  }

  /** Folders alone. git and rsync show in those, and a log that grows beside the tree does not. */
  foldersFromRoot(): void {
    const paths = ["."];
    for (const path of paths) {
      if (paths.length > MOST_OTHER_FOLDERS) return;
      const folders = this.look(path).filter(({ kind }) => kind === "folder");
      for (const { name } of folders) paths.push(path === "." ? name : `${path}/${name}`);
    }
  }

  /** Notes one path, and tells whether it is a folder. */
  one(path: string): boolean {
    const stamp = orUndefined(() => this.files.stamp(path));
    if (stamp !== undefined && stamp.changed > this.newest.time) this.newest = { path, time: stamp.changed };
    return stamp?.kind === "folder";
  }

  /** Notes a path, and gives its entries if it is a folder that is met for the first time. */
  private look(path: string): Entry[] {
    const real = this.one(path) ? orUndefined(() => this.files.realPath(path)) : undefined;
    if (real === undefined || this.entered.has(real)) return [];
    this.entered.add(real);
    return orUndefined(() => this.files.list(path)) ?? [];
  }
}

export class DeployWatch {
  /** The tree has been seen quiet after every change up to this time. */
  private quietAfter = 0;

  constructor(private readonly cache: FileCache) {}

  /**
   * Whether the request that has just run saw one state of the tree. If not, the tree is quiet by the time this returns.
   * `folders` are the tree's own. Throws `tree-changing` if there is no quiet by `deadline`, a time as `Date.now` gives.
   */
  confirm(folders: readonly string[], deadline: number): boolean {
    const { files, reads } = this.cache;
    const moved = this.cache.movedPath();
    if (moved === undefined && reads.newestChange <= this.quietAfter) return true;
    const isOld = reads.began - reads.newestChange > LONGEST_DEPLOY_MS;
    if (moved === undefined && isOld && indexLock(files) === undefined) {
      this.quietAfter = reads.newestChange;
      return true;
    }
    const last = this.awaitQuiet(folders, deadline);
    this.quietAfter = Math.max(last.time, reads.newestChange);
    // With an older last change, the tree stood still from before the request began until now.
    if (moved === undefined && reads.began - last.time >= QUIET_MS) return true;
    if (Date.now() >= deadline && moved !== undefined) throw treeChanging(moved);
    return false;
  }

  /** Gives the last change before the quiet. */
  private awaitQuiet(folders: readonly string[], deadline: number): PathChange {
    let last: PathChange | undefined;
    let quietFrom = 0;
    for (;;) {
      const scanned = Date.now();
      const newest = this.newestChange(folders);
      // A file server's clock may be ahead of ours, so the wait starts no later than our first sight of a change.
      if (newest.time !== last?.time) quietFrom = Math.min(newest.time, Date.now());
      last = newest;
      // `git commit` holds the lock too, but only a checkout changes files while it does.
      const lock = indexLock(this.cache.files);
      const left = quietFrom + QUIET_MS - scanned;
      if (left <= 0) {
        if (lock === undefined || lock.time > newest.time) return newest;
        // No wait would help with a lock that is older than any deploy.
        if (Date.now() >= Math.min(deadline, lock.time + LONGEST_DEPLOY_MS)) throw checkoutLocked(lock);
      }
      if (Date.now() >= deadline) throw treeChanging(newest.path);
      sleep(left > 0 ? Math.max(1, quietFrom + QUIET_MS - Date.now()) : LOCK_POLL_MS);
    }
  }

  private newestChange(folders: readonly string[]): PathChange {
    const scan = new Scan(this.cache.files);
    for (const folder of folders) scan.everything(folder);
    scan.foldersFromRoot();
    for (const { path } of this.cache.reads.checked) scan.one(path);
    return scan.newest;
  }
}
