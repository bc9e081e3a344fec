/** Puts the claims in the order in which they are worth trying, each with the minions to try it on. */

import { isList } from "../../../base/values/value.js";
import type { NodeInputs } from "../../../model/resolution.js";
import {
  type ClaimedKey,
  type ClaimSet,
  claimKey,
  type Fact,
  type Opening,
  presentValue,
  subjectKey,
} from "./claim.js";

/** One opening may suggest a thousand claims, and must not hold up the others. */
const CLAIMS_A_ROUND = 16;

export interface Claimant {
  readonly id: string;
  /** Minions that read the same openings share one list. */
  readonly openings: readonly Opening[];
  readonly inputs: NodeInputs;
}

export interface Hypothesis {
  readonly claim: ClaimSet;
  readonly claimants: readonly Claimant[];
  readonly firstRound: number;
  /** How many of the claimants have had their turn. */
  tried: number;
  isProved: boolean;
}

/** Minions with the same openings, and ids that differ only in their digits, mostly fare alike. So one of each kind goes first. */
function variedFirst(claimants: readonly Claimant[]): Claimant[] {
  const seen = new Map<readonly Opening[], Map<string, number>>();
  const ranked = claimants.map((claimant) => {
    const counts = seen.get(claimant.openings) ?? new Map<string, number>();
    const shape = claimant.id.replace(/\d+/g, "0");
    const rank = counts.get(shape) ?? 0;
    seen.set(claimant.openings, counts.set(shape, rank + 1));
    return { claimant, rank };
  });
  return ranked.sort((one, other) => one.rank - other.rank).map(({ claimant }) => claimant);
}

function subjectsOf(openings: readonly Opening[]): ClaimedKey[] {
  return [...new Map(openings.flatMap(({ subjects }) => subjects).map((each) => [subjectKey(each), each])).values()];
}

/** Where no minion has the grain, nothing tells whether a template takes it for one value or loops over it. */
function shapesOf(claim: ClaimSet, holds: (subject: ClaimedKey) => "nothing" | "a list" | "one value"): ClaimSet[] {
  const asList = (fact: Fact): Fact => (isList(fact.value) ? fact : { ...fact, value: [fact.value] });
  const [only] = claim;
  if (only === undefined || claim.length > 1 || only.about === "opts" || typeof only.value !== "string") return [claim];
  return { nothing: [claim, [asList(only)]], "a list": [claim, [asList(only)]], "one value": [claim] }[holds(only)];
}

/** Every claimant lends its grains, and those in `ids` make the claims. */
export function hypothesesOf(all: readonly Claimant[], ids: ReadonlySet<string>): Hypothesis[] {
  const varied = variedFirst(all);
  const claimants = varied.filter(({ id }) => ids.has(id));
  const lists = [...new Set(varied.map(({ openings }) => openings))];
  const openings = [...new Set(lists.flat())];
  const offers = [...new Set(openings.flatMap((opening) => opening.offers ?? []))];

  // Only a minion that looks at a subject can gain by claiming it.
  const looksAt = new Map(
    lists.map((list) => [
      list,
      new Set(list.flatMap(({ subjects, claims }) => [...subjects, ...(claims[0] ?? [])]).map(subjectKey)),
    ]),
  );
  const readers = new Map<string, Claimant[]>();
  const readersOf = (claim: ClaimSet): Claimant[] => {
    const keys = claim.map(subjectKey);
    const known =
      readers.get(keys.join()) ?? claimants.filter((each) => keys.some((key) => looksAt.get(each.openings)?.has(key)));
    readers.set(keys.join(), known);
    return known;
  };
  const held = new Map<string, "nothing" | "a list" | "one value">();
  const holds = (subject: ClaimedKey): "nothing" | "a list" | "one value" => {
    const holder = held.has(subjectKey(subject))
      ? undefined
      : varied.find(({ inputs }) => presentValue(subject, inputs) !== undefined);
    const shape =
      held.get(subjectKey(subject)) ??
      (holder === undefined ? "nothing" : isList(presentValue(subject, holder.inputs)) ? "a list" : "one value");
    held.set(subjectKey(subject), shape);
    return shape;
  };

  const hypotheses = new Map<string, Hypothesis>();
  const add = (claims: Iterable<ClaimSet>): void => {
    let count = 0;
    for (const claim of claims) {
      const key = claimKey(claim);
      if (claim.length === 0 || hypotheses.has(key)) continue;
      const firstRound = Math.floor(count++ / CLAIMS_A_ROUND);
      hypotheses.set(key, { claim, claimants: readersOf(claim), firstRound, tried: 0, isProved: false });
    }
  };
  const suggested = ({ claims, subjects, takesOffers }: Opening): ClaimSet[] => {
    const offered = takesOffers ? subjects.flatMap((subject) => offers.map((value) => [{ ...subject, value }])) : [];
    return [...offered, ...claims].flatMap((claim) => shapesOf(claim, holds));
  };
  const subjects = new Map(lists.map((list) => [list, subjectsOf(list)]));
  const impersonations = varied.map(({ openings, inputs }) =>
    (subjects.get(openings) ?? []).flatMap(({ about, path }) => {
      const value = presentValue({ about, path }, inputs);
      return value === undefined ? [] : [{ about, path, value }];
    }),
  );
  for (const opening of openings) if (!opening.takesOffers) add(suggested(opening));
  add(impersonations);
  // A line that only prints a grain is the commonest opening and the least likely one, so all of those share their turns.
  add(openings.filter(({ takesOffers }) => takesOffers).flatMap(suggested));
  return [...hypotheses.values()];
}
