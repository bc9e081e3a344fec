import { keyIn } from "../../base/values/keys.js";
import { EMPTY_LOOKUP, type Lookup } from "../../base/values/lookup.js";
import type { Key, Value, ValueMap } from "../../base/values/value.js";
import type { NodeContext } from "../../model/resolution.js";
import { type TemplateContext, withId } from "../../template/context.js";
import { type Document, secretKeysOf } from "../document/document.js";
import { mapsAmong, type PillarLayer, type SharedMerges } from "../expand/shared-merges.js";

/** The host's pillar under the pillars of the files read so far, with references as written. */
function pillarView(hostPillar: Lookup, read: readonly Document[], merges: SharedMerges): Lookup {
  const merged = (layers: readonly PillarLayer[]): ValueMap => {
    const expander = merges.asWritten(layers, "template");
    return secretKeysOf(read).hideInValue(expander.expand(expander.root)) as ValueMap;
  };
  return {
    all: () => merged([hostPillar.all(), ...read.map(({ pillars }) => pillars)]),
    get: (key: Key): Value | undefined => {
      const own = mapsAmong(read.map(({ pillars }) => pillars)).map((map) => map.get(keyIn(map, key)));
      const layers = [hostPillar.get(key), ...own].map((value) =>
        value === undefined ? value : new Map([[key, value]]),
      );
      const [value] = merged(layers).values();
      return value;
    },
  };
}

/** `read` grows as the walk goes on, and each template sees it as it then is. */
export function templateContext(
  id: string,
  { inputs, findings }: NodeContext,
  read: readonly Document[],
  merges: SharedMerges,
): TemplateContext {
  return {
    minionId: id,
    grains: withId(inputs.grains ?? EMPTY_LOOKUP, id),
    pillar: pillarView(inputs.pillar ?? EMPTY_LOOKUP, read, merges),
    opts: inputs.opts ?? EMPTY_LOOKUP,
    salt: inputs.salt,
    tracksReads: findings.wants("stale-read", "note"),
  };
}
