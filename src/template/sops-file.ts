import { type Source, startOf } from "../base/diagnostics/source.js";
import { fault } from "../base/diagnostics/tree-error.js";
import { type Key, Opaque } from "../base/values/value.js";
import { DecryptError, Failure } from "../secrets/failure.js";
import type { Keyring } from "../secrets/keyring.js";
import { encryptedType, type Plaintexts } from "../secrets/sops.js";
import { type Container, placesOf, setPlaces } from "../yaml/places.js";
import { type Parsed, type ParsedMap, Tag } from "../yaml/read.js";

/** Judged from the text as saved, since such a file must not be rendered as a template. */
export function isSopsFile(text: string): boolean {
  if (!text.includes("ENC[AES256_GCM,")) return false;
  const isJson = /^\s*\{\s*"/.test(text);
  return (isJson ? /"sops"\s*:\s*\{/ : /^(?:sops|"sops"|'sops') *:/m).test(text);
}

/** Undefined for a report that lacks the key or the program. Any other failure throws a `TreeError`. */
export function plaintextsOf(source: Source, keys: Keyring | undefined, forReport: boolean): Plaintexts | undefined {
  if (keys === undefined) {
    if (forReport) return undefined;
    throw fault("decrypt", "the file is encrypted, and no keys were given", [startOf(source.file)]);
  }
  try {
    return keys.sops(source);
  } catch (error) {
    if (forReport && error instanceof DecryptError && error.lacksKeys) return undefined;
    throw error;
  }
}

/**
 * `parsed`, the YAML of `source`, with no `sops` section. Each encrypted value becomes an `Opaque`: `secret` if there
 * are `plaintexts`, and `encrypted` if not.
 */
export function openSopsFile(parsed: Parsed, source: Source, plaintexts: Plaintexts | undefined): Parsed {
  const open = (ciphertext: string): Parsed => {
    if (plaintexts === undefined) return new Opaque("encrypted", ciphertext);
    const plaintext = plaintexts.get(ciphertext);
    if (plaintext !== undefined) return new Opaque("secret", plaintext);
    const failure = new Failure("damaged", "sops did not decrypt this value", "write the file again with sops");
    throw new DecryptError(failure, source.position(Math.max(0, source.text.indexOf(ciphertext))));
  };
  return parsed instanceof Map ? rebuild(parsed, open, (key) => key !== "sops") : replaceEncrypted(parsed, open);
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
