import type { Position } from "../../base/diagnostics/diagnostic.js";
import type { Value } from "../../base/values/value.js";
import { currentMeter } from "../python/fuel.js";
import { Markup, PythonObject, type PyValue } from "../python/objects.js";
import { rangeAt } from "../syntax/extent.js";
import { LazyDict } from "./lazy-dict.js";

/** A value that a template held under a name that suggests a secret, or that it built from such a value. */
export interface Suspect {
  readonly name: string;
  readonly value: Value;
  readonly position: Position;
  /** True for the text that a `{{ }}` wrote. The position is then that of the tag. */
  readonly isPrinted: boolean;
}

/** A text or a number, with the name that makes it suspect. */
export type NamedValue = readonly [name: string, value: string | number];

/** In a template these hold the key of some dict far more often than a cryptographic one. */
const PLAIN_VARIABLE = /^(?:\w+_)?keys?$/;
const CRYPTOGRAPHIC_KEY = /api|access|auth|priv|secret|licen[sc]e|ssh|ssl|tls|crypt|sign/;

/** Goes through a value and all that it holds, each with the nearest key above it that `isName` passes. */
function* partsOf(
  root: PyValue,
  rootName: string | undefined,
  isName: (key: string) => boolean,
): Generator<[PyValue, string | undefined]> {
  const pending: [PyValue, string | undefined][] = [[root, rootName]];
  const seen = new Set<PyValue>();
  for (let part = pending.pop(); part !== undefined; part = pending.pop()) {
    const [value, name] = part;
    yield part;
    // Looking into the whole of the pillar or the grains would make the render depend on all of it.
    if (typeof value !== "object" || value instanceof LazyDict || seen.has(value)) continue;
    seen.add(value);
    if (value instanceof Map) {
      for (const [key, item] of value) pending.push([item, typeof key === "string" && isName(key) ? key : name]);
    } else if (Array.isArray(value) || value instanceof PythonObject) {
      for (const item of Array.isArray(value) ? value : value.contents()) pending.push([item, name]);
    }
  }
}

/**
 * Follows the values that are only named like secrets through one render, for a report that hides by a guess.
 * Unlike `Secrets` it only watches: it marks no text, changes no message, and costs no steps.
 */
export class Suspects {
  readonly all: Suspect[] = [];
  /** A string has no identity, so a value that equals a suspect counts as one. */
  private readonly names = new Map<PyValue, string>();
  private readonly printedTags = new Set<string>();

  constructor(readonly namesSecret: (name: string) => boolean) {}

  /** Each text and number in `root` that lies under a name which suggests a secret. `name` is that of the whole. */
  search(root: PyValue, name?: string): NamedValue[] {
    const rootName = name !== undefined && this.namesSecret(name) ? name : undefined;
    const named: NamedValue[] = [];
    for (const [value, nearest] of partsOf(root, rootName, this.namesSecret)) {
      if (nearest !== undefined && (typeof value === "string" || typeof value === "number"))
        named.push([nearest, value]);
    }
    return named;
  }

  addAll(named: readonly NamedValue[]): void {
    for (const [name, value] of named) this.add(name, value);
  }

  /** The template has got `value` by a key, or under the name of a function. */
  gotUnder(name: string, value: PyValue): void {
    if (this.namesSecret(name)) this.addAll(this.search(value, name));
  }

  stored(variable: string, value: PyValue): void {
    if (!PLAIN_VARIABLE.test(variable) || CRYPTOGRAPHIC_KEY.test(variable)) this.gotUnder(variable, value);
  }

  /** `result` was computed from the operands, and from all that they hold. */
  computed(operands: readonly PyValue[], result: PyValue): void {
    const isText = typeof result === "string" || result instanceof Markup;
    // Data that was made from other data is mostly innocent, and still has its keys.
    const name = isText ? this.nameWithin(operands) : this.nameAmong(operands);
    if (name !== undefined) this.derive(name, result);
  }

  /** `result` is a part of `owner`, or one of its methods. */
  tookPart(owner: PyValue, result: PyValue): void {
    const name = this.nameAmong([owner]);
    if (name !== undefined) this.derive(name, result);
  }

  /** The tag that is running has written `text` for `value`. Gives the name, if that is a suspect. */
  printed(value: PyValue, text: string): string | undefined {
    const name = this.nameWithin([value]);
    const { source, at } = currentMeter().spot();
    const identity = `${source.file}\0${at}\0${text}`;
    if (name === undefined || text === "" || this.printedTags.has(identity)) return name;
    this.printedTags.add(identity);
    this.all.push({ name, value: text, position: rangeAt(source, at), isPrinted: true });
    return name;
  }

  derive(name: string, result: PyValue): void {
    if (result instanceof PythonObject && !(result instanceof Markup)) this.names.set(result, name);
    for (const part of Array.isArray(result) ? result : [result]) {
      const text = part instanceof Markup ? part.value : part;
      if (typeof text === "string") this.add(name, text);
    }
  }

  private add(name: string, value: string | number): void {
    if (value === "" || this.names.has(value)) return;
    this.names.set(value, name);
    const { source, at } = currentMeter().spot();
    this.all.push({ name, value, position: rangeAt(source, at), isPrinted: false });
  }

  private nameAmong(values: readonly PyValue[]): string | undefined {
    for (const value of values) {
      const name = this.names.get(value instanceof Markup ? value.value : value);
      if (name !== undefined) return name;
    }
    return undefined;
  }

  private nameWithin(values: readonly PyValue[]): string | undefined {
    for (const [value, name] of partsOf([...values], undefined, this.namesSecret)) {
      // A small number equals too many others to tell of the whole that holds it.
      const known = typeof value === "string" ? (this.names.get(value) ?? name) : undefined;
      if (known !== undefined) return known;
    }
    return this.nameAmong(values);
  }
}
