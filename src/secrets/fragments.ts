/**
 * Ciphertext that no key can open, since a part of it was lost when it was pasted or merged. Neither Salt's gpg
 * renderer nor sops would notice it, so a minion would get it in the place of its password.
 */
import { PGP_BEGIN, PGP_END, replaceBlocks } from "./pgp-text.js";

export interface Fragment {
  readonly message: string;
  readonly help: string;
}

/** A script may name the line that starts a message. Only a whole line of base64 beside it shows that there is one. */
const LINE_OF_ARMOUR = /[A-Za-z\d+/]{64}/;

/** The headers of a message, or its last line and checksum, can stand between a marker and such a line. */
const NEAR = 300;

const SOPS_VALUE = /^ENC\[AES256_GCM,data:[^,]*,iv:[^,]*,tag:[^,]*,type:\w+\]\s*$/;

/** A quick test that nearly all strings fail. */
export function mayBeCiphertext(text: string): boolean {
  return text.includes(" PGP MESSAGE--") || text.startsWith("ENC[");
}

/** A PGP message that lacks its first line or its last. */
export function pgpFragmentIn(text: string): Fragment | undefined {
  if (!mayBeCiphertext(text)) return undefined;
  const rest = replaceBlocks(text, () => "");
  const [begin, end] = [rest.indexOf(PGP_BEGIN), rest.indexOf(PGP_END)];
  const lacksEnd = begin >= 0 && LINE_OF_ARMOUR.test(rest.slice(begin, begin + NEAR));
  const lacksBegin = end >= 0 && LINE_OF_ARMOUR.test(rest.slice(Math.max(0, end - NEAR), end));
  if (!lacksEnd && !lacksBegin) return undefined;
  const message = `this PGP message lacks the line ${lacksEnd ? PGP_END : PGP_BEGIN}, so nothing can decrypt it`;
  return { message, help: "paste the whole block again" };
}

/** For a value of a file that is not a SOPS file. */
export function fragmentIn(text: string): Fragment | undefined {
  if (!SOPS_VALUE.test(text)) return pgpFragmentIn(text);
  const message = "this value was encrypted by SOPS, and its file has no sops section to decrypt it with";
  return { message, help: "a value cannot be copied out of its SOPS file: refer to it, or set it with sops" };
}
