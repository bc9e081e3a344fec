import { type Diagnostic, diagnostic } from "../base/diagnostics/diagnostic.js";
import { diagnosticsOf } from "../base/diagnostics/tree-error.js";
import { isUnknowable } from "../base/values/opacity.js";
import { isTruthy, pythonStr } from "../base/values/python.js";
import {
  describeType,
  Float,
  isList,
  isMap,
  type Key,
  revealed,
  type Value,
  type ValueMap,
} from "../base/values/value.js";
import type { Name } from "../model/hierarchy.js";
import { checkOptions, misshapen, nameAt, positionsOf } from "./sls-file.js";

/** A target of a top file, with what it gives the minions that it matches. */
export interface TopEntry {
  /** The environment that the target stands under. */
  readonly environment: Name;
  readonly target: Name;
  readonly expression: Key;
  readonly matcher: string;
  readonly order: number;
  readonly ignoresMissing: boolean;
  readonly names: readonly Name[];
}

export interface TopFile {
  /** The names of further top files. */
  readonly includes: readonly Name[];
  readonly entries: readonly TopEntry[];
}

const OPTIONS = ["match", "order", "ignore_missing"];

function isEmpty(value: Value): boolean {
  return value === "" || (isList(value) && value.length === 0);
}

/** Python's `int()`, where text that is no number counts as 0. */
function readOrder(options: ValueMap, diagnostics: Diagnostic[]): number {
  const order = revealed(options.get("order") ?? null);
  if (order === null || isList(order) || isMap(order)) throw misshapen('"order"', "a number", options, "order");
  if (order instanceof Float) return Math.trunc(order.value) || 0;
  if (typeof order !== "string") return Number(order) || 0;
  if (/^\s*[-+]?\d+(?:_\d+)*\s*$/.test(order)) return Number(order.replaceAll("_", ""));
  const message = '"order" is not a number, so it counts as 0';
  diagnostics.push(
    diagnostic("warning", "ignored-entry", message, positionsOf(options, "order"), "a pillar top has no first or last"),
  );
  return 0;
}

function readEntry(environment: Name, targets: ValueMap, expression: Key, diagnostics: Diagnostic[]): TopEntry {
  const written = targets.get(expression) ?? null;
  if (!isList(written) && !isMap(written) && !isEmpty(written) && !isUnknowable(written)) {
    const help = written === null ? "write [] for none" : 'start each name with "- "';
    throw misshapen("what a target gets", "a list", targets, expression, help);
  }
  const target = nameAt(targets, expression, pythonStr(expression));
  const entry = { environment, target, expression, matcher: "compound", order: 0, ignoresMissing: false };
  const names: Name[] = [];
  if (!isList(written) && !isMap(written)) return { ...entry, names };
  // Salt loops over whatever is there, and so takes a dictionary's keys for names.
  for (const [key, value] of written.entries()) {
    const item = revealed(isList(written) ? value : key);
    if (typeof item === "string") {
      names.push(nameAt(written, key, item));
    } else if (isMap(item)) {
      checkOptions(item, OPTIONS, diagnostics);
      const matcher = item.get("match");
      if (matcher !== undefined && typeof matcher !== "string") throw misshapen('"match"', "a string", item, "match");
      entry.matcher = matcher ?? entry.matcher;
      if (item.has("order")) entry.order = readOrder(item, diagnostics);
      entry.ignoresMissing ||= isTruthy(item.get("ignore_missing") ?? null);
    } else if (!isUnknowable(item)) {
      const message = `${describeType(item)} is not an SLS name, and is ignored`;
      const help = item === null ? 'delete the empty "-"' : "quote it if it is a name";
      diagnostics.push(diagnostic("warning", "ignored-entry", message, positionsOf(written, key), help));
    }
  }
  return { ...entry, names };
}

function readIncludes(data: ValueMap): Name[] {
  const list = data.get("include");
  if (list === undefined || isUnknowable(list)) return [];
  if (!isList(list)) throw misshapen('"include"', "a list", data, "include", 'start each name with "- "');
  return list.flatMap((name, index) => {
    if (typeof name === "string") return [nameAt(list, index, name)];
    if (isUnknowable(name)) return [];
    throw misshapen('each entry of "include"', "an SLS name", list, index);
  });
}

/** Adds its faults to `diagnostics`. */
export function readTopFile(data: ValueMap, diagnostics: Diagnostic[]): TopFile {
  const orNothing = <Item>(read: () => Item[]): Item[] => {
    try {
      return read();
    } catch (error) {
      diagnostics.push(...diagnosticsOf(error));
      return [];
    }
  };
  const readEnvironment = (name: Key, targets: Value): TopEntry[] => {
    if (name === "include" || isEmpty(targets) || isUnknowable(targets)) return [];
    if (!isMap(targets)) {
      const help = targets === null ? "write {} for none" : "a top file goes: environment, then target, then SLS names";
      throw misshapen(`the environment "${pythonStr(name)}"`, "a dictionary of targets", data, name, help);
    }
    const environment = nameAt(data, name, pythonStr(name));
    return [...targets.keys()].flatMap((key) => orNothing(() => [readEntry(environment, targets, key, diagnostics)]));
  };
  const includes = orNothing(() => readIncludes(data));
  const entries = [...data].flatMap(([name, targets]) => orNothing(() => readEnvironment(name, targets)));
  return { includes, entries };
}
