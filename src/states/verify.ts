/** Salt's `verify_high`: the forms of a state that a highstate refuses. */

import { isUnknowable } from "../base/values/opacity.js";
import { describeType, isList, isMap, isScalar, revealed } from "../base/values/value.js";
import type { Faults } from "./faults.js";
import {
  argumentOf,
  type Call,
  type CallEntry,
  type Declaration,
  type HighData,
  isReserved,
  isSingle,
  REQUISITES,
} from "./high-data.js";
import { mayBeAnything } from "./sls-file.js";
import { labelled, quoted, textOf, type Written } from "./written.js";

/** Reports one state's faults. `problem` ends the sentence "the state ID ...". */
type Complain = (problem: string, ...rest: [positions: Written["positions"], help?: string]) => void;

export function dottedTypeHelp(type: string): string {
  return `name only the module: "${type.split(".")[0]}"`;
}

function verifyReference({ value, positions }: Written, complain: Complain): void {
  if (textOf(value) !== undefined || isUnknowable(value)) return;
  if (!isMap(value) || value.size !== 1) {
    complain("has a requisite that is neither an ID nor one module with a name", positions, 'write "- module: name"');
    return;
  }
  const [[key = null, name = null] = []] = value;
  const type = textOf(key);
  if (type === undefined) complain(`has a requisite whose module is ${describeType(key)}`, positions);
  else if (type.includes(".")) complain("has a requisite that names a function", positions, dottedTypeHelp(type));
  if (!isScalar(name)) complain(`has a requisite whose name is ${describeType(name)}`, positions);
}

function verifyArgument(entry: CallEntry, declaration: Declaration, complain: Complain): void {
  const { argument, references, positions } = entry;
  const value = argumentOf(entry);
  if (argument === undefined) {
    if (!declaration.isPartial) complain("has an empty map among its arguments", positions);
    return;
  }
  const isRequisite = REQUISITES.has(argument);
  if ((isRequisite || argument === "names") && !isList(value) && !mayBeAnything(value, declaration)) {
    const help = value === null ? "write [] for none, or leave it out" : 'start each entry with "- "';
    complain(`has a "${argument}" that is not a list`, positions, help);
  }
  if (!isRequisite) return;
  if (!isSingle(entry)) complain(`has another key beside "${argument}"`, positions, 'start each argument with "- "');
  for (const reference of references ?? []) {
    // A reference whose module was unknown has lost its only key.
    const isEmptied = declaration.isPartial && isMap(reference.value) && reference.value.size === 0;
    if (!isEmptied) verifyReference(reference, complain);
  }
}

function verifyCall(module: string, call: Call, declaration: Declaration, faults: Faults, complain: Complain): void {
  const { value, entries, positions } = call;
  if (entries === undefined) {
    if (mayBeAnything(value, declaration)) faults.meetUnknownStates();
    else if (value === null) complain(`has nothing after "${module}:"`, positions, `write "${module}: []"`);
    else
      complain(`must give "${module}" a list, not ${describeType(value)}`, positions, 'start each argument with "- "');
    return;
  }
  for (const entry of entries) if (isMap(entry.value)) verifyArgument(entry, declaration, complain);
  const functions = entries.filter((entry) => textOf(entry.value) !== undefined);
  const spaced = functions.find((entry) => textOf(entry.value)?.trim().includes(" "));
  const [first, second] = functions;
  if (spaced !== undefined) {
    complain("has an argument with no value", spaced.positions, 'an argument needs ": " after its name');
  } else if (first !== undefined && second !== undefined) {
    const both = (): ReturnType<Written["positions"]> => [
      ...first.positions(),
      ...labelled(second.positions(), "and here"),
    ];
    complain(`names more than one function of "${module}"`, both, 'an argument needs ": " after its name');
  } else if (first === undefined) {
    if (declaration.isPartial || entries.some((entry) => isUnknowable(entry.value))) faults.meetUnknownStates();
    else {
      const laxer = module === "require" || module === "watch" ? "; Salt 3006 ignores it here, and 3008 fails" : "";
      const help = REQUISITES.has(module.replace(/_in$/, ""))
        ? `indent it as an argument: "- ${module}:"${laxer}`
        : `write "${module}.FUNCTION:"`;
      complain(`names no function of "${module}"`, positions, help);
    }
  }
}

export function verifyHighData(high: HighData, faults: Faults): void {
  for (const declaration of high.declarations.values()) {
    const { id, calls } = declaration;
    if (isReserved(id)) continue;
    const complain: Complain = (problem, positions, help) =>
      faults.malformed(`the state ${quoted(id)} ${problem}`, positions(), help);
    if (typeof revealed(id) !== "string") {
      complain(`has an ID that is ${describeType(id)}, not text`, declaration.positions, "quote it");
    }
    for (const [module, call] of calls)
      if (!isReserved(module)) verifyCall(module, call, declaration, faults, complain);
  }
}
