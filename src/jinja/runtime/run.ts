import type { Caches } from "../../cache/caches.js";
import { type Diagnostic, diagnostic, type Position } from "../../diagnostics/diagnostic.js";
import type { SourceFile } from "../../diagnostics/source.js";
import { LIMITS } from "../../values/limits.js";
import type { Library } from "../library/library.js";
import { exceeded, type Fault, type Meter, type Place, spend } from "../python/fuel.js";
import type { PyValue } from "../python/objects.js";
import type { Undefined } from "../python/undefined.js";
import type { CopyOnWrite } from "./copy-on-write.js";
import type { Module } from "./module.js";
import type { Output } from "./output.js";

/** What the host gives one render. */
export interface Environment {
  readonly caches: Caches;
  readonly library: Library;
  readonly copyOnWrite: CopyOnWrite;
  readonly globalNames: readonly string[];
  global(name: string): PyValue | undefined;
  /** The file that `name` means in a tag of `from`. */
  find(name: string, from: SourceFile): SourceFile | undefined;
}

const MOST_WARNINGS = 100;

/** The state of one render. */
export class Run implements Meter {
  steps = 0;
  depth = 0;
  regexMilliseconds = 0;
  volatile = false;
  /** With `source`, the place that a fault is laid to. */
  at = 0;
  /** Above zero inside a condition, a loop's items, a test or `default`, where an undefined value earns no warning. */
  quiet = 0;
  /** What the last macro wrote, so that printing it can keep its positions. */
  lastCall: Output | undefined;
  readonly warnings: Diagnostic[] = [];
  /** Files imported without context, each of which runs once. */
  readonly modules: Map<SourceFile, Module> = new Map();
  /** The tags and calls that led to the current place, from the outermost. */
  private readonly callers: Place[] = [];
  private readonly warned = new Set<string>();

  constructor(
    readonly environment: Environment,
    public source: SourceFile,
  ) {}

  get caches(): Caches {
    return this.environment.caches;
  }

  noAnswer(fault: Fault): never {
    throw fault;
  }

  place(): Place {
    return { source: this.source, at: this.at };
  }

  /** The current place, then the tag in the first file that led to it, if that is another file. */
  positions(): Position[] {
    const here = this.source.position(this.at);
    const origin = this.callers.findLast(({ source }) => source === this.callers[0]?.source);
    if (origin === undefined || origin.source === this.source) return [here];
    return [here, { ...origin.source.position(origin.at), label: "reached from here" }];
  }

  /** Runs the body of a macro, a block or another file. */
  within<Result>(source: SourceFile, work: () => Result): Result {
    const caller = this.place();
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
    ({ source: this.source, at: this.at } = caller);
    return result;
  }

  printed({ explain, place }: Undefined): void {
    if (this.quiet > 0 || explain === undefined || this.warnings.length >= MOST_WARNINGS) return;
    const key = `${place.at} ${place.source.file}`;
    spend(4);
    if (this.warned.has(key)) return;
    this.warned.add(key);
    const { message, help } = explain();
    const [origin, use] = [place.source.position(place.at), this.source.position(this.at)];
    const elsewhere = origin.file !== use.file || origin.line !== use.line;
    const positions = elsewhere ? [origin, { ...use, label: "turned into text here" }] : [origin];
    this.warnings.push(diagnostic("warning", "undefined-variable", message, positions, help));
  }

  willChange(container: object): void {
    this.environment.copyOnWrite.willChange(container);
  }
}
