/**
 * Picks the few targets of a large top file that can match a minion, so that a fleet costs the sum of its targets and
 * its minions, and not their product.
 *
 * Nearly every target needs some literal text: `web01*.example.com` matches only an id that holds both `web01` and
 * `.example.com`. Each target is filed under the rarest text that it needs, and a minion looks up the stretches of its
 * id and grains. The index only leaves targets out. Those that it picks are judged as usual.
 */
import type { Clue, MinionFacts, Need, Subject } from "./target.js";

/** The clues about one subject. */
interface Shelf {
  readonly subject: Subject;
  readonly lengths: Set<number>;
  readonly byText: Map<string, number[]>;
}

function cluesIn(need: Need): Clue[] {
  return "text" in need ? [need] : ("all" in need ? need.all : need.any).flatMap(cluesIn);
}

function keyOf({ subject, text }: Clue): string {
  return `${subject.name}\0${text}`;
}

/** Clues of which every matching minion has at least one, as rare as can be. Undefined where there are none. */
function rarestClues(need: Need, counts: ReadonlyMap<string, number>): Clue[] | undefined {
  if ("text" in need) return [need];
  const choices = ("all" in need ? need.all : need.any).map((part) => rarestClues(part, counts));
  if ("any" in need) return choices.every((clues) => clues !== undefined) ? choices.flat() : undefined;
  // Of two texts that are as rare among the targets, the longer is likely to be in fewer minions.
  const cost = (clues: readonly Clue[]): number =>
    clues.reduce((sum, clue) => sum + (counts.get(keyOf(clue)) ?? 0) + 1 / (1 + clue.text.length), 0);
  return choices.filter((clues) => clues !== undefined).sort((one, other) => cost(one) - cost(other))[0];
}

export class TargetIndex {
  private readonly unfiled: number[] = [];
  private readonly shelves = new Map<string, Shelf>();

  /** A target whose need is undefined is picked for every minion. */
  constructor(needs: readonly (Need | undefined)[]) {
    const counts = new Map<string, number>();
    for (const key of needs.flatMap((need) => (need ? cluesIn(need).map(keyOf) : []))) {
      counts.set(key, (counts.get(key) ?? 0) + 1);
    }
    for (const [index, need] of needs.entries()) {
      const clues = need && rarestClues(need, counts);
      if (clues === undefined) this.unfiled.push(index);
      for (const clue of clues ?? []) this.file(clue, index);
    }
  }

  /** The indexes of the targets that may match, rising. */
  pick(minion: MinionFacts): number[] {
    const picked = new Set(this.unfiled);
    for (const { subject, lengths, byText } of this.shelves.values()) {
      const text = subject.textOf(minion);
      if (text === undefined) {
        for (const indexes of byText.values()) for (const index of indexes) picked.add(index);
        continue;
      }
      for (const length of lengths) {
        for (let start = 0; start + length <= text.length; start++) {
          for (const index of byText.get(text.slice(start, start + length)) ?? []) picked.add(index);
        }
      }
    }
    return [...picked].sort((one, other) => one - other);
  }

  private file({ subject, text }: Clue, index: number): void {
    const shelf: Shelf = this.shelves.get(subject.name) ?? { subject, lengths: new Set(), byText: new Map() };
    this.shelves.set(subject.name, shelf);
    shelf.lengths.add(text.length);
    const indexes = shelf.byText.get(text) ?? [];
    indexes.push(index);
    shelf.byText.set(text, indexes);
  }
}
