import { posix } from "node:path";
import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import type { SourceFile } from "../base/diagnostics/source.js";
import { equal } from "../base/values/equality.js";
import { EMPTY_LOOKUP, type Lookup, lookupOf } from "../base/values/lookup.js";
import { EMPTY_MAP, type Key, type Value, type ValueMap } from "../base/values/value.js";
import type { NodeInputs, RequestMode } from "../model/resolution.js";
import type { FileCache } from "../sources/file-cache.js";
import { type TemplateContext, type TemplateFiles, withId } from "../template/context.js";
import type { RenderedFile, Renderer, TemplateInputs } from "../template/sls/renderer.js";
import type { Targets } from "../template/sls/targets.js";
import { templateVariables } from "../template/sls/variables.js";
import { filesUnder } from "../template/template-files.js";
import type { Environment } from "./environment.js";
import { withMasterPaths } from "./master-paths.js";
import type { Environments, Roots } from "./roots.js";
import type { PillarSettings } from "./settings.js";
import type { SlsFile } from "./sls-file.js";
import type { TopMerger } from "./top.js";
import type { TopFile } from "./top-file.js";

/** What a tree keeps from one minion to the next. */
export interface Shared {
  readonly settings: PillarSettings;
  readonly cache: FileCache;
  readonly roots: Roots;
  readonly targets: Targets;
  readonly topMerger: TopMerger;
  readonly tops: Renderer<TopFile>;
  readonly files: Renderer<SlsFile>;
  /** The traps that each rendered file holds by itself. */
  readonly traps: WeakMap<RenderedFile<unknown>, readonly Diagnostic[]>;
}

/** One minion, and how files look to it. */
export class Minion {
  grains: Lookup;
  /** What Salt has before it reads the tree. As in Salt, a file's data never shows in it. */
  pillar: Lookup;
  opts: Lookup;
  readonly environments: Environments;
  /** The files that its templates have imported. */
  readonly imported: Set<string> = new Set();

  /** Throws a `TreeError` if it asks for an environment that the tree lacks. */
  constructor(
    readonly id: string,
    private readonly inputs: NodeInputs,
    private readonly mode: RequestMode,
    readonly shared: Shared,
    /** Whether its templates list what they read from `pillar`, for `check`. */
    private readonly tracksReads: boolean = false,
  ) {
    this.grains = withId(inputs.grains ?? EMPTY_LOOKUP, id);
    this.pillar = inputs.pillar ?? EMPTY_LOOKUP;
    this.environments = shared.roots.environments(inputs.opts);
    this.opts = this.withGrains(this.optsOver(inputs.opts ?? EMPTY_LOOKUP));
  }

  renderTop(source: SourceFile, environment: Environment): RenderedFile<TopFile> {
    const inputs: TemplateInputs = () => this.templateInputs(source, environment, "", EMPTY_MAP);
    return this.takeChanges(this.shared.tops.render(source, inputs, this.mode));
  }

  /** `sls` is the name that the file was asked for by. */
  renderSls(source: SourceFile, environment: Environment, sls: string, defaults: ValueMap): RenderedFile<SlsFile> {
    const inputs: TemplateInputs = () => this.templateInputs(source, environment, sls, defaults);
    return this.takeChanges(this.shared.files.render(source, inputs, this.mode));
  }

  /** The keys that templates have put into `pillar` itself, or changed there. Salt 3008 leaves them in the result. */
  writtenByTemplates(): ValueMap {
    const given = this.inputs.pillar ?? EMPTY_LOOKUP;
    if (this.pillar === given) return EMPTY_MAP;
    const isNew = ([key, value]: [Key, Value]): boolean => {
      const before = given.get(key);
      return before === undefined || !equal(before, value);
    };
    return new Map([...this.pillar.all()].filter(isNew));
  }

  private takeChanges<Content>(rendered: RenderedFile<Content>): RenderedFile<Content> {
    const { grains, pillar, opts } = rendered.changes;
    if (grains !== undefined) this.grains = lookupOf(grains);
    if (pillar !== undefined) this.pillar = lookupOf(pillar);
    if (opts !== undefined) this.opts = this.withGrains(lookupOf(opts));
    return rendered;
  }

  private templateInputs(
    { file }: SourceFile,
    environment: Environment,
    sls: string,
    defaults: ValueMap,
  ): [TemplateContext, TemplateFiles] {
    const { id, grains, pillar, opts, inputs } = this;
    const absolutePath = posix.resolve(this.shared.cache.files.root, file);
    const context = {
      minionId: id,
      grains,
      pillar,
      opts,
      salt: inputs.salt,
      tracksReads: this.tracksReads,
      variables: templateVariables(sls, environment.name, absolutePath, defaults),
    };
    const files = filesUnder(this.shared.cache, environment.folders, file, (read) => this.imported.add(read.file));
    return [context, withMasterPaths(files, this.shared.settings.masterPaths)];
  }

  /** The master's options, with those that Salt sets while it compiles a pillar. */
  private optsOver(given: Lookup): Lookup {
    let own: ValueMap | undefined;
    const ownOptions = (): ValueMap => {
      const { id, environments, shared } = this;
      const { fileRoots } = shared.settings;
      own ??= new Map<Key, Value>([
        ...shared.settings.options.all,
        ["id", id],
        ["minion_id", id],
        ["saltenv", environments.saltenv ?? given.get("saltenv") ?? null],
        ["pillarenv", environments.pillarenv ?? null],
        ["pillar_roots", shared.roots.absolute(environments)],
        // In a pillar, `slsutil.file_exists` and its like look at the states.
        ...(fileRoots.size > 0 ? [["file_roots", shared.roots.onDisk(fileRoots)] as const] : []),
      ]);
      return own;
    };
    return {
      get: (key) => (ownOptions().has(key) ? ownOptions().get(key) : given.get(key)),
      all: () => new Map([...given.all(), ...ownOptions()]),
    };
  }

  /** `opts.grains` are the grains as they are now, with what templates have changed. */
  private withGrains(opts: Lookup): Lookup {
    return {
      get: (key) => (key === "grains" ? this.grains.all() : opts.get(key)),
      all: () => new Map([...opts.all(), ["grains", this.grains.all()]]),
    };
  }
}
