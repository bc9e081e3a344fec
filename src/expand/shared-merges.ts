import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { entriesOf, type Unresolved, type UnresolvedMap } from "../document/unresolved.js";
import { Merger } from "../merge/merger.js";
import type { MergeRules } from "../merge/rules.js";
import { Expander } from "./expander.js";
import { SharedValues } from "./shared-values.js";

/** The merges and values that the nodes of one tree share. */
export class SharedMerges {
  readonly merger: Merger;
  readonly shared = new SharedValues();
  /** For views of a node that is half walked, where layers are out of order and so cannot be said to conflict. */
  private readonly lenient: Merger;

  constructor(readonly rules: MergeRules) {
    this.merger = new Merger(rules);
    this.lenient = new Merger({ ...rules, overriding: undefined });
  }

  /** An expander over some of a node's layers. Without `report`, it leaves references as written. */
  preview(layers: readonly (Unresolved | UnresolvedMap | undefined)[], report?: (found: Diagnostic) => void): Expander {
    return new Expander(this.lenient.mergeRoots(mapsAmong(layers)), {
      merger: this.lenient,
      shared: this.shared,
      report: report ?? ((): void => {}),
      answer: (query) => query.written,
      literal: report === undefined,
    });
  }
}

export function mapsAmong(layers: readonly (Unresolved | UnresolvedMap | undefined)[]): UnresolvedMap[] {
  const maps: UnresolvedMap[] = [];
  for (const layer of layers) {
    const entries = entriesOf(layer as Unresolved | undefined);
    if (entries !== undefined) maps.push(entries);
  }
  return maps;
}
