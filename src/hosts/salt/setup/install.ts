import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { startOf } from "../../../base/diagnostics/source.js";
import { fault } from "../../../base/diagnostics/tree-error.js";
import { equal } from "../../../base/values/equality.js";
import { isMap } from "../../../base/values/value.js";
import type { FileAccess } from "../../../sources/replace-file.js";
import { readSource } from "../../../workspace/input-files.js";
import { parseData } from "../../../yaml/data.js";
import { toYaml } from "../../../yaml/write.js";
import { type Choices, mergeChoices, stanzaOptions } from "./choices.js";
import { readSaltConfig, type SaltConfig } from "./config.js";
import {
  type DropIn,
  decryptersAhead,
  isAnswered,
  planDropIn,
  SHARED_KEYS,
  stanzasOf,
  type WrittenStanza,
} from "./drop-in.js";
import { failuresAs, type SharedFailure } from "./failing.js";
import { guardFiles, guardFolder } from "./guard.js";
import { commandFor, type SaltSite } from "./site.js";
import { makeOpenFolder, removePath, writeFile } from "./write-file.js";

const HEADING = "# Written by `pillarclass salt install`, which replaces any edit. Its options: ";

export interface Installation {
  readonly file: string;
  readonly changed: boolean;
  readonly choices: Choices;
  readonly carried: readonly string[];
  /** Whether any stanza calls the modules. */
  readonly inUse: boolean;
  /** The stanzas of an old name that the modules do not answer to. */
  readonly unanswered: readonly WrittenStanza[];
  readonly problems: readonly string[];
}

export interface Removal {
  readonly file: string;
  readonly changed: boolean;
  /** The stanzas that the modules answered, and that are still in force. */
  readonly orphans: readonly WrittenStanza[];
}

function dropInPath({ configDir, role }: SaltSite): string {
  if (!existsSync(configDir)) {
    throw fault("invalid-config", `there is no folder ${configDir}`, [], "name Salt's folder with --config-dir");
  }
  return join(configDir, `${role}.d`, "pillarclass.conf");
}

/** Undefined when there is no drop-in. */
function earlierChoices(file: string): Choices | undefined {
  if (!existsSync(file)) return undefined;
  const [line = ""] = readSource(file).text.split("\n");
  try {
    if (line.startsWith(`${HEADING}{`)) return JSON.parse(line.slice(HEADING.length));
  } catch {
    // A heading that was edited is no longer ours.
  }
  throw fault("invalid-config", "`pillarclass salt install` did not write this file", [startOf(file)], "rename it");
}

function textOf(choices: Choices, { settings, carried }: DropIn): string {
  const note = `# It repeats ${carried.join(", ")} from the main file, since a drop-in hides those.\n`;
  return `${HEADING}${JSON.stringify(choices)}\n${carried.length > 0 ? note : ""}${toYaml(settings)}`;
}

/** A URL may hold a token, and so may the entries that are carried from the main file. */
function accessFor(site: SaltSite, config: SaltConfig, choices: Choices, { carried }: DropIn): FileAccess {
  if (/^https?:\/\/[^/]*@/i.test(choices.git ?? "")) return { mode: 0o600, owner: statSync(site.configDir) };
  if (carried.length === 0) return { mode: 0o644 };
  const main = statSync(config.main.path);
  return { mode: main.mode, owner: main };
}

function orderProblems(config: SaltConfig, file: string, choices: Choices, dropIn: DropIn): string[] {
  return decryptersAhead(config, file, choices, dropIn).map(
    ({ name, file: other }) =>
      `${other.path} puts ${name} first, so minions would get the tree's ciphertext: rename it to sort after pillarclass.conf`,
  );
}

function holds(file: string, text: string): boolean {
  return existsSync(file) && readSource(file).text === text;
}

function staleGuards(file: string, choices: Choices): string[] {
  return [...guardFiles(file, choices)].filter(([path, text]) => !holds(path, text)).map(([path]) => path);
}

function writeGuards(file: string, choices: Choices, earlier: Choices = {}): void {
  const guards = guardFiles(file, choices);
  for (const [path, text] of guards) {
    makeOpenFolder(dirname(path));
    writeFile(path, text, { mode: 0o644 });
  }
  for (const path of guardFiles(file, earlier).keys()) if (!guards.has(path)) removePath(path);
}

/** The minions that would fail if the stanzas named `as` were handed to us now. Throws a `TreeError`. */
export async function failuresOfSwitch(site: SaltSite, { as: name }: Choices): Promise<SharedFailure[]> {
  const file = dropInPath(site);
  if (name === undefined || earlierChoices(file)?.as === name) return [];
  const stanzas = stanzasOf(await readSaltConfig(site, file));
  return stanzas.some((stanza) => stanza.key === "ext_pillar" && stanza.name === name) ? failuresAs(site, name) : [];
}

export async function install(site: SaltSite, given: Choices): Promise<Installation> {
  const file = dropInPath(site);
  const earlier = earlierChoices(file);
  const choices = mergeChoices(earlier ?? {}, given);
  const config = await readSaltConfig(site, file);
  const dropIn = planDropIn(config, file, choices);
  const text = textOf(choices, dropIn);
  const guards = staleGuards(file, choices);
  // The guards come first, so that the drop-in never names a folder that is not there yet.
  if (guards.length > 0 || earlier?.as !== choices.as) writeGuards(file, choices, earlier);
  const isStale = !holds(file, text);
  if (isStale) writeFile(file, text, accessFor(site, config, choices, dropIn));
  const changed = isStale || guards.length > 0;
  const stanzas = stanzasOf(config);
  const unanswered = stanzas.filter((stanza) => !isAnswered(stanza, choices));
  const inUse = stanzaOptions(choices).size > 0 || unanswered.length < stanzas.length;
  const problems = orderProblems(config, file, choices, dropIn);
  return { file, changed, choices, carried: dropIn.carried, inUse, unanswered, problems };
}

export async function uninstall(site: SaltSite): Promise<Removal> {
  const file = dropInPath(site);
  const choices = earlierChoices(file);
  if (choices === undefined) return { file, changed: false, orphans: [] };
  const orphans = stanzasOf(await readSaltConfig(site, file)).filter((stanza) => isAnswered(stanza, choices));
  removePath(file);
  removePath(guardFolder(file));
  return { file, changed: true, orphans };
}

/** What is wrong with the drop-in, given the rest of the configuration as it is now. Undefined if there is none. Throws a `TreeError`. */
export async function dropInProblems(site: SaltSite): Promise<string[] | undefined> {
  const file = dropInPath(site);
  const choices = earlierChoices(file);
  if (choices === undefined) return undefined;
  const written = parseData(readSource(file));
  const config = await readSaltConfig(site, file);
  const dropIn = planDropIn(config, file, choices);
  const stale = SHARED_KEYS.filter(
    (key) => !equal(dropIn.settings.get(key) ?? null, (isMap(written) && written.get(key)) || null),
  );
  const remedy = `run \`${commandFor(site, "install")}\` again`;
  return [
    ...stale.map((key) => `its ${key} is out of date: ${remedy}`),
    ...(staleGuards(file, choices).length > 0 ? [`its guard is missing or out of date: ${remedy}`] : []),
    ...orderProblems(config, file, choices, dropIn),
  ];
}
