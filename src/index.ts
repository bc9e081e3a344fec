export type { Code } from "./base/diagnostics/codes.js";
export type { Diagnostic, Position, Severity } from "./base/diagnostics/diagnostic.js";
export { TreeError } from "./base/diagnostics/tree-error.js";
export type { Plain, PlainObject } from "./base/values/plain.js";
export type {
  CheckOptions,
  Difference,
  DiffOptions,
  ExplainOptions,
  Explanation,
  FleetValues,
  HighstateOptions,
  HighstateResult,
  NodeFilters,
  NodesOptions,
  PillarOptions,
  RenameOptions,
} from "./hosts/library/fleet.js";
export type { ResolveOptions, TreeOptions } from "./hosts/library/inputs.js";
export type { NodeResult } from "./hosts/library/node.js";
export { extPillar, type HostOptions, top } from "./hosts/library/salt-calls.js";
export { openTree, type Tree } from "./hosts/library/tree.js";
export type { CheckReport } from "./reports/check/check.js";
export type { Use, Uses } from "./reports/find/uses.js";
export type { Graph } from "./reports/graph.js";
export type { Hiding, WhyHidden } from "./reports/hiding/levels.js";
export type { RenamePlan } from "./reports/rename/plan.js";
export type { SecretLine, SecretList } from "./reports/secrets.js";
export type { Finding } from "./reports/tally.js";
