export type { Code } from "./diagnostics/codes.js";
export type { Diagnostic, Position, Severity } from "./diagnostics/diagnostic.js";
export { TreeError } from "./diagnostics/tree-error.js";
export type {
  CheckOptions,
  Difference,
  DiffOptions,
  ExplainOptions,
  FleetOptions,
  NodesOptions,
  PillarOptions,
} from "./hosts/library/fleet.js";
export type { ResolveOptions, TreeOptions } from "./hosts/library/inputs.js";
export type { NodeResult } from "./hosts/library/node.js";
export { extPillar, type HostOptions, top } from "./hosts/library/salt-calls.js";
export { openTree, type Tree } from "./hosts/library/tree.js";
export type { CheckReport } from "./inspect/check/check.js";
export type { Explanation } from "./inspect/explain/plain.js";
export type { Graph } from "./inspect/graph.js";
export type { Hiding } from "./inspect/hiding/levels.js";
export type { Finding } from "./inspect/tally.js";
export type { Plain, PlainObject } from "./values/plain.js";
