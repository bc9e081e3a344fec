/** The options of a `Tree`'s methods. */

import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import { fromPlain, type Plain } from "../../base/values/plain.js";
import { Float } from "../../base/values/value.js";
import type { DifferenceOf } from "../../reports/diff/difference.js";
import type { ExplanationOf } from "../../reports/explain/explanation.js";
import { HIDINGS, type Hiding } from "../../reports/hiding/levels.js";
import type { KeyCondition, Selection } from "../../reports/selection.js";
import type { FleetValuesOf } from "../../reports/values.js";
import type { ResolveOptions } from "./inputs.js";

export interface PillarOptions extends ResolveOptions {
  /** Lays the pillars over Salt's own, as the minion gets them. */
  readonly merged?: boolean | undefined;
}

/** A node must pass every filter that is given. */
export interface NodeFilters {
  readonly glob?: string | undefined;
  readonly classes?: readonly string[] | undefined;
  readonly states?: readonly string[] | undefined;
  /** Values by path, such as `{ "site:name": "ams" }`. A list passes if it holds the value. */
  readonly where?: Readonly<Record<string, unknown>> | undefined;
  /** The opposite of `where`. A node that lacks the key passes. */
  readonly whereNot?: Readonly<Record<string, unknown>> | undefined;
}

export interface NodesOptions extends PillarOptions, NodeFilters {}

/** `states` names folders here, so the filters stand apart. */
interface GateOptions extends ResolveOptions {
  /** The folders of the states, in place of the setting `file_roots`. */
  readonly states?: readonly string[] | undefined;
  readonly select?: NodeFilters | undefined;
}

export interface CheckOptions extends GateOptions {
  /** Accepts a node that could be checked only in part. */
  readonly allowUnknown?: boolean | undefined;
  /** Lists the keys that no state reads. */
  readonly unread?: boolean | undefined;
}

export interface RenameOptions extends ResolveOptions, Pick<CheckOptions, "states" | "allowUnknown"> {
  /** Gives the plan, and changes no file. */
  readonly dryRun?: boolean | undefined;
}

export interface DiffOptions extends GateOptions, PillarOptions {
  /** Key paths with `*` to leave out, or `classes`, `states` or `environment`. */
  readonly ignore?: readonly string[] | undefined;
}

export type ExplainOptions = PillarOptions;

export interface HighstateOptions extends ResolveOptions, Pick<GateOptions, "states"> {
  /** Gives the chunks in running order, in place of the high data. */
  readonly low?: boolean | undefined;
  /** Gives the text that the states would write at this path, in place of the high data. */
  readonly file?: string | undefined;
}

export interface HighstateResult {
  value: Plain;
  warnings: Diagnostic[];
}

export type FleetValues = FleetValuesOf<Plain>;
export type Difference = DifferenceOf<Plain>;
export type Explanation = ExplanationOf<Plain>;

function conditionsOf(byKey: NodeFilters["where"], isNegated: boolean): KeyCondition[] {
  return Object.entries(byKey ?? {}).map(([key, value]) => ({
    key,
    // JavaScript cannot tell 4 from 4.0, so it finds both.
    values: typeof value === "number" ? [fromPlain(value), new Float(value)] : [fromPlain(value)],
    isNegated,
  }));
}

export function selectionOf({ glob, classes, states, where, whereNot }: NodeFilters = {}): Selection {
  return { glob, classes, states, where: [...conditionsOf(where, false), ...conditionsOf(whereNot, true)] };
}

export function hidingOf({ hide = "secrets" }: ResolveOptions): Hiding {
  if (!HIDINGS.includes(hide)) throw new TypeError(`hide must be one of ${HIDINGS.join(", ")}`);
  return hide;
}
