import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { Name } from "../document/document.js";
import type { Expander } from "../expand/expander.js";
import { expandName } from "../hierarchy/class-name.js";
import type { Hierarchy, Visit } from "../hierarchy/hierarchy.js";
import type { Settings } from "./settings.js";

export interface Mention {
  /** Without its `~`. */
  readonly text: string;
  readonly takesBack: boolean;
  readonly name: Name;
  readonly visit: Visit;
}

type Report = (found: Diagnostic) => void;

/** Every state that a file names, in class order. */
export function stateMentions({ visits }: Hierarchy, expander: Expander, report: Report): Mention[] {
  const mentions: Mention[] = [];
  for (const visit of visits) {
    for (const name of visit.document.states) {
      const text = typeof name.value === "string" ? name.value : expandName(name, "a state", expander, report);
      const takesBack = text?.startsWith("~") ?? false;
      if (text !== undefined) mentions.push({ text: takesBack ? text.slice(1) : text, takesBack, name, visit });
    }
  }
  return mentions;
}

/** The first mention of each is kept, and `~name` takes back an earlier one. */
export function joinStates(mentions: readonly Mention[]): string[] {
  const states = new Set<string>();
  for (const { text, takesBack } of mentions) {
    if (takesBack) states.delete(text);
    else states.add(text);
  }
  return [...states];
}

/** The files whose `environment` counts, the winner last. */
export function environmentSetters({ visits, node }: Hierarchy, { dialect }: Settings): Visit[] {
  return (dialect.environmentFrom === "node" ? [node] : visits).filter(
    ({ document }) => document.environment !== undefined,
  );
}

export function environmentOf(hierarchy: Hierarchy, settings: Settings, expander: Expander, report: Report): string {
  const name = environmentSetters(hierarchy, settings).at(-1)?.document.environment;
  return (name && expandName(name, "the environment", expander, report)) ?? settings.defaultEnvironment;
}
