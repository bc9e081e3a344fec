import type { Key, Scalar } from "../base/values/value.js";
import type { Flavour } from "./scalars.js";

/** A value under one of the caller's own tags. */
export class Tag {
  constructor(
    readonly name: string,
    readonly value: Parsed,
  ) {}
}

export type ParsedMap = ReadonlyMap<Key, Parsed>;

/** The readers make no `Opaque` scalar, but a decrypted file holds them. */
export type Parsed = Scalar | readonly Parsed[] | ParsedMap | Tag;

export interface ReadOptions {
  readonly flavour: Flavour;
  /** Tags to keep as `Tag`s. Any other that is not YAML's own is an error. */
  readonly tags: readonly string[];
  /** True for a file that Salt reads too. What its loader would refuse is then an error. */
  readonly predictsSalt?: boolean;
}
