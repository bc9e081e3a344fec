import { segmentIndex } from "../../base/values/path.js";
import { type Key, revealed } from "../../base/values/value.js";
import { KeyPattern } from "../key-pattern.js";
import { namesPassword, namesSecret } from "./guess.js";
import type { Hiding } from "./levels.js";

/** The settings `hide` and `show`. */
export interface HidingSettings {
  readonly hide: readonly string[];
  readonly show: readonly string[];
}

/** What the keys on the way to a value say of it. A setting beats the guess, and the longer setting wins. */
export type KeyVerdict = "open" | "guessed" | "hidden" | "shown";

const ANY_ENTRY = /^(?:\*|\d+)$/;

/** What one report makes of keys: the settings, and the guess from a key's name where the report guesses at all. */
export class KeyRules {
  readonly guesses: boolean;
  readonly root: KeyTrail;
  /** The top of data that is not the pillar, to which the settings' paths do not apply. */
  readonly unset: KeyTrail;
  private readonly names = new Map<string, boolean>();

  constructor(
    readonly hiding: Hiding,
    { hide, show }: HidingSettings = { hide: [], show: [] },
  ) {
    const compile = (paths: readonly string[]): KeyPattern[] => paths.map((path) => new KeyPattern(path));
    this.guesses = hiding === "secrets" || hiding === "all";
    this.unset = new KeyTrail(this, "open", "", 0, [], []);
    this.root = new KeyTrail(this, "open", "", 0, compile(hide), compile(show));
  }

  namesSecret(name: string): boolean {
    if (!this.guesses) return false;
    const known = this.names.get(name);
    return known ?? this.names.set(name, namesSecret(name)).get(name) === true;
  }

  /**
   * For a value in a template, which is known only by the nearest name that it was read under. A path of the setting
   * `hide` counts by its last name. It is undefined where the name tells of no secret.
   */
  inTemplateUnder(name: string): KeyTrail | undefined {
    const setting = this.root.hide.find((pattern) =>
      pattern.accepts(
        pattern.parts.findLastIndex((part) => !ANY_ENTRY.test(part)),
        name,
      ),
    );
    if (setting !== undefined) return new KeyTrail(this, "hidden", setting.written, 0, [], []);
    return this.namesSecret(name) ? this.unset.guessed(name) : undefined;
  }

  /** For a line of a file, where the keys around it are known, and their order is not. */
  hidesUnder(keys: readonly string[]): boolean {
    const meets = (pattern: KeyPattern): boolean =>
      pattern.parts.every((part, depth) => ANY_ENTRY.test(part) || keys.some((key) => pattern.accepts(depth, key)));
    if (this.root.hide.some(meets)) return true;
    const shown = this.root.show.filter(meets);
    const isShown = (key: string): boolean => shown.some(({ parts }) => parts.includes(key));
    return keys.some((key) => this.namesSecret(key) && !isShown(key));
  }
}

/** The way from the top of a pillar down to a value, with the settings that can still apply below it. */
export class KeyTrail {
  /** Two trails that are settled, and equal in this, treat all that is below them alike. */
  readonly identity: string;

  constructor(
    private readonly rules: KeyRules,
    readonly verdict: KeyVerdict,
    /** The key whose name led to the guess, or the setting that hides. */
    readonly cause: string,
    private readonly depth: number,
    readonly hide: readonly KeyPattern[],
    readonly show: readonly KeyPattern[],
  ) {
    this.identity = `${rules.guesses} ${verdict} ${cause}`;
  }

  get hides(): boolean {
    return this.verdict === "guessed" || this.verdict === "hidden";
  }

  /** Whether a value's treatment from here on depends on the verdict alone. */
  get isSettled(): boolean {
    return this.hide.length + this.show.length === 0;
  }

  /** The same trail, with all below it taken for a secret. A nearer name takes the place of a doubtful one. */
  guessed(cause: string): KeyTrail {
    const { rules, verdict, depth, hide, show } = this;
    const isSurer = verdict === "guessed" && !namesPassword(this.cause);
    return verdict === "open" || isSurer ? new KeyTrail(rules, "guessed", cause, depth, hide, show) : this;
  }

  along(keys: readonly Key[]): KeyTrail {
    return keys.reduce((above: KeyTrail, key) => above.under(key), this);
  }

  /** `holder` is the map that has the key. In `{name: DB_PASSWORD, value: x}`, it is the name that tells. */
  under(key: Key, holder?: ReadonlyMap<Key, unknown>): KeyTrail {
    const name = revealed(key === "value" ? (holder?.get("name") ?? holder?.get("key")) : key);
    const named = typeof name === "string" && this.rules.namesSecret(name) ? this.guessed(name) : this;
    if (this.isSettled) return named;
    const { depth } = this;
    // Entries move when a list changes, so a setting that hides one index hides them all.
    const isIndex = ({ parts }: KeyPattern): boolean =>
      typeof key === "number" && segmentIndex(parts[depth] ?? "") !== undefined;
    const hide = this.hide.filter((pattern) => pattern.accepts(depth, key) || isIndex(pattern));
    const show = this.show.filter((pattern) => pattern.accepts(depth, key));
    const goesOn = ({ parts }: KeyPattern): boolean => parts.length > depth + 1;
    const setting = hide.find((pattern) => !goesOn(pattern));
    const verdict = setting !== undefined ? "hidden" : show.every(goesOn) ? named.verdict : "shown";
    const cause = setting?.written ?? named.cause;
    return new KeyTrail(this.rules, verdict, cause, depth + 1, hide.filter(goesOn), show.filter(goesOn));
  }
}
