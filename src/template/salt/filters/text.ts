import { posix } from "node:path";
import { PYTHON_SPACE } from "../../../base/values/regex.js";
import { Float } from "../../../base/values/value.js";
import { arithmetic } from "../../../jinja/python/arithmetic.js";
import type { Definitions } from "../../../jinja/python/builtins.js";
import { capitalize, lower } from "../../../jinja/python/characters.js";
import { newDict, setItem } from "../../../jinja/python/container-methods.js";
import { fail, joinText, replaceEach, scanned, spend, unsupported } from "../../../jinja/python/fuel.js";
import { itemOf } from "../../../jinja/python/members.js";
import { numeric, parseFloatOf, parseInteger, truncated } from "../../../jinja/python/numbers.js";
import { type Dict, type Named, type PyValue, truthy, unmarked } from "../../../jinja/python/objects.js";
import { toList } from "../../../jinja/python/sequences.js";
import { asText, str } from "../../../jinja/python/text.js";
import { replace, split } from "../../../jinja/python/text-methods.js";
import { Undefined } from "../../../jinja/python/undefined.js";
import { unicode } from "../../../jinja/python/unicode.js";
import { bytesOf, decodeBase64, hexDigest, hmacSha256, nodeCrypto } from "../hashes.js";

/** The namespace of Salt's `uuid` filter. */
const SALT_UUID = "91633ebf1c865e33935a28061f4b480e";

/** A version 5 UUID. */
function uuid(value: PyValue): string {
  const hash = nodeCrypto().createHash("sha1").update(Buffer.from(SALT_UUID, "hex")).update(bytesOf(value));
  const hex = hash.digest("hex");
  const variant = (8 + (Number.parseInt(hex.charAt(16), 16) % 4)).toString(16);
  const parts = [hex.slice(0, 8), hex.slice(8, 12), `5${hex.slice(13, 16)}`, variant + hex.slice(17, 20)];
  return [...parts, hex.slice(20, 32)].join("-");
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

function humanToBytes(size: PyValue, defaultUnit: PyValue = "B", metric: PyValue = false): PyValue {
  const [, digits = "", written = ""] = /^([\d.]*)\s*(.*)$/s.exec(scanned(str(size)).trim()) ?? [];
  const unit = lower(written || asText(defaultUnit));
  const amount = toNumber(digits);
  if (typeof amount === "string" || !/^(?:b|[kmgtpezy](?:i?b)?)$/.test(unit)) return 0;
  const base = truthy(metric) && unit.length === 2 ? 1000 : 1024;
  const power = "bkmgtpezy".indexOf(unit.charAt(0));
  return toNumber(arithmetic("*", amount, arithmetic("**", base, power)));
}

/** Reads the table that the `mysql` client prints, as its rows by the value in one column. */
function mysqlToDict(lines: PyValue, column: PyValue): Dict {
  const rows = newDict();
  let headers: string[] = [];
  for (const line of toList(lines).map(asText)) {
    if (line === "" || line.startsWith("+")) continue;
    const cells = split(line, "|", -1).map((cell) => cell.trim());
    if (headers.length <= 1) {
      headers = cells;
      continue;
    }
    const row = newDict();
    for (const [index, header] of headers.slice(1, -1).entries()) {
      setItem(row, header, toNumber(cells[index + 1] ?? fail("a row has fewer cells than the header")));
    }
    setItem(rows, itemOf(row, column) ?? fail("the table has no such column"), row);
  }
  return rows;
}

/** Python's `normpath`, which keeps exactly two leading slashes. */
function normalPath(path: string): string {
  const normal = posix.normalize(scanned(path)).replace(/(?<=.)\/$/s, "");
  return /^\/\/(?!\/)/.test(path) ? `/${normal}` : normal;
}

/** Unlike in Python's own `join`, a later part that starts with a slash does not discard the earlier ones. */
function joinPath(first: PyValue, others: readonly PyValue[], named: Named): string {
  if (Array.from(named.keys()).some((name) => name !== "use_posixpath")) fail('"path_join" takes only paths');
  const root = normalPath(asText(first));
  const rest = joinText(others, "/", (part) => normalPath(asText(part))).replace(/^\/+/, "");
  return normalPath(root.endsWith("/") ? root + rest : `${root}/${rest}`);
}

export const TEXT_FILTERS: Definitions<PyValue> = {
  "base64_decode()": (value) => decodeBase64(value) ?? unsupported("base64 that is not UTF-8 text"),
  "base64_encode()": (value) => bytesOf(value).toString("base64"),
  "contains_whitespace()": (value) => new RegExp(`[${PYTHON_SPACE}]`).test(scanned(asText(value))),
  "hmac(shared_secret, challenge_hmac)": (value, key, challenge) =>
    hmacSha256(value, key, "base64") === asText(challenge),
  "hmac_compute(shared_secret)": (value, key) => hmacSha256(value, key, "hex"),
  "human_to_bytes(default_unit?, handle_metric?)": humanToBytes,
  "is_hex()": (value) => typeof value === "string" && parseInteger(value, 16) !== undefined,
  "md5()": (value) => hexDigest("md5", value),
  "mysql_to_dict(key)": mysqlToDict,
  path_join: { variadic: joinPath },
  "quote()": (value) => {
    const text = value instanceof Undefined || truthy(value) ? asText(value) : "";
    return text === "" || /[^\w@%+=:,./-]/.test(text) ? `'${replace(text, "'", `'"'"'`, -1)}'` : scanned(text);
  },
  "sha1()": (value) => hexDigest("sha1", value),
  "sha256()": (value) => hexDigest("sha256", value),
  "sha512()": (value) => hexDigest("sha512", value),
  "skip()": () => "",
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
