/**
 * A SOPS file names its own key services, and sops contacts each with this machine's credentials. So whoever can write
 * a file could have sops send the master's Vault token to an address of their choice.
 *
 * The MAC does not cover the list of keys. So the keys that are not allowed are taken out before sops sees the file,
 * and a file that has an age key beside a KMS key still opens.
 */
import { library } from "../base/libraries/library.js";
import { globRegex } from "../base/values/glob.js";

type Fields = Readonly<Record<string, unknown>>;

const LOCAL_KINDS = ["age", "pgp"];

/** Each kind of remote key, spelt as in `.sops.yaml`. A kind that is not listed here is never allowed. */
const REMOTE_NAMES = new Map<string, (key: Fields) => string>([
  ["kms", ({ arn, role }) => (role ? `${arn}+${role}` : `${arn}`)],
  ["gcp_kms", (key) => `${key.resource_id}`],
  ["hckms", (key) => `${key.key_id}`],
  ["azure_kv", (key) => `${key.vault_url}/keys/${key.name}/${key.version}`],
  ["hc_vault", (key) => `${key.vault_address}/v1/${key.engine_path}/keys/${key.key_name}`],
]);

/** With one of these, a name could match a glob and still lead to another host or path. */
const MISLEADING = /\.\.|[?#%\\\s]|:\/\/[^/]*@/;

/** sops takes a field's name in either case, so only the spelling that it writes is passed on. */
const FIELD_NAME = /^[a-z_]+$/;

/** The YAML of sops takes these for line breaks, and ours does not. */
const HIDDEN_LINE_BREAK = /[\u0085\u2028\u2029]/;

export interface Restricted {
  /** What sops is to read. */
  readonly text: string;
  /** The kinds of the keys that were taken out. */
  readonly withheld: ReadonlySet<string>;
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A SOPS file with only its local keys, and the remote ones that match a glob. Undefined if sops did not write it. */
export function restrictKeys(text: string, allowed: readonly string[]): Restricted | undefined {
  const { isMap, isNode, isScalar, parseDocument } = library("yaml");
  const saved = parseDocument(text, { schema: "failsafe", prettyErrors: false });
  if (saved.errors.length > 0 || !isMap(saved.contents)) return undefined;
  const section = saved.contents.get("sops");
  const metadata: unknown = isNode(section) ? section.toJS(saved) : undefined;
  if (!isFields(metadata) || HIDDEN_LINE_BREAK.test(JSON.stringify(metadata))) return undefined;

  const globs = allowed.map(globRegex);
  const withheld = new Set<string>();
  const isAllowed = (kind: string, key: Fields): boolean => {
    const name = REMOTE_NAMES.get(kind)?.(key);
    if (name !== undefined && !MISLEADING.test(name) && globs.some((glob) => glob.test(name))) return true;
    if (LOCAL_KINDS.includes(kind)) return true;
    withheld.add(name === undefined ? "an unknown key service" : kind);
    return false;
  };
  const plainFields = (fields: Fields): [string, unknown][] =>
    Object.entries(fields).filter(([name]) => FIELD_NAME.test(name) && !name.includes("__"));
  const restricted = (group: Fields): Fields => {
    const entries = plainFields(group).flatMap(([name, value]): [string, unknown][] => {
      if (name === "shamir_threshold") return [[name, Number(value)]];
      if (name === "mac_only_encrypted") return [[name, value === "true"]];
      if (typeof value === "string") return [[name, value]];
      const keys = Array.isArray(value) ? value.filter(isFields) : [];
      if (name === "key_groups") return [[name, keys.map(restricted)]];
      const kept = keys.map((key) => Object.fromEntries(plainFields(key))).filter((key) => isAllowed(name, key));
      return kept.length === 0 ? [] : [[name, kept]];
    });
    return Object.fromEntries(entries);
  };

  // Our section comes first, so that no difference between two YAML parsers can put another in its place.
  const rewritten = parseDocument(`sops: ${JSON.stringify(restricted(metadata))}`, { schema: "failsafe" });
  for (const pair of saved.contents.items) if (!(isScalar(pair.key) && pair.key.value === "sops")) rewritten.add(pair);
  return { text: rewritten.toString({ lineWidth: 0, verifyAliasOrder: false }), withheld };
}
