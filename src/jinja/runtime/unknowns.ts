import { Opaque } from "../../base/values/value.js";
import { DictView, type PyValue } from "../python/objects.js";
import { someWithin } from "./contents.js";
import { LazyDict } from "./lazy-dict.js";
import type { Output } from "./output.js";

/** Secrets are revealed on their way in, so every `Opaque` that a template holds is an unknown value. */
export const UNKNOWN: Opaque = new Opaque("unknown");

/** Text of which only a part is unknown. Printed as it is, the rest of it can still be judged. */
export class PartlyUnknown extends Opaque {
  constructor(readonly output: Output) {
    super("unknown");
  }
}

/**
 * What to write for a block that may or may not run: a placeholder, or the text of its first or last alternative.
 * Either way the text counts as unknown.
 */
export type Guess = "placeholder" | "first" | "last";

export const PLACEHOLDER_LENGTH = 12;

/** The unknown values of one render. */
export class Unknowns {
  /** False until the template could hold one. */
  any = false;
  /** Whether `guess` made a difference to the text. */
  guessed = false;
  /** Whether one stood in the name of a file. */
  choseFile = false;
  /** Whether one has kept any tag or call from running as it really would. */
  skippedCode = false;
  /** Lists and dicts that may have been changed in a way that we cannot know. */
  private readonly spoiled = new Set<PyValue>();
  private placeholders = 0;

  constructor(
    /** Only a report goes on past a call that has no answer. */
    readonly tolerated: boolean,
    readonly guess: Guess,
  ) {}

  is(value: PyValue): boolean {
    return this.any && (value instanceof Opaque || this.spoiled.has(value));
  }

  isWithin(value: PyValue): boolean {
    return this.mayBeWithin(value) && someWithin(value, (part) => this.is(part));
  }

  /** Whether a part of the value may be a dict or a list that we cannot see. An encrypted value is always a scalar. */
  hidesShape(value: PyValue): boolean {
    const isEncrypted = (part: PyValue): boolean => part instanceof Opaque && part.reason === "encrypted";
    return this.mayBeWithin(value) && someWithin(value, (part) => this.is(part) && !isEncrypted(part));
  }

  spoil(value: PyValue): void {
    if (Array.isArray(value) || value instanceof Map) this.spoiled.add(value);
  }

  /** Digits are valid anywhere in YAML and JSON, quoted or not. No two are alike, so they make no duplicate keys. */
  placeholder(): string {
    return `9${String(++this.placeholders).padStart(PLACEHOLDER_LENGTH - 1, "0")}`;
  }

  private mayBeWithin(value: PyValue): boolean {
    // A dict that is fetched key by key may hold one that has not been met yet.
    return this.any || (this.tolerated && (value instanceof DictView ? value.dict : value) instanceof LazyDict);
  }
}
