import { type Command, Option } from "commander";
import { diagnosticsOf, TreeError } from "../../base/diagnostics/tree-error.js";
import type { NodeInputs } from "../../model/resolution.js";
import { HIDINGS, type Hiding } from "../../reports/hiding/levels.js";
import type { Shown } from "../../reports/shown-pillar.js";
import type { Attempt, Request, RequestOptions } from "../../workspace/request.js";
import { WrongCall } from "./output.js";

/** The options of the commands that print pillars. */
export interface PillarOptions {
  readonly hide: Hiding;
  readonly merged?: boolean;
}

/** How to ask for pillars, and how to turn each answer into what is printed. */
export interface Showing {
  readonly options: RequestOptions;
  show(request: Request, attempt: Attempt, inputs?: NodeInputs): Shown;
}

export function hideOption(usual: Hiding): Option {
  return new Option("--hide <values>", "which values to hide").choices(HIDINGS).default(usual);
}

export function addPillarOptions(command: Command): Command {
  return command
    .option("--merged", "lay it over Salt's own pillar, as the minion gets it")
    .addOption(hideOption("none"));
}

export async function showingOf({ hide, merged }: PillarOptions): Promise<Showing> {
  if (hide === "none") {
    return { options: { merged }, show: (_, { node, diagnostics }) => ({ pillar: node?.extPillar(), diagnostics }) };
  }
  const { withHiddenValues } = await import("../../reports/shown-pillar.js");
  return {
    options: { merged, forReport: true },
    show: (request, attempt, inputs) => withHiddenValues(request, attempt, hide, inputs),
  };
}

/** A fault in a file that the options name, such as the answers, ends a command before it has learnt any secret. */
export async function hidingFaults<T>(hiding: Hiding, command: Promise<T>): Promise<T> {
  try {
    return await command;
  } catch (error) {
    if (hiding === "none" || error instanceof WrongCall) throw error;
    const { withoutSource } = await import("../../reports/hiding/excerpts.js");
    throw new TreeError(diagnosticsOf(error).map(withoutSource));
  }
}
