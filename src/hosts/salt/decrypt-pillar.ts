import type { ValueMap } from "../../base/values/value.js";
import { decryptPillarEntries } from "../../pillar/decrypt-pillar.js";

/** The key paths below which the master's `decrypt_pillar` opens PGP messages. */
export function pathsThatSaltDecrypts(master: ValueMap | undefined): (readonly string[])[] {
  const entries = master === undefined ? [] : decryptPillarEntries(master);
  return entries.filter(({ renderer }) => renderer === "gpg").map(({ path }) => path);
}
