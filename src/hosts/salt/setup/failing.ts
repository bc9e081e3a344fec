import { SLIP_CODES } from "../../../base/diagnostics/codes.js";
import { SETTINGS_FILE } from "../../../model/settings.js";
import type { Message } from "../wire.js";
import { runTool } from "./salt-python.js";
import type { SaltSite } from "./site.js";

/** One error, with every minion that it fails. */
export interface SharedFailure {
  /** As `summarize` gives it. */
  readonly error: string;
  readonly minions: string[];
  /** True where the minions' grains are not cached and a template wanted one, so that this may be no fault at all. */
  readonly lacksGrains: boolean;
}

/** The way from a node to a class differs from minion to minion, and would keep one fault from being told once. */
const CHAIN = / \(\S+ includes .*\)$/;

/** Groups what python/tools/failing.py prints. */
export function sharedFailures(messages: readonly Message[]): SharedFailure[] {
  const failures = new Map<string, SharedFailure>();
  for (const { minion, errors, lacksGrains } of messages) {
    for (const error of new Set((errors as string[]).map((text) => text.replace(CHAIN, "")))) {
      const key = `${lacksGrains} ${error}`;
      const failure = failures.get(key) ?? { error, minions: [], lacksGrains: lacksGrains === true };
      failure.minions.push(String(minion));
      failures.set(key, failure);
    }
  }
  return [...failures.values()];
}

export function describeFailure({ error, minions, lacksGrains }: SharedFailure): string {
  return `${minions.join(", ")} ${lacksGrains ? "may fail, or only lack cached grains" : "would fail"}: ${error}`;
}

/** Has this copy of pillarclass answer the stanzas of a name, for every minion. Throws a `TreeError` if Salt cannot be run. */
export async function failuresAs(site: SaltSite, name: string): Promise<SharedFailure[]> {
  const messages: Message[] = [];
  const task = JSON.stringify({ ...site, name, node: process.execPath });
  for await (const message of runTool(site.python, "failing", task)) messages.push(message);
  return sharedFailures(messages);
}

/** The lines of `pillarclass.yml` under which the minions with these errors get what SaltClass gave them. */
export function lenientSettings(errors: readonly string[]): string[] {
  const codes = new Set(errors.flatMap((error) => error.match(/(?<=error\[)[a-z-]+(?=\])/g) ?? []));
  // References are not judged on a node that lacks a class, so their faults would show only on the next run.
  if (codes.has("class-not-found") || codes.has("empty-glob")) codes.add("unresolved-reference");
  const rules = SLIP_CODES.filter((code) => codes.has(code)).map((code) => `  ${code}: warning`);
  return [
    ...(rules.length === 0 ? [] : ["rules:", ...rules]),
    ...(codes.has("node-not-found") ? ["node_patterns: {'*': []}"] : []),
  ];
}

/** It is empty where no setting would help. */
export function adviceFor(errors: readonly string[]): string[] {
  const settings = lenientSettings(errors);
  if (settings.length === 0) return [];
  return [`Mend these. Or, to serve them as SaltClass did, add this to the tree's ${SETTINGS_FILE}:`, ...settings];
}
