import type { ValueMap } from "../../../base/values/value.js";
import { unpackMap } from "../wire.js";
import { runTool } from "./salt-python.js";
import type { SaltSite } from "./site.js";

/** What a comparison takes from a master. */
export interface MasterFacts {
  /** Those that shape a pillar. */
  readonly options: ValueMap;
  /** Whether a `gpg` ext_pillar comes after the tree's stanza. */
  readonly isDecryptedLater: boolean;
  /** Where Salt's own gpg renderer finds its keys, if there is such a folder. */
  readonly gpgKeydir: string | undefined;
  /** Every minion that it knows, with its cached grains. */
  readonly grains: ReadonlyMap<string, ValueMap>;
}

/** Has Salt read its own configuration. Throws a `TreeError` if Salt cannot be run. */
export async function describeMaster(site: SaltSite): Promise<MasterFacts> {
  const { value: message = {} } = await runTool(site.python, "describe", JSON.stringify(site)).next();
  return {
    options: unpackMap(message.options),
    isDecryptedLater: message.isDecryptedLater === true,
    gpgKeydir: message.gpgKeydir ?? undefined,
    grains: unpackMap(message.grains) as ReadonlyMap<string, ValueMap>,
  };
}
