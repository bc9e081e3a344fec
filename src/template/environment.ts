import type { Caches } from "../base/caches.js";
import type { SourceFile } from "../base/diagnostics/source.js";
import type { Value, ValueMap } from "../base/values/value.js";
import type { InputSection } from "../jinja/analysis/analysis.js";
import type { Dict, PyValue } from "../jinja/python/objects.js";
import { CopyOnWrite, copyData } from "../jinja/runtime/copy-on-write.js";
import type { EncryptedFile, Environment, Language } from "../jinja/runtime/environment.js";
import { LazyDict } from "../jinja/runtime/lazy-dict.js";
import { ReadLog } from "../jinja/runtime/read-log.js";
import { reveal } from "../jinja/runtime/reveal.js";
import { Secrets } from "../jinja/runtime/secrets.js";
import { type Guess, Unknowns } from "../jinja/runtime/unknowns.js";
import type { ContextChanges, SaltCaller, TemplateContext, TemplateFiles } from "./context.js";
import { Inputs } from "./inputs.js";
import type { RequestMode } from "./request-mode.js";
import { SaltFunctions } from "./salt/functions.js";
import { type FileSearch, SaltClassSearch, SaltSearch } from "./search.js";
import { isSopsFile, refuseOtherSopsFormats, sopsFileForTemplate, unopenedOnMinion } from "./sops-file.js";
import type { TemplateStyle } from "./style.js";

const SALT_NAMES = ["grains", "pillar", "opts", "salt", "ifelse"];

const GLOBAL_NAMES: Readonly<Record<TemplateStyle["name"], readonly string[]>> = {
  saltclass: ["minion_id", ...SALT_NAMES, "__grains__", "__pillar__", "__opts__", "__salt__"],
  pillar: SALT_NAMES,
  state: SALT_NAMES,
};

/** What is the same for every render of a file. */
export interface FileSetup {
  readonly file: string;
  readonly style: TemplateStyle["name"];
  readonly language: Language;
  readonly caches: Caches;
}

/** One try at a render. There is another if the template needs copies, or if a guess must be changed. */
export interface Attempt {
  readonly context: TemplateContext;
  readonly files: TemplateFiles;
  readonly mode: RequestMode;
  readonly salt: SaltCaller | undefined;
  readonly copying: boolean;
  readonly guess: Guess;
}

/** The variables and files that one render of a tree's file can reach. */
export class TreeEnvironment implements Environment {
  readonly style: TemplateStyle["name"];
  readonly language: Language;
  readonly caches: Caches;
  readonly salt: SaltCaller | undefined;
  readonly inputs: Inputs;
  readonly copyOnWrite: CopyOnWrite;
  readonly secrets: Secrets = new Secrets();
  readonly unknowns: Unknowns;
  readonly readLog: ReadLog | undefined;
  changes: ContextChanges = {};
  private readonly copying: boolean;
  private readonly context: TemplateContext;
  private readonly names: readonly string[];
  private readonly search: FileSearch;
  private readonly sections: Partial<Record<InputSection, LazyDict>> = {};
  private readonly globals = new Map<string, PyValue | undefined>();
  private readonly decrypted = new Map<SourceFile, EncryptedFile | undefined>();
  private id: string | undefined;

  constructor({ file, style, language, caches }: FileSetup, attempt: Attempt) {
    const { context, mode, salt, copying, guess } = attempt;
    this.style = style;
    this.language = language;
    this.caches = caches;
    this.salt = salt;
    this.context = context;
    this.copying = copying;
    this.names = GLOBAL_NAMES[style];
    this.inputs = new Inputs(attempt);
    this.copyOnWrite = new CopyOnWrite(copying);
    this.unknowns = new Unknowns(mode.forReport === true || context.toleratesUnknown === true, guess);
    this.readLog = context.tracksReads ? new ReadLog() : undefined;
    this.search = style === "saltclass" ? new SaltClassSearch(this.inputs, file) : new SaltSearch(this.inputs, style);
  }

  searchAdvice(names: readonly string[], from: SourceFile): string {
    return this.search.advice(names, from);
  }

  decrypt(source: SourceFile): EncryptedFile | undefined {
    if (!this.decrypted.has(source)) this.decrypted.set(source, this.open(source));
    return this.decrypted.get(source);
  }

  admit(value: Value): PyValue {
    return this.copyOnWrite.share(reveal(value, this.secrets, this.unknowns));
  }

  globalNames(): Iterable<string> {
    return [...this.names, ...this.inputs.variableNames()];
  }

  global(name: string): PyValue | undefined {
    if (!this.globals.has(name)) {
      const variable = this.inputs.variable(name);
      this.globals.set(name, variable === undefined ? this.standardGlobal(name) : this.admit(variable));
    }
    return this.globals.get(name);
  }

  minionId(): string {
    this.id ??= this.inputs.minionId();
    return this.id;
  }

  section(name: InputSection): Dict {
    const known = this.sections[name];
    if (known) return known;
    const dict = new LazyDict(this.inputs.section(name), (value) => this.admit(value));
    this.sections[name] = dict;
    if (name === "pillar") this.readLog?.track(dict, this.context.pillar);
    return dict;
  }

  find(name: string, from: SourceFile): SourceFile | undefined {
    return this.search.find(name, from);
  }

  moduleVariables(): Iterable<readonly [string, PyValue]> {
    return this.search.moduleVariables();
  }

  /** Salt gives all of a minion's SLS files the same `grains` and `pillar`, so one file's changes show in the next. */
  finish(): void {
    for (const name of this.style !== "saltclass" ? (["grains", "pillar"] as const) : []) {
      const dict = this.sections[name];
      // Only a template that gets copies can have changed what is inside them.
      if (dict === undefined || !(dict.isWritten || this.copying)) continue;
      this.changes = { ...this.changes, [name]: copyData(dict) as ValueMap };
    }
  }

  private standardGlobal(name: string): PyValue | undefined {
    if (!this.names.includes(name)) return undefined;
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
