/** Salt's `compile_high_data`: one chunk for each call of a state, or for each of its `names`. */

import type { Position } from "../base/diagnostics/diagnostic.js";
import { pythonEqual } from "../base/values/equality.js";
import { contentOf, isUnknowable } from "../base/values/opacity.js";
import { pythonStr } from "../base/values/python.js";
import {
  isList,
  isMap,
  type Key,
  revealed,
  type Scalar,
  type Value,
  type ValueList,
  type ValueMap,
} from "../base/values/value.js";
import type { Faults } from "./faults.js";
import { type CallEntry, type Declaration, type HighData, isReserved } from "./high-data.js";
import type { Chunk, Trigger } from "./highstate.js";
import { itemsOf, quoted, textOf, type Written, writtenAt } from "./written.js";

/** An argument, with the map that it was written in. */
export interface Argument extends Written {
  readonly holder?: ValueMap;
  /** The entries of a requisite, each from its own place. */
  readonly references?: readonly Written[] | undefined;
  readonly isAutomatic?: boolean | undefined;
}

export class LowChunk implements Chunk {
  readonly triggers: Trigger[] = [];
  /** Salt's tag for the chunk, by which it breaks a tie in the order. */
  readonly tag: string;
  /** What Salt writes into the chunk while it puts them in order. */
  readonly notes: Map<string, Value> = new Map();
  readonly fun: string;
  private plainArguments: ValueMap | undefined;

  constructor(
    readonly declaration: Declaration,
    readonly module: string,
    readonly written: Written,
    readonly name: Value,
    readonly given: Map<Key, Argument>,
    /** Its place among the `names`, from 1, or 0. */
    readonly nameOrder: number,
  ) {
    this.fun = textOf(written.value) ?? "";
    this.tag = [module, realText(declaration.id), realText(name), this.fun].join("_|-");
  }

  get identity(): string {
    return this.tag.slice(0, -this.fun.length);
  }

  get id(): Scalar {
    return this.declaration.id;
  }

  get sls(): string {
    return this.declaration.sls;
  }

  get environment(): string {
    return textOf(this.value("saltenv") ?? this.value("__env__")) ?? this.declaration.environment;
  }

  get args(): ValueMap {
    this.plainArguments ??= new Map(
      [...this.given].filter(([, { isAutomatic }]) => !isAutomatic).map(([key, { value }]) => [key, value]),
    );
    return this.plainArguments;
  }

  /** An argument that is null is as good as left out. */
  value(argument: string): Value | undefined {
    return this.given.get(argument)?.value ?? undefined;
  }

  references(requisite: string): readonly Written[] {
    const { references, value } = this.given.get(requisite) ?? {};
    return references ?? (isList(value) ? itemsOf(value) : []);
  }

  positions(argument?: string): Position[] {
    return ((argument === undefined ? undefined : this.given.get(argument)) ?? this.declaration).positions();
  }

  /** Its entry in `state.show_lowstate`. */
  lowValue(): ValueMap {
    const { id, sls, environment, includedFrom } = this.declaration;
    const chunk = new Map<Key, Value>().set("state", this.module).set("name", this.name);
    chunk.set("__sls__", sls).set("__env__", environment);
    if (includedFrom.length > 0) chunk.set("__sls_included_from__", includedFrom);
    chunk.set("__id__", id);
    for (const [key, { value }] of this.given) chunk.set(key, value);
    return new Map([...chunk.set("fun", this.fun), ...this.notes]);
  }
}

export function realText(value: Value): string {
  return typeof value === "string" ? value : pythonStr(contentOf(value));
}

export function referenceList(references: readonly Written[], positions: Written["positions"]): Argument {
  return { value: references.map(({ value }) => value), references, positions };
}

function argumentsIn(holder: ValueMap): [Key, Argument][] {
  return Array.from(holder, ([key, value]) => [revealed(key), { ...writtenAt(holder, key, value), holder }]);
}

/** One call's entries, sorted by what they are. */
class CallArguments {
  fun: Written | undefined;
  name: Value;
  readonly names: Written[] = [];
  readonly given = new Map<Key, Argument>();

  constructor(
    private readonly declaration: Declaration,
    private readonly faults: Faults,
  ) {
    this.name = declaration.id;
  }

  add(entry: CallEntry): void {
    const { value, argument, references, isAutomatic, positions } = entry;
    if (textOf(value) !== undefined) this.fun ??= entry;
    if (!isMap(value)) return;
    for (const [key, written] of argumentsIn(value)) {
      if (key === "names") this.addNames(written.value);
      else if (key === "name") this.setName(written.value);
      else if (key === argument && references !== undefined) this.given.set(key, referenceList(references, positions));
      else if (key !== "state") this.given.set(key, isAutomatic ? { ...written, isAutomatic, positions } : written);
    }
  }

  /** Salt falls back on the ID for a name that is not text. */
  private setName(name: Value): void {
    this.name = textOf(name) !== undefined || isUnknowable(name) ? name : this.declaration.id;
  }

  private addNames(names: Value): void {
    if (isUnknowable(names)) this.names.push({ value: names, positions: this.declaration.positions });
    for (const item of isList(names) ? itemsOf(names) : []) {
      if (!this.names.some(({ value }) => pythonEqual(value, item.value))) this.names.push(item);
    }
  }

  /** `- jq: [{refresh: true}]` gives one of the names arguments of its own. */
  chunkFor(module: string, fun: Written, { value, positions }: Written, nameOrder: number): LowChunk {
    const given = new Map(this.given);
    const [[name, own] = [value, []]] = isMap(value) ? value : [];
    const maps: ValueMap[] = isList(own) ? (own as ValueList).filter(isMap) : [];
    if (isList(own) && maps.length === own.length) {
      for (const [key, argument] of maps.flatMap(argumentsIn)) given.set(key, argument);
    } else if (!isUnknowable(own) && !this.declaration.isPartial) {
      const message = `the state ${quoted(this.declaration.id)} gives one of its names arguments that are not a list of maps`;
      this.faults.malformed(message, positions(), 'start each argument with "- "');
    }
    const renamed = given.get("name")?.value;
    given.delete("name");
    return new LowChunk(this.declaration, module, fun, renamed ?? name, given, nameOrder);
  }
}

/** In the order of the high data. A call with no function gives no chunk, and has been reported if Salt refuses it. */
export function chunksOf(high: HighData, faults: Faults): LowChunk[] {
  const chunks: LowChunk[] = [];
  for (const declaration of high.declarations.values()) {
    for (const [module, { entries = [] }] of isReserved(declaration.id) ? [] : declaration.calls) {
      const call = new CallArguments(declaration, faults);
      for (const entry of isReserved(module) ? [] : entries) call.add(entry);
      const { fun, name, names, given } = call;
      if (fun === undefined) continue;
      if (names.length === 0) chunks.push(new LowChunk(declaration, module, fun, name, given, 0));
      for (const [index, each] of names.entries()) chunks.push(call.chunkFor(module, fun, each, index + 1));
    }
  }
  return chunks;
}
