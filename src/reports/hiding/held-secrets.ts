/** Finds the secrets that some data holds under their own keys. What was copied from them is not its concern. */

import type { Position } from "../../base/diagnostics/diagnostic.js";
import { Annotation } from "../../base/values/annotation.js";
import { contentOf } from "../../base/values/opacity.js";
import { splitPath } from "../../base/values/path.js";
import { pythonStr } from "../../base/values/python.js";
import { isScalar, type Key, Opaque, type Scalar, type Value } from "../../base/values/value.js";
import {
  Concealed,
  entriesOf,
  Interpolation,
  itemsOf,
  Marked,
  PgpText,
  Query,
  Reference,
  RepeatedKey,
  type Unresolved,
} from "../../classes/document/unresolved.js";
import { holdsPgp } from "../../secrets/pgp-text.js";
import type { Rendering } from "../../template/context.js";
import { type Container, endOf, indexOf, placesOf, positionOf } from "../../yaml/places.js";
import { isHarmless, namesPassword, namesSecret, spellsSecret } from "./guess.js";
import type { KeyRules, KeyTrail } from "./key-trail.js";

export interface HeldSecret {
  /** Its real value, or its ciphertext. */
  readonly text: string;
  readonly kind: "encrypted" | "marked" | "setting" | "name" | "shape";
  /** For `setting` and `name`, the setting or the key that tells. */
  readonly cause: string;
  /** From the top of the data that was searched. */
  readonly path: readonly Key[];
  /** How it came into a node that does not hold it under a key of its own. */
  readonly broughtBy?: "template" | "query" | undefined;
  /** For what a query brings, the exporting node's secrets that are in it. */
  readonly parts?: readonly HeldSecret[];
  /** Where it is written, if the data is that of a file. */
  position(): Position | undefined;
}

export interface Holdings {
  readonly secrets: readonly HeldSecret[];
  /** The exports that its queries collect. They may bring other nodes' secrets. */
  readonly collects: readonly string[];
  /** Whether a secret's key takes its value from a plain one, as in `password: ${word}`. Only a merge shows that value. */
  readonly borrows?: boolean;
}

const NOTHING: Holdings = { secrets: [], collects: [] };

/** Nodes share most of their maps and lists, so each is searched once. */
class SearchedForSecrets extends Annotation {
  #rules = "";
  #holdings = NOTHING;

  static get(value: object, rules: string): Holdings | undefined {
    return #rules in value && value.#rules === rules ? value.#holdings : undefined;
  }

  static set(value: object, rules: string, holdings: Holdings): void {
    const searched = #rules in value ? value : new SearchedForSecrets(value);
    searched.#rules = rules;
    searched.#holdings = holdings;
  }
}

/** A value's real text. A block's last newline is lost on some of the ways that a secret takes, so it does not count. */
export function textOf(value: Value): string {
  return pythonStr(contentOf(value)).trimEnd();
}

/** Such a value tells nothing, whatever its key is called. */
export function saysNothing(value: Scalar): boolean {
  return value === null || typeof value === "boolean" || value === "";
}

/** Whether its name leaves no doubt, as `community` would. A cause that is no secret's name is a call to a vault. */
export function isSure({ kind, cause }: HeldSecret): boolean {
  return kind === "setting" || namesPassword(cause) || (kind === "name" && !namesSecret(cause));
}

/** `{password:x}`, with no space, is one key. */
export function isRunTogether(key: string): boolean {
  return /[:=]/.test(key) && spellsSecret(key);
}

/** A key of a file's own data, as a report may print it. A template may have built it from a secret. */
export function writtenKey(container: Container, key: Key): Key {
  if (typeof key === "string" && isRunTogether(key)) return new Opaque("secret", key);
  const places = placesOf(container);
  const source: Partial<Pick<Rendering, "opacityAt">> & object = places?.source ?? {};
  if (places === undefined || source.opacityAt === undefined || typeof key === "number") return key;
  const start = places.offsets[2 * indexOf(container, key)] ?? 0;
  const isSecret = source.opacityAt(start, endOf(places.source, start) ?? start + 1) === "secret";
  return isSecret && !(key instanceof Opaque) ? new Opaque("secret", key) : key;
}

function kindOf(value: Scalar, { verdict }: KeyTrail, { guesses }: KeyRules): HeldSecret["kind"] | undefined {
  if (value instanceof Opaque) {
    if (value.reason === "secret") return "marked";
    if (value.reason === "encrypted") return "encrypted";
    // What a call to a vault would give is a secret that the node gets, though the report cannot know it.
    return verdict === "guessed" && value.reason === "unknown" ? "name" : undefined;
  }
  if (saysNothing(value)) return undefined;
  if (typeof value === "string" && holdsPgp(value)) return "encrypted";
  if (verdict === "hidden") return "setting";
  if (verdict === "guessed") return isHarmless(pythonStr(value)) ? undefined : "name";
  return verdict === "open" && guesses && typeof value === "string" && spellsSecret(value) ? "shape" : undefined;
}

function inScalar(value: Scalar, trail: KeyTrail, rules: KeyRules, position: HeldSecret["position"]): Holdings {
  const kind = kindOf(value, trail, rules);
  if (kind === undefined) return NOTHING;
  const isUnanswered = value instanceof Opaque && value.reason === "unknown";
  const text = isUnanswered ? `${value} ${trail.cause}` : textOf(value);
  return { secrets: [{ text, kind, cause: trail.cause, path: [], position }], collects: [] };
}

function inContainer(container: Container, trail: KeyTrail, rules: KeyRules): Holdings {
  const secrets: HeldSecret[] = [];
  const collects: string[] = [];
  let borrows = false;
  const holder = container instanceof Map ? container : undefined;
  (container as ReadonlyMap<Key, Unresolved>).forEach((item, key) => {
    const under = trail.under(key, holder);
    if (isScalar(item) && kindOf(item, under, rules) === undefined) return;
    const below = secretsHeldBy(item, rules, under, () => positionOf(container, key, "value"));
    for (const secret of below.secrets) secrets.push({ ...secret, path: [writtenKey(container, key), ...secret.path] });
    for (const collected of below.collects) collects.push(collected);
    borrows ||= below.borrows === true;
  });
  return secrets.length + collects.length === 0 && !borrows ? NOTHING : { secrets, collects, borrows };
}

/** In `$<db:password ?? x>`, the default stands in for that key, and is as secret. */
function inReferences(value: Reference | Interpolation, rules: KeyRules, trail: KeyTrail): Holdings {
  let secrets = NOTHING.secrets;
  let borrows = false;
  const isSecret = trail.hides || value.scalar.isSecret;
  for (const part of value instanceof Reference ? [value] : value.parts) {
    if (!(part instanceof Reference)) continue;
    borrows ||= isSecret && !rules.root.along(part.segments ?? []).hides;
    if (!isScalar(part.fallback)) continue;
    const keys = splitPath(part.path.filter((each) => typeof each === "string").join(""));
    const held = inScalar(part.fallback, trail.along(keys), rules, () => part.position());
    secrets = [...secrets, ...held.secrets];
  }
  return secrets.length === 0 && !borrows ? NOTHING : { secrets, collects: [], borrows };
}

export function secretsHeldBy(
  value: Unresolved,
  rules: KeyRules,
  trail: KeyTrail = rules.root,
  position: HeldSecret["position"] = () => undefined,
): Holdings {
  if (isScalar(value)) return inScalar(value, trail, rules, position);
  if (value instanceof Marked) return secretsHeldBy(value.value, rules, trail, position);
  if (value instanceof RepeatedKey) return secretsHeldBy(value.values.at(-1) ?? null, rules, trail, position);
  if (value instanceof Concealed) return inScalar(value.value, trail, rules, () => value.position());
  if (value instanceof PgpText) return inScalar(value.written, trail, rules, () => value.position());
  if (value instanceof Reference || value instanceof Interpolation) return inReferences(value, rules, trail);
  if (value instanceof Query)
    return { secrets: [], collects: [value.question.collect ?? []].flat(), borrows: trail.hides };
  const container = entriesOf(value) ?? itemsOf(value);
  if (container === undefined) return NOTHING;
  if (!trail.isSettled) return inContainer(container, trail, rules);
  let holdings = SearchedForSecrets.get(value, trail.identity);
  if (holdings === undefined) {
    holdings = inContainer(container, trail, rules);
    SearchedForSecrets.set(value, trail.identity, holdings);
  }
  return holdings;
}
