import type { Lookup } from "../../base/values/lookup.js";
import type { Key, Value } from "../../base/values/value.js";
import type { PyValue } from "../python/objects.js";

/** A template's own view of a `Lookup`. It fetches single keys for as long as it can, and the whole map only when it must. */
export class LazyDict extends Map<PyValue, PyValue> {
  /** Whether the template has set or deleted a key. */
  isWritten = false;
  private fetched: Map<Key, PyValue | undefined> | undefined = new Map();

  constructor(
    readonly lookup: Lookup,
    /** Turns a value of the context into one that the template may hold. */
    private readonly admit: (value: Value) => PyValue,
    /** The help for a key that is missing, given how many there are. */
    readonly adviseOnMiss: (keys: number) => string | undefined,
  ) {
    super();
  }

  override get(key: PyValue): PyValue | undefined {
    // Other keys have several spellings, such as 1 and true, which only the whole map tells apart.
    if (this.fetched === undefined || typeof key !== "string") {
      this.whole();
      return super.get(key);
    }
    if (!this.fetched.has(key)) {
      const value = this.lookup.get(key);
      this.fetched.set(key, value === undefined ? value : this.admit(value));
    }
    return this.fetched.get(key);
  }

  /** The entries that the template has fetched, and so may have changed, each with the value that it was given for. */
  held(): [PyValue, Value | undefined][] {
    const keys = this.fetched === undefined ? [...super.keys()] : [...this.fetched.keys()];
    const all = this.fetched === undefined ? this.lookup.all() : this.lookup;
    return keys.flatMap((key) => {
      const value = this.get(key);
      return value === undefined ? [] : [[value, all.get(key as Key)]];
    });
  }

  override has(key: PyValue): boolean {
    return this.get(key) !== undefined;
  }

  override get size(): number {
    this.whole();
    return super.size;
  }

  override set(key: PyValue, value: PyValue): this {
    this.whole();
    this.isWritten = true;
    return super.set(key, value);
  }

  override delete(key: PyValue): boolean {
    this.whole();
    this.isWritten = true;
    return super.delete(key);
  }

  override clear(): void {
    this.fetched = undefined;
    this.isWritten = true;
    super.clear();
  }

  override keys(): MapIterator<PyValue> {
    this.whole();
    return super.keys();
  }

  override values(): MapIterator<PyValue> {
    this.whole();
    return super.values();
  }

  override entries(): MapIterator<[PyValue, PyValue]> {
    this.whole();
    return super.entries();
  }

  override [Symbol.iterator](): MapIterator<[PyValue, PyValue]> {
    return this.entries();
  }

  override forEach(visit: (value: PyValue, key: PyValue, map: Map<PyValue, PyValue>) => void): void {
    this.whole();
    super.forEach(visit);
  }

  private whole(): void {
    const { fetched } = this;
    if (fetched === undefined) return;
    this.fetched = undefined;
    // What was fetched stays, since the template may have changed it.
    for (const [key, value] of this.lookup.all()) super.set(this.admit(key), fetched.get(key) ?? this.admit(value));
  }
}
