/**
 * The PGP messages that are left in a minion's pillar once it is merged, since no file's gpg renderer opened them.
 * Those under a path of `decrypt_pillar` are opened now. Any other would reach the minion as it is.
 */
import { type Diagnostic, diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import { startOf } from "../base/diagnostics/source.js";
import { childAt } from "../base/values/path.js";
import { pythonStr } from "../base/values/python.js";
import {
  isList,
  isMap,
  isScalar,
  type Key,
  revealed,
  type Scalar,
  type Value,
  type ValueMap,
} from "../base/values/value.js";
import { pgpFragmentIn } from "../secrets/fragments.js";
import { holdsPgp } from "../secrets/pgp-text.js";
import type { RequestMode } from "../template/request-mode.js";
import { decryptScalar } from "../template/sls/gpg.js";
import { type Collection, type MergeHistory, positionOfWrite } from "./history.js";
import type { PillarSettings } from "./settings.js";

const NO_RENDERER = {
  message: "nothing will decrypt this PGP message, so the minion would get the ciphertext",
  help: "make #!jinja|yaml|gpg the first line of its file, or list its key in decrypt_pillar",
};

/** A scalar that holds a PGP message, or a part of one. */
interface Ciphertext {
  readonly holder: Collection;
  readonly key: Key;
  readonly value: Scalar;
}

export function holdsCiphertext(value: Value): boolean {
  const scalar = revealed(value);
  if (typeof scalar === "string") return holdsPgp(scalar) || pgpFragmentIn(scalar) !== undefined;
  if (isScalar(scalar)) return false;
  for (const child of scalar.values()) if (holdsCiphertext(child)) return true;
  return false;
}

function* ciphertextsIn(holder: Collection, onlyKey?: string): Generator<Ciphertext> {
  for (const [key, value] of holder.entries()) {
    if (onlyKey !== undefined && pythonStr(key) !== onlyKey) continue;
    if (!isScalar(value)) yield* ciphertextsIn(value);
    else if (holdsCiphertext(value)) yield { holder, key, value };
  }
}

/** By collection and key. Salt decrypts in place, so a collection that an alias puts elsewhere is opened there too. */
type Replacements = Map<Collection, Map<Key, Value>>;

function replaced(holder: Collection, replacements: Replacements, history: MergeHistory): Collection {
  const own = replacements.get(holder);
  let isChanged = own !== undefined;
  const entries = [...holder.entries()].map(([key, value]): [Key, Value] => {
    const child = isScalar(value) ? (own?.get(key) ?? value) : replaced(value, replacements, history);
    isChanged ||= child !== value;
    return [key, child];
  });
  if (!isChanged) return holder;
  const copy = isList(holder) ? entries.map(([, value]) => value) : new Map(entries);
  history.copied(holder, copy);
  return copy;
}

/** Salt's master applies `decrypt_pillar` itself, after every ext_pillar. */
function isInSalt({ hostDecrypts }: RequestMode): boolean {
  return hostDecrypts !== undefined;
}

/** Whether `settleCiphertext` could do anything, for a pillar that holds a PGP message. */
export function caresForCiphertext({ decryptedPaths }: PillarSettings, mode: RequestMode): boolean {
  return mode.refusesCiphertext === true || (decryptedPaths.length > 0 && !isInSalt(mode));
}

/** `history` has watched the merge. A message that nothing will open adds to `errors`. Throws a `TreeError`. */
export function settleCiphertext(
  pillar: ValueMap,
  { decryptedPaths, topFile }: PillarSettings,
  mode: RequestMode,
  history: MergeHistory,
  errors: Diagnostic[],
): ValueMap {
  const positionOf = ({ holder, key }: Ciphertext): Position =>
    positionOfWrite(history.writeOf(holder, key)) ?? startOf(topFile);
  const listed = decryptedPaths.flatMap((path) => {
    const holder = path.slice(0, -1).reduce<Value | undefined>(childAt, pillar);
    return isMap(holder) ? [...ciphertextsIn(holder, path.at(-1))] : [];
  });
  const replacements: Replacements = new Map();
  const all = listed.map(({ value }) => value);
  for (const each of listed) {
    const value = isInSalt(mode) ? each.value : decryptScalar(each.value, () => positionOf(each), mode, all);
    replacements.set(each.holder, (replacements.get(each.holder) ?? new Map<Key, Value>()).set(each.key, value));
  }
  for (const each of mode.refusesCiphertext ? ciphertextsIn(pillar) : []) {
    const fragment = pgpFragmentIn(String(revealed(each.value)));
    if (fragment === undefined && replacements.get(each.holder)?.has(each.key)) continue;
    const { message, help } = fragment ?? NO_RENDERER;
    errors.push(diagnostic("error", "decrypt", message, [positionOf(each)], help));
  }
  return listed.length === 0 || isInSalt(mode) ? pillar : (replaced(pillar, replacements, history) as ValueMap);
}
