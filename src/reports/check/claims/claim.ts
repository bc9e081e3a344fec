/** What a minion can say of itself when it asks for its pillar. Salt vouches only for its id. */

import type { Position } from "../../../base/diagnostics/diagnostic.js";
import { equal, fingerprint } from "../../../base/values/equality.js";
import { toJson } from "../../../base/values/json.js";
import { type Lookup, lookupOf } from "../../../base/values/lookup.js";
import { childAt, joinPath } from "../../../base/values/path.js";
import { pythonStr } from "../../../base/values/python.js";
import { EMPTY_MAP, isList, isMap, type Key, type Value, type ValueMap } from "../../../base/values/value.js";
import type { NodeInputs } from "../../../model/resolution.js";

/** A grain, a key of a `pillar=` override, or under `opts` the environment that is asked for. */
export interface ClaimedKey {
  readonly about: "grains" | "pillar" | "opts";
  readonly path: readonly Key[];
}

export interface Fact extends ClaimedKey {
  /** It is undefined where the minion keeps quiet about a grain. */
  readonly value: Value | undefined;
}

/** Facts that are claimed together. */
export type ClaimSet = readonly Fact[];

export function subjectKey({ about, path }: ClaimedKey): string {
  return fingerprint([about, ...path]);
}

export function claimKey(claim: ClaimSet): string {
  return claim.map((fact) => `${subjectKey(fact)}=${fact.value === undefined ? "" : fingerprint(fact.value)}`).join();
}

/** What a minion has at a subject today. */
export function presentValue(
  { about, path: [first = null, ...rest] }: ClaimedKey,
  inputs: NodeInputs,
): Value | undefined {
  return rest.reduce((value: Value | undefined, key) => childAt(value, pythonStr(key)), inputs[about]?.get(first));
}

export function isTrue(fact: Fact, inputs: NodeInputs): boolean {
  const value = presentValue(fact, inputs);
  const claimed = fact.value;
  if (value === undefined || claimed === undefined) return value === claimed;
  return equal(value, claimed) || (isList(value) && value.some((entry) => equal(entry, claimed)));
}

/** A single value that is claimed for a list, such as one more role, joins the list. */
function laidOver(present: Value | undefined, [key, ...rest]: readonly Key[], value: Value): Value {
  if (key === undefined) return isList(present) && !isList(value) ? [...present, value] : value;
  if (isList(present) && typeof key === "number") {
    return Array.from({ length: Math.max(present.length, key + 1) }, (_, index) =>
      index === key ? laidOver(present[index], rest, value) : (present[index] ?? null),
    );
  }
  const map = isMap(present) ? present : EMPTY_MAP;
  return new Map(map).set(key, laidOver(map.get(key), rest, value));
}

function without(map: Value | undefined, [key = null, ...rest]: readonly Key[]): Value {
  if (!isMap(map) || !map.has(key)) return map ?? null;
  const copy = new Map(map);
  if (rest.length === 0) copy.delete(key);
  else copy.set(key, without(map.get(key), rest));
  return copy;
}

function claimed(about: ClaimedKey["about"], claim: ClaimSet, start: ValueMap): ValueMap {
  const facts = claim.filter((fact) => fact.about === about);
  return facts.reduce(
    (map, { path, value }) => (value === undefined ? without(map, path) : laidOver(map, path, value)) as ValueMap,
    start,
  );
}

/**
 * The inputs of a minion that makes the claim. `hostPillar` is Salt's own pillar as it has it today, over which the
 * master lays an override before any ext_pillar sees it.
 */
export function withClaim(inputs: NodeInputs, claim: ClaimSet, hostPillar: Lookup | undefined): NodeInputs {
  const changed = (about: ClaimedKey["about"], present: Lookup | undefined): Lookup | undefined =>
    claim.some((fact) => fact.about === about)
      ? lookupOf(claimed(about, claim, present?.all() ?? EMPTY_MAP))
      : inputs[about];
  return {
    ...inputs,
    grains: changed("grains", inputs.grains),
    pillar: changed("pillar", hostPillar),
    opts: changed("opts", inputs.opts),
  };
}

/** As it could be pasted into a file for `--grains`, or after `salt-call pillar.items`. */
export function describeClaim(claim: ClaimSet, inputs: NodeInputs): string {
  const whole = claim.flatMap(({ value, ...key }) =>
    value === undefined ? [] : { ...key, value: laidOver(presentValue(key, inputs), [], value) },
  );
  const [grains, pillar, opts] = (["grains", "pillar", "opts"] as const).map((about) =>
    claimed(about, whole, EMPTY_MAP),
  );
  return [
    ...(grains?.size ? [`with the grains ${toJson(grains)}`] : []),
    ...(pillar?.size ? [`with pillar='${toJson(pillar)}'`] : []),
    ...Array.from(opts ?? [], ([name, value]) => `with ${pythonStr(name)}=${pythonStr(value)}`),
    ...claim.flatMap(({ path, value }) => (value === undefined ? `without the grain "${joinPath(path)}"` : [])),
  ].join(" and ");
}

/** A line that goes by what a minion says of itself. */
export interface Opening {
  readonly position: Position;
  /** What it looks at. Whatever another minion has there is worth claiming. */
  readonly subjects: readonly ClaimedKey[];
  /** What the line itself suggests. */
  readonly claims: readonly ClaimSet[];
  /** The claims that would fail its test, for the sake of an `else`, a `not` or a `!=`. */
  readonly denials?: readonly ClaimSet[];
  /** For a class name with a reference in it, the values that would make it name a class. */
  readonly offers?: readonly Value[];
  /** Whether the line only passes a value on, so that it may end up in such a name. */
  readonly takesOffers?: boolean;
}
