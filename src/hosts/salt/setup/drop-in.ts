import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { startOf } from "../../../diagnostics/source.js";
import { fault, type TreeError } from "../../../diagnostics/tree-error.js";
import { isList, isMap, type Key, type Value, type ValueList, type ValueMap } from "../../../values/value.js";
import { positionOf } from "../../../yaml/places.js";
import { type ConfigFile, filesSetting, type SaltConfig } from "./config.js";

/** Where the build puts the Python, beside every chunk of the bundle. */
export const MODULES: string = fileURLToPath(new URL("./salt", import.meta.url));

export interface Choices {
  readonly path?: string | undefined;
  readonly as?: "saltclass" | "reclass" | undefined;
}

export interface Stanza {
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

const NAMES = ["pillarclass", "saltclass", "reclass"];

function listOf(value: Value | undefined): ValueList {
  return isList(value) ? value : value === undefined || value === null ? [] : [value];
}

function entriesOf(value: Value | undefined): [Key, Value][] {
  return listOf(value).flatMap((part) => (isMap(part) ? [...part] : []));
}

function conflict(file: ConfigFile, key: string, message: string, help: string): TreeError {
  return fault("invalid-config", message, [positionOf(file.settings, key) ?? startOf(file.path)], help);
}

/** The stanzas in force that pillarclass can answer. */
export function stanzasOf(config: SaltConfig): Stanza[] {
  return ["ext_pillar", "master_tops"].flatMap((key) =>
    filesSetting(config, key).flatMap((file) =>
      entriesOf(file.settings.get(key)).flatMap(([name, options]) =>
        typeof name === "string" && NAMES.includes(name) ? [{ key, name, options, file }] : [],
      ),
    ),
  );
}

export function isAnswered({ name }: Stanza, choices: Choices): boolean {
  return name === "pillarclass" || name === choices.as;
}

function pathOf({ name, options }: Stanza): string {
  const path = new Map(entriesOf(options)).get(name === "reclass" ? "inventory_base_uri" : "path");
  return resolve(typeof path === "string" ? path : "/srv/saltclass");
}

/** Throws a `TreeError` where the drop-in would have no effect, or a second stanza would merge two trees. */
export function planDropIn(config: SaltConfig, choices: Choices): DropIn {
  const carried: string[] = [];

  function inherited(key: string): ValueList {
    const [file] = filesSetting(config, key);
    if (file !== undefined && config.included.includes(file)) {
      const message = `an included file sets ${key}, which would replace the drop-in's`;
      throw conflict(file, key, message, `move ${key} to the main file, or to a drop-in`);
    }
    const entries = file === config.main ? listOf(file.settings.get(key)) : [];
    if (entries.length > 0) carried.push(key);
    return entries;
  }

  function lacksStanza(key: string): boolean {
    const existing = stanzasOf(config).filter((stanza) => stanza.key === key && isAnswered(stanza, choices));
    const other = existing.find((stanza) => pathOf(stanza) !== choices.path);
    if (other === undefined) return existing.length === 0;
    const message = `a ${other.name} stanza already names another tree than ${choices.path}`;
    throw conflict(other.file, key, message, "remove the stanza; or use --uninstall, and install without --path");
  }

  const ours = choices.as === undefined ? [MODULES] : [MODULES, `${MODULES}/as_${choices.as}`];
  const settings = new Map<Key, Value>([
    ["pillarclass_node", process.execPath],
    ["module_dirs", [...new Set([...inherited("module_dirs"), ...ours])]],
  ]);
  if (choices.path !== undefined) {
    const options: ValueMap = new Map([["path", choices.path]]);
    if (lacksStanza("ext_pillar")) {
      const entries = inherited("ext_pillar");
      // gpg decrypts only what comes before it.
      const gpg = entries.findIndex((entry) => isMap(entry) && entry.has("gpg"));
      const stanza: ValueMap = new Map([["pillarclass", [options]]]);
      settings.set("ext_pillar", entries.toSpliced(gpg < 0 ? entries.length : gpg, 0, stanza));
    }
    if (lacksStanza("master_tops")) {
      settings.set("master_tops", new Map([...entriesOf(inherited("master_tops")), ["pillarclass", options]]));
    }
  }
  return { settings, carried };
}
