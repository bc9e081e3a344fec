import { type Source, startOf } from "../base/diagnostics/source.js";
import { fault, type TreeError } from "../base/diagnostics/tree-error.js";
import { contentOf } from "../base/values/opacity.js";
import { isMap, Opaque, type Scalar, type Value } from "../base/values/value.js";
import type { EncryptedFile } from "../jinja/runtime/environment.js";
import { DecryptError, Failure } from "../secrets/failure.js";
import type { Keyring } from "../secrets/keyring.js";
import { encryptedType, type Plaintexts } from "../secrets/sops.js";
import { parseData } from "../yaml/data.js";
import { formatData } from "../yaml/format.js";
import { placesOf } from "../yaml/places.js";
import type { Parsed } from "../yaml/read.js";
import { rewrite } from "./parse/rewrite.js";

const CIPHERTEXT = "ENC[AES256_GCM,";

function isJson(text: string): boolean {
  return /^\s*\{\s*"/.test(text);
}

/** Judged from the text as saved, since such a file must not be rendered as a template. */
export function isSopsFile(text: string): boolean {
  if (!text.includes(CIPHERTEXT)) return false;
  return (isJson(text) ? /"sops"\s*:\s*\{/ : /^(?:sops|"sops"|'sops') *:/m).test(text);
}

/** Throws a `TreeError` for a file that SOPS has saved in its dotenv or INI format. */
export function refuseOtherSopsFormats(source: Source): void {
  const mac = source.text.includes(CIPHERTEXT) ? /^(?:sops_)?mac(?= *= *ENC\[)/m.exec(source.text) : null;
  if (mac === null) return;
  const message = "the file is encrypted with SOPS in a format other than YAML, JSON or binary";
  const { file, line, column } = source.position(mac.index);
  throw fault("decrypt", message, [{ file, line, column }], "encrypt it with sops --input-type binary");
}

/** For a SOPS file in a state tree. */
export function unopenedOnMinion({ file }: Source): TreeError {
  const message = "the file is encrypted with SOPS, and a minion would get its ciphertext";
  return fault("decrypt", message, [startOf(file)], "put the secret in the pillar, and read it from there");
}

/** Where the key or the program is lacking, this gives the error and does not throw it. Throws any other `TreeError`. */
export function plaintextsOrLack(source: Source, keys: Keyring | undefined): Plaintexts | TreeError {
  if (keys === undefined)
    return fault("decrypt", "the file is encrypted, and no keys were given", [startOf(source.file)]);
  try {
    return keys.sops(source);
  } catch (error) {
    if (error instanceof DecryptError && error.lacksKeys) return error;
    throw error;
  }
}

/** Undefined for a report that lacks the key or the program. Any other failure throws a `TreeError`. */
export function plaintextsOf(source: Source, keys: Keyring | undefined, forReport: boolean): Plaintexts | undefined {
  const plaintexts = plaintextsOrLack(source, keys);
  if (!(plaintexts instanceof Error)) return plaintexts;
  if (forReport) return undefined;
  throw plaintexts;
}

/**
 * `parsed`, the YAML of `source`, with no `sops` section. Each encrypted value becomes an `Opaque`: `secret` if there
 * are `plaintexts`, and `encrypted` if not.
 */
export function openSopsFile(parsed: Parsed, source: Source, plaintexts: Plaintexts | undefined): Parsed {
  function scalar(saved: Scalar): Scalar {
    if (typeof saved !== "string" || encryptedType(saved) === undefined) return saved;
    if (plaintexts === undefined) return new Opaque("encrypted", saved);
    const plaintext = plaintexts.get(saved);
    if (plaintext !== undefined) return new Opaque("secret", plaintext);
    const failure = new Failure("damaged", "sops did not decrypt this value", "write the file again with sops");
    throw new DecryptError(failure, source.position(Math.max(0, source.text.indexOf(saved))));
  }
  const offsets = parsed instanceof Map ? placesOf(parsed)?.offsets : undefined;
  // Only the offsets of keys count, since a nested map starts where its first key does.
  const topKeyOffsets = offsets?.filter((_, index) => index % 2 === 0);
  return rewrite(parsed, {
    scalar,
    keepsKey: (key, { keyOffset }) => key !== "sops" || !topKeyOffsets?.includes(keyOffset),
    // SOPS saves a comment inside a list as one more entry.
    keepsItem: (item) => encryptedType(item) !== "comment",
  });
}

/** A SOPS file as a template that names it gets it. Throws a `TreeError`. */
export function sopsFileForTemplate(source: Source, plaintexts: Plaintexts | undefined): EncryptedFile {
  const data = openSopsFile(parseData(source), source, plaintexts) as Value;
  if (plaintexts === undefined) return { data, text: undefined };
  const plain = contentOf(data);
  // SOPS saves a file that is neither YAML nor JSON as one string, under the key `data`.
  const isBinary = isJson(source.text) && !source.file.endsWith(".json") && isMap(plain) && plain.size === 1;
  const content = isBinary ? plain.get("data") : undefined;
  if (typeof content === "string") return { data: undefined, text: content };
  return { data, text: formatData(plain, isJson(source.text) ? "json" : "yaml") };
}
