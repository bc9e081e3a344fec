import { segmentIndex } from "../../base/values/path.js";
import type { Key } from "../../base/values/value.js";
import { KeyPattern } from "../key-pattern.js";

/** The settings `hide` and `show`. */
export interface HidingSettings {
  readonly hide: readonly string[];
  readonly show: readonly string[];
}

/** What the keys on the way to a value say of it. A setting beats the guess, and the longer setting wins. */
export type Verdict = "open" | "guessed" | "hidden" | "shown";

/** A place in a pillar, with the settings that can still apply below it. */
export class Place {
  private constructor(
    readonly verdict: Verdict,
    private readonly depth: number,
    readonly hide: readonly KeyPattern[],
    readonly show: readonly KeyPattern[],
  ) {}

  static root({ hide, show }: HidingSettings, verdict: Verdict = "open"): Place {
    const compile = (paths: readonly string[]): KeyPattern[] => paths.map((path) => new KeyPattern(path));
    return new Place(verdict, 0, compile(hide), compile(show));
  }

  /** Whether a value's treatment from here on depends on the verdict alone. */
  get isSettled(): boolean {
    return this.hide.length + this.show.length === 0;
  }

  /** `looksSecret` is the guess from the key's name. */
  under(key: Key, looksSecret: boolean): Place {
    const { depth } = this;
    const inherited = looksSecret && this.verdict === "open" ? "guessed" : this.verdict;
    if (this.isSettled && inherited === this.verdict) return this;
    // Entries move when a list changes, so a setting that hides one index hides them all.
    const isIndex = ({ parts }: KeyPattern): boolean =>
      typeof key === "number" && segmentIndex(parts[depth] ?? "") !== undefined;
    const hide = this.hide.filter((pattern) => pattern.accepts(depth, key) || isIndex(pattern));
    const show = this.show.filter((pattern) => pattern.accepts(depth, key));
    const goesOn = ({ parts }: KeyPattern): boolean => parts.length > depth + 1;
    let verdict = inherited;
    if (!show.every(goesOn)) verdict = "shown";
    if (!hide.every(goesOn)) verdict = "hidden";
    return new Place(verdict, depth + 1, hide.filter(goesOn), show.filter(goesOn));
  }
}
