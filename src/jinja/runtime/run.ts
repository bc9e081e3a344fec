import type { Caches } from "../../base/caches.js";
import type { Code } from "../../base/diagnostics/codes.js";
import { type Diagnostic, diagnostic, faultKey, type Position } from "../../base/diagnostics/diagnostic.js";
import { withoutSecretWords } from "../../base/diagnostics/secret-tag.js";
import type { SourceFile } from "../../base/diagnostics/source.js";
import { TreeError } from "../../base/diagnostics/tree-error.js";
import { LIMITS } from "../../base/values/limits.js";
import { isScalar, type Opaque, type Scalar } from "../../base/values/value.js";
import type { Library } from "../library/library.js";
import {
  exceeded,
  Fault,
  type RenderMeter,
  type Spot,
  spend,
  type UndefinedValue,
  UnknownUsed,
} from "../python/fuel.js";
import type { PyValue } from "../python/objects.js";
import type { Body, Template } from "../syntax/ast.js";
import { rangeAt } from "../syntax/extent.js";
import type { CopyOnWrite } from "./copy-on-write.js";
import type { RenderEnvironment } from "./environment.js";
import type { Module } from "./module.js";
import { Output } from "./output.js";
import type { ReadLog } from "./read-log.js";
import type { Page, Scope } from "./scope.js";
import type { Secrets } from "./secrets.js";
import type { Suspects } from "./suspects.js";
import { PartlyUnknown, UNKNOWN, type Unknowns } from "./unknowns.js";

const MOST_WARNINGS = 100;

/** A macro that walks an unknown tree would otherwise never reach its end. */
const DEEPEST_SPECULATION = 5;

/** Tags run files and blocks, and those run tags. The run holds this, so that neither side imports the other. */
export interface Interpreter {
  /** Gives the file that the body extends. */
  file(run: Run, page: Page, body: Body, scope: Scope, output: Output): SourceFile | undefined;
  block(run: Run, page: Page, body: Body, scope: Scope, outer: Scope, output: Output): void;
}

/** A fault of something that is only tried, and so may never happen. Anything else is a bug, or a signal to the environment. */
function isTemplateFault(error: unknown): boolean {
  return error instanceof Fault || error instanceof TreeError || error instanceof UnknownUsed;
}

/** The state of one render. */
export class Run implements RenderMeter {
  steps = 0;
  depth = 0;
  regexMilliseconds = 0;
  isVolatile = false;
  callsSalt = false;
  /** With `source`, the place that a fault is laid to. */
  at = 0;
  /** Above zero inside a condition, a loop's items, a test or `default`, where an undefined value earns no warning. */
  quiet = 0;
  /** Above zero in code that may or may not run, because that depends on an unknown value. */
  speculation = 0;
  /** What the last macro wrote, so that printing it can keep its positions. */
  lastCall: Output | undefined;
  /** The lists and dicts that the operation now running has changed, while there are secrets. */
  changed: PyValue[] | undefined;
  readonly caches: Caches;
  readonly output: Output;
  readonly copyOnWrite: CopyOnWrite;
  readonly readLog: ReadLog | undefined;
  readonly suspects: Suspects | undefined;
  readonly secrets: Secrets;
  readonly unknowns: Unknowns;
  readonly warnings: Diagnostic[] = [];
  readonly unanswered: Map<string, Diagnostic> = new Map();
  /** Files imported without context, each of which runs once. */
  modules: Map<SourceFile, Module> = new Map();
  /** The files that have run. */
  readonly templates: Set<Template> = new Set();
  /** The literal names of files that a tag has looked for. */
  readonly followedNames: Set<Scalar> = new Set();
  /** The tags and calls that led to the current place, from the outermost. */
  private readonly callers: Spot[] = [];
  /** The spot of each `undefined-variable` warning. */
  private readonly warned = new Map<string, Diagnostic>();

  constructor(
    readonly environment: RenderEnvironment,
    readonly interpreter: Interpreter,
    public source: SourceFile,
  ) {
    this.caches = environment.caches;
    this.output = new Output(source);
    const { tracking } = environment;
    this.copyOnWrite = tracking.copyOnWrite;
    this.secrets = tracking.secrets;
    this.unknowns = tracking.unknowns;
    this.readLog = tracking.readLog;
    this.suspects = tracking.suspects;
  }

  get library(): Library {
    return this.environment.language.library;
  }

  get strictUndefined(): boolean {
    return this.environment.language.strictUndefined;
  }

  get hasSecrets(): boolean {
    return this.secrets.any;
  }

  spot(): Spot {
    return { source: this.source, at: this.at };
  }

  /** The current place, then the tag in the first file that led to it, if that is another file. */
  positions(): Position[] {
    const here = rangeAt(this.source, this.at);
    const origin = this.callers.findLast(({ source }) => source === this.callers[0]?.source);
    if (origin === undefined || origin.source === this.source) return [here];
    return [here, { ...rangeAt(origin.source, origin.at), label: "reached from here" }];
  }

  errorOf({ code, message, help, origin }: Fault): Diagnostic {
    const positions = origin === undefined ? this.positions() : this.fromOrigin(origin, "used here", this.positions());
    return this.withoutSecrets(diagnostic("error", code, message, positions, help), origin ?? this.spot());
  }

  /** Runs the body of a macro, a block or another file. */
  within<Result>(source: SourceFile, work: () => Result): Result {
    const caller = this.spot();
    if (this.callers.push(caller) > LIMITS.nesting) {
      exceeded(`macros and includes are nested more than ${LIMITS.nesting} deep`, "does one call itself without end?");
    }
    spend(10);
    const { quiet } = this;
    this.source = source;
    this.quiet = 0;
    const result = work();
    this.quiet = quiet;
    this.callers.pop();
    this.source = caller.source;
    this.at = caller.at;
    return result;
  }

  /** What a macro or a block has written, as the value of the expression being evaluated. */
  textValue(output: Output): PyValue {
    this.lastCall = output;
    this.secrets.touched ||= output.hasSecret;
    if (output.suspectName !== undefined) this.suspects?.derive(output.suspectName, output.text);
    return output.hasUnknown ? new PartlyUnknown(output) : output.text;
  }

  /** Runs code that the real answer might never reach, to learn what it would change. Its faults are not reported. */
  speculate(work: () => void): void {
    this.unknowns.skippedCode = true;
    if (this.speculation >= DEEPEST_SPECULATION) return;
    const { speculation } = this;
    this.speculation++;
    this.recover(work, isTemplateFault);
    this.speculation = speculation;
  }

  /** Runs one tag of a render that has unknown values. Gives false if it broke off for a reason that is not reported. */
  attempt(work: () => void): boolean {
    return this.recover(work, (error) => {
      if (this.speculation === 0) return error instanceof UnknownUsed;
      // Going on after a limit would only meet it again.
      return isTemplateFault(error) && !(error instanceof Fault && error.code === "limit-exceeded");
    });
  }

  noAnswer(fault: Fault): Opaque {
    const error: Diagnostic = { ...this.errorOf(fault), unanswered: true };
    if (!this.unknowns.tolerated) throw new TreeError([error]);
    spend(100);
    this.callsSalt = true;
    this.unknowns.any = true;
    this.unanswered.set(faultKey(error), error);
    return UNKNOWN;
  }

  warn(code: Code, message: string, help: string): void {
    if (this.speculation > 0 || this.warnings.length >= MOST_WARNINGS) return;
    this.warnings.push(diagnostic("warning", code, message, this.positions(), help));
  }

  printed({ explain, spot }: UndefinedValue): void {
    if (this.quiet > 0 || this.speculation > 0) return;
    if (explain === undefined || this.warnings.length >= MOST_WARNINGS) return;
    const key = `${spot.at} ${spot.source.file}`;
    spend(4);
    if (this.warned.has(key)) return;
    const { message, help } = explain();
    const positions = this.fromOrigin(spot, "turned into text here", [rangeAt(this.source, this.at)]);
    const warning = diagnostic("warning", "undefined-variable", message, positions, help);
    const shown = this.withoutSecrets(warning, spot);
    this.warned.set(key, shown);
    this.warnings.push(shown);
  }

  /** Takes back all but the first `count`, so that each can be given again. */
  forgetWarnings(count: number): void {
    const forgotten = this.warnings.splice(count);
    for (const [key, warning] of this.warned) if (forgotten.includes(warning)) this.warned.delete(key);
  }

  tookPart(owner: PyValue, part: PyValue | undefined): void {
    if (part === undefined) return;
    this.secrets.tookPart(owner, part);
    this.suspects?.tookPart(owner, part);
  }

  lookedUp(owner: PyValue, key: PyValue, member: PyValue | undefined, rest: readonly PyValue[] = []): void {
    this.tookPart(owner, member);
    if (typeof key === "string" && member !== undefined) this.suspects?.gotUnder(key, member);
    if (this.readLog === undefined || this.speculation > 0 || (typeof key !== "string" && typeof key !== "number"))
      return;
    // The path of a read is shown in a message.
    if ([key, ...rest].some((each) => this.secrets.has(each))) return;
    this.readLog.lookedUp(owner, key, member, this.spot(), rest.filter(isScalar));
  }

  opened(container: PyValue): void {
    // The keys of the entries become paths, which a message may show.
    const hasSecretKey =
      this.readLog &&
      this.hasSecrets &&
      container instanceof Map &&
      [...container.keys()].some((key) => this.secrets.has(key));
    if (hasSecretKey) this.readLog?.usedWhole(container);
    else this.readLog?.opened(container, this.spot());
    if (this.suspects === undefined || !(container instanceof Map)) return;
    for (const [key, member] of container) if (typeof key === "string") this.suspects.gotUnder(key, member);
  }

  mergedInto(target: PyValue, source: PyValue): void {
    this.readLog?.mergedInto(target, source);
  }

  willChange(container: object): void {
    this.copyOnWrite.willChange(container);
    this.changed?.push(container as PyValue);
    if (this.speculation > 0) this.unknowns.spoil(container as PyValue);
  }

  /** Help may quote any value of the render, or something computed from one. */
  private withoutSecrets(fault: Diagnostic, { source, at }: Spot): Diagnostic {
    const isRisky = this.hasSecrets && fault.help !== undefined;
    const help = "the details are left out, as the template has read a secret";
    return withoutSecretWords(isRisky ? { ...fault, help } : fault, source, at);
  }

  /** Where an undefined value came to be, then where it was used if that is another line. */
  private fromOrigin(spot: Spot, label: string, [use, ...rest]: readonly Position[]): Position[] {
    const origin = rangeAt(spot.source, spot.at);
    const elsewhere = use !== undefined && (origin.file !== use.file || origin.line !== use.line);
    return elsewhere ? [origin, { ...use, label }, ...rest] : [origin, ...rest];
  }

  private recover(work: () => void, isForgiven: (error: unknown) => boolean): boolean {
    const { depth, quiet, source, at } = this;
    const callers = this.callers.length;
    try {
      work();
      return true;
    } catch (error) {
      if (!isForgiven(error)) throw error;
      this.unknowns.skippedCode = true;
      Object.assign(this, { depth, quiet, source, at });
      this.callers.length = callers;
      return false;
    }
  }
}
