import { type Argument, type Command, Option } from "commander";
import { printable } from "../../../base/diagnostics/render.js";
import { TreeError } from "../../../base/diagnostics/tree-error.js";
import type { CompletionCursor } from "./cursor.js";
import { TreeNames } from "./tree-names.js";

export interface Candidate {
  readonly word: string;
  readonly description?: string;
}

/** Each shell completes paths itself. */
export type Offer = "files" | "folders" | readonly Candidate[];

type Completer = "files" | "folders" | ((tree: TreeNames) => readonly string[]);

/** By an option's flag, or else by the placeholder that the help shows for the value. */
const COMPLETERS: Readonly<Record<string, Completer>> = {
  "--class": (tree) => tree.classes(),
  "--state": (tree) => tree.states(),
  "--where": (tree) => tree.keys("="),
  "a:b": (tree) => tree.keys(),
  key: (tree) => [...tree.keys(), ...tree.ownClasses(), ...tree.states()],
  node: (tree) => tree.nodeIds(),
  glob: (tree) => tree.nodeIds(),
  file: "files",
  path: "files",
  dir: "folders",
  tree: "folders",
  old: "folders",
  new: "folders",
};

function completerOf(slot: Option | Argument): Completer | undefined {
  if (!(slot instanceof Option)) return COMPLETERS[slot.name()];
  const placeholder = /<(.*?)\.*>/.exec(slot.flags)?.[1];
  return COMPLETERS[slot.long ?? ""] ?? COMPLETERS[placeholder ?? ""];
}

function optionsOf(command: Command): Candidate[] {
  const options = command.createHelp().visibleOptions(command);
  return options.flatMap(({ long, description }) => (long === undefined ? [] : { word: long, description }));
}

function commandsOf(command: Command): Candidate[] {
  const commands = command.createHelp().visibleCommands(command);
  return commands.map((each) => ({ word: each.name(), description: each.description() }));
}

async function everyCandidate(cursor: CompletionCursor): Promise<Offer> {
  const { command, slot, takesOption, typed } = cursor;
  if (takesOption && typed.startsWith("-")) return optionsOf(command);
  if (slot === undefined) return command.commands.length > 0 ? commandsOf(command) : optionsOf(command);
  if (slot.argChoices !== undefined) return slot.argChoices.map((word) => ({ word }));
  const completer = completerOf(slot);
  if (typeof completer !== "function") return completer ?? [];
  try {
    return [...new Set(completer(TreeNames.open(cursor)))].map((word) => ({ word }));
  } catch (error) {
    // The command itself will say what is wrong with the tree.
    if (error instanceof TreeError) return [];
    throw error;
  }
}

/** What the word under the cursor could become. A name with a control character in it is left out. */
export async function offerAt(cursor: CompletionCursor): Promise<Offer> {
  const offer = await everyCandidate(cursor);
  if (typeof offer === "string") return offer;
  return offer
    .filter(({ word }) => word.startsWith(cursor.typed) && printable(word) === word && !/[\t\n]/.test(word))
    .map((candidate) => ({ ...candidate, word: cursor.lead + candidate.word }));
}
