import { createHash } from "node:crypto";
import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { equal } from "../../base/values/equality.js";
import { mapScalars, opacityOf } from "../../base/values/opacity.js";
import { isScalar, type Key, Opaque, type Value, type ValueMap } from "../../base/values/value.js";
import type { Highstate } from "../../states/highstate.js";
import { highstateOf } from "../../workspace/highstate.js";
import type { Attempt, Request } from "../../workspace/request.js";
import type { Hider } from "../hiding/hider.js";

type NodeOnSide = readonly [Request, Attempt];

/** Stricter than `equal`: a template that loops over a map can tell the order of its keys. */
export function areIdentical(one: Value, other: Value): boolean {
  if (one === other) return true;
  if (isScalar(one) || isScalar(other)) return equal(one, other);
  const [entries, others] = [[...one.entries()], [...other.entries()]];
  const isSameEntry = ([key, value]: [Key, Value], index: number): boolean => {
    const [otherKey = null, otherValue = null] = others[index] ?? [];
    return equal(key, otherKey) && areIdentical(value, otherValue);
  };
  return Array.isArray(one) === Array.isArray(other) && entries.length === others.length && entries.every(isSameEntry);
}

/** A node's states, from a pillar whose secrets are all marked, so that they stay hidden in whatever is built of them. */
export function compileStates(
  request: Request,
  attempt: Attempt,
  hider: Hider,
  pillar: ValueMap = request.minionPillar(attempt),
): Highstate {
  const highstate = highstateOf(request, attempt, { pillar: hider.node(attempt).marked(pillar) });
  hider.observe({ ...attempt, diagnostics: [...highstate.diagnostics, ...highstate.gaps] });
  return highstate;
}

function* ciphertextsIn(value: Value): Generator<Opaque["content"]> {
  if (value instanceof Opaque && value.reason === "encrypted") yield value.content;
  if (isScalar(value) || opacityOf(value) === "clear") return;
  for (const item of value.values()) yield* ciphertextsIn(item);
}

/**
 * With no key, an encrypted value is unknown to a template, so a new password would seem to leave its file as it was.
 * This compiles both sides again, with a made-up secret in the place of each ciphertext that only one side has, to see
 * where those end up. It is undefined if there is none.
 */
export function followCiphertexts(old: NodeOnSide, now: NodeOnSide, hider: Hider): Highstate[] | undefined {
  const pillars = [old, now].map(([request, attempt]) => request.minionPillar(attempt));
  const [before = new Set(), after = new Set()] = pillars.map((pillar) => new Set(ciphertextsIn(pillar)));
  const changed = new Set([...before, ...after].filter((text) => before.has(text) !== after.has(text)));
  if (changed.size === 0) return undefined;
  const standIn = (value: Key): Key => {
    if (!(value instanceof Opaque) || value.reason !== "encrypted" || !changed.has(value.content)) return value;
    const digest = createHash("sha256").update(String(value.content)).digest("hex");
    // Its length is a multiple of four, so that it is valid base64 too, as many secrets are expected to be.
    return new Opaque("secret", `encrypted${digest.slice(0, 7)}`);
  };
  return [old, now].map(([request, attempt], index) =>
    compileStates(request, attempt, hider, mapScalars(pillars[index] ?? null, standIn) as ValueMap),
  );
}

export function needsPlaintext(): Diagnostic {
  const message = "an encrypted value changes, and the states need its plaintext to show what that does";
  return diagnostic("error", "decrypt", message, [], "give the keys with --gpg-keydir or --sops-age-key-file");
}
