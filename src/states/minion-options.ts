/** What a state's template learns of the minion itself: its `opts`, and what the file server lists for it. */

import type { Lookup } from "../base/values/lookup.js";
import { EMPTY_MAP, type Key, type Value, type ValueList, type ValueMap } from "../base/values/value.js";
import type { SaltCaller } from "../template/context.js";
import type { FileServer } from "./file-server.js";
import { textOf } from "./written.js";

/** Every minion has these options, and only its own configuration says what they are. */
const OF_THE_MINION: ReadonlySet<Key> = new Set(
  [
    ["master", "master_port", "user", "root_dir", "conf_file", "config_dir", "cachedir", "pki_dir", "sock_dir"],
    ["extension_modules", "log_file", "log_level", "file_roots", "pillar_roots", "hash_type", "transport"],
  ].flat(),
);

export interface OptionSources {
  readonly id: string;
  /** What the master passes on to its minions. */
  readonly shared: ValueMap;
  readonly given: Lookup | undefined;
  readonly salt: SaltCaller | undefined;
  /** What stands for an option that the minion has, and that nothing has told us. */
  unknown(name: string): Value;
}

/** The options during a highstate that a master has asked for. */
export function minionOptions({ id, shared, given, salt, unknown }: OptionSources): Lookup {
  const usual = { id, saltenv: null, pillarenv: null, test: false, file_client: "remote", __cli: "salt-minion" };
  const known = new Map<Key, Value>([...Object.entries(usual), ...shared, ...(given?.all() ?? [])]);
  // With a role, `config.get` takes these for all the options that there are, and asks nobody.
  if (salt === undefined) known.set("__role", "minion");
  return {
    get: (key) => {
      if (known.has(key) || !OF_THE_MINION.has(key)) return known.get(key);
      return salt?.("config.get", [key], EMPTY_MAP) ?? unknown(String(key));
    },
    all: () => known,
  };
}

function listed(server: FileServer, name: string, args: ValueList, kwargs: ValueMap): Value | undefined {
  const environment = textOf(kwargs.get("saltenv") ?? args[0]) ?? "base";
  if (name === "cp.list_states") return server.environment(environment)?.matching("*") ?? [];
  if (name !== "cp.list_master" && name !== "cp.list_master_dirs") return undefined;
  // The prefix is text and no folder, so `d` also finds `dd`.
  const prefix = textOf(kwargs.get("prefix") ?? args[1])?.replace(/^\/+|\/+$/g, "") ?? "";
  const { files, folders } = server.list({ path: prefix.replace(/\/?[^/]*$/, ""), environment });
  return (name === "cp.list_master" ? files : folders).filter((path) => path !== "." && path.startsWith(prefix));
}

/** Answers the functions that list the file roots, and hands any other call to `salt`. */
export function withFileServer(server: FileServer, salt: SaltCaller | undefined): SaltCaller {
  return (name, args, kwargs, changed) => listed(server, name, args, kwargs) ?? salt?.(name, args, kwargs, changed);
}
