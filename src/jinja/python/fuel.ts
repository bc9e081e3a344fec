import type { Caches } from "../../base/caches.js";
import type { Code } from "../../base/diagnostics/codes.js";
import type { SourceFile } from "../../base/diagnostics/source.js";
import { LIMITS } from "../../base/values/limits.js";
import type { Opaque } from "../../base/values/value.js";

/** A fault that does not know its place yet. The renderer adds the position that it had reached. */
export class Fault {
  constructor(
    readonly code: Code,
    readonly message: string,
    readonly help?: string,
    /** Where the undefined value came to be, if the fault is the use of one. */
    readonly origin?: Spot,
    /** The same, also where the fault is not laid there. */
    readonly missedAt: Spot | undefined = origin,
  ) {}
}

/** Thrown by an operation that has to look at an unknown value. Its result is then unknown too. */
export class UnknownUsed {}

export function fail(message: string, help?: string): never {
  throw new Fault("template", message, help);
}

export function unsupported(what: string, help?: string): never {
  fail(`${what} is not supported`, help);
}

export function exceeded(message: string, help?: string): never {
  throw new Fault("limit-exceeded", message, help);
}

/** Tags, expressions and iterators that may be running inside each other. The stack holds about half as many again. */
const DEEPEST = 900;

/** A point in a template. */
export interface Spot {
  readonly source: SourceFile;
  readonly at: number;
}

/** Why a value is undefined. It is worked out only if a diagnostic needs it. */
export interface Absence {
  readonly message: string;
  readonly help?: string | undefined;
}

/** What a diagnostic needs of an undefined value. */
export interface UndefinedValue {
  readonly spot: Spot;
  readonly explain: (() => Absence) | undefined;
}

/** What operations on values need of the render that they serve. */
export interface RenderMeter {
  steps: number;
  depth: number;
  regexMilliseconds: number;
  /** Set by whatever reads the clock or draws a random number. */
  isVolatile: boolean;
  callsSalt: boolean;
  readonly caches: Caches;
  readonly strictUndefined: boolean;
  readonly hasSecrets: boolean;
  /** For a call that has no answer. In a report it gives an unknown value. Otherwise it throws the fault. */
  noAnswer(fault: Fault): Opaque;
  warn(code: Code, message: string, help: string): void;
  spot(): Spot;
  /** Told when an undefined value is turned into text, or into a list of nothing. */
  printed(value: UndefinedValue): void;
  /** Told of each item or attribute that is taken from a value, since a part of a secret is a secret. */
  tookPart(owner: unknown, part: unknown): void;
  /** The same for a part that was asked for by its key. `rest` is what is left of a path that ends there. */
  lookedUp(owner: unknown, key: unknown, member: unknown, rest?: readonly unknown[]): void;
  /** Told of a list or dict whose entries are about to be gone through. */
  opened(container: unknown): void;
  /** Told when the entries of `source` are put into `target`, which may be a new copy. */
  mergedInto(target: unknown, source: unknown): void;
  /** Told before a list or dict is changed in place. */
  willChange(container: object): void;
}

// This is a parameter in all but form. Passing the meter would add a parameter to every operation on a value, down to
// `equals` and `str`. Rendering is synchronous, and `metered` clears this again, so nothing outlives a render.
let meter: RenderMeter;

export function currentMeter(): RenderMeter {
  return meter;
}

export function metered<Result>(fresh: RenderMeter, work: () => Result): Result {
  const outer = meter;
  meter = fresh;
  try {
    return work();
  } finally {
    meter = outer;
  }
}

/** Work and memory are paid for in steps, so that the one limit bounds both. */
export function spend(steps: number): void {
  meter.steps += steps;
  if (meter.steps > LIMITS.templateSteps) exceeded(`the template takes more than ${LIMITS.templateSteps} steps`);
}

/** Pays for a native pass over text. */
export function scanned(text: string): string {
  spend(text.length >> 4);
  return text;
}

export function descend(): void {
  spend(1);
  if (++meter.depth > DEEPEST) exceeded("the template's calls and expressions are nested too deep");
}

export function ascend(): void {
  meter.depth--;
}

/** For each value met in a walk through nested values. */
export function visit(depth: number): void {
  spend(1);
  if (depth > LIMITS.nesting) exceeded(`a value is nested more than ${LIMITS.nesting} deep, or holds itself`);
}

export function checkTextLength(length: number): void {
  if (length > LIMITS.fileBytes) exceeded(`the template makes more than ${LIMITS.fileBytes >> 20} MiB of text`);
}

export function checkListLength(length: number): void {
  if (length > LIMITS.resultValues) exceeded(`the template makes a list of more than ${LIMITS.resultValues} entries`);
}

export function repeatText(text: string, count: number): string {
  if (count <= 0 || text === "") return "";
  checkTextLength(text.length * count);
  return scanned(text.repeat(count));
}

/** Joins each item's text, and stops as soon as the whole would be too long. */
export function joinText<Item>(items: Iterable<Item>, separator: string, write: (item: Item) => string): string {
  const parts: string[] = [];
  let length = -separator.length;
  for (const item of items) {
    const part = write(item);
    length += separator.length + part.length;
    checkTextLength(length);
    spend(2);
    parts.push(part);
  }
  return scanned(parts.join(separator));
}

/** `String.replace` with a callback, paid for by the match and held to the limit on text. */
export function replaceEach(text: string, pattern: RegExp, write: (match: RegExpExecArray) => string): string {
  return replaceMatches(text, text.matchAll(pattern), write);
}

export function replaceMatches(
  text: string,
  matches: Iterable<RegExpExecArray>,
  write: (match: RegExpExecArray) => string,
): string {
  let result = "";
  let end = 0;
  spend(2 + (text.length >> 4));
  for (const match of matches) {
    spend(16);
    result += text.slice(end, match.index) + write(match);
    end = match.index + match[0].length;
    checkTextLength(result.length);
  }
  return result + text.slice(end);
}
