/**
 * Which secrets a node gets. A secret is a value on a line of a file, and the node gets it if that text is in one of
 * the node's own values, however it came there. To go by the text needs no trace, so it is cheap for a whole fleet.
 */

import type { Position } from "../../base/diagnostics/diagnostic.js";
import { contentOf } from "../../base/values/opacity.js";
import { joinPath } from "../../base/values/path.js";
import { pythonStr } from "../../base/values/python.js";
import { isScalar, type Key, Opaque, type Value } from "../../base/values/value.js";
import { holdsPgp } from "../../secrets/pgp-text.js";
import type { Attempt } from "../../workspace/request.js";
import type { Copies } from "./copies.js";
import type { HeldSecret } from "./held-secrets.js";
import { KnownTexts, SecretTexts } from "./known-texts.js";
import { withoutExcerpt } from "./quoting.js";
import type { SecretSources } from "./secret-sources.js";

export interface NodeSecret {
  /** A key at which the node has it. */
  readonly key: string;
  /** A secret that was decrypted counts as marked. */
  readonly kind: "encrypted" | "marked" | "guessed";
  /** It is equal for one secret across nodes and revisions. It is the secret's own text, so it is never printed. */
  readonly identity: string;
  /** The line that holds it, with no excerpt. It may cost a trace. */
  position(): Position | undefined;
}

const KINDS = {
  encrypted: "encrypted",
  marked: "marked",
  setting: "marked",
  name: "guessed",
  shape: "guessed",
} as const;

function* leavesOf(value: Value, path: readonly Key[] = []): Generator<[readonly Key[], Value]> {
  if (isScalar(value)) yield [path, value];
  else for (const [key, item] of value.entries()) yield* leavesOf(item, [...path, key]);
}

/** For a secret whose text is in no file, as after decrypting: the line that is encrypted, or else the last on its way. */
function tracedLine(copies: Copies, path: readonly Key[]): Position | undefined {
  const lines = copies.originsAt(path).flatMap(({ setBy, hops }) => [setBy, ...hops]);
  const isSealed = (written: Value): boolean => written instanceof Opaque || holdsPgp(pythonStr(written));
  return (lines.findLast(({ written }) => isSealed(written)) ?? lines.at(-1))?.position ?? undefined;
}

export function secretsReaching(attempt: Attempt, sources: SecretSources, copies: Copies): NodeSecret[] {
  const { id, node, resolution } = attempt;
  if (node === undefined) return [];
  const files = sources.inFiles(resolution?.hierarchy);
  const suspects = sources.inTemplates(id);
  const brought = [...suspects.filter(({ broughtBy }) => broughtBy !== undefined), ...sources.inAnswers(files)];
  const written = new KnownTexts<HeldSecret>();
  for (const { secrets } of files) for (const secret of secrets) written.add(secret.text, secret);

  const reached = new Map<HeldSecret, NodeSecret>();
  const add = (secret: HeldSecret, path: readonly Key[], line: () => Position | undefined = secret.position): void => {
    if (reached.has(secret)) return;
    const position = (): Position | undefined => {
      const whole = line();
      return whole && withoutExcerpt(whole);
    };
    reached.set(secret, { key: joinPath(path), kind: KINDS[secret.kind], identity: secret.text, position });
  };

  const broughtPaths = new Set<string>();
  const broughtTexts = new SecretTexts();
  for (const secret of brought) broughtTexts.add(secret);
  const exact = new Map(brought.map((secret) => [secret.text, secret]));
  for (const [path, leaf] of brought.length === 0 ? [] : leavesOf(node.pillars)) {
    const text = pythonStr(contentOf(leaf));
    const whole = leaf instanceof Opaque ? exact.get(text) : undefined;
    const common = broughtTexts.common.entriesIn(text).filter((secret) => copies.isCopy(leaf as Key, path, secret));
    for (const secret of [...(whole ? [whole] : []), ...broughtTexts.distinctive.entriesIn(text), ...common]) {
      const isPart = (part: HeldSecret): boolean => part.broughtBy === undefined && secret.text.includes(part.text);
      const parts =
        secret.parts ?? (written.entriesIn(secret.text).length > 0 ? written.entriesIn(secret.text) : suspects);
      const originals = parts.filter(isPart);
      for (const original of originals.length > 0 ? originals : [secret]) add(original, path);
      broughtPaths.add(joinPath(path));
    }
  }

  for (const held of sources.inPillars(attempt)) {
    const inside = written.entriesIn(held.text);
    // Two lines may hold the same password, and then each key has its own.
    const key = joinPath(held.path);
    const own = inside.filter(({ text, path }) => text === held.text && joinPath(path) === key).at(-1);
    // A guessed word inside another secret may be there by chance, and the node has it under its own key anyway.
    const originals = own ? [own] : inside.filter(({ text, kind }) => text === held.text || kind !== "name");
    for (const original of originals) add(original, held.path);
    const isBuiltFromOthers = inside.length > 0 && held.kind === "shape";
    if (originals.length === 0 && !isBuiltFromOthers && !broughtPaths.has(key)) {
      add(held, held.path, () => tracedLine(copies, held.path));
    }
  }
  return [...reached.values()];
}
