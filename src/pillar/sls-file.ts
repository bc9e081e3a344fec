import { type Diagnostic, diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { diagnosticsOf, fault, type TreeError } from "../base/diagnostics/tree-error.js";
import { isUnknowable } from "../base/values/opacity.js";
import { pythonStr } from "../base/values/python.js";
import {
  describeType,
  EMPTY_MAP,
  isList,
  isMap,
  type Key,
  revealed,
  type ValueList,
  type ValueMap,
} from "../base/values/value.js";
import type { Name } from "../model/hierarchy.js";
import { RESERVED_NAMES } from "../template/sls/variables.js";
import { positionOf } from "../yaml/places.js";
import { linkedByAliases } from "./aliases.js";
import { holdsCiphertext } from "./ciphertext.js";
import type { Collection } from "./history.js";

export interface Include {
  readonly name: Name;
  /** It is undefined for a bare name, which in Salt keeps the `defaults` of the entry before it. */
  readonly options: IncludeOptions | undefined;
}

export interface IncludeOptions {
  readonly written: ValueMap;
  readonly defaults: ValueMap;
  /** The keys to nest the included data under, the outermost first. */
  readonly key: readonly string[];
}

/** A rendered SLS file, ready to merge. */
export interface SlsFile {
  readonly includes: readonly Include[];
  readonly linked: ReadonlySet<Collection>;
  readonly holdsCiphertext: boolean;
}

export function positionsOf(holder: Collection, key: Key): Position[] {
  const position = positionOf(holder, key);
  return position === undefined ? [] : [position];
}

export function nameAt(holder: Collection, key: Key, written: string): Name {
  return { written, positions: () => positionsOf(holder, key) };
}

export function misshapen(subject: string, wanted: string, holder: Collection, key: Key, help?: string): TreeError {
  const value = (isList(holder) ? holder[Number(key)] : holder.get(key)) ?? null;
  const message = `${subject} must be ${wanted}, not ${describeType(value)}`;
  return fault("invalid-document", message, positionsOf(holder, key), help);
}

/** Warns of each key that Salt passes over in silence. */
export function checkOptions(options: ValueMap, known: readonly string[], diagnostics: Diagnostic[]): void {
  for (const key of options.keys()) {
    const name = pythonStr(key);
    if (known.includes(name)) continue;
    const help = didYouMean(name, known) ?? `the options are ${known.join(", ")}`;
    diagnostics.push(
      diagnostic(
        "warning",
        "unknown-key",
        `"${name}" is not an option here, and is ignored`,
        positionsOf(options, key),
        help,
      ),
    );
  }
}

function readDefaults(options: ValueMap): ValueMap {
  const defaults = options.get("defaults") ?? EMPTY_MAP;
  if (isUnknowable(defaults)) return EMPTY_MAP;
  if (!isMap(defaults)) throw misshapen('"defaults"', "a dictionary", options, "defaults");
  for (const name of defaults.keys()) {
    if (typeof name === "string" && !RESERVED_NAMES.has(name)) continue;
    const message = `"${pythonStr(name)}" cannot be the name of a default`;
    throw fault(
      "invalid-document",
      message,
      positionsOf(defaults, name),
      "Salt uses that name itself, or cannot pass it on",
    );
  }
  return defaults;
}

function readInclude(list: ValueList, index: number, diagnostics: Diagnostic[]): Include | undefined {
  const entry = revealed(list[index] ?? null);
  if (isUnknowable(entry)) return undefined;
  if (typeof entry === "string") return { name: nameAt(list, index, entry), options: undefined };
  const [[name, options] = [], [ignored] = []] = isMap(entry) ? entry : [];
  if (!isMap(entry) || typeof name !== "string") {
    throw misshapen('each entry of "include"', "an SLS name", list, index, "quote it if it is a name");
  }
  if (!isMap(options)) {
    const help = 'indent "defaults" and "key" deeper than the name, or delete the ":" after it';
    throw misshapen("the options of an include", "a dictionary", entry, name, help);
  }
  if (ignored !== undefined) {
    const message = 'only the first name in an entry of "include" counts, so this is ignored';
    diagnostics.push(
      diagnostic("warning", "ignored-entry", message, positionsOf(entry, ignored), 'start it with its own "-"'),
    );
  }
  checkOptions(options, ["defaults", "key"], diagnostics);
  const key = revealed(options.get("key") || "");
  if (isUnknowable(key)) return undefined;
  if (typeof key !== "string") throw misshapen('"key"', "a string", options, "key");
  const nesting = key === "" ? [] : key.split(":");
  return {
    name: nameAt(entry, name, name),
    options: { written: options, defaults: readDefaults(options), key: nesting },
  };
}

/** Adds its faults to `diagnostics`. */
export function readSlsFile(data: ValueMap, diagnostics: Diagnostic[]): SlsFile {
  const includes: Include[] = [];
  const list = data.get("include");
  if (list !== undefined && !isList(list) && !isUnknowable(list)) {
    const help = list === null ? "write [] for none" : 'start each name with "- "';
    diagnostics.push(...misshapen('"include"', "a list", data, "include", help).diagnostics);
  }
  for (const index of isList(list) ? list.keys() : []) {
    try {
      const include = readInclude(list as ValueList, index, diagnostics);
      if (include !== undefined) includes.push(include);
    } catch (error) {
      diagnostics.push(...diagnosticsOf(error));
    }
  }
  return { includes, linked: linkedByAliases(data), holdsCiphertext: holdsCiphertext(data) };
}
