/** Reads the data of one rendered SLS file into high data, as the first half of Salt's `render_state` does. */

import { isUnknowable } from "../base/values/opacity.js";
import {
  describeType,
  isList,
  isMap,
  type Key,
  revealed,
  type Value,
  type ValueList,
  type ValueMap,
} from "../base/values/value.js";
import type { Faults } from "./faults.js";
import { type Call, type CallEntry, type Declaration, emptyHighData, type HighData, REQUISITES } from "./high-data.js";
import { itemsOf, labelled, quoted, textOf, type Written, writtenAt } from "./written.js";

/** Which file this is. */
export type SlsOrigin = Pick<Declaration, "sls" | "environment" | "isPartial">;

export interface StateFile {
  readonly high: HighData;
  readonly includes: readonly Written[];
}

const LIST_HELP = 'start each entry with "- "';

function hasUnknownName({ value }: CallEntry): boolean {
  return isMap(value) && [value.get("name"), value.get("names")].flat().some(isUnknowable);
}

class StateFileReader implements StateFile {
  readonly high: HighData = emptyHighData();
  includes: readonly Written[] = [];
  /** In Salt, a YAML alias is the very same list or map, so what is added in one place shows in the other. */
  private readonly sharedCalls = new Map<ValueMap, Map<string, Call>>();
  private readonly sharedEntries = new Map<ValueList, CallEntry[]>();
  private readonly sharedReferences = new Map<ValueList, Written[]>();

  constructor(
    private readonly origin: SlsOrigin,
    private readonly faults: Faults,
  ) {}

  read(data: ValueMap): this {
    for (const [key, value] of data) {
      const written = writtenAt(data, key, value);
      if (key === "include") this.includes = this.list(key, written);
      else if (key === "exclude") this.high.exclusions.push(...this.list(key, written));
      else if (key === "extend") this.readExtensions(written);
      else this.readDeclaration(key, written);
    }
    return this;
  }

  private list(name: string, written: Written): Written[] {
    if (isList(written.value)) return itemsOf(written.value);
    this.wrongType(`"${name}"`, "a list", written, written.value === null ? "write [] for none" : LIST_HELP);
    return [];
  }

  private readExtensions(written: Written): void {
    const { value: extensions } = written;
    if (!isMap(extensions)) {
      this.wrongType('"extend"', "a map of IDs", written);
      return;
    }
    for (const [id, body] of extensions) {
      const extension = writtenAt(extensions, id, body);
      if (isMap(body)) this.high.extensions.push(this.declaration(id, extension, this.callsIn(body, undefined)));
      else this.wrongType(`the extension of ${quoted(id)}`, "a map", extension);
    }
  }

  private readDeclaration(id: Key, written: Written): void {
    const { value: body, positions } = written;
    const [module = "", fun] = textOf(body)?.split(".") ?? [];
    let calls: Map<string, Call>;
    if (isMap(body)) calls = this.callsIn(body, id);
    else if (fun !== undefined)
      calls = new Map([[module, { value: [], entries: [{ value: fun, positions }], positions }]]);
    else {
      const help = 'write "module.function", with its arguments in a list below it';
      this.wrongType(`the state ${quoted(id)}`, "a map", written, help);
      return;
    }
    this.high.declarations.set(revealed(id), this.declaration(id, written, calls));
  }

  private declaration(id: Key, { value, positions }: Written, calls: Map<string, Call>): Declaration {
    const { sls, environment, isPartial } = this.origin;
    const own = (key: string): string | undefined => (isMap(value) ? textOf(value.get(key)) : undefined);
    return {
      id,
      calls,
      sls: own("__sls__") ?? sls,
      environment: own("__env__") ?? environment,
      includedFrom: [],
      isPartial,
      positions,
    };
  }

  /** `pkg.installed: [...]` becomes `pkg: [..., installed]`, and moves to the end. An extension has no `id`. */
  private callsIn(body: ValueMap, id: Key | undefined): Map<string, Call> {
    const shared = this.sharedCalls.get(body);
    if (shared !== undefined) return shared;
    const calls = new Map<string, Call>();
    this.sharedCalls.set(body, calls);
    for (const [key, value] of body) {
      const name = textOf(key);
      const { positions } = writtenAt(body, key, value);
      if (name === undefined) this.faults.malformed(`${describeType(key)} cannot name a state module`, positions());
      else if (name !== "__sls__" && name !== "__env__") {
        calls.set(name, { value, positions, entries: isList(value) ? this.entriesIn(value) : undefined });
      }
    }
    const seen = new Map<string, Call>();
    for (const [name, call] of [...calls]) {
      if (name.startsWith("_") || call.entries === undefined) continue;
      const [module = "", fun] = name.split(".");
      if (call.entries.some(hasUnknownName)) this.faults.withUnknownNames.add(module);
      const earlier = seen.get(module);
      seen.set(module, call);
      if (fun === undefined) continue;
      calls.delete(name);
      if (earlier !== undefined && id !== undefined) {
        const positions = [...call.positions(), ...labelled(earlier.positions(), "first called here")];
        this.faults.malformed(
          `the state ${quoted(id)} calls the module "${module}" twice`,
          positions,
          "give each call its own ID",
        );
        continue;
      }
      call.entries.push({ value: fun, positions: call.positions });
      calls.set(module, call);
    }
    return calls;
  }

  private entriesIn(list: ValueList): CallEntry[] {
    const entries = this.sharedEntries.get(list) ?? itemsOf(list).map((item) => this.entry(item));
    this.sharedEntries.set(list, entries);
    return entries;
  }

  private entry(item: Written): CallEntry {
    const { value, positions } = item;
    if (!isMap(value)) return item;
    const [[key, first] = []] = value;
    const argument = revealed(key);
    if (argument === undefined || !REQUISITES.has(argument) || !isList(first)) return { value, positions, argument };
    const references = this.sharedReferences.get(first) ?? itemsOf(first);
    this.sharedReferences.set(first, references);
    return { value, positions, argument, references };
  }

  private wrongType(subject: string, wanted: string, { value, positions }: Written, help?: string): void {
    if (mayBeAnything(value, this.origin)) this.faults.meetUnknownStates();
    else this.faults.malformed(`${subject} must be ${wanted}, not ${describeType(value)}`, positions(), help);
  }
}

/** Where an unknown block of lines is left out, a key may be left with no value, or with the lines that follow it. */
export function mayBeAnything(value: Value | undefined, { isPartial }: Pick<Declaration, "isPartial">): boolean {
  return isUnknowable(value) || (isPartial && (value === null || isList(value) || isMap(value)));
}

export function readStateFile(data: ValueMap, origin: SlsOrigin, faults: Faults): StateFile {
  return new StateFileReader(origin, faults).read(data);
}
