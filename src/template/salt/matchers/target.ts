import type { Lookup } from "../../../base/values/lookup.js";
import type { Value } from "../../../base/values/value.js";

/** What a target is judged by. */
export interface MinionFacts {
  readonly id: string;
  readonly grains: Lookup;
  readonly pillar: Lookup;
}

/** One question that a target asks of the grains or the pillar, such as `roles:web*`. */
export interface DataTest {
  readonly section: "grains" | "pillar";
  /** Salt's name for it: `grain`, `grain_pcre`, `pillar`, `pillar_pcre`, `pillar_exact` or `ipcidr`. */
  readonly matcher: string;
  readonly expression: string;
  readonly delimiter: string;
}

/** A grain that a minion reports, or a key that it passes as a `pillar=` override. */
export interface Claim {
  readonly about: "grains" | "pillar";
  readonly path: readonly string[];
  readonly value: Value;
}

/** Alternatives, each of which is some claims made together. */
export type Claims = readonly (readonly Claim[])[];

/** A part of a minion, as text. */
export interface Subject {
  readonly name: string;
  /** It is undefined where the text would not tell all. */
  textOf(minion: MinionFacts): string | undefined;
}

/** The subject holds this text somewhere. */
export interface Clue {
  readonly subject: Subject;
  readonly text: string;
}

export type Need = Clue | { readonly all: readonly Need[] } | { readonly any: readonly Need[] };

/** A target that has been read once, to judge any number of minions. */
export interface Target {
  /** Throws a `TargetError`. */
  matches(minion: MinionFacts): boolean;
  /** What is malformed in it. Salt logs that, and goes on as if the malformed part matched no minion. */
  readonly flaw?: string | undefined;
  readonly tests?: readonly DataTest[];
  /** The claims that may make a minion match, or else keep it from matching. Only a compound target has its own. */
  readonly claims?: (matches: boolean) => Claims;
  /** What is true of every minion that it matches. */
  readonly need?: Need | undefined;
}

/** A target that cannot be judged. The message never quotes the target or a value. */
export class TargetError extends Error {
  constructor(
    /** `invalid`: Salt fails too. `unsupported`: only Salt can tell. `unknown-value`: it reads an `Opaque`. */
    readonly reason: "invalid" | "unsupported" | "unknown-value" | "too-slow",
    message: string,
  ) {
    super(message);
  }
}

export function malformed(flaw: string): Target {
  return { matches: () => false, flaw };
}
