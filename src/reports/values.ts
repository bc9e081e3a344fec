import { fingerprint } from "../base/values/equality.js";
import { joinPath } from "../base/values/path.js";
import { compareText } from "../base/values/python.js";
import type { Value } from "../base/values/value.js";
import type { Workspace } from "../workspace/workspace.js";
import { reportOn } from "./hiding/hider.js";
import { KeySearch } from "./selection.js";
import { type Coverage, Survey, type SurveyOptions } from "./survey.js";
import { hit } from "./tally.js";

/** The nodes that have one value at one key. `V` is the engine's values, or plain data in the library. */
export interface ValueGroupOf<V> {
  readonly key: string;
  readonly value: V;
  readonly nodes: string[];
}

export interface FleetValuesOf<V> extends Coverage {
  /** What was asked. */
  readonly key: string;
  /** By key, and then the commonest first. Values that look alike once hidden are one group. */
  readonly groups: ValueGroupOf<V>[];
  /** The nodes that have no such key. */
  readonly lacking: string[];
}

/** Groups the selected nodes by their value at a key, which may hold globs. Throws a `TreeError`. */
export function valuesOf(workspace: Workspace, key: string, options: SurveyOptions = {}): FleetValuesOf<Value> {
  return reportOn(workspace, { hide: options.hide, merged: options.merged }, (request, hider) => {
    const survey = new Survey(request, options);
    const search = new KeySearch(key);
    const metadataKey = request.settings.metadata?.key;
    const groups = new Map<string, ValueGroupOf<Value>>();
    const lacking: string[] = [];
    survey.fleet.requireListed();
    for (const attempt of survey.nodes()) {
      const matches = search.matchesIn(attempt.node);
      if (matches.length === 0) lacking.push(attempt.id);
      const shown = hider.node(attempt);
      for (const { keys, value: real } of matches) {
        // The metadata holds only names, so it stays as it is.
        const value = keys[0] === metadataKey ? real : shown.pillar(real, keys);
        const path = joinPath(keys.map((each) => shown.key(each)));
        const identity = fingerprint([path, value]);
        const group = groups.get(identity) ?? { key: path, value, nodes: [] };
        groups.set(identity, group);
        hit(group, attempt.id);
      }
    }
    const inOrder = [...groups.values()].sort(
      (one, other) => compareText(one.key, other.key) || other.nodes.length - one.nodes.length,
    );
    return { key, groups: inOrder, lacking, ...survey.coverage(lacking.length > 0 ? search.absence("error") : []) };
  });
}
