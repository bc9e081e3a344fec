/**
 * Compiles a minion's states as Salt does, and runs none:
 *
 *     top.ts          which SLS files the minion gets
 *     walk.ts         renders them and their includes into high data      (state.show_highstate)
 *     extend.ts, verify.ts, requisite-in.ts     change and check the high data
 *     chunks.ts, requisites.ts, order.ts        make the low data of it   (state.show_lowstate)
 *     files/          renders what the chunks would write
 */

import type { Cache } from "../base/caches.js";
import type { Strictness } from "../base/diagnostics/findings.js";
import { SourceFile } from "../base/diagnostics/source.js";
import { fault } from "../base/diagnostics/tree-error.js";
import { globRegex, isGlob } from "../base/values/glob.js";
import { isList, type ValueMap } from "../base/values/value.js";
import { ENVIRONMENT_MARK } from "../sources/environment-mark.js";
import type { FileCache } from "../sources/file-cache.js";
import { textLoader } from "../template/file-loader.js";
import type { RequestMode } from "../template/request-mode.js";
import { Renderer } from "../template/sls/renderer.js";
import { Targets } from "../template/sls/targets.js";
import { chunksOf, type LowChunk, realText } from "./chunks.js";
import { applyExclusions, applyExtensions } from "./extend.js";
import { Faults } from "./faults.js";
import { FileServer } from "./file-server.js";
import { managedFiles } from "./files/managed.js";
import { emptyHighData, type HighData, highValue } from "./high-data.js";
import type { CompileOptions, Highstate } from "./highstate.js";
import { MinionView, type StateLoaders, type StateMinion } from "./minion-view.js";
import { actsOnWatch, checkFunction } from "./modules.js";
import { readOptions } from "./options.js";
import { RunningOrder } from "./order.js";
import { applyInvertedRequisites } from "./requisite-in.js";
import { Requisites, watchAsRequire } from "./requisites.js";
import { givenStates } from "./top.js";
import { StateTopMerger } from "./top-files.js";
import { verifyHighData } from "./verify.js";
import { renderHighData } from "./walk.js";

export interface StateSettings {
  /** Each environment's folders, from the tree's root. */
  readonly roots: ReadonlyMap<string, readonly string[]>;
  /** Holds the master's options, with their positions. */
  readonly options: ValueMap;
}

export interface CompileContext extends CompileOptions {
  readonly mode: RequestMode;
  readonly strictness: Strictness;
}

/** `state.disable` keeps its patterns in a grain. */
function enabled(chunks: LowChunk[], { grains }: MinionView): LowChunk[] {
  const disabled = grains.get("state_runs_disabled");
  if (!isList(disabled)) return chunks;
  const patterns = disabled.map((pattern) => globRegex(realText(pattern)));
  return chunks.filter(({ module, fun }) => !patterns.some((pattern) => pattern.test(`${module}.${fun}`)));
}

/** Salt stops at the first step that finds a fault. We go on with what is left, to report as much as is certain. */
function lowData(high: HighData, view: MinionView): { sorted: LowChunk[]; requisites: Requisites } {
  const { faults, server } = view;
  applyExtensions(high, faults);
  verifyHighData(high, faults);
  applyInvertedRequisites(high, faults);
  applyExclusions(high);
  const chunks = enabled(chunksOf(high, faults), view);
  for (const chunk of chunks) {
    if (!chunk.given.has("watch") && !chunk.given.has("watch_any")) continue;
    faults.guard(() => actsOnWatch(chunk.module, server.environment(chunk.environment)) || watchAsRequire(chunk));
  }
  const order = new RunningOrder(chunks, faults);
  const requisites = new Requisites(chunks, faults);
  requisites.link(order);
  return { sorted: order.sort(), requisites };
}

/** The file roots under one state of the settings. It lasts from request to request, and sees every edit to its files. */
export class StateTree {
  readonly server: FileServer;
  private readonly loaders: StateLoaders;

  /** Throws a `TreeError` for a Jinja option that we lack. */
  constructor(cache: FileCache, settings: StateSettings) {
    const { caches } = cache;
    const options = readOptions(settings.options);
    const { slsStyle, otherStyle, renderers } = options;
    const inline: Cache<string, SourceFile> = caches.create("inline templates");
    this.server = new FileServer(cache, settings.roots);
    this.loaders = {
      server: this.server,
      options,
      targets: new Targets(caches),
      topMerger: new StateTopMerger(options),
      tops: new Renderer(() => undefined, otherStyle, caches, renderers),
      slsFiles: new Renderer(() => undefined, slsStyle, caches, renderers),
      texts: textLoader(otherStyle, caches),
      inlineSource: (text) => inline.get(text) ?? inline.set(text, new SourceFile("(contents)", text), 4 * text.length),
    };
  }

  /** Throws a `TreeError`, so that a wrong folder is never taken for one with no states in it. */
  requireFolders(): void {
    for (const folder of [...this.server.roots.values()].flat()) {
      if (
        folder.includes(ENVIRONMENT_MARK) ||
        isGlob(folder) ||
        this.server.cache.folder(folder).current() !== undefined
      )
        continue;
      throw fault("tree-not-found", `there is no folder of states at ${folder}`, []);
    }
  }

  /** The text files in the roots of every environment that `file_roots` names. */
  sources(): SourceFile[] {
    const { server } = this;
    const urls = server.names.flatMap((environment) =>
      server.list({ path: "", environment }).files.map((path) => ({ path, environment })),
    );
    // A checkout that is a root itself holds git's own files.
    const paths = new Set(urls.filter(({ path }) => !path.startsWith(".")).flatMap((url) => server.locate(url) ?? []));
    return [...paths].map((path) => server.cache.file(path).current()).filter((state) => state instanceof SourceFile);
  }

  /** Faults in the tree are among the result's diagnostics, and are not thrown. */
  compile(
    minion: StateMinion,
    { mode, strictness, stage = "run", file, tracksReads = false }: CompileContext,
  ): Highstate {
    const faults = new Faults(strictness);
    const view = new MinionView(minion, this.loaders, faults, mode, tracksReads);
    let high = emptyHighData();
    faults.guard(() => {
      this.requireFolders();
      high = renderHighData(view, givenStates(view));
    });
    const { sorted = [], requisites } = stage === "high" ? {} : lowData(high, view);
    const chunks = [...new Set(sorted)];
    if (stage === "run" && file === undefined) {
      requisites?.linkListeners();
      for (const chunk of chunks)
        faults.guard(() => checkFunction(chunk, this.server.environment(chunk.environment), faults));
    }
    const files = stage === "run" ? managedFiles(chunks, view, file) : [];
    const { diagnostics, gaps, mayReadMore } = faults;
    return {
      chunks,
      files,
      slsNames: [...view.slsNames],
      diagnostics,
      gaps,
      mayReadMore,
      reads: tracksReads ? view.reads.all() : [],
      data: () => (stage === "high" ? highValue(high) : sorted.map((chunk) => chunk.lowValue())),
    };
  }
}
