import { Caches } from "../base/caches.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import type { Overrides } from "../model/settings.js";
import { DeployWatch, treeChanging } from "../sources/deploy-watch.js";
import { FileCache } from "../sources/file-cache.js";
import type { Files } from "../sources/files.js";
import { FolderFiles } from "../sources/folder-files.js";
import { unreadable } from "../sources/text.js";
import { KeptInventory } from "./inventory.js";
import { Request, type RequestOptions } from "./request.js";
import { rootOf } from "./root.js";
import { StandIns } from "./stand-ins.js";
import { TreeReader } from "./tree-reader.js";

/** How long a Salt request waits for a deploy to end. */
const PATIENCE_MS = 10_000;

/** How often a command runs before it gives up on a tree that keeps changing. */
const MOST_RUNS = 5;

type Outcome<T> = { readonly value: T } | { readonly error: TreeError };

function unwrap<T>(outcome: Outcome<T>): T {
  if ("error" in outcome) throw outcome.error;
  return outcome.value;
}

/** A tree with its caches. It holds no state that an answer depends on. */
export class Engine {
  private readonly cache: FileCache;
  private readonly reader: TreeReader;
  private readonly deploys: DeployWatch;
  private readonly inventory: KeptInventory;
  private readonly standIns: StandIns;

  /** Engines that are given the same `caches` share one budget, and the files that they have in common. */
  constructor(
    readonly files: Files,
    overrides: Overrides = {},
    readonly caches: Caches = new Caches(),
  ) {
    this.cache = new FileCache(files, caches);
    this.reader = new TreeReader(this.cache, overrides);
    this.deploys = new DeployWatch(this.cache);
    this.inventory = new KeptInventory(this.cache);
    this.standIns = new StandIns(this.cache, overrides);
  }

  /** Begins a request, and ends the last. Every edit made before this call shows in its answers. Throws a `TreeError`. */
  request(options: RequestOptions = {}): Request {
    try {
      this.cache.begin();
    } catch (error) {
      throw unreadable(this.files.root, error);
    }
    return new Request(this.reader.current(), options, this.inventory, this.standIns);
  }

  /** For a server: answers from one state of the tree, waiting out a deploy if need be, or throws `tree-changing`. */
  whenQuiet<T>(options: RequestOptions, work: (request: Request) => T, patienceMs: number = PATIENCE_MS): T {
    const deadline = Date.now() + patienceMs;
    for (;;) {
      const outcome = this.run(options, work);
      if (this.deploys.confirm(this.reader.folders, deadline)) return unwrap(outcome);
    }
  }

  /** For a command: never waits, but runs `work` again if what it read changed under it. */
  consistently<T>(options: RequestOptions, work: (request: Request) => T): T {
    for (let runs = 1; ; runs++) {
      const outcome = this.run(options, work);
      const moved = this.cache.movedPath();
      if (moved === undefined) return unwrap(outcome);
      if (runs === MOST_RUNS) throw treeChanging(moved);
    }
  }

  /** For work that cannot run again, as it has printed. Throws `tree-changing` if the last request saw a change. */
  requireUnchanged(): void {
    const moved = this.cache.movedPath();
    if (moved !== undefined) throw treeChanging(moved);
  }

  /** A fault is an answer too, and just as doubtful if the tree was changing. */
  private run<T>(options: RequestOptions, work: (request: Request) => T): Outcome<T> {
    try {
      return { value: work(this.request(options)) };
    } catch (error) {
      if (error instanceof TreeError) return { error };
      throw error;
    }
  }
}

/** Reads nothing yet, and so never throws. */
export function openEngine(root: string, overrides: Overrides = {}, caches?: Caches): Engine {
  return new Engine(new FolderFiles(rootOf(root, overrides)), overrides, caches);
}
