import type { Caches } from "../../base/caches.js";
import type { SourceFile } from "../../base/diagnostics/source.js";
import { isTruthy } from "../../base/values/python.js";
import { isList, type Key, type Value, type ValueMap } from "../../base/values/value.js";
import type { InputSection } from "../../jinja/analysis/analysis.js";
import { currentMeter, spend } from "../../jinja/python/fuel.js";
import type { Dict, PyValue } from "../../jinja/python/objects.js";
import { renderInner } from "../../jinja/render.js";
import { takeBack } from "../../jinja/runtime/changes.js";
import { CopyOnWrite } from "../../jinja/runtime/copy-on-write.js";
import type { EncryptedFile, Language, RenderEnvironment, Tracking } from "../../jinja/runtime/environment.js";
import { parseWith } from "../../jinja/runtime/files.js";
import { LazyDict } from "../../jinja/runtime/lazy-dict.js";
import { ReadLog } from "../../jinja/runtime/read-log.js";
import { reveal } from "../../jinja/runtime/reveal.js";
import { Secrets } from "../../jinja/runtime/secrets.js";
import { Suspects } from "../../jinja/runtime/suspects.js";
import { type Guess, UNKNOWN, Unknowns } from "../../jinja/runtime/unknowns.js";
import { holdsPgp } from "../../secrets/pgp-text.js";
import type { ContextChanges, SaltCaller } from "../context.js";
import { compile } from "../language.js";
import { parseLikeSalt } from "../salt/extension.js";
import { type InnerRendering, needsSalt } from "../salt/functions/scope.js";
import { SaltFunctions } from "../salt/functions.js";
import { markOrdered } from "../salt/ordered-dicts.js";
import { decryptValues } from "../sls/gpg.js";
import { renderJson } from "../sls/json.js";
import { renderersOf } from "../sls/shebang.js";
import { isSopsFile, refuseOtherSopsFormats, sopsFileForTemplate, unopenedOnMinion } from "../sops-file.js";
import { SALT_STYLE, type TemplateStyle } from "../style.js";
import { Inputs, type RenderRequest } from "./inputs.js";
import { type FileSearch, SaltClassSearch, SaltSearch } from "./search.js";

const SALT_NAMES = ["grains", "pillar", "opts", "salt", "ifelse"];
const SALTCLASS_NAMES = ["minion_id", ...SALT_NAMES, "__grains__", "__pillar__", "__opts__", "__salt__"];

const NO_GRAINS = "no grains were given: name a file of them with --grains or --grains-by-node";

/** What is the same for every render of a file. */
export interface FileSetup {
  readonly file: string;
  readonly style: TemplateStyle["name"];
  readonly language: Language;
  readonly caches: Caches;
}

/** One try at a render. There is another if the template needs copies, or if a guess must be changed. */
export interface RenderAttempt extends RenderRequest {
  readonly salt: SaltCaller | undefined;
  readonly copying: boolean;
  readonly guess: Guess;
  readonly tracksReads: boolean;
}

/** The variables and files that one render of a tree's file can reach. */
export class TreeEnvironment implements RenderEnvironment {
  readonly style: TemplateStyle["name"];
  readonly caches: Caches;
  readonly salt: SaltCaller | undefined;
  readonly inputs: Inputs;
  readonly tracking: Tracking;
  changes: ContextChanges = {};
  /** These three are others while `slsutil.renderer` runs a file. */
  language: Language;
  private search: FileSearch;
  private globals: GlobalNames;
  private readonly sections: Partial<Record<InputSection, LazyDict>> = {};
  private readonly decrypted = new Map<SourceFile, EncryptedFile | undefined>();
  private id: string | undefined;

  constructor(
    { file, style, language, caches }: FileSetup,
    private readonly attempt: RenderAttempt,
  ) {
    const { mode, salt, copying, guess, tracksReads } = attempt;
    const inputs = new Inputs(attempt);
    this.style = style;
    this.language = language;
    this.caches = caches;
    this.salt = salt;
    this.inputs = inputs;
    this.tracking = {
      copyOnWrite: new CopyOnWrite(copying),
      secrets: new Secrets(),
      unknowns: new Unknowns(mode.forReport === true, guess),
      readLog: tracksReads ? new ReadLog(inputs.section("pillar")) : undefined,
      suspects: mode.guess && new Suspects((name) => mode.guess?.namesSecret(name) === true),
    };
    const names = style === "saltclass" ? SALTCLASS_NAMES : SALT_NAMES;
    this.globals = { names, variables: undefined, values: new Map() };
    const roots = style === "pillar" ? "pillar roots" : "file roots";
    this.search =
      style === "saltclass"
        ? new SaltClassSearch((path) => inputs.file(path), file)
        : new SaltSearch(
            (path) => inputs.file(path),
            () => inputs.variable("tpldir"),
            roots,
          );
  }

  globalNames(): Iterable<string> {
    const { names, variables } = this.globals;
    return [...names, ...(variables ? Array.from(variables.keys(), String) : this.inputs.variableNames())];
  }

  global(name: string): PyValue | undefined {
    const { values } = this.globals;
    if (!values.has(name)) {
      const variable = this.variable(name);
      values.set(name, variable === undefined ? this.standardGlobal(name) : variable);
    }
    return values.get(name);
  }

  minionId(): string {
    this.id ??= this.inputs.minionId();
    return this.id;
  }

  section(name: InputSection): Dict {
    const known = this.sections[name];
    if (known) return known;
    // Salt has dozens of grains, so with only the id, none can have been given.
    const advise = (keys: number): string | undefined => (name === "grains" && keys <= 1 ? NO_GRAINS : undefined);
    const dict = new LazyDict(this.inputs.section(name), (value) => this.admit(value), advise);
    this.sections[name] = dict;
    if (name === "pillar") this.tracking.readLog?.track(dict, [[]], currentMeter().spot());
    return dict;
  }

  find(name: string, from: SourceFile): SourceFile | undefined {
    return this.search.find(name, from);
  }

  searchAdvice(names: readonly string[], from: SourceFile): string {
    return this.search.advice(names, from);
  }

  moduleVariables(): Iterable<readonly [string, PyValue]> {
    return this.search.moduleVariables();
  }

  decrypt(source: SourceFile): EncryptedFile | undefined {
    if (!this.decrypted.has(source)) this.decrypted.set(source, this.open(source));
    return this.decrypted.get(source);
  }

  admit(value: Value): PyValue {
    const { copyOnWrite, secrets, unknowns } = this.tracking;
    return copyOnWrite.share(reveal(value, secrets, unknowns));
  }

  /** Salt's `compile_template`, as a part of this render: it shares the limits, and what is known of secrets. */
  renderFile(source: SourceFile, inner: InnerRendering): PyValue {
    const encrypted = this.decrypt(source)?.data;
    if (encrypted !== undefined) return this.admit(encrypted);
    if (source.text.trim() === "") return new Map();
    const { jinja, format, gpgOnText, gpgOnValues, leftToSalt } = renderersOf(source, inner, true);
    if (leftToSalt !== undefined) needsSalt(`the renderer ${leftToSalt.lacking}`);
    if (gpgOnText) needsSalt("gpg before another renderer");
    const output = jinja ? this.renderText(source, inner) : undefined;
    if (output?.hasUnknown) return UNKNOWN;
    const text = output ?? source;
    const parsed = format === "text" ? text.text : parseWith(format === "json" ? renderJson : parseLikeSalt, text);
    let data = isTruthy(parsed) || format !== "yaml" ? parsed : new Map();
    if (gpgOnValues && holdsPgp(text.text)) {
      // The keys are no part of what a kept render is found by.
      currentMeter().isVolatile = true;
      data = decryptValues(data, text, this.attempt.mode);
    }
    const value = this.admit(data);
    if (format === "yaml") markOrdered(value);
    if (output?.hasSecret) this.tracking.secrets.add(value);
    this.tracking.suspects?.addAll(this.tracking.suspects.search(value));
    return value;
  }

  /** Salt gives all of a minion's SLS files the same objects, so one file's changes show in the next. */
  finish(): void {
    if (this.style === "saltclass") return;
    const { tracking, attempt } = this;
    const hasChanged = ([held, given]: [PyValue, Value | undefined]): boolean =>
      takeBack(held, given, tracking, 1) !== given;
    for (const [name, dict] of Object.entries(this.sections)) {
      // Only a template that gets copies can have changed what is inside them.
      if (!dict.isWritten && !(attempt.copying && dict.held().some(hasChanged))) continue;
      this.changes = { ...this.changes, [name]: takeBack(dict, dict.lookup.all(), tracking) };
    }
    const variables = new Map<Key, Value>();
    for (const [name, held] of attempt.copying ? this.globals.values : []) {
      const given = this.inputs.variable(name);
      const now = held === undefined || given === undefined ? given : takeBack(held, given, tracking, 1);
      if (now !== given) variables.set(name, now ?? null);
    }
    if (variables.size > 0) this.changes = { ...this.changes, variables };
  }

  private renderText(source: SourceFile, { variables, include }: InnerRendering): ReturnType<typeof renderInner> {
    spend(200 + 4 * source.text.length);
    const { template, language, ending } = compile(source, SALT_STYLE);
    const outer = { language: this.language, search: this.search, globals: this.globals };
    this.language = language;
    this.search = new SaltSearch(include, () => variables.get("tpldir"), "file roots");
    this.globals = { names: SALT_NAMES, variables, values: new Map() };
    try {
      const output = renderInner(template);
      output.literal(ending, source, source.text.length - ending.length);
      return output;
    } finally {
      Object.assign(this, outer);
    }
  }

  private variable(name: string): PyValue | undefined {
    const { variables } = this.globals;
    const given = variables ? variables.get(name) : this.inputs.variable(name);
    if (given === undefined) return undefined;
    const { readLog, suspects } = this.tracking;
    const value = this.admit(given);
    if (this.style !== "saltclass") markOrdered(value);
    const paths = readLog && variables === undefined ? this.inputs.variablePaths(name) : undefined;
    if (isList(paths)) readLog?.track(value, paths as readonly (readonly Key[])[], currentMeter().spot());
    suspects?.stored(name, value);
    suspects?.addAll(suspects.search(value));
    return value;
  }

  private standardGlobal(name: string): PyValue | undefined {
    if (!this.globals.names.includes(name)) return undefined;
    if (name === "minion_id") return this.minionId();
    if (name === "ifelse") return new SaltFunctions(this, "match.ifelse");
    const bare = name.replaceAll("_", "");
    return bare === "salt" ? new SaltFunctions(this, "") : this.section(bare as InputSection);
  }

  private open(source: SourceFile): EncryptedFile | undefined {
    refuseOtherSopsFormats(source);
    if (!isSopsFile(source.text)) return undefined;
    if (this.style === "state") throw unopenedOnMinion(source);
    return sopsFileForTemplate(source, this.inputs.plaintexts(source));
  }
}

interface GlobalNames {
  /** Those that every template of the style has. */
  readonly names: readonly string[];
  /** Undefined for the variables of the context. */
  readonly variables: ValueMap | undefined;
  readonly values: Map<string, PyValue | undefined>;
}
