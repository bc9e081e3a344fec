/** The options that choose nodes, which are the same for every command over a fleet. */

import { type Command, InvalidArgumentError } from "commander";
import { SourceFile } from "../../base/diagnostics/source.js";
import { TreeError } from "../../base/diagnostics/tree-error.js";
import type { Value } from "../../base/values/value.js";
import type { KeyCondition, Selection } from "../../reports/selection.js";
import { parseData } from "../../yaml/data.js";
import { collect } from "./options.js";

export interface SelectionFlags {
  readonly glob?: string;
  readonly class?: readonly string[];
  readonly state?: readonly string[];
  readonly where?: readonly KeyCondition[];
}

const CONDITION = /^\s*([^=]*?)\s*(!?=)\s*(.*)$/s;

/** A shell has no types, so `version=16` finds the number and the text. */
function readingsOf(text: string): Value[] {
  // YAML would take `#ops` or `a #b` for less than it is.
  if (/(?:^|\s)#/.test(text)) return [text];
  try {
    return [text, parseData(new SourceFile("--where", text))];
  } catch (error) {
    if (!(error instanceof TreeError)) throw error;
    return [text];
  }
}

/** Another language's `>=`, `==` or `=~` would otherwise become part of the key or the value, and match nothing. */
function addCondition(written: string, earlier: readonly KeyCondition[] = []): KeyCondition[] {
  const [, key = "", operator, text = ""] = CONDITION.exec(written) ?? [];
  if (key === "" || /^!|^not\s|[<>~^$!]$/.test(key) || /^(?:[=<>]|~.)/s.test(text)) {
    throw new InvalidArgumentError("Write it as a:b=value or a:b!=value, with quotes around a value such as '=x'.");
  }
  if (/^[^"'[{]*(?:\s(?:and|or)\s|&&|\|\|)\s*[^\s=]+\s*!?=/i.test(text)) {
    throw new InvalidArgumentError("Give each condition a --where of its own; a node must pass them all.");
  }
  return [...earlier, { key, values: readingsOf(text), isNegated: operator === "!=" }];
}

export function addSelectionOptions(command: Command): Command {
  return command
    .optionsGroup("Which nodes:")
    .option("--glob <pattern>", "its id matches")
    .option("--class <name>", "has this class; may be a glob, and be repeated", collect)
    .option("--state <name>", "has this state; may be a glob, and be repeated", collect)
    .option("--where <a:b=value>", "has this value, or a list that holds it; != for not; may be repeated", addCondition)
    .optionsGroup("Options:");
}

/** `glob` is the command's own argument, if it has room for one. */
export function selectionFrom(glob: string | undefined, flags: SelectionFlags, command?: Command): Selection {
  if (glob !== undefined && flags.glob !== undefined) command?.error("error: give the glob only once");
  return { glob: glob ?? flags.glob, classes: flags.class, states: flags.state, where: flags.where };
}
