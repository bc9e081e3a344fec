import { Annotation } from "../../base/values/annotation.js";
import { mapScalars } from "../../base/values/opacity.js";
import { joinPath } from "../../base/values/path.js";
import { pythonStr } from "../../base/values/python.js";
import {
  isList,
  isMap,
  isScalar,
  type Key,
  Opaque,
  type Scalar,
  type Value,
  type ValueMap,
} from "../../base/values/value.js";
import type { Statement } from "../../model/trace.js";
import { holdsPgp } from "../../secrets/pgp-text.js";
import type { Attempt } from "../../workspace/request.js";
import { visitsOf } from "../visits.js";
import { Copies } from "./copies.js";
import { hideInLines } from "./file-lines.js";
import { isHarmless, spellsSecret } from "./guess.js";
import { type HeldSecret, isRunTogether, isSure, saysNothing, secretsHeldBy } from "./held-secrets.js";
import type { KeyRules, KeyTrail } from "./key-trail.js";
import { KnownTexts, SecretTexts } from "./known-texts.js";
import { HIDDEN, type WhyHidden } from "./levels.js";
import type { NodeSecret, SecretReach } from "./node-secrets.js";
import type { SavedFiles } from "./saved-files.js";
import type { SecretSources } from "./secret-sources.js";

/** What a node's hider needs of its report. */
export interface HidingContext {
  readonly rules: KeyRules;
  readonly files: SavedFiles;
  readonly sources: SecretSources;
  readonly reach: SecretReach;
}

/** A map or a diagnostic that has been through the step that hides. */
export class Screened extends Annotation {
  #isScreened = true;

  static has(value: object): boolean {
    return #isScreened in value && value.#isScreened;
  }

  static mark<Marked extends object>(value: Marked): Marked {
    if (!Screened.has(value)) new Screened(value);
    return value;
  }
}

/** Whether a value got a secret's common word from that secret. */
type CopyTest = (value: Scalar, path: readonly Key[], secret: HeldSecret) => boolean;

/** What a scalar becomes, given why it must be hidden, if it must. */
type Replacement = (value: Scalar, why: WhyHidden | undefined) => Scalar;

/** A secret's real value. A PGP message is shown as written, since that is what a minion gets where there is no key. */
function unmarked(scalar: Scalar): Scalar {
  if (!(scalar instanceof Opaque)) return scalar;
  const { reason, content } = scalar;
  return reason === "secret" || (typeof content === "string" && holdsPgp(content)) ? content : String(scalar);
}

function screenedWhole(value: Value): Value {
  return isScalar(value) ? value : Screened.mark(value);
}

const asText: Replacement = (value, why) => (value instanceof Opaque ? String(value) : why ? HIDDEN : value);

const asMark: Replacement = (value, why) => (why && !(value instanceof Opaque) ? new Opaque("secret", value) : value);

/** Only a template's own secret can be a common word in data that is not the pillar, whose secrets come marked. */
const isFromTemplate: CopyTest = (_value, _path, secret) => secret.broughtBy === "template";

/**
 * Decides which of one node's values a report may show. A mark always hides; then come the settings `hide` and `show`;
 * then the guess. One node's secrets never hide another's values.
 */
export class NodeHider {
  private readonly copies: Copies;
  private readonly rules: KeyRules;
  private readonly learnt: HeldSecret[] = [];
  private known: SecretTexts | undefined;
  private printed: SecretTexts | undefined;

  /** `attempts` are the states of the node that the report speaks of. */
  constructor(
    private readonly context: HidingContext,
    private readonly attempts: readonly Attempt[],
  ) {
    this.rules = context.rules;
    this.copies = new Copies(attempts, context.rules, context.files);
  }

  /** Adds data that the node's own files do not show, such as Salt's result. With `looksSecret`, all of it is one. */
  learn(value: Value, looksSecret: boolean = false): void {
    for (const secret of secretsHeldBy(value, this.rules, this.start(looksSecret)).secrets) {
      this.learnt.push(secret);
      this.known?.add(secret);
    }
  }

  /** A copy with "(hidden)" for each scalar that must not be shown. `path` says where in the pillar it lies. */
  value(value: Value, path: readonly Key[] = [], looksSecret: boolean = false): Value {
    return this.shown(value, path, this.trailTo(path, looksSecret), this.isCopy);
  }

  /** As `value`, but even `all` leaves the keys. */
  pillar(value: Value, path: readonly Key[] = []): Value {
    if (this.rules.hiding !== "all") return this.value(value, path);
    return this.replace(value, [...path], this.rules.root, this.isCopy, () => HIDDEN);
  }

  /** As `value`, for what one line of a file says, which need not be what the node gets. */
  written(line: Statement<Value>, path: readonly Key[]): Value {
    return this.shown(line.written, path, this.trailTo(path), (_value, _at, secret) => this.copies.gives(line, secret));
  }

  /** As `value`, for data that is not the pillar, such as a state's argument under the name `keys`. */
  data(value: Value, keys: readonly Key[] = []): Value {
    return this.shown(value, keys, this.rules.unset.along(keys), isFromTemplate);
  }

  /** The lines of a whole file, each in its place, with the secrets in them blanked. */
  lines(lines: readonly string[]): string[] {
    if (this.rules.hiding === "none") return [...lines];
    const pieces = new KnownTexts<HeldSecret>();
    for (const secret of this.candidates()) {
      const { distinctive, common } = this.texts();
      const isKnown = distinctive.textsIn(secret.text).length > 0;
      if (!isKnown && !(isFromTemplate(null, [], secret) && common.textsIn(secret.text).length > 0)) continue;
      for (const piece of secret.text.split("\n")) if (/[\p{L}\d]/u.test(piece)) pieces.add(piece, secret, true);
    }
    const withoutKnown = (line: string): string =>
      [...pieces.textsIn(line)]
        .sort((one, other) => other.length - one.length)
        .reduce((rest, piece) => rest.replaceAll(piece, HIDDEN), line);
    return hideInLines(lines, this.rules, withoutKnown);
  }

  /**
   * The pillar that the minion gets, with a mark on each value that would be hidden. Whatever a state then builds from
   * such a value is marked too.
   */
  marked(pillar: ValueMap): ValueMap {
    if (this.rules.hiding === "none" || this.rules.hiding === "all") return pillar;
    // The metadata and Salt's own keys have no trace, and copy nothing from the tree.
    const isOwn = (key: Key): boolean => this.attempts.some(({ node }) => node?.pillars.has(key));
    const isCopy: CopyTest = (value, path, secret) => isOwn(path[0] ?? null) && this.isCopy(value, path, secret);
    return this.replace(pillar, [], this.rules.root, isCopy, asMark) as ValueMap;
  }

  /** A key as a report may print it. A template may have made it of a guessed secret. */
  key(key: Key): Key {
    if (this.rules.hiding === "none") return unmarked(key);
    if (typeof key !== "string") return key;
    if (this.rules.guesses && isRunTogether(key)) return new Opaque("secret", key);
    const { distinctive, common } = this.printedTexts();
    const files = (): string[] =>
      this.attempts.flatMap(({ resolution }) => visitsOf(resolution?.hierarchy).map(({ file }) => file));
    const isPassword = common.entriesIn(key).some(isSure);
    const isSecret =
      distinctive.textsIn(key).length > 0 || (isPassword && !this.context.files.spell(files(), `${key}:`));
    return isSecret ? new Opaque("secret", key) : key;
  }

  /** Why the scalar at a path is hidden, if it is. */
  why(value: Scalar, path: readonly Key[]): WhyHidden | undefined {
    if (this.rules.hiding === "none") return undefined;
    if (this.rules.hiding === "all") return { kind: "all", cause: null };
    return this.judge(value, path, this.trailTo(path), this.isCopy);
  }

  /** The secrets that the node gets, each with the line that holds it. */
  secrets(): NodeSecret[] {
    const [attempt] = this.attempts;
    return attempt === undefined ? [] : this.context.reach.of(attempt, this.copies);
  }

  private readonly isCopy: CopyTest = (value, path, secret) => this.copies.isCopy(value, path, secret);

  private candidates(): HeldSecret[] {
    return [...this.attempts.flatMap((attempt) => this.context.sources.of(attempt)), ...this.learnt];
  }

  private texts(): SecretTexts {
    if (this.known === undefined) {
      this.known = new SecretTexts();
      for (const secret of this.candidates()) this.known.add(secret);
    }
    return this.known;
  }

  private printedTexts(): SecretTexts {
    if (this.printed === undefined) {
      this.printed = new SecretTexts();
      for (const secret of this.attempts.flatMap(({ id }) => this.context.sources.inTemplates(id))) {
        if (secret.broughtBy === "template") this.printed.add(secret);
      }
    }
    return this.printed;
  }

  private start(looksSecret: boolean): KeyTrail {
    return looksSecret ? this.rules.root.guessed("secret") : this.rules.root;
  }

  /** It follows the node's own maps, where a `name` may say that the `value` beside it is a secret. */
  private trailTo(path: readonly Key[], looksSecret: boolean = false): KeyTrail {
    let trail = this.start(looksSecret);
    let holders: (Value | undefined)[] = this.attempts.map(({ node }) => node?.pillars);
    for (const key of path) {
      const trails = holders.filter(isMap).map((holder) => trail.under(key, holder));
      trail = trails.find(({ verdict }) => verdict === "guessed") ?? trail.under(key);
      holders = holders.map((holder) =>
        isMap(holder) ? holder.get(key) : isList(holder) ? holder[Number(key)] : null,
      );
    }
    return trail;
  }

  private shown(value: Value, path: readonly Key[], trail: KeyTrail, isCopy: CopyTest): Value {
    if (this.rules.hiding === "all") return HIDDEN;
    if (this.rules.hiding === "none") return screenedWhole(mapScalars(value, unmarked, unmarked));
    return this.replace(value, [...path], trail, isCopy, asText);
  }

  /** `path` grows and shrinks with the walk. A map or a list that gets no mark is kept, so that nodes still share it. */
  private replace(value: Value, path: Key[], trail: KeyTrail, isCopy: CopyTest, by: Replacement): Value {
    if (isScalar(value))
      return by(value, this.rules.hiding === "all" ? undefined : this.judge(value, path, trail, isCopy));
    const holder = isMap(value) ? value : undefined;
    let changed: Map<Key, Value> | undefined;
    (value as ValueMap).forEach((item, key) => {
      path.push(key);
      const replaced = this.replace(item, path, trail.under(key, holder), isCopy, by);
      path.pop();
      if (replaced !== item) changed = (changed ?? new Map<Key, Value>()).set(key, replaced);
    });
    if (changed === undefined && by === asMark) return value;
    if (isList(value)) return value.map((item, index) => changed?.get(index) ?? item);
    const copy = new Map<Key, Value>();
    for (const [key, item] of value) copy.set(by === asMark ? key : this.key(key), changed?.get(key) ?? item);
    return by === asMark ? copy : Screened.mark(copy);
  }

  private judge(value: Scalar, path: readonly Key[], trail: KeyTrail, isCopy: CopyTest): WhyHidden | undefined {
    if (value instanceof Opaque) return value.reason === "secret" ? { kind: "marked", cause: null } : undefined;
    const { verdict, cause } = trail;
    if (verdict === "hidden") return { kind: "setting", cause };
    if (saysNothing(value)) return undefined;
    const text = pythonStr(value);
    const guesses = (): boolean => this.rules.guesses && verdict !== "shown" && !isHarmless(text);
    if (verdict === "guessed" && guesses()) return { kind: "name", cause };
    if (spellsSecret(text) && guesses()) return { kind: "shape", cause: null };
    const counts = ({ kind }: HeldSecret): boolean => kind === "marked" || kind === "setting" || guesses();
    const { distinctive, common } = this.texts();
    const original =
      distinctive.entriesIn(text).find(counts) ??
      common.entriesIn(text).find((secret) => counts(secret) && isCopy(value, path, secret));
    return original && { kind: "copy", cause: original.path.length > 0 ? joinPath(original.path) : original.cause };
  }
}
