import { RECLASS } from "../classes/reclass/dialect.js";
import type { ClassTree } from "../classes/resolve/class-tree.js";
import { SALTCLASS } from "../classes/saltclass/dialect.js";
import type { Dialect } from "../model/tree.js";
import { PILLAR } from "../pillar/dialect.js";
import type { PillarTree } from "../pillar/tree.js";

/** Code that needs more than the contract tests `kind`, and the compiler then knows which of the two it has. */
export type AnyTree = ClassTree | PillarTree;

/** A root that names no dialect is of the last one here that claims it, or else of the first. */
export const DIALECTS = { saltclass: SALTCLASS, reclass: RECLASS, pillar: PILLAR } as const satisfies Record<
  string,
  Dialect<AnyTree>
>;

export type DialectName = keyof typeof DIALECTS;
export const DIALECT_NAMES = Object.keys(DIALECTS) as readonly DialectName[];
