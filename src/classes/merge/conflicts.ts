import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { pythonStr } from "../../base/values/python.js";
import { Marked, PendingMap, type Unresolved } from "../document/unresolved.js";
import { Layer } from "./layers.js";
import type { Shape } from "./rules.js";

function finalChanged(final: Layer, later: Layer, fate: string): Diagnostic {
  const positions = [...later.positions(), ...final.positions("made final here")];
  return diagnostic("error", "final-value", `the final key "${pythonStr(final.key)}" ${fate}`, positions);
}

export function finalSetAgain(final: Layer, later: Layer): Diagnostic {
  return finalChanged(final, later, "is set again");
}

/** An error for each final key at any depth of a value that `later` replaces or removes. */
export function finalsLost(lost: Unresolved, later: Layer): Diagnostic[] {
  const faults: Diagnostic[] = [];
  const maps = new Set(lost instanceof PendingMap ? [lost] : []);
  for (const { entries } of maps) {
    for (const [key, entry] of entries) {
      const inner = entry instanceof Marked ? entry.value : entry;
      if (entry instanceof Marked && entry.effect === "final") {
        faults.push(finalChanged(new Layer(entries, key, entry), later, `is lost with "${pythonStr(later.key)}"`));
      } else if (inner instanceof PendingMap) maps.add(inner);
    }
  }
  return faults;
}

function withArticle(shape: Shape): string {
  return shape === "null" ? "null" : `a ${shape}`;
}

export function typeConflict(earlier: Layer, was: Shape, later: Layer, becomes: Shape): Diagnostic {
  const key = pythonStr(later.key);
  const message = `"${key}" is ${withArticle(was)}, and ${withArticle(becomes)} cannot merge over it`;
  const positions = [...later.positions(), ...earlier.positions(`${withArticle(was)} here`)];
  return diagnostic("error", "type-conflict", message, positions, `write "~${key}" to replace the earlier value`);
}
