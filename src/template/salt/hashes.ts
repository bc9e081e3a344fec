import { createRequire } from "node:module";
import { fail, replaceEach, spend } from "../../jinja/python/fuel.js";
import type { PyValue } from "../../jinja/python/objects.js";
import { asText } from "../../jinja/python/text.js";

const load = createRequire(import.meta.url);

/** Loaded at first use, because it would add to every start. */
export function nodeCrypto(): typeof import("node:crypto") {
  return load("node:crypto");
}

export function bytesOf(value: PyValue): Buffer {
  const text = asText(value);
  spend(20 + (text.length >> 2));
  return Buffer.from(text);
}

export function hexDigest(algorithm: string, value: PyValue): string {
  return nodeCrypto().createHash(algorithm).update(bytesOf(value)).digest("hex");
}

export function hmacSha256(value: PyValue, key: PyValue, encoding: "hex" | "base64"): string {
  return nodeCrypto().createHmac("sha256", bytesOf(key)).update(bytesOf(value)).digest(encoding);
}

/** Undefined when the bytes are not UTF-8, for which Salt gives Python's `bytes`. */
export function decodeBase64(value: PyValue): string | undefined {
  const text = replaceEach(asText(value), /[^A-Za-z0-9+/=]+/g, () => "");
  const [, digits = "", padding = ""] = /^([^=]*)(=*)$/.exec(text) ?? fail("the text is not base64");
  const lacking = (4 - (digits.length % 4)) % 4;
  if (lacking === 3 || padding.length < lacking) fail("the text is not base64, or lacks its padding");
  const bytes = Buffer.from(digits, "base64");
  const decoded = bytes.toString();
  return Buffer.from(decoded).equals(bytes) ? decoded : undefined;
}
