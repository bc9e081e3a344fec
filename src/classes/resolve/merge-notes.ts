import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { Findings } from "../../base/diagnostics/findings.js";
import { pythonStr } from "../../base/values/python.js";
import type { Key } from "../../base/values/value.js";
import type { Collapsed } from "../merge/collapse.js";
import type { Layer } from "../merge/layers.js";
import { ListJoin } from "../merge/list-join.js";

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

/** Notes on the merges that lost something, as far as the findings would keep them. */
export function mergeNotes(outcomes: Iterable<Collapsed>, findings: Findings): Diagnostic[] {
  const notes: Diagnostic[] = [];
  if (!findings.wants("type-changed", "note") && !findings.wants("repeat-dropped", "note")) return notes;
  for (const { value, run, typeChanges } of outcomes) {
    for (const [earlier, later] of typeChanges) notes.push(typeChanged(earlier, later));
    for (const { entry, reason, because } of value instanceof ListJoin ? value.dropped : []) {
      if (reason === "repeat") notes.push(repeatDropped(run[0]?.key ?? "", entry, because));
    }
  }
  return notes;
}
