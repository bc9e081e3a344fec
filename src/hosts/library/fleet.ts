import { fromPlain, type Plain } from "../../base/values/plain.js";
import { Float } from "../../base/values/value.js";
import type { DifferenceOf } from "../../reports/diff/difference.js";
import type { Filter } from "../../reports/filter.js";
import { HIDINGS, type Hiding } from "../../reports/hiding/levels.js";
import type { ResolveOptions } from "./inputs.js";

export interface PillarOptions extends ResolveOptions {
  /** Lays the pillars over Salt's own, as the minion gets them. */
  readonly merged?: boolean | undefined;
}

/** What the templates of many nodes see. */
export type FleetOptions = ResolveOptions;

/** A node must pass every filter that is given. */
export interface NodesOptions extends FleetOptions {
  readonly glob?: string | undefined;
  readonly classes?: readonly string[] | undefined;
  readonly states?: readonly string[] | undefined;
  /** Values by path, such as `{ "site:name": "ams" }`. A list passes if it holds the value. */
  readonly where?: Readonly<Record<string, unknown>> | undefined;
}

export interface CheckOptions extends FleetOptions {
  /** Folders of SLS files, where each state must be found. */
  readonly states?: readonly string[] | undefined;
  /** Which values to keep out of excerpts and help; `secrets` by default. */
  readonly hide?: Hiding | undefined;
}

export interface DiffOptions extends FleetOptions {
  /** Which values to hide; `secrets` by default. */
  readonly hide?: Hiding | undefined;
  /** Key paths with `*` to leave out, or `classes`, `states` or `environment`. */
  readonly ignore?: readonly string[] | undefined;
  /** Compare what minions get once Salt has merged its own pillar in. */
  readonly merged?: boolean | undefined;
}

export interface ExplainOptions extends ResolveOptions {
  /** Which values to hide; `marked` by default. */
  readonly hide?: Hiding | undefined;
  /** Explain what the minion gets once Salt has merged its own pillar in. */
  readonly merged?: boolean | undefined;
}

export type Difference = DifferenceOf<Plain>;

export function filterOf({ glob, classes = [], states = [], where = {} }: NodesOptions): Filter {
  // JavaScript cannot tell 4 from 4.0, so it finds both.
  const conditions = Object.entries(where).map(([key, value]) => ({
    key,
    values: typeof value === "number" ? [fromPlain(value), new Float(value)] : [fromPlain(value)],
  }));
  return { glob, classes, states, where: conditions };
}

export function hidingOf(options: { readonly hide?: Hiding | undefined }, usual: Hiding = "secrets"): Hiding {
  const { hide = usual } = options;
  if (!HIDINGS.includes(hide)) throw new TypeError(`hide must be one of ${HIDINGS.join(", ")}`);
  return hide;
}
