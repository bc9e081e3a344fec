import type { Caches } from "../../base/caches.js";
import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { Lookup } from "../../base/values/lookup.js";
import { entriesOf, type Unresolved, type UnresolvedMap } from "../document/unresolved.js";
import { MergeMemo } from "../merge/merge-memo.js";
import { Merger } from "../merge/merger.js";
import { LATER_VALUE_WINS, type MergeRules } from "../merge/rules.js";
import { Expander } from "./expander.js";
import { type Reader, Unsealer } from "./unsealer.js";

/** A file's pillars, or the host's. */
export type PillarLayer = Unresolved | UnresolvedMap | undefined;

/** What the nodes of one tree share. */
export interface MergeStores {
  readonly merger: Merger;
  /** For views of a node that is half walked, where layers are out of order and so cannot be said to conflict. */
  readonly lenient: Merger;
}

function openStores(rules: MergeRules, caches: Caches): MergeStores {
  return {
    merger: new Merger(rules, { memo: new MergeMemo(caches) }),
    lenient: new Merger({ ...rules, ...LATER_VALUE_WINS }, { memo: new MergeMemo(caches) }),
  };
}

/** A tree's merges. `forNode` gives the same ones, as one node of one request may see them. */
export class SharedMerges {
  constructor(
    readonly rules: MergeRules,
    private readonly caches: Caches,
    readonly stores: MergeStores = openStores(rules, caches),
    readonly unsealer: Unsealer = new Unsealer({}, "result"),
    /** Where a reference looks for what the tree lacks. */
    readonly hostPillar: Lookup | undefined = undefined,
  ) {}

  forNode(unsealer: Unsealer, hostPillar: Lookup | undefined): SharedMerges {
    return new SharedMerges(this.rules, this.caches, this.stores, unsealer, hostPillar);
  }

  /** An expander over some of a node's layers, for a class name. */
  preview(layers: readonly PillarLayer[], report: (finding: Diagnostic) => void): Expander {
    return this.expanderOver(layers, this.unsealer, report);
  }

  /** The same, but it leaves references as written, and so has nothing to report. */
  asWritten(layers: readonly PillarLayer[], reader: Exclude<Reader, "result">): Expander {
    return this.expanderOver(layers, this.unsealer.for(reader), () => {});
  }

  private expanderOver(
    layers: readonly PillarLayer[],
    unsealer: Unsealer,
    report: (finding: Diagnostic) => void,
  ): Expander {
    const { lenient } = this.stores;
    return new Expander(lenient.mergeSection(mapsAmong(layers)), {
      merger: lenient,
      unsealer,
      hostPillar: this.hostPillar,
      report,
      answer: (query) => query.written,
    });
  }
}

export function mapsAmong(layers: readonly PillarLayer[]): UnresolvedMap[] {
  const maps: UnresolvedMap[] = [];
  for (const layer of layers) {
    const entries = entriesOf(layer as Unresolved | undefined);
    if (entries !== undefined) maps.push(entries);
  }
  return maps;
}
