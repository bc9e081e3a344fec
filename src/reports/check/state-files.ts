import { resolve } from "node:path";
import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { Findings } from "../../base/diagnostics/findings.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import { fault } from "../../base/diagnostics/tree-error.js";
import { globRegex, isGlob } from "../../base/values/glob.js";
import { chainTo } from "../../model/hierarchy.js";
import type { Mention } from "../../model/resolution.js";
import { ENVIRONMENT_MARK, inEnvironment } from "../../sources/environment-mark.js";
import { FileCache } from "../../sources/file-cache.js";
import { FolderFiles } from "../../sources/folder-files.js";
import { FolderWalk } from "../../sources/folder-walk.js";
import type { ResolvedNode } from "../../workspace/node.js";
import type { Request } from "../../workspace/request.js";

const ENDING = ".sls";

/** The SLS files of one environment. */
class Available {
  /** Each file's path, less its ending. */
  private readonly paths: ReadonlySet<string>;
  private readonly names: readonly string[];
  private readonly suggestions = new Map<string, string | undefined>();

  constructor(paths: readonly string[]) {
    this.paths = new Set(paths);
    this.names = paths.map((path) => path.replace(/\/init$/, "").replaceAll("/", "."));
  }

  /** As Salt finds a state of the top: by a glob over the names, or with each dot as a slash. */
  has(state: string): boolean {
    const path = state.replaceAll(".", "/");
    if (this.paths.has(path) || this.paths.has(`${path}/init`)) return true;
    const pattern = isGlob(state) ? globRegex(state) : undefined;
    return pattern !== undefined && this.names.some((name) => pattern.test(name));
  }

  suggest(state: string): string | undefined {
    if (this.names.includes(state)) return "Salt cannot find a file or a folder that has a dot in its name";
    if (!this.suggestions.has(state)) this.suggestions.set(state, didYouMean(state, this.names));
    return this.suggestions.get(state);
  }
}

/** The folders of `check --states`, which are read from the disk. `__env__` in one is each node's environment. */
export class StateFiles {
  private readonly byEnvironment = new Map<string, Available>();
  private readonly common: readonly string[];

  /** Throws a `TreeError` for a folder that is not there. */
  constructor(
    private readonly folders: readonly string[],
    private readonly request: Request,
  ) {
    this.common = folders
      .filter((folder) => !folder.includes(ENVIRONMENT_MARK))
      .flatMap((folder) => {
        const paths = this.list(folder);
        if (paths === undefined) throw fault("tree-not-found", `there is no folder of states at ${folder}`, []);
        return paths;
      });
  }

  /** Each line that gives the node a state with no file. */
  missing(node: ResolvedNode, mentions: readonly Mention[]): Diagnostic[] {
    const findings = new Findings(this.request.settings);
    if (!findings.wants("state-not-found", "warning")) return [];
    const available = this.availableIn(node.environment);
    const absent = new Set(node.states.filter((state) => !available.has(state)));
    const where = this.folders.some((folder) => folder.includes(ENVIRONMENT_MARK)) ? ` in ${node.environment}` : "";
    for (const { text, takesBack, name, visit } of mentions) {
      if (takesBack || !absent.has(text)) continue;
      const message = `the state "${text}" has no ${ENDING} file${where}`;
      findings.add(
        diagnostic("warning", "state-not-found", message, name.positions(), available.suggest(text)),
        chainTo(visit),
      );
    }
    return findings.all();
  }

  private availableIn(environment: string): Available {
    let available = this.byEnvironment.get(environment);
    if (available === undefined) {
      const own = this.folders
        .filter((folder) => folder.includes(ENVIRONMENT_MARK))
        .flatMap((folder) => this.list(inEnvironment(folder, environment)) ?? []);
      available = new Available([...this.common, ...own]);
      this.byEnvironment.set(environment, available);
    }
    return available;
  }

  /** Undefined when there is no such folder. One inside it that cannot be read gives no states. */
  private list(folder: string): string[] | undefined {
    const cache = new FileCache(new FolderFiles("/"), this.request.tree.cache.caches);
    cache.begin();
    if (cache.folder(resolve(folder)).current() === undefined) return undefined;
    return new FolderWalk(cache, resolve(folder)).everyFolder().flatMap(({ names, listing }) => {
      const files = [...listing.files].filter((file) => file.endsWith(ENDING));
      return files.map((file) => [...names, file.slice(0, -ENDING.length)].join("/"));
    });
  }
}
