import { chmodSync, chownSync, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SourceFile, startOf } from "../../../diagnostics/source.js";
import { fault } from "../../../diagnostics/tree-error.js";
import { isMap } from "../../../values/value.js";
import { parseData } from "../../../yaml/data.js";
import { toYaml } from "../../../yaml/write.js";
import { readSaltConfig, readSource, type SaltSite } from "./config.js";
import { type Choices, type DropIn, isAnswered, planDropIn, type Stanza, stanzasOf } from "./drop-in.js";

const HEADING = "# Written by `pillarclass salt install`, which replaces any edit. Its options: ";

export interface Installation {
  readonly file: string;
  readonly changed: boolean;
  readonly choices: Choices;
  readonly carried: readonly string[];
  /** Whether any stanza calls the modules. */
  readonly inUse: boolean;
  /** The stanzas of an old name that the modules do not answer to. */
  readonly unanswered: readonly Stanza[];
}

export interface Removal {
  readonly file: string;
  readonly changed: boolean;
  /** The stanzas that the modules answered, and that are still in force. */
  readonly orphans: readonly Stanza[];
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
  const found = line.startsWith(HEADING) ? parseData(new SourceFile(file, line.slice(HEADING.length))) : undefined;
  if (!isMap(found)) {
    throw fault("invalid-config", "`pillarclass salt install` did not write this file", [startOf(file)], "rename it");
  }
  const [path, as] = [found.get("path"), found.get("as")];
  return {
    path: typeof path === "string" ? path : undefined,
    as: as === "saltclass" || as === "reclass" ? as : undefined,
  };
}

function textOf(choices: Choices, { settings, carried }: DropIn): string {
  const note = `# It repeats ${carried.join(", ")} from the main file, since a drop-in hides those.\n`;
  return `${HEADING}${JSON.stringify(choices)}\n${carried.length > 0 ? note : ""}${toYaml(settings)}`;
}

function change(file: string, action: () => void): void {
  try {
    action();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    throw fault("invalid-config", `${file} cannot be changed: ${code}`, [], "run this as the owner of Salt's folder");
  }
}

/** Entries carried from the file `origin` may hold passwords, so the drop-in is then no more readable than that. */
function write(file: string, text: string, origin: string | undefined): void {
  const like = origin === undefined ? undefined : statSync(origin);
  const draft = `${file}.new`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, text, { mode: 0o600 });
  if (like !== undefined && process.getuid?.() === 0) chownSync(draft, like.uid, like.gid);
  chmodSync(draft, (like?.mode ?? 0o644) & 0o666);
  renameSync(draft, file);
}

/** An option that is left out keeps its earlier value: dropping a stanza would silently empty every pillar. */
export function install(site: SaltSite, given: Choices): Installation {
  const file = dropInPath(site);
  const earlier = earlierChoices(file);
  const choices = { path: given.path ?? earlier?.path, as: given.as ?? earlier?.as };
  const config = readSaltConfig(site, file);
  const dropIn = planDropIn(config, choices);
  const text = textOf(choices, dropIn);
  const changed = earlier === undefined || readSource(file).text !== text;
  const { carried } = dropIn;
  if (changed) change(file, () => write(file, text, carried.length > 0 ? config.main.path : undefined));
  const stanzas = stanzasOf(config);
  const unanswered = stanzas.filter((stanza) => !isAnswered(stanza, choices));
  const inUse = choices.path !== undefined || unanswered.length < stanzas.length;
  return { file, changed, choices, carried, inUse, unanswered };
}

export function uninstall(site: SaltSite): Removal {
  const file = dropInPath(site);
  const choices = earlierChoices(file);
  if (choices === undefined) return { file, changed: false, orphans: [] };
  const orphans = stanzasOf(readSaltConfig(site, file)).filter((stanza) => isAnswered(stanza, choices));
  change(file, () => rmSync(file));
  return { file, changed: true, orphans };
}

/** The keys of the main file whose entries the drop-in hides, and does not repeat as they are now. */
export function staleKeys(site: SaltSite): string[] {
  const file = dropInPath(site);
  const choices = earlierChoices(file);
  if (choices === undefined) return [];
  const written = parseData(readSource(file));
  const { settings } = planDropIn(readSaltConfig(site, file), choices);
  return ["module_dirs", "ext_pillar", "master_tops"].filter(
    (key) => toYaml(settings.get(key) ?? null) !== toYaml((isMap(written) && written.get(key)) || null),
  );
}
