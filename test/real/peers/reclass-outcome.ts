import { typed } from "../../support/values.js";
import { attempt, unordered } from "./trees.js";

function ours(root, id) {
  const { node } = attempt(root, id);
  const sections = node && { applications: node.states, classes: node.classes, parameters: node.pillars };
  return sections ? { value: typed(new Map(Object.entries(sections))) } : { error: "" };
}

/** The two differ on `_reclass_`, and on key order. */
export function outcome({ value }) {
  const withoutAutomatic = ([name, [kind, entries]]) => [name, [kind, entries.filter(([key]) => key !== "_reclass_")]];
  return value === undefined
    ? "fails"
    : JSON.stringify(
        unordered([
          "map",
          value[1].map((section) => (section[0] === "parameters" ? withoutAutomatic(section) : section)),
        ]),
      );
}

export const ourOutcome = (root, id) => outcome(ours(root, id));
