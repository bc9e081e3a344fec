/**
 * Salt's high data for one minion: each ID, with a list of entries for each state module that it calls.
 *
 *     nginx:                      the ID
 *       service:                  a call
 *         - running               an entry that names the function
 *         - require: [pkg: web]   an entry that gives an argument
 *
 * Salt changes these lists in place, and what it ends with depends on that. So they are mutable here too, and they are
 * built afresh for each minion from the rendered data, which is shared and never changes.
 */

import type { Position } from "../base/diagnostics/diagnostic.js";
import { isMap, type Key, revealed, type Value, type ValueMap } from "../base/values/value.js";
import type { Written } from "./written.js";

/** The requisites whose lists `extend` appends to, where it replaces any other argument. */
export const REQUISITES: ReadonlySet<Key> = new Set(
  [
    ["require", "require_any", "watch", "watch_any", "prereq", "prerequired", "listen"],
    ["onchanges", "onchanges_any", "onfail", "onfail_any", "onfail_all", "onfail_stop"],
  ].flat(),
);

export interface CallEntry extends Written {
  /** The first key of a map, which is the only one that Salt looks at before it makes the chunks. */
  readonly argument?: Key | undefined;
  /** The list of a requisite. It takes the place of the one in `value`, and grows as other states add to it. */
  readonly references?: Written[] | undefined;
  /** True for the `order` that Salt gives to each call that has none. */
  readonly isAutomatic?: boolean;
}

export interface Call extends Written {
  /** Undefined where `value` is not a list. */
  readonly entries: CallEntry[] | undefined;
}

/** An ID, either where it is declared or where it is extended. */
export interface Declaration {
  readonly id: Key;
  /** By state module. */
  readonly calls: Map<string, Call>;
  readonly sls: string;
  readonly environment: string;
  /** The SLS files that led here, the nearest first. */
  readonly includedFrom: string[];
  /** True where a part of its file is unknown, so that it may have more entries than we see. */
  readonly isPartial: boolean;
  positions(): Position[];
}

export interface HighData {
  /** By the real ID, which differs from `Declaration.id` where that was built from a secret. */
  readonly declarations: Map<Key, Declaration>;
  readonly extensions: Declaration[];
  readonly exclusions: Written[];
}

export function emptyHighData(): HighData {
  return { declarations: new Map(), extensions: [], exclusions: [] };
}

/** Salt keeps its own notes under such names, and so passes over them. */
export function isReserved(name: Key): boolean {
  const text = revealed(name);
  return typeof text === "string" && text.startsWith("__");
}

/** The value of an entry's first argument. */
export function argumentOf({ value }: CallEntry): Value | undefined {
  return isMap(value) ? value.values().next().value : undefined;
}

/** Whether the entry is a map of exactly one argument. */
export function isSingle({ value }: CallEntry): boolean {
  return isMap(value) && value.size === 1;
}

/** An entry that adds to one of another state's requisites. */
export function requisiteEntry(requisite: string, first: Written): CallEntry {
  return { value: new Map([[requisite, []]]), argument: requisite, references: [first], positions: first.positions };
}

function entryValue({ value, argument, references }: CallEntry): Value {
  if (references === undefined || argument === undefined) return value;
  const list = references.map((reference) => reference.value);
  return new Map(value as ValueMap).set(argument, list);
}

function declarationValue({ calls, sls, environment, includedFrom }: Declaration): ValueMap {
  const body = new Map<Key, Value>();
  for (const [module, { entries, value }] of calls) body.set(module, entries?.map(entryValue) ?? value);
  body.set("__sls__", sls).set("__env__", environment);
  return includedFrom.length === 0 ? body : body.set("__sls_included_from__", [...includedFrom]);
}

/** What `state.show_highstate` gives. */
export function highValue({ declarations, extensions, exclusions }: HighData): ValueMap {
  const high = new Map<Key, Value>();
  const extended = extensions.map((extension) => new Map([[extension.id, declarationValue(extension)]]));
  const excluded = exclusions.map(({ value }) => value);
  if (extended.length > 0) high.set("__extend__", extended);
  if (excluded.length > 0) high.set("__exclude__", excluded);
  for (const declaration of declarations.values()) high.set(declaration.id, declarationValue(declaration));
  return high;
}
