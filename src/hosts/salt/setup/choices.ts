import { fault } from "../../../base/diagnostics/tree-error.js";
import type { Key, Value, ValueMap } from "../../../base/values/value.js";
import { ENVIRONMENT_MARK } from "../../../sources/environment-mark.js";

/** What `salt install` was asked for. All but `as` are options of the stanzas. */
export interface Choices {
  readonly path?: string | undefined;
  readonly git?: string | undefined;
  readonly branch?: string | undefined;
  readonly root?: string | undefined;
  readonly fallback?: string | undefined;
  readonly updateInterval?: number | undefined;
  readonly environments?: readonly string[] | undefined;
  readonly saltFunctions?: readonly string[] | undefined;
  readonly gpgKeydir?: string | undefined;
  readonly sopsAgeKeyFile?: string | undefined;
  readonly sopsKeyServices?: readonly string[] | undefined;
  readonly as?: "saltclass" | "reclass" | undefined;
}

const GIT_ONLY = ["branch", "root", "updateInterval"] as const;
const FOR_ANY_SOURCE = [
  "fallback",
  "environments",
  "saltFunctions",
  "gpgKeydir",
  "sopsAgeKeyFile",
  "sopsKeyServices",
] as const;
export const STANZA_CHOICES = ["path", "git", ...GIT_ONLY, ...FOR_ANY_SOURCE] as const;

function spelled(choice: string, joiner: string): string {
  return choice.replace(/[A-Z]/g, (capital) => joiner + capital.toLowerCase());
}

/** A choice that is left out keeps its earlier value: dropping a stanza would silently empty every pillar. */
export function mergeChoices(earlier: Choices, given: Choices): Choices {
  const replaced: string[] = [];
  if (given.path !== undefined) replaced.push("git", ...GIT_ONLY);
  if (given.git !== undefined) replaced.push("path");
  const entries = [...STANZA_CHOICES, "as" as const].map((name) => [
    name,
    given[name] ?? (replaced.includes(name) ? undefined : earlier[name]),
  ]);
  const choices: Choices = Object.fromEntries(entries);
  const refuse = (names: readonly (keyof Choices)[], needed: string): void => {
    const name = names.find((one) => choices[one] !== undefined);
    if (name !== undefined) throw fault("invalid-config", `--${spelled(name, "-")} needs ${needed}`, []);
  };
  if (choices.git === undefined) refuse(GIT_ONLY, "--git");
  if (choices.git === undefined && choices.path === undefined) refuse(FOR_ANY_SOURCE, "--path or --git");
  if (choices.branch === ENVIRONMENT_MARK && choices.environments === undefined) {
    const help = "list the branches that minions may ask for, as in --environments 'base,staging'";
    throw fault("invalid-config", `--branch ${ENVIRONMENT_MARK} needs --environments`, [], help);
  }
  return choices;
}

/** Empty when no stanza was asked for. */
export function stanzaOptions(choices: Choices): ValueMap {
  const options = new Map<Key, Value>();
  for (const name of STANZA_CHOICES) {
    const value = choices[name];
    if (value !== undefined) options.set(spelled(name, "_"), value);
  }
  return options;
}
