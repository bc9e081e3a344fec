/** Stretches of a file's text that name a key or a class, each with its place, so that it can be replaced. */

import type { Position } from "../../base/diagnostics/diagnostic.js";
import type { SourceFile } from "../../base/diagnostics/source.js";
import { splitPath } from "../../base/values/path.js";

export interface WordPlace {
  readonly source: SourceFile;
  readonly start: number;
  readonly end: number;
}

export interface Word {
  /** A `*` stands for text that is computed. */
  readonly text: string;
  /** It is undefined for a key that is known, but not written here: a list's index, or what a variable stands for. */
  readonly place?: WordPlace | undefined;
  /** True for the `port` of `db.port`, where not every name can stand. */
  readonly isAttribute?: boolean;
}

export interface WrittenWord extends Word {
  readonly place: WordPlace;
}

/** The keys from the top, as one place in a file spells them. */
export type WordPath = readonly Word[];

/** Fills the room of computed text, so that offsets hold. It is a letter, which YAML and references take anywhere. */
export const FILLER = "\u01c2";

const FILLED = new RegExp(`${FILLER}+`, "g");

export function placeOf({ source, start, end }: WordPlace): Position {
  return source.position(start, end);
}

/** The part of a word from one index to another. Its text must still be as long as its place. */
export function slice({ text, place }: WrittenWord, from: number, to: number = text.length): WrittenWord {
  return { text: text.slice(from, to), place: { ...place, start: place.start + from, end: place.start + to } };
}

/** What the first group of a global regex, with the flag `d`, matches in a word. */
export function wordsIn(word: WrittenWord, regex: RegExp): WrittenWord[] {
  return Array.from(word.text.matchAll(regex), ({ indices }) => slice(word, ...(indices?.[1] ?? [0, 0])));
}

/** A word with a `*` for each run of filler. */
export function starred<Given extends Word>(word: Given): Given {
  return { ...word, text: word.text.replace(FILLED, "*") };
}

/** The keys of a path such as `a:b`. */
export function keysOf(path: WrittenWord): WrittenWord[] {
  return wordsIn(path, /(?:^|:)((?:\\:|[^:])*)/dg).map((key) =>
    starred({ ...key, text: splitPath(key.text).join(":") }),
  );
}

/** The paths that a compound target asks the pillar for. The value to match counts as one more key. */
export function pillarTestsIn(target: WrittenWord): WrittenWord[][] {
  return wordsIn(target, /(?<![^\s(])[IJ]@([^\s)]+)/dg).map(keysOf);
}
