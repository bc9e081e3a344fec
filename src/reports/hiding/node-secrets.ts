/**
 * Which secrets a node gets. A secret is a value on a line of a file, and the node gets it if that text is in one of
 * the node's own values, however it came there. To go by the text needs no trace, so it is cheap for a whole fleet.
 */

import type { Position } from "../../base/diagnostics/diagnostic.js";
import { joinPath } from "../../base/values/path.js";
import { isScalar, type Key, Opaque, type Scalar, type Value } from "../../base/values/value.js";
import type { FileData } from "../../model/hierarchy.js";
import { holdsPgp } from "../../secrets/pgp-text.js";
import type { Attempt } from "../../workspace/request.js";
import type { Copies } from "./copies.js";
import { isLikelySecret } from "./guess.js";
import { type HeldSecret, textOf } from "./held-secrets.js";
import { KnownTexts, SecretTexts } from "./known-texts.js";
import { withoutExcerpt } from "./quoting.js";
import type { SavedFiles } from "./saved-files.js";
import type { SecretSources } from "./secret-sources.js";

export type Keeping = "encrypted" | "marked" | "guessed" | "computed";

export interface NodeSecret {
  /** The key on its line, or else one at which the node has it. */
  readonly key: string;
  /** A secret that was decrypted counts as marked. */
  readonly kind: "encrypted" | "marked" | "guessed";
  /** It is equal for one secret across nodes and revisions. It is the secret's own text, so it is never printed. */
  readonly identity: string;
  /** The line that holds it, with no excerpt. It may cost a trace. */
  position(): Position | undefined;
  /** How that line keeps it, whether or not there is a key to it. */
  keeping(): Keeping;
}

const KINDS = {
  encrypted: "encrypted",
  marked: "marked",
  setting: "marked",
  name: "guessed",
  shape: "guessed",
} as const;

function* leavesOf(value: Value, path: readonly Key[] = []): Generator<[readonly Key[], Scalar]> {
  if (isScalar(value)) yield [path, value];
  else for (const [key, item] of value.entries()) yield* leavesOf(item, [...path, key]);
}

/** What opens a PGP message, a SOPS value or a value of Ansible's vault. */
const CIPHERTEXT = /-----BEGIN PGP MESSAGE|\bENC\[AES|\$ANSIBLE_VAULT|^!vault\b/;

function isLikely({ kind, text, cause, path }: HeldSecret): boolean {
  const ownKey = path.findLast((key) => typeof key === "string") ?? "";
  return kind !== "name" || isLikelySecret(text.startsWith("(unknown) ") ? "unknown" : text, cause, ownKey);
}

export class SecretReach {
  private readonly stretches = new WeakMap<HeldSecret, string>();

  constructor(
    private readonly sources: SecretSources,
    private readonly files: SavedFiles,
  ) {}

  /** The secrets that one file holds itself, whether or not any node gets them. */
  writtenIn(file: FileData): NodeSecret[] {
    const held = this.sources.inFile(file).flatMap(({ secrets }) => secrets);
    return held
      .filter((secret) => isLikely(secret) && !this.isPrinted(secret))
      .map((secret) => this.describe(secret, secret.path));
  }

  of(attempt: Attempt, copies: Copies): NodeSecret[] {
    const { sources } = this;
    const { id, node, resolution } = attempt;
    if (node === undefined) return [];
    const files = sources.inFiles(resolution?.hierarchy);
    const suspects = sources.inTemplates(id);
    const written = new KnownTexts<HeldSecret>();
    for (const { secrets } of files) for (const secret of secrets) written.add(secret.text, secret);
    for (const secret of suspects) if (secret.broughtBy === undefined) written.add(secret.text, secret);

    const reached = new Map<HeldSecret, NodeSecret>();
    const add = (secrets: readonly HeldSecret[], path: readonly Key[], line?: HeldSecret["position"]): void => {
      for (const secret of secrets.filter(isLikely))
        if (!reached.has(secret)) reached.set(secret, this.describe(secret, path, line));
    };
    const brought = [...suspects.filter(({ broughtBy }) => broughtBy !== undefined), ...sources.inAnswers(files)];
    const explained = new Set<string>();
    for (const [secret, path] of broughtInto(node.pillars, brought, copies)) {
      const originals = this.originalsAmong(secret.parts ?? written.entriesIn(secret.text), secret.text);
      add(originals.length > 0 ? originals : [secret], path);
      explained.add(joinPath(path));
    }
    for (const held of sources.inPillars(attempt)) {
      const key = joinPath(held.path);
      const inside = written.entriesIn(held.text);
      // Two lines may hold the same password, and then each key has its own.
      const own = inside.findLast(({ text, path }) => text === held.text && joinPath(path) === key);
      const originals = own && !this.isPrinted(own) ? [own] : this.originalsAmong(inside, held.text);
      add(originals, held.path);
      if (originals.length > 0 || explained.has(key)) continue;
      if (own !== undefined) add([own], held.path);
      else add([held], held.path, () => tracedLine(copies, held));
    }
    return [...reached.values()];
  }

  /** A secret that is all of the text is what the text came from. Otherwise each one inside it is a part. */
  private originalsAmong(candidates: readonly HeldSecret[], text: string): readonly HeldSecret[] {
    const typed = candidates.filter((secret) => !this.isPrinted(secret));
    const inFiles = typed.filter(({ path }) => path.length > 0);
    // A template's suspect may be a file's secret again, at the line that read it.
    const originals = typed.filter(
      (secret) => secret.path.length > 0 || !inFiles.some((each) => each.text === secret.text),
    );
    const whole = originals.filter((secret) => secret.text === text);
    return whole.length > 0 ? whole : originals;
  }

  private describe(
    secret: HeldSecret,
    path: readonly Key[],
    line: HeldSecret["position"] = secret.position,
  ): NodeSecret {
    const kind = KINDS[secret.kind];
    const position = (): Position | undefined => {
      const whole = line();
      return whole && withoutExcerpt(whole);
    };
    const keeping = (): Keeping => {
      const stretch = this.files.stretchAt(line());
      if (kind === "encrypted" || CIPHERTEXT.test(stretch)) return "encrypted";
      return /\{[{%]/.test(stretch) && !stretch.includes(secret.text) ? "computed" : kind;
    };
    const isOfTemplate = secret.path.length === 0 && secret.broughtBy === undefined && secret.cause !== "";
    const key = isOfTemplate ? secret.cause : joinPath(secret.path.length > 0 ? secret.path : path);
    return { key, kind, identity: secret.text, position, keeping };
  }

  /** Whether a template printed it, so that its line is not where it is kept. */
  private isPrinted(secret: HeldSecret): boolean {
    if (secret.broughtBy !== undefined) return true;
    const stretch = this.stretches.get(secret) ?? this.files.stretchAt(secret.position());
    this.stretches.set(secret, stretch);
    return stretch.includes("{{") && !stretch.includes(secret.text);
  }
}

/** Each secret of a template or a query that is in a pillar, with the key where it is. */
function* broughtInto(
  pillar: Value,
  brought: readonly HeldSecret[],
  copies: Copies,
): Generator<[HeldSecret, readonly Key[]]> {
  if (brought.length === 0) return;
  const texts = new SecretTexts();
  const sealed = new KnownTexts<HeldSecret>();
  for (const secret of brought) {
    texts.add(secret);
    if (secret.kind === "marked" || secret.kind === "encrypted") sealed.add(secret.text, secret);
  }
  for (const [path, leaf] of leavesOf(pillar)) {
    const text = textOf(leaf);
    const common = texts.common.entriesIn(text).filter((secret) => copies.isCopy(leaf, path, secret));
    const inSealed = leaf instanceof Opaque ? sealed.entriesIn(text) : [];
    for (const secret of [...inSealed, ...texts.distinctive.entriesIn(text), ...common]) yield [secret, path];
  }
}

/** For a secret whose text is in no file, as after decrypting: the line that is encrypted, or else the one that spells it. */
function tracedLine(copies: Copies, { path, text }: HeldSecret): Position | undefined {
  const lines = copies.originsAt(path).flatMap(({ setBy, hops }) => [setBy, ...hops]);
  const isSealed = (written: Value): boolean => written instanceof Opaque || holdsPgp(textOf(written));
  const line = lines.findLast(({ written }) => isSealed(written) || textOf(written) === text) ?? lines[0];
  return line?.position ?? undefined;
}
