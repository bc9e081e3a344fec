import type { Hierarchy, Visit } from "../model/hierarchy.js";

/** The files of a node, after those of the plain pillar that stands in for Salt's own. */
export function visitsOf(hierarchy: Hierarchy | undefined): readonly Visit[] {
  if (hierarchy?.hostPillar === undefined) return hierarchy?.visits ?? [];
  return [...hierarchy.hostPillar.visits, ...hierarchy.visits];
}
