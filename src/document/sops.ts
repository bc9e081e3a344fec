import type { Source } from "../diagnostics/source.js";
import { DecryptError, Failure } from "../secrets/failure.js";
import type { Keyring } from "../secrets/keyring.js";
import { encryptedType, type Plaintexts } from "../secrets/sops.js";
import { type Key, Opaque } from "../values/value.js";
import { type Container, placesOf, setPlaces } from "../yaml/places.js";
import { type Parsed, type ParsedMap, Tag } from "../yaml/read.js";

/** A file that SOPS has encrypted, as parsed YAML with no `sops` section. */
export interface SopsFile {
  /** Each encrypted value is an `Opaque`: `secret` if the file was opened, and `encrypted` if not. */
  readonly root: Parsed;
  readonly opened: boolean;
}

/** Judged from the text as saved, since such a file must not be rendered as a template. */
export function isSopsFile(text: string): boolean {
  if (!text.includes("ENC[AES256_GCM,")) return false;
  const isJson = /^\s*\{\s*"/.test(text);
  return (isJson ? /"sops"\s*:\s*\{/ : /^(?:sops|"sops"|'sops') *:/m).test(text);
}

/**
 * `parsed` is the YAML of `source`. With no `keys` nothing is run, and the values stay encrypted. They also do in a
 * report that lacks the key or the program. Any other failure throws a `DecryptError`.
 */
export function openSopsFile(parsed: Parsed, source: Source, keys: Keyring | undefined, forReport: boolean): SopsFile {
  let plaintexts: Plaintexts | undefined;
  try {
    plaintexts = keys?.sops(source);
  } catch (error) {
    if (!(forReport && error instanceof DecryptError && error.lacksKeys)) throw error;
  }
  const open = (ciphertext: string): Parsed => {
    if (plaintexts === undefined) return new Opaque("encrypted", ciphertext);
    const plaintext = plaintexts.get(ciphertext);
    if (plaintext !== undefined) return new Opaque("secret", plaintext);
    const failure = new Failure("damaged", "sops did not decrypt this value", "write the file again with sops");
    throw new DecryptError(failure, source.position(Math.max(0, source.text.indexOf(ciphertext))));
  };
  const root = parsed instanceof Map ? rebuild(parsed, open, (key) => key !== "sops") : replaceEncrypted(parsed, open);
  return { root, opened: plaintexts !== undefined };
}

type Opener = (ciphertext: string) => Parsed;

function replaceEncrypted(parsed: Parsed, open: Opener): Parsed {
  if (typeof parsed === "string") return encryptedType(parsed) === undefined ? parsed : open(parsed);
  if (parsed instanceof Tag) return new Tag(parsed.name, replaceEncrypted(parsed.value, open));
  if (parsed instanceof Map) return rebuild(parsed, open, () => true);
  // SOPS saves a comment inside a list as one more entry.
  if (Array.isArray(parsed)) return rebuild(parsed, open, (_, entry) => encryptedType(entry) !== "comment");
  return parsed;
}

/** A copy with only the entries to keep, each at its place in the file as saved. */
function rebuild(
  saved: ParsedMap | readonly Parsed[],
  open: Opener,
  keep: (key: Key, value: Parsed) => boolean,
): Parsed {
  const all: [Key, Parsed][] = [...saved.entries()];
  const kept = all.map(([key, value]) => keep(key, value));
  const entries = all
    .filter((_, index) => kept[index])
    .map(([key, value]): [Key, Parsed] => [key, replaceEncrypted(value, open)]);
  const copy = saved instanceof Map ? new Map(entries) : entries.map(([, value]) => value);
  const places = placesOf(saved as Container);
  if (places !== undefined) {
    // Each entry has two offsets: its key's and its value's.
    const offsets = places.offsets.filter((_, index) => kept[Math.floor(index / 2)]);
    setPlaces(copy, { ...places, offsets });
  }
  return copy;
}
