import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { Dialect } from "../dialects/dialects.js";
import type { Key, Value, ValueMap } from "../values/value.js";

/** A node with no error. Its values are shared with other nodes, so nothing may change them. */
export class ResolvedNode {
  constructor(
    readonly name: string,
    readonly environment: string,
    readonly classes: readonly string[],
    readonly states: readonly string[],
    readonly pillars: ValueMap,
    readonly warnings: readonly Diagnostic[],
    private readonly dialect: Dialect,
  ) {}

  /** What ext_pillar returns: the metadata, then the pillars. */
  extPillar(): ValueMap {
    const { metadata, metadataKey, sections } = this.dialect;
    const facts = { states: this.states, classes: this.classes, environment: this.environment, nodename: this.name };
    const entries = metadata.map((fact): [Key, Value] => [fact === "states" ? sections.states : fact, facts[fact]]);
    const result = new Map<Key, Value>([[metadataKey, new Map(entries)]]);
    for (const [key, value] of this.pillars) result.set(key, value);
    return result;
  }

  /** What master_tops returns. */
  top(): ValueMap {
    return new Map([[this.environment, this.states]]);
  }
}
