/** Puts the claims in the order in which they are worth trying, each with the minions to try it on. */

import { isScalar, type Value } from "../../../base/values/value.js";
import type { NodeInputs } from "../../../model/resolution.js";
import { type ClaimedKey, type ClaimSet, claimKey, type Opening, presentValue, subjectKey } from "./claim.js";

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

function distinct(keys: readonly ClaimedKey[]): Map<string, ClaimedKey> {
  return new Map(keys.map((key) => [subjectKey(key), key]));
}

/** What the fleet's minions look at, and what they have there. */
class Claimants {
  readonly all: readonly Claimant[];
  readonly openings: readonly Opening[];
  private readonly subjects = new Map<readonly Opening[], Map<string, ClaimedKey>>();
  private readonly readers = new Map<string, Claimant[]>();
  private readonly samples = new Map<string, Value | undefined>();

  constructor(
    claimants: readonly Claimant[],
    private readonly ids: ReadonlySet<string>,
  ) {
    this.all = variedFirst(claimants);
    for (const list of new Set(this.all.map(({ openings }) => openings))) {
      this.subjects.set(list, distinct(list.flatMap(({ subjects }) => subjects)));
    }
    this.openings = [...new Set([...this.subjects.keys()].flat())];
  }

  /** Only a minion that looks at a key can gain by claiming it. */
  readersOf(claim: ClaimSet): Claimant[] {
    const keys = claim.map(subjectKey);
    const reads = ({ id, openings }: Claimant): boolean =>
      this.ids.has(id) && keys.some((key) => this.subjects.get(openings)?.has(key));
    const readers = this.readers.get(keys.join()) ?? this.all.filter(reads);
    this.readers.set(keys.join(), readers);
    return readers;
  }

  /** All that one minion has where it looks. With that, another passes for it in everything but its id. */
  impersonation({ openings, inputs }: Claimant): ClaimSet {
    return [...(this.subjects.get(openings)?.values() ?? [])].flatMap(({ about, path }) => {
      const value = presentValue({ about, path }, inputs);
      return value === undefined && about !== "grains" ? [] : { about, path, value };
    });
  }

  /** A template may loop over a grain, so a word is also claimed as a list, unless the fleet has single values there. */
  shapesOf(claim: ClaimSet): ClaimSet[] {
    const [fact, another] = claim;
    if (fact === undefined || another !== undefined || fact.about === "opts" || typeof fact.value !== "string")
      return [claim];
    const key = subjectKey(fact);
    if (!this.samples.has(key)) {
      this.samples.set(
        key,
        this.all.map(({ inputs }) => presentValue(fact, inputs)).find((value) => value !== undefined),
      );
    }
    return isScalar(this.samples.get(key)) ? [claim] : [claim, [{ ...fact, value: [fact.value] }]];
  }
}

/** Every claimant lends its grains, and those in `ids` make the claims. */
export function hypothesesOf(all: readonly Claimant[], ids: ReadonlySet<string>): Hypothesis[] {
  const fleet = new Claimants(all, ids);
  const offers = [...new Set(fleet.openings.flatMap((opening) => opening.offers ?? []))];
  const suggestedBy = ({ claims, subjects, takesOffers }: Opening): ClaimSet[] => {
    const offered = takesOffers ? subjects.flatMap((subject) => offers.map((value) => [{ ...subject, value }])) : [];
    return [...offered, ...claims].flatMap((claim) => fleet.shapesOf(claim));
  };
  const queues = [
    ...fleet.openings.filter(({ takesOffers }) => !takesOffers).map(suggestedBy),
    fleet.all.map((claimant) => fleet.impersonation(claimant)),
    fleet.openings.flatMap(({ denials = [] }) => denials),
    // A line that only prints a grain is the commonest opening and the least likely one, so those share a queue.
    fleet.openings.filter(({ takesOffers }) => takesOffers).flatMap(suggestedBy),
  ];
  const hypotheses = new Map<string, Hypothesis>();
  for (const queue of queues) {
    let place = 0;
    for (const claim of queue) {
      const key = claimKey(claim);
      if (claim.length === 0 || hypotheses.has(key)) continue;
      const firstRound = Math.floor(place++ / CLAIMS_A_ROUND);
      hypotheses.set(key, { claim, claimants: fleet.readersOf(claim), firstRound, tried: 0, isProved: false });
    }
  }
  return [...hypotheses.values()];
}
