import type { Lookup } from "../../../base/values/lookup.js";

/** What a target is judged by. */
export interface Minion {
  readonly id: string;
  readonly grains: Lookup;
  readonly pillar: Lookup;
}

/** A target that has been read once, to judge any number of minions. */
export interface Target {
  /** Throws a `TargetError`. */
  matches(minion: Minion): boolean;
  /** What is malformed in it. Salt logs that, and goes on as if the malformed part matched no minion. */
  readonly flaw?: string | undefined;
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
