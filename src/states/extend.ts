/** `extend` and `exclude`, by which one file changes or drops the states of another. */

import { didYouMean } from "../base/diagnostics/suggest.js";
import { globRegex } from "../base/values/glob.js";
import { isMap, type Key, revealed } from "../base/values/value.js";
import type { Faults } from "./faults.js";
import {
  argumentOf,
  type CallEntry,
  type Declaration,
  type HighData,
  isReserved,
  isSingle,
  REQUISITES,
} from "./high-data.js";
import { mayBeAnything } from "./sls-file.js";
import { quoted, textOf } from "./written.js";

/**
 * Salt's `find_name`: the state of this ID, or else each call of `module` that has `name` as the value of any argument.
 * With `needsModule`, an ID counts only if it calls that module.
 */
export function statesNamed(high: HighData, name: Key, module: string, needsModule: boolean): Declaration[] {
  const wanted = revealed(name);
  const byId = high.declarations.get(wanted);
  if (byId !== undefined && (!needsModule || byId.calls.has(module))) return [byId];
  const matches: Declaration[] = [];
  for (const declaration of high.declarations.values()) {
    for (const entry of declaration.calls.get(module)?.entries ?? []) {
      if (isSingle(entry) && revealed(argumentOf(entry)) === wanted) matches.push(declaration);
    }
  }
  return matches;
}

/** The IDs that a suggestion may name. */
export function plainIds({ declarations }: HighData): string[] {
  return Array.from(declarations.values(), ({ id }) => id).filter((id) => typeof id === "string");
}

function excluded({ exclusions }: HighData, kind: "sls" | "id"): string[] {
  return exclusions.flatMap(({ value }) => {
    if (isMap(value)) return (value.size === 1 ? textOf(value.get(kind)) : undefined) ?? [];
    return (kind === "sls" ? textOf(value) : undefined) ?? [];
  });
}

function addEntry(entries: CallEntry[], added: CallEntry): void {
  const isFunction = textOf(added.value) !== undefined;
  let isPlaced = false;
  for (const [index, entry] of entries.entries()) {
    const isSame = isFunction
      ? textOf(entry.value) !== undefined
      : added.argument !== undefined && added.argument === entry.argument;
    isPlaced ||= isSame;
    if (isSame && REQUISITES.has(added.argument ?? null)) entry.references?.push(...(added.references ?? []));
    else if (isSame || (added.argument === "name" && entry.argument === "names")) entries[index] = added;
  }
  if (!isPlaced) entries.push(added);
}

/** Lays an extension over its state. Requisites are appended, and the function and other arguments are replaced. */
export function extendState(high: HighData, target: Declaration, extension: Declaration): void {
  if (excluded(high, "sls").includes(extension.sls)) return;
  for (const [module, call] of extension.calls) {
    if (isReserved(module)) continue;
    const entries = target.calls.get(module)?.entries;
    if (!target.calls.has(module)) target.calls.set(module, call);
    else if (entries !== undefined) for (const entry of [...(call.entries ?? [])]) addEntry(entries, entry);
  }
}

export function firstModule({ calls }: Declaration): string | undefined {
  return [...calls.keys()].find((module) => !isReserved(module));
}

/** `extendState` would pass over these in silence, where Salt fails. */
function checkLists(extension: Declaration, faults: Faults): void {
  const subject = `the extension of ${quoted(extension.id)}`;
  for (const [module, { value, entries, positions }] of extension.calls) {
    if (entries === undefined && !module.includes(".") && !isReserved(module) && !mayBeAnything(value, extension)) {
      faults.malformed(`"${module}" in ${subject} must be a list`, positions());
    }
    for (const entry of entries ?? []) {
      if (!REQUISITES.has(entry.argument ?? null) || entry.references !== undefined) continue;
      if (mayBeAnything(argumentOf(entry), extension)) continue;
      faults.malformed(`"${entry.argument}" in ${subject} must be a list`, entry.positions());
    }
  }
}

/** Salt's `reconcile_extend`. */
export function applyExtensions(high: HighData, faults: Faults): void {
  const { mayLackStates } = faults;
  for (const extension of high.extensions) {
    const { id, positions } = extension;
    const module = firstModule(extension);
    if (module === undefined) {
      if (!extension.isPartial) faults.malformed(`the extension of ${quoted(id)} is empty`, positions());
      continue;
    }
    checkLists(extension, faults);
    const [target, another] = statesNamed(high, id, module, false);
    if (another !== undefined) {
      faults.malformed(
        `${quoted(id)} cannot be extended, as it names several states`,
        positions(),
        "extend one by its ID",
      );
    } else if (target !== undefined) extendState(high, target, extension);
    else if (!mayLackStates && !faults.mayBeUnknownName(module)) {
      const near = typeof id === "string" ? didYouMean(id, plainIds(high)) : undefined;
      const help = near ?? "include the SLS that declares it";
      faults.malformed(`${quoted(id)} cannot be extended, as the minion has no such state`, positions(), help);
    }
  }
}

/** Salt's `apply_exclude`. It does not follow includes: only the IDs that a matching file itself declares are dropped. */
export function applyExclusions(high: HighData): void {
  const patterns = excluded(high, "sls").map((pattern) => globRegex(pattern));
  for (const id of excluded(high, "id")) high.declarations.delete(id);
  for (const [id, { sls }] of patterns.length > 0 ? high.declarations : []) {
    if (patterns.some((pattern) => pattern.test(sls))) high.declarations.delete(id);
  }
}
