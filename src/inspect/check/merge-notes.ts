import { type Diagnostic, diagnostic, faultKey } from "../../diagnostics/diagnostic.js";
import type { Outcome } from "../../merge/collapse.js";
import type { Layer } from "../../merge/layers.js";
import { ListJoin } from "../../merge/list-join.js";
import { pythonStr } from "../../values/python.js";
import type { Key } from "../../values/value.js";
import { type Finding, hit, type Tally } from "../tally.js";

function typeChanged(earlier: Layer, later: Layer): Diagnostic {
  const message = `the map or list "${pythonStr(later.key)}" is replaced by a value of another type`;
  const positions = [...later.positions(), ...earlier.positions("this is lost")];
  return diagnostic("note", "type-changed", message, positions, "if that is meant, tag the new value !replace");
}

function repeatDropped(list: Key, entry: Layer, twin: Layer): Diagnostic {
  const message = `"${pythonStr(list)}" inherits this entry already, so it is not added again`;
  const positions = [...entry.positions(), ...twin.positions("inherited from here")];
  return diagnostic("note", "repeat-dropped", message, positions, "to have it twice, tag the list !append");
}

/** Notes on merges that lose something: one for each line that does it, whatever it meets in each node. */
export class MergeNotes {
  private readonly known = new WeakMap<object, Map<Key, Finding>>();

  constructor(private readonly tally: Tally) {}

  add(outcomes: Iterable<Outcome>, id: string): void {
    for (const { value, run, typeChanges } of outcomes) {
      for (const [earlier, later] of typeChanges) this.note(later, id, () => typeChanged(earlier, later));
      for (const { entry, reason, because } of value instanceof ListJoin ? value.dropped : [])
        if (reason === "repeat") this.note(entry, id, () => repeatDropped(run[0]?.key ?? "", entry, because));
    }
  }

  private note({ holder, key }: Layer, id: string, describe: () => Diagnostic): void {
    const byKey = this.known.get(holder) ?? new Map<Key, Finding>();
    let finding = byKey.get(key);
    if (finding === undefined) {
      const note = describe();
      finding = this.tally.add(note, id, faultKey({ ...note, positions: note.positions.slice(0, 1) }));
      this.known.set(holder, byKey.set(key, finding));
    }
    hit(finding, id);
  }
}
