/** Salt's `gpg` renderer. */

import type { Position } from "../../base/diagnostics/diagnostic.js";
import type { Source } from "../../base/diagnostics/source.js";
import { fault, type TreeError } from "../../base/diagnostics/tree-error.js";
import { isScalar, Opaque, revealed, type Scalar, type Value } from "../../base/values/value.js";
import { DecryptError } from "../../secrets/failure.js";
import { holdsPgp, PGP_BEGIN, PGP_END } from "../../secrets/pgp-text.js";
import { rangeAt } from "../../yaml/places.js";
import { rewrite } from "../parse/rewrite.js";
import type { MarkedSource } from "../printed.js";
import type { RequestMode } from "../request-mode.js";

function noKeysAt(position: Position): TreeError {
  const help = "name Salt's gpg_keydir with --gpg-keydir";
  return fault("decrypt", "the gpg renderer has no keys to open this PGP message", [position], help);
}

/** The error for the first message in a text. */
export function noKeys(source: Source): TreeError {
  return noKeysAt(source.position(source.text.indexOf(PGP_BEGIN)));
}

function* textsIn(value: Value): Generator<string> {
  const scalar = revealed(value);
  if (typeof scalar === "string") yield scalar;
  else if (!isScalar(value)) for (const item of value.values()) yield* textsIn(item);
}

/** Undefined for a report that lacks the key. The keyring opens the messages in `all` together. Throws a `TreeError`. */
function decrypt(
  text: string,
  position: () => Position,
  { keys, forReport }: RequestMode,
  all: Value = null,
): string | undefined {
  if (keys?.decryptsPgp !== true) {
    if (forReport) return undefined;
    throw noKeysAt(position());
  }
  try {
    return keys.pgp(text, position, () => textsIn(all));
  } catch (error) {
    if (forReport && error instanceof DecryptError && error.lacksKeys) return undefined;
    throw error;
  }
}

/** One value of `all`, with its PGP messages decrypted. Throws a `TreeError`. */
export function decryptScalar(scalar: Scalar, position: () => Position, mode: RequestMode, all: Value): Scalar {
  const text = revealed(scalar);
  if (typeof text !== "string" || !holdsPgp(text)) return scalar;
  const plaintext = decrypt(text, position, mode, all);
  if (plaintext === undefined) return new Opaque("encrypted", text);
  return mode.forReport ? new Opaque("secret", plaintext) : plaintext;
}

/** The renderer after `yaml` or `json`, for the data of `source`. Throws a `TreeError`. */
export function decryptValues(root: Value, source: Source, mode: RequestMode): Value {
  return rewrite(root, {
    scalar: (scalar, written) => decryptScalar(scalar, () => rangeAt(source, written?.valueOffset ?? 0), mode, root),
  }) as Value;
}

/**
 * The renderer before `yaml` or `json`. All that lies between the first message and the last counts as
 * secret, and has the position of the first, so no excerpt shows plaintext.
 * Undefined for a report that lacks the key. Throws a `TreeError`.
 */
export function decryptText(source: Source | MarkedSource, mode: RequestMode): MarkedSource | undefined {
  const start = source.text.indexOf(PGP_BEGIN);
  const text = decrypt(source.text, () => source.position(start), mode);
  if (text === undefined) return undefined;
  const tail = source.text.slice(source.text.lastIndexOf(PGP_END) + PGP_END.length).replace(/\n+$/, "");
  const end = text.length - tail.length;
  const growth = text.length - source.text.replace(/\n+$/, "").length;
  const savedOffset = (offset: number): number =>
    offset >= end && tail !== "" ? offset - growth : Math.min(offset, start);
  return {
    file: source.file,
    text,
    position: (offset, to) => source.position(savedOffset(offset), to === undefined ? to : savedOffset(to)),
    opacityAt: (from, to) => {
      if (from < end && to > start) return "secret";
      return "opacityAt" in source ? source.opacityAt(savedOffset(from), savedOffset(to)) : undefined;
    },
  };
}

/**
 * The text, for a report that has no key for the renderer before `yaml`. A tag such as `!!binary` is meant for the
 * plaintext, so one that stands before a message is blanked. No offset moves.
 */
export function withoutPlaintextTags(source: Source | MarkedSource): MarkedSource {
  return {
    file: source.file,
    text: source.text.replace(/!!\w+(?=\s+(?:[|>][-+\d]*\s+|["'])?-----BEGIN PGP)/g, (tag) => " ".repeat(tag.length)),
    position: (offset, end) => source.position(offset, end),
    opacityAt: (start, end) => ("opacityAt" in source ? source.opacityAt(start, end) : undefined),
  };
}
