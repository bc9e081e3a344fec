import { posix } from "node:path";
import { type Diagnostic, diagnostic, isError, type Position } from "../base/diagnostics/diagnostic.js";
import { type SourceFile, startOf } from "../base/diagnostics/source.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import { EMPTY_LOOKUP, type Lookup, lookupOf } from "../base/values/lookup.js";
import { EMPTY_MAP, type Key, Opaque, type Value, type ValueMap } from "../base/values/value.js";
import type { OpaqueSpan } from "../jinja/runtime/output.js";
import type { Environment } from "../pillar/environment.js";
import { type SaltCaller, type TemplateContext, type TemplateFiles, withId } from "../template/context.js";
import type { FileLoader, LoadedFile } from "../template/file-loader.js";
import type { RequestMode } from "../template/request-mode.js";
import type { Renderer } from "../template/sls/renderer.js";
import type { Targets, WrittenTarget } from "../template/sls/targets.js";
import { templateVariables } from "../template/sls/variables.js";
import { filesUnder } from "../template/template-files.js";
import type { Faults } from "./faults.js";
import type { FileServer } from "./file-server.js";
import type { FileContent } from "./highstate.js";
import { minionOptions, withFileServer } from "./minion-options.js";
import { keyNotFound } from "./missing-key.js";
import type { StateOptions } from "./options.js";
import { ReadCollector } from "./reads.js";
import type { StateTopMerger } from "./top-files.js";
import { textOf, withSecretKeys } from "./written.js";

/** A minion whose pillar has been compiled. */
export interface StateMinion {
  readonly id: string;
  readonly grains: Lookup | undefined;
  /** All that the minion gets, the host's pillar included. */
  readonly pillar: ValueMap;
  /** True where something unknown may have kept a key out of `pillar`. */
  readonly isPillarPartial: boolean;
  readonly opts: Lookup | undefined;
  readonly salt: SaltCaller | undefined;
  /** The states that its classes name, and the environment that they are in. */
  readonly named: readonly { readonly name: string; positions(): Position[]; readonly chain?: readonly string[] }[];
  readonly environment: string;
  whereSet(path: readonly Key[]): Position | undefined;
}

/** What a tree keeps from one minion to the next. */
export interface StateLoaders {
  readonly server: FileServer;
  readonly options: StateOptions;
  readonly targets: Targets;
  readonly topMerger: StateTopMerger;
  readonly tops: Renderer<undefined>;
  readonly slsFiles: Renderer<undefined>;
  readonly texts: FileLoader<LoadedFile>;
  /** One file for each text, so that `contents` that many minions share is parsed once. */
  inlineSource(text: string): SourceFile;
}

/** What a file template sees beside the minion. */
export interface TemplateVariables {
  readonly variables: ValueMap;
  /** The paths in the pillar that each variable was printed from. */
  readonly variablePaths?: ReadonlyMap<string, readonly (readonly Key[])[]> | undefined;
}

export interface RenderedData {
  readonly data: ValueMap;
  /** True where something unknown may have kept lines out of it. */
  readonly isPartial: boolean;
}

export interface RenderedText extends Pick<LoadedFile, "diagnostics" | "unanswered"> {
  /** Undefined if the template failed. */
  readonly content: FileContent | undefined;
}

type LoadResult = Pick<
  LoadedFile,
  "diagnostics" | "unanswered" | "changes" | "pillarReads" | "failedRead" | "mayReadMore"
>;

/** One minion, and how the files of the state tree look to it. */
export class MinionView {
  readonly server: FileServer;
  readonly options: StateOptions;
  /** The environment that the highstate is confined to, if one was asked for. */
  readonly saltenv: string | undefined;
  readonly slsNames: Set<string> = new Set();
  readonly reads: ReadCollector = new ReadCollector();
  /** As in Salt, what one template changes in its `grains`, `pillar` or `opts` shows in all the later ones. */
  grains: Lookup;
  pillar: ValueMap;
  private opts: Lookup;
  private readonly salt: SaltCaller;
  private rendering = "";

  constructor(
    readonly minion: StateMinion,
    readonly loaders: StateLoaders,
    readonly faults: Faults,
    private readonly mode: RequestMode,
    private readonly tracksReads: boolean,
  ) {
    const { id, opts, salt } = minion;
    this.server = loaders.server;
    this.options = loaders.options;
    this.grains = withId(minion.grains ?? EMPTY_LOOKUP, id);
    this.pillar = minion.pillar;
    this.salt = withFileServer(this.server, salt);
    this.opts = minionOptions({
      id,
      shared: this.options.shared,
      given: opts,
      salt,
      unknown: (name) => this.unknownOption(name),
    });
    this.saltenv = textOf(this.opts.get("saltenv")) || undefined;
  }

  get isForReport(): boolean {
    return this.mode.forReport === true;
  }

  /** Those of a top's targets that match the minion. */
  matching<Target extends WrittenTarget>(all: readonly Target[]): Target[] {
    const { faults, loaders } = this;
    const minion = { id: this.minion.id, grains: this.grains, pillar: lookupOf(this.pillar), opts: this.opts };
    return loaders.targets.candidates(all, minion).filter((target) => {
      const { outcome, diagnostic } = loaders.targets.judge(target, minion);
      if (diagnostic !== undefined && outcome === "unknown") faults.addGap(diagnostic);
      else if (diagnostic !== undefined) faults.add(diagnostic);
      const tests = loaders.targets.testsOf(target, minion).filter(({ section }) => section === "pillar");
      if (this.tracksReads) this.reads.addTests(tests, target, this.pillar);
      faults.mayLackStates ||= outcome === "fails";
      if (outcome === "unknown" || (tests.length > 0 && this.minion.isPillarPartial)) faults.meetUnknownStates();
      return outcome === "matches";
    });
  }

  renderTop(source: SourceFile, environment: Environment): RenderedData {
    return this.renderData(this.loaders.tops, source, environment, "");
  }

  /** `sls` is the name that the file was asked for by. */
  renderSls(source: SourceFile, environment: Environment, sls: string): RenderedData {
    return this.renderData(this.loaders.slsFiles, source, environment, sls);
  }

  /** Renders a file template. Its faults are for the caller to judge, which knows whether the variables are complete. */
  renderText(source: SourceFile, environment: Environment, variables: TemplateVariables): RenderedText {
    const loaded = this.loaders.texts.load(source, () => this.inputs(source, environment, variables), this.mode);
    const { rendering, unanswered } = loaded;
    const diagnostics = this.take(loaded);
    if (loaded.diagnostics.some(isError)) return { diagnostics, unanswered, content: undefined };
    const content: FileContent = {
      kind: "text",
      text: loaded.source.text,
      // `check` never asks for these.
      get spans(): readonly OpaqueSpan[] {
        return rendering?.opaqueSpans() ?? [];
      },
    };
    return { diagnostics, unanswered, content };
  }

  /** Whether a render may have gone another way, had the whole pillar been known. */
  private missesUnknownKey({ pillarReads }: LoadResult): boolean {
    return this.minion.isPillarPartial && pillarReads.some(({ value }) => value === undefined);
  }

  private renderData(
    renderer: Renderer<undefined>,
    source: SourceFile,
    environment: Environment,
    sls: string,
  ): RenderedData {
    const variables = (): ValueMap =>
      templateVariables(sls, environment.name, posix.resolve(this.server.cache.files.root, source.file), EMPTY_MAP);
    const file = renderer.render(source, () => this.inputs(source, environment, { variables: variables() }), this.mode);
    const data = file.secretKeys.length === 0 ? file.data : (withSecretKeys(file.data, file.secretKeys) as ValueMap);
    const isPartial = file.hasUnknownLines || this.missesUnknownKey(file);
    for (const diagnostic of this.take(file, data)) this.faults.add(diagnostic);
    for (const gap of file.unanswered) this.faults.addGap(gap);
    this.faults.mayLackStates ||= file.diagnostics.some(isError);
    if (isPartial) this.faults.meetUnknownStates();
    return { data, isPartial };
  }

  /** Keeps what a render has read and changed, and gives the faults that are certain. */
  private take(outcome: LoadResult, data?: ValueMap): readonly Diagnostic[] {
    const { diagnostics, changes, pillarReads, failedRead } = outcome;
    if (changes.grains !== undefined) this.grains = lookupOf(changes.grains);
    if (changes.opts !== undefined) this.opts = lookupOf(changes.opts);
    this.pillar = changes.pillar ?? this.pillar;
    this.reads.add(pillarReads, data);
    const missesUnknownKey = this.missesUnknownKey(outcome);
    this.faults.mayReadMore ||= outcome.mayReadMore || missesUnknownKey;
    if (missesUnknownKey) return [];
    if (failedRead === undefined) return diagnostics;
    return diagnostics.map((each) =>
      isError(each) ? keyNotFound(this.minion, failedRead.path, each.positions, each.help) : each,
    );
  }

  private inputs(
    { file }: SourceFile,
    { folders }: Environment,
    variables: TemplateVariables,
  ): [TemplateContext, TemplateFiles] {
    const { minion, grains, opts, salt } = this;
    const tracksReads = this.tracksReads || minion.isPillarPartial;
    this.rendering = file;
    const context = {
      minionId: minion.id,
      grains,
      pillar: lookupOf(this.pillar),
      opts,
      salt,
      tracksReads,
      ...variables,
    };
    return [context, filesUnder(this.server.cache, folders, file)];
  }

  /** Throws a `TreeError` unless this is for a report. */
  private unknownOption(name: string): Value {
    const message = `the minion's option "${name}" is not known`;
    const help = `add to the answers file: config.get: [{args: [${name}], returns: ...}]`;
    const gap: Diagnostic = {
      ...diagnostic("error", "salt-function", message, [startOf(this.rendering)], help),
      unanswered: true,
    };
    if (!this.isForReport) throw new TreeError([gap]);
    this.faults.addGap(gap);
    return new Opaque("unknown");
  }
}
