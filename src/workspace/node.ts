import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import type { Key, Value, ValueMap } from "../base/values/value.js";
import type { NodeContent } from "../model/resolution.js";
import type { Metadata } from "../model/settings.js";

/** A node with no error. Its values are shared with other nodes, so nothing may change them. */
export class ResolvedNode implements NodeContent {
  readonly environment: string;
  readonly classes: readonly string[];
  readonly states: readonly string[];
  readonly pillars: ValueMap;

  constructor(
    readonly name: string,
    content: NodeContent,
    readonly warnings: readonly Diagnostic[],
    private readonly metadata: Metadata | undefined,
    /** The commit that it was resolved from, where the tree is served from git. */
    readonly revision: string | undefined,
  ) {
    this.environment = content.environment;
    this.classes = content.classes;
    this.states = content.states;
    this.pillars = content.pillars;
  }

  /** What ext_pillar returns: the metadata, then the pillars. */
  extPillar(): ValueMap {
    if (this.metadata === undefined) return this.pillars;
    const { key, statesKey, order } = this.metadata;
    const facts = { states: this.states, classes: this.classes, environment: this.environment, nodename: this.name };
    const metadata = new Map<Key, Value>(order.map((fact) => [fact === "states" ? statesKey : fact, facts[fact]]));
    if (this.revision !== undefined) metadata.set("revision", this.revision);
    const result = new Map<Key, Value>([[key, metadata]]);
    for (const [name, value] of this.pillars) result.set(name, value);
    return result;
  }

  /** What master_tops returns. */
  top(): ValueMap {
    return new Map([[this.environment, this.states]]);
  }
}
