import { posix } from "node:path";
import { type Diagnostic, diagnostic } from "../base/diagnostics/diagnostic.js";
import { diagnosticsOf, fault, TreeError } from "../base/diagnostics/tree-error.js";
import { EMPTY_MAP } from "../base/values/value.js";
import { type Document, emptyDocument } from "../classes/document/document.js";
import { canonicalName } from "../classes/walk/class-index.js";
import type { ClassNaming } from "../classes/walk/class-name.js";
import type { LoadContext } from "../classes/walk/loader.js";
import type { Nodes } from "../classes/walk/node-index.js";
import type { NodeDefinition, Review, Tree } from "../model/tree.js";
import { ENVIRONMENT_MARK } from "../sources/environment-mark.js";
import type { FileCache } from "../sources/file-cache.js";
import type { TreeFile } from "../sources/files.js";
import { Renderer } from "../template/sls/renderer.js";
import { Targets } from "../template/sls/targets.js";
import { TOP_FILE } from "./environment.js";
import { Minion, type Shared } from "./minion.js";
import { PillarResolution } from "./resolution.js";
import { PillarReview } from "./review.js";
import { qualifiedName, Roots } from "./roots.js";
import type { PillarSettings } from "./settings.js";
import { readSlsFile } from "./sls-file.js";
import { SlsIndex } from "./sls-index.js";
import { TopMerger } from "./top.js";
import { readTopFile } from "./top-file.js";
import { includedNames, Walk } from "./walk.js";

/** A minion has no file, so the fleet is whatever ids the caller gives. */
const NO_NODES: Nodes = { ids: () => [], filesOf: () => [], suggest: () => undefined };

/** `load` gives each name as it has resolved it. */
const NAMING: ClassNaming = { absolute: (written) => written, glob: () => undefined, canonical: canonicalName };

/** A plain pillar: top files, and the SLS files that they give to minions. Reports treat those as classes. */
export class PillarTree implements Tree {
  readonly classes: SlsIndex;
  readonly naming: ClassNaming = NAMING;
  readonly roots: Roots;
  private readonly shared: Shared;

  constructor(
    readonly cache: FileCache,
    readonly settings: PillarSettings,
    requestedEnvironment: string | undefined,
  ) {
    const { caches } = cache;
    this.roots = new Roots(cache, settings, requestedEnvironment);
    this.classes = new SlsIndex(cache, this.roots);
    this.shared = {
      settings,
      cache,
      roots: this.roots,
      targets: new Targets(caches),
      topMerger: new TopMerger(),
      tops: new Renderer(readTopFile, settings.topStyle, caches),
      files: new Renderer(readSlsFile, settings.slsStyle, caches),
    };
  }

  /** Salt would give every minion an empty pillar. */
  requireFolders(): void {
    const { roots, written } = this.settings;
    if (roots.has(ENVIRONMENT_MARK)) return;
    const folders = [...roots.values()].flat();
    if (folders.some((folder) => this.cache.read(posix.join(folder, TOP_FILE)))) return;
    const { root } = this.cache.files;
    if (written.has("pillar_roots")) {
      const message = `${root} is not a plain pillar: no folder of pillar_roots has a ${TOP_FILE}`;
      throw fault(
        "tree-not-found",
        message,
        this.settings.positionsOf("pillar_roots"),
        "relative folders start from this file",
      );
    }
    const [folder = "."] = folders;
    const listing = this.cache.folder(folder).current();
    if (listing instanceof TreeError) throw listing;
    const reason = listing === undefined ? "there is no such folder" : `it has no ${TOP_FILE}`;
    const help = "if each environment has a folder, set pillar_roots in pillarclass.yml";
    throw fault("tree-not-found", `${folder === "." ? root : folder} is not a plain pillar: ${reason}`, [], help);
  }

  nodes(): Nodes {
    return NO_NODES;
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

  load({ path }: TreeFile, { template, mode }: LoadContext): Document {
    try {
      const { grains, pillar, salt } = template;
      const minion = new Minion("minion.example.com", { grains, pillar, salt }, mode, this.shared);
      const { environments } = minion;
      for (const environment of environments.byName.values()) {
        const found = environment.at(path);
        if (found === undefined) continue;
        const { content, diagnostics } = minion.renderSls(found.source, environment, found.name, EMPTY_MAP);
        const classes = content.includes.flatMap(({ name }) =>
          [...new Set(includedNames(name.written, found.name, found, environment))].map((included) => ({
            ...name,
            value: qualifiedName(environments, environment.name, included),
          })),
        );
        return { ...emptyDocument(path, diagnostics), classes };
      }
      return emptyDocument(path);
    } catch (error) {
      return emptyDocument(path, diagnosticsOf(error));
    }
  }

  missingClassLevel(): "error" {
    return "error";
  }

  startReview(): Review {
    return new PillarReview(this.shared);
  }

  private definition(id: string, follow: (walk: Walk) => void): NodeDefinition {
    return {
      begin: (context) => {
        for (const found of this.missingFolders()) context.findings.add(found, []);
        const walk = new Walk(new Minion(id, context.inputs, context.mode, this.shared), context.findings);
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
        if (this.cache.folder(folder).current() !== undefined) continue;
        const positions = this.settings.positionsOf("pillar_roots", name, String(index));
        missing.push(
          diagnostic(
            "warning",
            "invalid-config",
            `pillar_roots names ${folder}, and there is no such folder`,
            positions,
          ),
        );
      }
    }
    return missing;
  }
}
