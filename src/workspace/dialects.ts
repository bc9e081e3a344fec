import { RECLASS } from "../classes/reclass/dialect.js";
import { SALTCLASS } from "../classes/saltclass/dialect.js";
import type { Dialect } from "../model/tree.js";
import { PILLAR } from "../pillar/dialect.js";

/** A root that names no dialect is of the last one here that claims it, or else of the first. */
export const DIALECTS = { saltclass: SALTCLASS, reclass: RECLASS, pillar: PILLAR } as const satisfies Record<
  string,
  Dialect
>;

export type DialectName = keyof typeof DIALECTS;
export const DIALECT_NAMES = Object.keys(DIALECTS) as readonly DialectName[];
