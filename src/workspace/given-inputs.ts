import { type Lookup, lookupOf } from "../base/values/lookup.js";
import type { Key, Value, ValueMap } from "../base/values/value.js";
import type { Answers } from "../template/salt/answers.js";
import type { SaltCaller } from "../template/salt/caller.js";
import type { InputsOf } from "./request.js";

/** What templates see, as the command line and the library give it. */
export interface GivenInputs {
  readonly grains?: ValueMap | undefined;
  /** Laid over `grains`. */
  readonly grainsOf?: ((id: string) => ValueMap | undefined) | undefined;
  readonly pillar?: ValueMap | undefined;
  /** Laid over `pillar`. */
  readonly pillarOf?: ((id: string) => ValueMap | undefined) | undefined;
  readonly opts?: ValueMap | undefined;
  /** The request's `saltenv` and `pillarenv`, unless `opts` has them. */
  readonly environment?: string | undefined;
  readonly answers?: Answers | undefined;
  /** For the calls that `answers` has no entry for. */
  readonly salt?: SaltCaller | undefined;
}

function overlay(under: ValueMap | undefined, over: ValueMap | undefined): Lookup | undefined {
  const map = under && over ? new Map([...under, ...over]) : (over ?? under);
  return map && lookupOf(map);
}

function environmentOptions(environment: string): ValueMap {
  return new Map<Key, Value>([
    ["saltenv", environment],
    ["pillarenv", environment],
  ]);
}

function callerFor(id: string, { answers, salt }: GivenInputs): SaltCaller | undefined {
  const recorded = answers?.callerFor(id);
  if (recorded === undefined || salt === undefined) return recorded ?? salt;
  return (...call) => {
    const answer = recorded(...call);
    return answer === undefined ? salt(...call) : answer;
  };
}

/** What was not given stays undefined, so that the settings `answers` and `host_pillar` can stand in for it. */
export function inputsFrom(given: GivenInputs): InputsOf {
  const { environment } = given;
  const opts = overlay(environment === undefined ? undefined : environmentOptions(environment), given.opts);
  return (id) => ({
    grains: overlay(given.grains, given.grainsOf?.(id)),
    pillar: overlay(given.pillar, given.pillarOf?.(id)),
    opts,
    salt: callerFor(id, given),
  });
}
