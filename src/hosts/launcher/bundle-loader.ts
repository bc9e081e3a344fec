import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { CodeCache, cacheFolder } from "./code-cache.js";

const EXIT_USAGE = 2;

/** commander requires this at every start, and never uses it here. It brings in all of Node's networking. */
const SLOW_TO_LOAD = /^(?:node:)?child_process$/;

/** Loads the CommonJS bundles of dist/ as `require` would, but with the code that V8 compiled in an earlier run. */
export class BundleLoader {
  private readonly loaded = new Map<string, unknown>();

  /** A cache holds only the functions that its first run called, so each kind of `work` has caches of its own. */
  constructor(
    private readonly work: string,
    private readonly folder: string,
    private readonly hostRequire: NodeJS.Require,
  ) {}

  readonly require = (name: string): unknown => {
    if (SLOW_TO_LOAD.test(name)) return new Proxy({}, { get: (_, member) => this.hostRequire(name)[member] });
    // Only Node's own loader applies source maps.
    if (!name.startsWith("./") || process.sourceMapsEnabled) return this.hostRequire(name);
    if (!this.loaded.has(name)) this.loaded.set(name, this.load(name.slice(2)));
    return this.loaded.get(name);
  };

  private load(name: string): unknown {
    const filename = join(this.folder, name);
    // The stamp is taken first, so that an upgrade between the two steps leaves a cache that is never used.
    const cache = this.cacheOf(name, filename);
    // The build leaves only ASCII in a bundle, and latin1 is the quickest to decode.
    const source = readFileSync(filename, "latin1");
    const cachedData = cache?.read();
    const script = new Script(`(function (exports, require, module, __filename) {${source}\n})`, {
      filename,
      cachedData,
    });
    if (cachedData === undefined || script.cachedDataRejected) {
      // By the first turn of the event loop, a command has done its work, and an engine its first request.
      setImmediate(() => process.exitCode === EXIT_USAGE || cache?.write(() => script.createCachedData()));
    }
    const bundle = { exports: {} };
    script.runInThisContext()(bundle.exports, this.require, bundle, filename);
    return bundle.exports;
  }

  private cacheOf(name: string, filename: string): CodeCache | undefined {
    const folder = cacheFolder(process.env);
    if (folder === undefined) return undefined;
    const { ino, size, ctimeMs } = statSync(filename);
    const stamp = JSON.stringify([process.execPath, process.version, process.arch, filename, ino, size, ctimeMs]);
    return new CodeCache(join(folder, `${this.work}-${name}.v8`), stamp);
  }
}
