import { pythonStr } from "../../values/python.js";
import { isList, isMap, isScalar, type Key, type Value, type ValueMap } from "../../values/value.js";

export const HIDDEN = "(hidden)";

const SECRET_KEY =
  /passw|passphrase|secret|token|credential|(?:api|access|auth|priv|private|license)key|(?:^|_)(?:\w*(?<!by|com|proxy_)pass|(?:root|bind)?pw|pwd|psk|pin|keys?|creds|authorization|community|encrypt|private(?!_(?:ip|addr|net|subnet|interface|dns)))\d*(?:_|$)/;
/** `token_ttl` is about a secret, and a public key is none. */
const HARMLESS_KEY =
  /_(?:ttl|timeout|days|age|size|bits|length|file|path|dir|port|type|policy)$|(?:^|_)(?:pub|public|authorized)_keys?$/;
const SECRET_TEXT =
  /PRIVATE KEY(?: BLOCK)?-----|:\/\/[^\s/:@]*:[^\s/@]+@|(?:password|passwd|secret|token|api_?key)\w{0,20}["']?[ \t]*[=:][ \t]*\S|^\$(?:[156y]|2[aby]|argon2\w*)\$/i;
/** A secret shorter than this is looked for only as a whole word. */
const STEM = 4;

function saysNothing(value: Value): boolean {
  return value === null || typeof value === "boolean" || value === "";
}

/** Learns the values under keys that look like secrets, and hides them wherever they turn up. */
export class Secrets {
  private readonly texts = new Set<string>();
  private readonly lengthsByStem = new Map<string, Set<number>>();
  private readonly verdicts = new Map<Key, boolean>();
  private readonly seen = { open: new WeakSet<object>(), secret: new WeakSet<object>() };

  learn(value: Value, secret: boolean = false): void {
    if (isScalar(value)) {
      if (secret && !saysNothing(value)) this.add(pythonStr(value).trim());
      return;
    }
    const seen = secret ? this.seen.secret : this.seen.open;
    if (seen.has(value)) return;
    seen.add(value);
    if (isList(value)) for (const entry of value) this.learn(entry, secret);
    else for (const [key, entry] of value) this.learn(entry, secret || this.guards(key, value));
  }

  /** Whether a key's name, or the `name` beside a `value`, says that it holds a secret. */
  guards(key: Value, holder?: ValueMap): boolean {
    const name = key === "value" ? holder?.get("name") : key;
    if (typeof name !== "string") return false;
    let verdict = this.verdicts.get(name);
    if (verdict === undefined) {
      const words = name
        .slice(0, 200)
        .replace(/([a-z\d])([A-Z])/g, "$1_$2")
        .replace(/[^a-z\d]+/gi, "_")
        .toLowerCase();
      verdict = SECRET_KEY.test(words) && !HARMLESS_KEY.test(words);
      this.verdicts.set(name, verdict);
    }
    return verdict;
  }

  /** A copy with "(hidden)" for each scalar that is a secret, or holds one. */
  hide(value: Value, secret: boolean): Value {
    if (isList(value)) return value.map((entry) => this.hide(entry, secret));
    if (isMap(value))
      return new Map(Array.from(value, ([key, entry]) => [key, this.hide(entry, secret || this.guards(key, value))]));
    return !saysNothing(value) && (secret || this.reveals(pythonStr(value))) ? HIDDEN : value;
  }

  private add(text: string): void {
    if (text === "") return;
    this.texts.add(text);
    const stem = text.slice(0, STEM);
    this.lengthsByStem.set(stem, (this.lengthsByStem.get(stem) ?? new Set<number>()).add(text.length));
  }

  private reveals(text: string): boolean {
    if (SECRET_TEXT.test(text)) return true;
    if (this.texts.size === 0) return false;
    if (this.texts.has(text.trim()) || text.split(/[^\p{L}\d]+/u).some((word) => this.texts.has(word))) return true;
    for (let at = 0; at + STEM <= text.length; at++) {
      for (const length of this.lengthsByStem.get(text.slice(at, at + STEM)) ?? [])
        if (this.texts.has(text.slice(at, at + length))) return true;
    }
    return false;
  }
}
