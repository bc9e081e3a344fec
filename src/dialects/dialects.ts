import type { Dialect } from "../hierarchy/dialect.js";
import { PILLAR } from "./pillar/dialect.js";
import { RECLASS } from "./reclass/dialect.js";
import { SALTCLASS } from "./saltclass/dialect.js";

/** A root that names no dialect is of the last one here that claims it, or else of the first. */
export const DIALECTS = { saltclass: SALTCLASS, reclass: RECLASS, pillar: PILLAR } as const satisfies Record<
  string,
  Dialect
>;

export type DialectName = keyof typeof DIALECTS;
export const DIALECT_NAMES = Object.keys(DIALECTS) as readonly DialectName[];
