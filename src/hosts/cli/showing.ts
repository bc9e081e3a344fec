import { type Command, Option } from "commander";
import { HIDINGS } from "../../reports/hiding/levels.js";

export function hideOption(): Option {
  return new Option("--hide <values>", "which values to hide").choices(HIDINGS).default("secrets");
}

/** For a command that prints real values. Its errors hide secrets all the same, unless it is given `--hide none`. */
export function hideInRealValuesOption(): Option {
  const description = "which values to hide (default: none, and secrets in errors)";
  return new Option("--hide <values>", description).choices(HIDINGS);
}

export function addPillarOptions(command: Command): Command {
  return command
    .option("--merged", "lay it over Salt's own pillar, as the minion gets it")
    .addOption(hideInRealValuesOption());
}
