import { Annotation } from "../../base/values/annotation.js";
import { mapScalars } from "../../base/values/opacity.js";
import { pythonStr } from "../../base/values/python.js";
import { FilledMap } from "../../base/values/skeleton.js";
import {
  isList,
  isMap,
  isScalar,
  type Key,
  Opaque,
  revealed,
  type Scalar,
  type Value,
} from "../../base/values/value.js";
import { Concealed, entriesOf, itemsOf, Marked, type Unresolved } from "../../classes/document/unresolved.js";
import type { NodeInputs } from "../../model/resolution.js";
import { holdsPgp } from "../../secrets/pgp-text.js";
import type { Attempt } from "../../workspace/request.js";
import type { KeyPattern } from "../key-pattern.js";
import { isHarmless, namesSecret, spellsSecret } from "./guess.js";
import { KnownTexts } from "./known-texts.js";
import { HIDDEN, type Hiding } from "./levels.js";
import { type HidingSettings, Place, type Verdict } from "./place.js";

const NO_SETTINGS: HidingSettings = { hide: [], show: [] };

/** A mark follows its value anyway. Looking for a shorter one in other text would hide mostly innocent values. */
const SHORTEST_MARKED = 6;

/** Who last learnt a map or a list. A WeakSet of all those of a large fleet would slow every garbage collection. */
class Learnt extends Annotation {
  #by: symbol | undefined;

  /** False if it had this mark already. */
  static mark(value: object, token: symbol): boolean {
    const marked = #by in value ? value : new Learnt(value);
    const isNew = marked.#by !== token;
    marked.#by = token;
    return isNew;
  }
}

function saysNothing(value: Scalar): boolean {
  return value === null || typeof value === "boolean" || value === "";
}

/** A secret's real value. A PGP message is shown as written, since that is what a minion gets where there is no key. */
function unmarked(scalar: Scalar): Scalar {
  if (!(scalar instanceof Opaque)) return scalar;
  const { reason, content } = scalar;
  return reason === "secret" || (typeof content === "string" && holdsPgp(content)) ? content : String(scalar);
}

/**
 * Decides what a report may show. A mark always hides; then come the settings `hide` and `show`; then the guess.
 *
 * Let it learn all the data first. It then also hides a secret that a reference or a template copied elsewhere.
 */
export class Hider {
  private readonly root: Place;
  private readonly secretRoot: Place;
  /** The values that are marked, or that the setting `hide` names. */
  private readonly certain = new KnownTexts();
  private readonly guessed = new KnownTexts();
  private readonly names = new Map<string, boolean>();
  /** Nodes share most of their maps and lists, so each is learnt once. */
  private readonly learnt = new Map<Verdict, symbol>();

  constructor(
    readonly hiding: Hiding,
    settings: HidingSettings = NO_SETTINGS,
  ) {
    this.root = Place.root(settings);
    this.secretRoot = Place.root(settings, "guessed");
  }

  /** With `looksSecret`, the whole value is taken for one. */
  learn(value: Unresolved, looksSecret: boolean = false): void {
    if (this.hiding === "none" || this.hiding === "all") return;
    this.learnAt(value, looksSecret ? this.secretRoot : this.root);
  }

  /** A node's pillars and inputs. Its files count too: they hold what was overridden, and all that a broken node has. */
  learnNode({ node, resolution }: Attempt, inputs: NodeInputs = {}): void {
    if (this.hiding === "none" || this.hiding === "all") return;
    const files = resolution?.hierarchy?.visits.flatMap(({ document }) => [document.pillars, document.exports]) ?? [];
    for (const data of [node?.pillars, ...files, inputs.pillar?.all(), inputs.grains?.all()]) this.learn(data ?? null);
  }

  /** A copy with "(hidden)" for each scalar that must not be shown. `path` says where in the pillar it lies. */
  value(value: Value, path: readonly Key[] = [], looksSecret: boolean = false): Value {
    if (this.hiding === "none") return mapScalars(value, unmarked, unmarked);
    if (this.hiding === "all") return HIDDEN;
    const start = looksSecret ? this.secretRoot : this.root;
    const place = path.reduce((above: Place, key) => this.under(above, key), start);
    return this.hideAt(value, place);
  }

  /** As `value`, but even `all` leaves the keys. */
  pillar(value: Value, path: readonly Key[] = []): Value {
    if (this.hiding !== "all" || isScalar(value)) return this.value(value, path);
    if (isList(value)) return value.map((item) => this.pillar(item));
    return new Map(Array.from(value, ([key, item]) => [key, this.pillar(item)]));
  }

  /** Whether a name suggests a secret, where this hider guesses at all. */
  namesSecret(name: string): boolean {
    if (this.hiding !== "secrets") return false;
    const verdict = this.names.get(name) ?? namesSecret(name);
    this.names.set(name, verdict);
    return verdict;
  }

  /** Whether some text holds a secret that was learnt, or has the shape of one. */
  holdsSecret(text: string): boolean {
    return this.certain.occurIn(text) || this.seemsToHoldSecret(text);
  }

  /** For a line of a file, where the keys around it are known, and their order is not. */
  hidesUnder(keys: readonly string[]): boolean {
    const meets = (pattern: KeyPattern): boolean =>
      pattern.parts.every(
        (part, depth) => /^(?:\*|\d+)$/.test(part) || keys.some((key) => pattern.accepts(depth, key)),
      );
    if (this.root.hide.some(meets)) return true;
    const shown = this.root.show.filter(meets);
    const isShown = (key: string): boolean => shown.some(({ parts }) => parts.includes(key));
    return keys.some((key) => this.namesSecret(key) && !isShown(key));
  }

  private seemsToHoldSecret(text: string): boolean {
    return this.hiding === "secrets" && (spellsSecret(text) || this.guessed.occurIn(text));
  }

  /** In `{name: DB_PASSWORD, value: x}`, it is the name that tells. */
  private under(place: Place, key: Key, siblings?: ReadonlyMap<Key, Unresolved>): Place {
    const name = revealed(key === "value" ? siblings?.get("name") : key);
    return place.under(key, typeof name === "string" && this.namesSecret(name));
  }

  private learnAt(value: Unresolved, place: Place): void {
    if (isScalar(value)) {
      this.learnScalar(value, place.verdict);
      return;
    }
    if (place.isSettled && value instanceof FilledMap) {
      // Nodes fill one skeleton each in their own way. A `name` decides about its neighbour, so that needs the whole map.
      const { skeleton } = value;
      if (!this.isNew(skeleton, place.verdict) && !skeleton.holes.includes("name")) {
        for (const key of skeleton.holes) this.learnAt(value.get(key) ?? null, this.under(place, key, value));
        return;
      }
    } else if (place.isSettled && !this.isNew(value, place.verdict)) return;
    if (value instanceof Marked || value instanceof Concealed) this.learnAt(value.value, place);
    const entries = entriesOf(value);
    for (const [key, item] of entries ?? []) this.learnAt(item, this.under(place, key, entries));
    for (const [index, item] of itemsOf(value)?.entries() ?? []) this.learnAt(item, place.under(index, false));
  }

  private isNew(value: object, verdict: Verdict): boolean {
    const token = this.learnt.get(verdict) ?? Symbol(verdict);
    this.learnt.set(verdict, token);
    return Learnt.mark(value, token);
  }

  private learnScalar(value: Scalar, verdict: Verdict): void {
    if (value instanceof Opaque) {
      const text = value.reason === "secret" ? pythonStr(value.content) : "";
      if (text.length >= SHORTEST_MARKED) this.certain.add(text);
      return;
    }
    if (verdict === "open" || verdict === "shown" || saysNothing(value)) return;
    const text = pythonStr(value);
    if (verdict === "hidden") this.certain.add(text);
    else if (!isHarmless(text)) this.guessed.add(text);
  }

  private hideAt(value: Value, place: Place): Value {
    if (isList(value)) return value.map((item, index) => this.hideAt(item, place.under(index, false)));
    if (isMap(value)) {
      return new Map(Array.from(value, ([key, item]) => [key, this.hideAt(item, this.under(place, key, value))]));
    }
    if (value instanceof Opaque) return String(value);
    return this.mustHide(value, place.verdict) ? HIDDEN : value;
  }

  private mustHide(value: Scalar, verdict: Verdict): boolean {
    if (verdict === "hidden") return true;
    if (saysNothing(value)) return false;
    const text = pythonStr(value);
    if (this.certain.occurIn(text)) return true;
    if (verdict === "shown" || isHarmless(text)) return false;
    return verdict === "guessed" || this.seemsToHoldSecret(text);
  }
}
