import type { Mention } from "../../model/resolution.js";
import type { UnresolvedName } from "../document/document.js";
import type { ClassHierarchy, ClassVisit } from "../walk/hierarchy.js";

/** Every state that a file names, in class order. A report leaves out a name that it cannot know. */
export function stateMentions(
  { visits }: ClassHierarchy,
  expand: (name: UnresolvedName, visit: ClassVisit) => unknown,
): Mention[] {
  const mentions: Mention[] = [];
  for (const visit of visits) {
    for (const name of visit.document.states) {
      const text = typeof name.value === "string" ? name.value : expand(name, visit);
      if (typeof text !== "string") continue;
      const takesBack = text.startsWith("~");
      mentions.push({ text: takesBack ? text.slice(1) : text, takesBack, name, visit });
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
