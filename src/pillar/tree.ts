import { posix } from "node:path";
import { type Diagnostic, diagnostic } from "../base/diagnostics/diagnostic.js";
import { diagnosticsOf, fault, TreeError } from "../base/diagnostics/tree-error.js";
import { isGlob } from "../base/values/glob.js";
import { EMPTY_MAP } from "../base/values/value.js";
import type { RequestMode } from "../model/resolution.js";
import type { ClassFile, LoneFile, NodeDefinition, Review, Tree } from "../model/tree.js";
import { ENVIRONMENT_MARK } from "../sources/environment-mark.js";
import type { FileCache } from "../sources/file-cache.js";
import type { TemplateContext } from "../template/context.js";
import { Renderer } from "../template/sls/renderer.js";
import { Targets } from "../template/sls/targets.js";
import { expandRoots } from "./environment.js";
import { Minion, type Shared } from "./minion.js";
import { PillarResolution } from "./resolution.js";
import { PillarReview } from "./review.js";
import { qualifiedName, Roots } from "./roots.js";
import type { PillarSettings } from "./settings.js";
import { readSlsFile } from "./sls-file.js";
import { SlsIndex } from "./sls-index.js";
import { TopMerger } from "./top.js";
import { readTopFile } from "./top-file.js";
import { includedNames, PillarWalk } from "./walk.js";

/** A plain pillar: top files, and the SLS files that they give to minions. Reports treat those as classes. */
export class PillarTree implements Tree {
  readonly classes: SlsIndex;
  readonly kind = "plain";
  readonly folders: readonly string[];
  readonly roots: Roots;
  private readonly shared: Shared;

  constructor(
    readonly cache: FileCache,
    readonly settings: PillarSettings,
    requestedEnvironment: string | undefined,
  ) {
    const { caches } = cache;
    this.roots = new Roots(cache, settings, requestedEnvironment);
    this.classes = new SlsIndex(this.roots);
    this.folders = settings.folders;
    this.shared = {
      settings,
      cache,
      roots: this.roots,
      targets: new Targets(caches),
      topMerger: new TopMerger(),
      tops: new Renderer(readTopFile, settings.otherStyle, caches, settings.renderers),
      files: new Renderer(readSlsFile, settings.slsStyle, caches, settings.renderers),
      traps: new WeakMap(),
    };
  }

  /** Salt would give every minion an empty pillar. */
  requireFolders(): void {
    const { roots, options, topFile } = this.settings;
    if (roots.has(ENVIRONMENT_MARK)) return;
    const folders = expandRoots(this.cache, [...roots.values()].flat());
    if (folders.some((folder) => this.cache.read(posix.join(folder, topFile)))) return;
    const { root } = this.cache.files;
    if (options.isWritten("pillar_roots")) {
      const message = `${root} is not a plain pillar: no folder of pillar_roots has a ${topFile}`;
      throw fault(
        "tree-not-found",
        message,
        options.positionsOf("pillar_roots"),
        "relative folders start from this file",
      );
    }
    const [folder = "."] = folders;
    const listing = this.cache.folder(folder).current();
    if (listing instanceof TreeError) throw listing;
    const reason = listing === undefined ? "there is no such folder" : `it has no ${topFile}`;
    const help = "if each environment has a folder, set pillar_roots in pillarclass.yml";
    throw fault("tree-not-found", `${folder === "." ? root : folder} is not a plain pillar: ${reason}`, [], help);
  }

  indexFaults(): readonly Diagnostic[] {
    return this.missingFolders();
  }

  findNode(id: string): NodeDefinition {
    return this.definition(id, (walk) => walk.followTop());
  }

  classesAlone(id: string, classes: readonly string[]): NodeDefinition {
    return this.definition(id, (walk) => walk.followNames(classes));
  }

  readAlone({ path }: ClassFile, { grains, pillar, salt }: TemplateContext, mode: RequestMode): LoneFile {
    const nothing = { file: path, pillars: undefined, exports: undefined, rendering: undefined, parents: [] };
    try {
      const minion = new Minion("minion.example.com", { grains, pillar, salt }, mode, this.shared);
      const { environments } = minion;
      for (const environment of environments.byName.values()) {
        const sls = environment.at(path);
        if (sls === undefined) continue;
        const { data, content, diagnostics } = minion.renderSls(sls.source, environment, sls.name, EMPTY_MAP);
        const parents = content.includes.flatMap(({ name: via }) =>
          [...new Set(includedNames(via.written, sls.name, sls, environment))].map((included) => ({
            name: qualifiedName(environments, environment.name, included),
            via,
            globbed: isGlob(via.written),
          })),
        );
        return { ...nothing, pillars: data, diagnostics, parents };
      }
      return { ...nothing, diagnostics: [] };
    } catch (error) {
      return { ...nothing, diagnostics: diagnosticsOf(error) };
    }
  }

  startReview(): Review {
    return new PillarReview(this.shared);
  }

  private definition(id: string, follow: (walk: PillarWalk) => void): NodeDefinition {
    return {
      begin: (context) => {
        const { inputs, mode, findings } = context;
        for (const warning of this.missingFolders()) findings.add(warning, []);
        const walk = new PillarWalk(new Minion(id, inputs, mode, this.shared, findings.keepsNotes), findings);
        follow(walk);
        return new PillarResolution(walk, context);
      },
    };
  }

  /** Salt passes over a folder that is not there, and all that it should hold. */
  private missingFolders(): Diagnostic[] {
    const missing: Diagnostic[] = [];
    for (const [name, folders] of this.settings.roots) {
      for (const [index, folder] of name === ENVIRONMENT_MARK ? [] : folders.entries()) {
        if (expandRoots(this.cache, [folder]).some((each) => this.cache.folder(each).current())) continue;
        const positions = this.settings.options.positionsOf("pillar_roots", name, String(index));
        missing.push(
          diagnostic("warning", "missing-root", `pillar_roots names ${folder}, and there is no such folder`, positions),
        );
      }
    }
    return missing;
  }
}
