import { posix } from "node:path";
import type { SourceFile } from "../../diagnostics/source.js";
import type { NodeInputs, RequestMode } from "../../hierarchy/resolution.js";
import { timedCaller, withId } from "../../hierarchy/template-context.js";
import type { FileCache } from "../../sources/file-cache.js";
import type { TemplateContext, TemplateFiles } from "../../template/context.js";
import { type Lookup, lookupOf } from "../../values/lookup.js";
import { EMPTY_MAP, type Key, type Value, type ValueMap } from "../../values/value.js";
import type { Environment } from "./environment.js";
import type { RenderedFile, Renderer } from "./renderer.js";
import type { Environments, Roots } from "./roots.js";
import type { PillarSettings } from "./settings.js";
import type { SlsFile } from "./sls-file.js";
import type { Targets } from "./targets.js";
import type { TopMerger } from "./top.js";
import type { TopFile } from "./top-file.js";
import { templateVariables } from "./variables.js";

/** What a tree keeps from one minion to the next. */
export interface Shared {
  readonly settings: PillarSettings;
  readonly cache: FileCache;
  readonly roots: Roots;
  readonly targets: Targets;
  readonly topMerger: TopMerger;
  readonly tops: Renderer<TopFile>;
  readonly files: Renderer<SlsFile>;
}

const NOTHING = lookupOf(EMPTY_MAP);

/** One minion, and how files look to it. */
export class Minion {
  readonly grains: Lookup;
  /** What Salt has before it reads the tree. As in Salt, no SLS file sees what another one sets. */
  readonly pillar: Lookup;
  readonly opts: Lookup;
  readonly environments: Environments;
  /** The files that its templates have imported. */
  readonly imported: Set<string> = new Set();

  /** Throws a `TreeError` if it asks for an environment that the tree lacks. */
  constructor(
    readonly id: string,
    private readonly inputs: NodeInputs,
    private readonly mode: RequestMode,
    readonly shared: Shared,
  ) {
    this.grains = withId(inputs.grains ?? NOTHING, id);
    this.pillar = inputs.pillar ?? NOTHING;
    this.environments = shared.roots.environments(inputs.opts);
    this.opts = this.optsOver(inputs.opts ?? NOTHING);
  }

  renderTop(source: SourceFile, environment: Environment): RenderedFile<TopFile> {
    return this.shared.tops.render(source, () => this.templateInputs(source, environment, "", EMPTY_MAP), this.mode);
  }

  /** `sls` is the name that the file was asked for by. */
  renderSls(source: SourceFile, environment: Environment, sls: string, defaults: ValueMap): RenderedFile<SlsFile> {
    return this.shared.files.render(source, () => this.templateInputs(source, environment, sls, defaults), this.mode);
  }

  private templateInputs(
    { file }: SourceFile,
    environment: Environment,
    sls: string,
    defaults: ValueMap,
  ): [TemplateContext, TemplateFiles] {
    const { id, grains, pillar, opts, inputs, mode } = this;
    const absolutePath = posix.resolve(this.shared.cache.files.root, file);
    const context = {
      minionId: id,
      grains,
      pillar,
      opts,
      salt: inputs.salt && timedCaller(inputs.salt, mode.profile),
      toleratesUnknown: mode.forReport,
      variables: templateVariables(sls, environment.name, absolutePath, defaults),
    };
    const include = (path: string): SourceFile | undefined => {
      const source = environment.imported(path, file);
      if (source !== undefined) this.imported.add(source.file);
      return source;
    };
    return [context, { include }];
  }

  /** The master's options, with those that Salt sets while it compiles a pillar. */
  private optsOver(given: Lookup): Lookup {
    let own: ValueMap | undefined;
    const ownOptions = (): ValueMap => {
      const { id, environments, shared } = this;
      own ??= new Map<Key, Value>([
        ...shared.settings.written,
        ["id", id],
        ["minion_id", id],
        ["saltenv", environments.saltenv],
        ["pillarenv", environments.pillarenv ?? null],
        ["pillar_roots", shared.roots.absolute(environments)],
      ]);
      return own;
    };
    return {
      get: (key) =>
        key === "grains" ? this.grains.all() : ownOptions().has(key) ? ownOptions().get(key) : given.get(key),
      all: () => new Map([...given.all(), ...ownOptions(), ["grains", this.grains.all()]]),
    };
  }
}
