import type { Argument, Command, Option } from "commander";
import type { Words } from "./words.js";

/** Where the cursor is in a command's grammar, and what the line has said before it. */
export interface CompletionCursor {
  readonly command: Command;
  /** The option or argument whose value is being typed. */
  readonly slot: Option | Argument | undefined;
  /** Whether the name of an option may stand here too. */
  readonly takesOption: boolean;
  /** The `--name=` that the word starts with, if any. */
  readonly lead: string;
  /** The rest of the word. */
  readonly typed: string;
  /** The values of the options and arguments so far, under commander's names for them. */
  readonly given: ReadonlyMap<string, readonly string[]>;
}

/** For `-o`, `--output` or `--output=json`. */
function optionIn(command: Command, word: string): { option: Option | undefined; value: string | undefined } {
  const [, flag, value] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  return { option: command.options.find(({ long, short }) => long === flag || short === flag), value };
}

/** Commander's own parser cannot be used, since it stops at the first thing that is missing. */
export function findCursor(program: Command, { finished, typed }: Words): CompletionCursor {
  const given = new Map<string, readonly string[]>();
  const give = (name: string, value: string): unknown => given.set(name, [...(given.get(name) ?? []), value]);
  let command = program;
  let argumentCount = 0;
  // The option that takes the next word, and whether it already has a value.
  let open: Option | undefined;
  let satisfied = true;

  const programAt = finished.findIndex((word) => !/^\w+=/.test(word));
  for (const word of finished.slice(programAt + 1)) {
    if (word.startsWith("-") && satisfied) {
      const { option, value } = optionIn(command, word);
      if (option !== undefined && value !== undefined) give(option.attributeName(), value);
      open = option?.required && value === undefined ? option : undefined;
      satisfied = open === undefined;
    } else if (open !== undefined) {
      give(open.attributeName(), word);
      if (!open.variadic) open = undefined;
      satisfied = true;
    } else if (command.commands.length > 0) {
      command = command.commands.find((each) => each.name() === word) ?? command;
    } else {
      give(command.registeredArguments[argumentCount++]?.name() ?? "", word);
    }
  }

  const { option, value } = optionIn(command, typed);
  if (satisfied && option !== undefined && value !== undefined) {
    return { command, slot: option, takesOption: false, lead: `${option.long}=`, typed: value, given };
  }
  const slot = open ?? command.registeredArguments[argumentCount];
  return { command, slot, takesOption: satisfied, lead: "", typed, given };
}
