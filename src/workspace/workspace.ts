import { resolve } from "node:path";
import { Caches } from "../base/caches.js";
import { Profile } from "../base/diagnostics/profile.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import type { NodeInputs } from "../model/resolution.js";
import { Keyring } from "../secrets/keyring.js";
import { DeployWatch, treeChanging } from "../sources/deploy-watch.js";
import { FileCache } from "../sources/file-cache.js";
import type { Files } from "../sources/files.js";
import { FolderFiles } from "../sources/folder-files.js";
import { unreadable } from "../sources/text.js";
import { KeptExports } from "./kept-exports.js";
import { absolute, type InputOptions, overridesOf, type WorkspaceOptions } from "./options.js";
import { Request, type RequestOptions } from "./request.js";
import { filesOf } from "./root.js";
import { StandIns } from "./stand-ins.js";
import { TreeReader } from "./tree-reader.js";

/** How long a Salt request waits for a deploy to end. */
const PATIENCE_MS = 10_000;

/** How often a command runs before it gives up on a tree that keeps changing. */
const MOST_RUNS = 5;

type ValueOrFault<T> = { readonly value: T } | { readonly error: TreeError };

function unwrap<T>(outcome: ValueOrFault<T>): T {
  if ("error" in outcome) throw outcome.error;
  return outcome.value;
}

/** What a workspace remembers of its files from one request to the next. No answer depends on it. */
interface Memory {
  readonly cache: FileCache;
  /** The working tree's files. It is `cache` itself, unless the tree is a revision. */
  readonly disk: FileCache;
  readonly reader: TreeReader;
  readonly deploys: DeployWatch;
  readonly kept: KeptExports;
}

function newMemory(files: Files, options: WorkspaceOptions, caches: Caches): Memory {
  const cache = new FileCache(files, caches);
  const disk = files.revision === undefined ? cache : new FileCache(new FolderFiles(files.root), caches);
  const reader = new TreeReader(cache, disk, overridesOf(options), absolute(options.recorded));
  return { cache, disk, reader, deploys: new DeployWatch(cache), kept: new KeptExports(cache) };
}

/** A tree, with what stands in for Salt and with the keys. Every host makes its requests through one. */
export class Workspace {
  readonly files: Files;
  private readonly keys: Keyring | undefined;

  /** `openWorkspace` makes the first one, and `with` and `at` make others from it. */
  constructor(
    readonly options: WorkspaceOptions,
    readonly caches: Caches,
    private readonly memory: Memory,
    private readonly standIns: StandIns,
    readonly profile: Profile | undefined,
  ) {
    this.files = memory.cache.files;
    const keyFiles = { gpgKeydir: absolute(options.gpgKeydir), sopsAgeKeyFile: absolute(options.sopsAgeKeyFile) };
    this.keys = options.decrypts === false ? undefined : new Keyring(keyFiles, caches);
  }

  /** The same tree, with more of what stands in for Salt. Throws a `TreeError`. */
  with(inputs: InputOptions): Workspace {
    const options = { ...this.options, ...definedOf(inputs) };
    return new Workspace(options, this.caches, this.memory, new StandIns(options), this.profile);
  }

  /**
   * Another state of the tree, or the same one under other settings. It has this one's inputs and its recording, so that
   * a comparison of the two shows only what the files change. Throws a `TreeError`.
   */
  at(changes: Omit<WorkspaceOptions, keyof InputOptions>): Workspace {
    const { recorded } = this.request();
    const isOtherTree = changes.root !== undefined || changes.rev !== undefined;
    const options = {
      ...this.options,
      ...(isOtherTree ? { root: this.files.root, rev: undefined, files: undefined } : { files: this.files }),
      recorded: recorded && resolve(this.files.root, recorded),
      ...definedOf(changes),
    };
    const memory = newMemory(filesOf(options, this.caches), options, this.caches);
    return new Workspace(options, this.caches, memory, this.standIns, this.profile);
  }

  /**
   * Begins a request, and ends the last. Every edit made before this call shows in its answers. Work that cannot run
   * again, such as printing, calls `end` afterwards. Throws a `TreeError`.
   */
  request(options: RequestOptions = {}): Request {
    const { memory, standIns, keys, profile } = this;
    const { cache, disk, reader, kept } = memory;
    try {
      cache.begin();
      if (disk !== cache) disk.begin();
    } catch (error) {
      throw unreadable(this.files.root, error);
    }
    const opened = reader.current();
    const { tree, recording } = opened;
    const hasHostTree = reader.hostFolder(tree) !== undefined;
    const defaults = {
      inputsOf: (id: string): NodeInputs => standIns.inputsOf(id, tree, recording, hasHostTree),
      ids: standIns.minionIds(tree, recording),
      listsEveryMinion: standIns.listedIds(recording) !== undefined,
    };
    return new Request(opened, { ...defaults, keys, profile, ...options }, kept, reader);
  }

  /** Throws a `TreeError` if the last request may have seen two states of the tree. */
  end(): void {
    const moved = this.movedPath();
    if (moved !== undefined) throw treeChanging(moved);
  }

  /** For a command: never waits, but runs `work` again if what it read changed under it. Throws a `TreeError`. */
  read<T>(options: RequestOptions, work: (request: Request) => T): T {
    for (let runs = 1; ; runs++) {
      const outcome = this.run(options, work);
      const moved = this.movedPath();
      if (moved === undefined) return unwrap(outcome);
      if (runs === MOST_RUNS) throw treeChanging(moved);
    }
  }

  /** For a server: answers from one state of the tree, waiting out a deploy if need be, or throws `tree-changing`. */
  whenQuiet<T>(options: RequestOptions, work: (request: Request) => T, patienceMs: number = PATIENCE_MS): T {
    const { deploys, reader } = this.memory;
    const deadline = Date.now() + patienceMs;
    for (;;) {
      const outcome = this.run(options, work);
      if (deploys.confirm(reader.folders, deadline)) return unwrap(outcome);
    }
  }

  /** It throws what git could not give, since that is no fault of the nodes that needed it. */
  private movedPath(): string | undefined {
    const { failure }: Files & { readonly failure?: TreeError | undefined } = this.files;
    if (failure !== undefined) throw failure;
    return this.memory.cache.movedPath();
  }

  /** A fault is an answer too, and just as doubtful if the tree was changing. */
  private run<T>(options: RequestOptions, work: (request: Request) => T): ValueOrFault<T> {
    try {
      return { value: work(this.request(options)) };
    } catch (error) {
      if (error instanceof TreeError) return { error };
      throw error;
    }
  }
}

/** An option that is undefined must not hide one that was given before. */
function definedOf<Options extends object>(options: Options): Partial<Options> {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)) as Partial<Options>;
}

/**
 * Finds the tree and reads the input files, but none of the tree's own. Workspaces that are given the same `caches` share
 * one budget, and the files that they have in common. Throws a `TreeError`.
 */
export function openWorkspace(options: WorkspaceOptions, caches: Caches = new Caches()): Workspace {
  const standIns = new StandIns(options);
  const memory = newMemory(filesOf(options, caches), options, caches);
  return new Workspace(options, caches, memory, standIns, options.profile ? new Profile() : undefined);
}
