import { join, resolve } from "node:path";
import { startOf } from "../../../base/diagnostics/source.js";
import { fault, type TreeError } from "../../../base/diagnostics/tree-error.js";
import { equal } from "../../../base/values/equality.js";
import { compareText } from "../../../base/values/python.js";
import { isList, isMap, type Key, type Value, type ValueList, type ValueMap } from "../../../base/values/value.js";
import { positionOf } from "../../../yaml/places.js";
import { type Choices, stanzaOptions } from "./choices.js";
import { type ConfigFile, filesSetting, type SaltConfig } from "./config.js";
import { guardFolder } from "./guard.js";
import { MODULES } from "./salt-python.js";

export interface WrittenStanza {
  readonly key: string;
  readonly name: string;
  readonly options: Value;
  readonly file: ConfigFile;
}

export interface DropIn {
  readonly settings: ValueMap;
  /** The keys that repeat the main file's entries, which the drop-in would otherwise hide. */
  readonly carried: readonly string[];
}

/** The keys of the drop-in that other files may set too. */
export const SHARED_KEYS: readonly string[] = ["module_dirs", "pillar_dirs", "top_dirs", "ext_pillar", "master_tops"];

const NAMES = ["pillarclass", "saltclass", "reclass"];

/** These ext_pillars decrypt only what comes before them. */
const DECRYPTERS = ["gpg", "nacl"];

function listOf(value: Value | undefined): ValueList {
  if (isList(value)) return value;
  return value === undefined || value === null ? [] : [value];
}

function entriesOf(value: Value | undefined): [Key, Value][] {
  return listOf(value).flatMap((part) => (isMap(part) ? [...part] : []));
}

function conflict(file: ConfigFile, key: string, message: string, help: string): TreeError {
  return fault("invalid-config", message, [positionOf(file.settings, key) ?? startOf(file.path)], help);
}

function stanzasNamed(names: readonly string[], key: string, config: SaltConfig): WrittenStanza[] {
  return filesSetting(config, key).flatMap((file) =>
    entriesOf(file.settings.get(key)).flatMap(([name, options]) =>
      typeof name === "string" && names.includes(name) ? [{ key, name, options, file }] : [],
    ),
  );
}

/** The stanzas in force that pillarclass can answer. */
export function stanzasOf(config: SaltConfig): WrittenStanza[] {
  return ["ext_pillar", "master_tops"].flatMap((key) => stanzasNamed(NAMES, key, config));
}

export function isAnswered({ name }: WrittenStanza, choices: Choices): boolean {
  return name === "pillarclass" || name === choices.as;
}

/** The `gpg` and `nacl` that other drop-ins put before the ext_pillar of the drop-in `ours`, with none after it. */
export function decryptersAhead(config: SaltConfig, ours: string, choices: Choices, dropIn: DropIn): WrittenStanza[] {
  if (!dropIn.settings.has("ext_pillar")) return [];
  const needed = DECRYPTERS.filter((name) => name !== "gpg" || choices.gpgKeydir === undefined);
  const decrypters = stanzasNamed(needed, "ext_pillar", config).filter(({ file }) => file !== config.main);
  const after = decrypters.filter(({ file }) => compareText(file.path, ours) > 0).map(({ name }) => name);
  return decrypters.filter(({ name }) => !after.includes(name));
}

/** A stanza's options, with its folder spelled as `install` spells it. */
function optionsOf({ name, options }: WrittenStanza): ValueMap {
  const written = new Map(entriesOf(options));
  if (written.has("git")) return written;
  const path = written.get(name === "reclass" ? "inventory_base_uri" : "path");
  return written.set("path", resolve(typeof path === "string" ? path : "/srv/saltclass"));
}

/** Whether a stanza under `key` already says what was asked for. Throws a `TreeError` if one says something else. */
function hasStanza(config: SaltConfig, key: string, choices: Choices): boolean {
  const existing = stanzasOf(config).filter((stanza) => stanza.key === key && isAnswered(stanza, choices));
  for (const stanza of existing) {
    for (const [option, value] of stanzaOptions(choices)) {
      if (equal(optionsOf(stanza).get(option) ?? null, value)) continue;
      const difference = option === "path" || option === "git" ? "names another tree" : `has another ${option}`;
      const help = "edit or remove the stanza; or use --uninstall, and install without --path or --git";
      throw conflict(stanza.file, key, `a ${stanza.name} stanza already ${difference}`, help);
    }
  }
  return existing.length > 0;
}

/** The main file's entries that the drop-in would hide. Throws a `TreeError` if the drop-in's own would be hidden. */
function hiddenEntries(config: SaltConfig, key: string): ValueList {
  const [file] = filesSetting(config, key);
  if (file !== undefined && config.included.includes(file)) {
    const message = `an included file sets ${key}, which would replace the drop-in's`;
    throw conflict(file, key, message, `move ${key} to the main file, or to a drop-in`);
  }
  return file === config.main ? listOf(file.settings.get(key)) : [];
}

/** Throws a `TreeError` where the drop-in would have no effect, or a second stanza would merge two trees. */
export function planDropIn(config: SaltConfig, file: string, choices: Choices): DropIn {
  const ours = choices.as === undefined ? [MODULES] : [MODULES, `${MODULES}/as_${choices.as}`];
  const settings = new Map<Key, Value>([
    ["pillarclass_node", process.execPath],
    ["module_dirs", [...new Set([...hiddenEntries(config, "module_dirs"), ...ours])]],
    ["pillar_dirs", [...hiddenEntries(config, "pillar_dirs"), join(guardFolder(file), "pillar")]],
    ["top_dirs", [...hiddenEntries(config, "top_dirs"), join(guardFolder(file), "tops")]],
  ]);
  const options = stanzaOptions(choices);
  if (options.size > 0 && !hasStanza(config, "ext_pillar", choices)) {
    const entries = [...hiddenEntries(config, "ext_pillar")];
    const decrypter = entries.findIndex((entry) => isMap(entry) && DECRYPTERS.some((name) => entry.has(name)));
    entries.splice(decrypter < 0 ? entries.length : decrypter, 0, new Map([["pillarclass", [options]]]));
    settings.set("ext_pillar", entries);
  }
  if (options.size > 0 && !hasStanza(config, "master_tops", choices)) {
    const entries = entriesOf(hiddenEntries(config, "master_tops"));
    settings.set("master_tops", new Map([...entries, ["pillarclass", options]]));
  }
  return { settings, carried: SHARED_KEYS.filter((key) => settings.has(key) && hiddenEntries(config, key).length > 0) };
}
