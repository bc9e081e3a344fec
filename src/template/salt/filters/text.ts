import { createRequire } from "node:module";
import type { Definitions } from "../../../jinja/python/builtins.js";
import { capitalize, lower } from "../../../jinja/python/characters.js";
import { fail, joinText, replaceEach, scanned, spend, unsupported } from "../../../jinja/python/fuel.js";
import { numeric, parseFloatOf, parseInteger, truncated } from "../../../jinja/python/numbers.js";
import { type PyValue, truthy, unmarked } from "../../../jinja/python/objects.js";
import { asText } from "../../../jinja/python/text.js";
import { replace, split } from "../../../jinja/python/text-methods.js";
import { Undefined } from "../../../jinja/python/undefined.js";
import { unicode } from "../../../jinja/python/unicode.js";
import { PYTHON_SPACE } from "../../../values/regex.js";
import { Float } from "../../../values/value.js";

/** The namespace of Salt's `uuid` filter. */
const SALT_UUID = "91633ebf1c865e33935a28061f4b480e";

let crypto: typeof import("node:crypto") | undefined;

function bytesOf(value: PyValue): Buffer {
  spend(20 + (asText(value).length >> 2));
  return Buffer.from(asText(value));
}

function digest(algorithm: string, bytes: Buffer): string {
  crypto ??= createRequire(import.meta.url)("node:crypto") as typeof import("node:crypto");
  return crypto.createHash(algorithm).update(bytes).digest("hex");
}

function uuid(value: PyValue): string {
  const hex = digest("sha1", Buffer.concat([Buffer.from(SALT_UUID, "hex"), bytesOf(value)]));
  const variant = (8 + (Number.parseInt(hex.charAt(16), 16) % 4)).toString(16);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-5${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

function base64Decode(value: PyValue): string {
  const text = replaceEach(asText(value), /[^A-Za-z0-9+/=]+/g, () => "");
  const [, digits = "", padding = ""] = /^([^=]*)(=*)$/.exec(text) ?? fail("the text is not base64");
  if (digits.length % 4 === 1 || padding.length < (4 - (digits.length % 4)) % 4)
    fail("the text is not base64, or lacks its padding");
  const bytes = Buffer.from(digits, "base64");
  const decoded = bytes.toString();
  return Buffer.from(decoded).equals(bytes) ? decoded : unsupported("base64 that is not UTF-8 text");
}

function toBool(marked: PyValue): boolean {
  const value = unmarked(marked);
  if (typeof value === "string") return ["yes", "1", "true"].includes(lower(value));
  if (typeof value === "number" || typeof value === "bigint") return value > 0;
  return value === true || ((Array.isArray(value) || value instanceof Map) && truthy(value));
}

function toNumber(value: PyValue): PyValue {
  const number = numeric(value);
  if (number !== undefined) return number instanceof Float ? truncated(number.value) : number;
  const float = parseFloatOf(asText(value));
  return parseInteger(asText(value)) ?? (float === undefined ? value : new Float(float));
}

export const TEXT_FILTERS: Definitions<PyValue> = {
  "base64_decode()": base64Decode,
  "base64_encode()": (value) => bytesOf(value).toString("base64"),
  "contains_whitespace()": (value) => new RegExp(`[${PYTHON_SPACE}]`).test(scanned(asText(value))),
  "is_hex()": (value) => typeof value === "string" && parseInteger(value, 16) !== undefined,
  "md5()": (value) => digest("md5", bytesOf(value)),
  "quote()": (value) => {
    const text = value instanceof Undefined || truthy(value) ? asText(value) : "";
    return text === "" || /[^\w@%+=:,./-]/.test(text) ? `'${replace(text, "'", `'"'"'`, -1)}'` : scanned(text);
  },
  "sha1()": (value) => digest("sha1", bytesOf(value)),
  "sha256()": (value) => digest("sha256", bytesOf(value)),
  "sha512()": (value) => digest("sha512", bytesOf(value)),
  "to_bool()": toBool,
  "to_camelcase(uppercamel?)": (value, capital = false) => {
    let index = 0;
    return joinText(split(asText(value), "_", -1), "", (word) =>
      index++ > 0 || truthy(capital) ? capitalize(word) : word,
    );
  },
  "to_num|str_to_num()": toNumber,
  "to_snake_case()": (value) => {
    spend(asText(value).length);
    return lower(replaceEach(asText(value), unicode("(?<=\\p{Ll})(?=\\p{Lu})|(?<=.)(?=\\p{Lu}\\p{Ll})"), () => "_"));
  },
  "uuid()": uuid,
};
