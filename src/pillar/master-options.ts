/**
 * The options of Salt's master that shape a plain pillar.
 *
 * Where the master's own are known, from a stanza, its configuration or a recording, they decide. `pillarclass.yml` only
 * describes the master for runs that have none. So where the two differ, a review has been predicting another pillar
 * than minions get, and that is an error.
 */
import { diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import { fault, TreeError } from "../base/diagnostics/tree-error.js";
import { equal } from "../base/values/equality.js";
import { isTruthy, pythonStr } from "../base/values/python.js";
import { EMPTY_MAP, isList, isMap, type Key, type Value, type ValueMap } from "../base/values/value.js";
import { positionsIn } from "../model/config-file.js";

/** `pillar_roots` is not among them, since a tree that a stanza serves has roots of its own. */
export const MASTER_OPTIONS = [
  "pillarenv",
  "pillar_source_merging_strategy",
  "pillar_merge_lists",
  "pillar_includes_override_sls",
  "pillar_raise_on_missing",
  "renderer",
  "renderer_blacklist",
  "renderer_whitelist",
  "use_yamlloader_old",
  "jinja_env",
  "jinja_sls_env",
  "jinja_trim_blocks",
  "jinja_lstrip_blocks",
  "allow_undefined",
  "nodegroups",
  "env_order",
  "state_top",
  "ext_pillar_first",
  "decrypt_pillar",
  "decrypt_pillar_default",
  "decrypt_pillar_delimiter",
  "decrypt_pillar_renderers",
] as const;

export type OptionName = (typeof MASTER_OPTIONS)[number] | "pillar_roots";

/** One spelling for each meaning, so that a difference in spelling alone is no contradiction. */
function meaningOf(name: OptionName, value: Value): Value {
  if (name === "pillar_source_merging_strategy" && value === "smart") return "recurse";
  if (name === "renderer" && typeof value === "string") {
    return value.replace(/^(yaml|json)_(jinja)$/, "$2|$1").replace(/ *\| */g, "|");
  }
  if (name === "state_top" && typeof value === "string") return value.replace(/^salt:\/\/|^\//, "");
  if ((name === "jinja_env" || name === "jinja_sls_env") && isMap(value)) {
    const switchedOn = [...value.keys()].filter((key) => value.get(key) === true);
    return switchedOn.length === 0 ? null : switchedOn.map(pythonStr).sort();
  }
  return isTruthy(value) ? value : null;
}

/** The paths in `pillarclass.yml` at which one option says otherwise than the master's. */
function contradictions(name: OptionName, written: Value, master: Value): string[][] {
  // A master that names no pillarenv leaves the choice to each minion.
  if (name === "pillarenv" && master === null) return [];
  if (name !== "nodegroups" || !isMap(written)) {
    return equal(meaningOf(name, written), meaningOf(name, master)) ? [] : [[name]];
  }
  // The file may leave out the groups that the tree does not use.
  const groups = isMap(master) ? master : EMPTY_MAP;
  const differing = [...written].filter(([group, members]) => !equal(members, groups.get(group) ?? null));
  return differing.map(([group]) => [name, pythonStr(group)]);
}

/** The options in force. Each method throws a `TreeError` for a value of the wrong type. */
export class MasterOptions {
  /** Those that are set, under Salt's names. */
  readonly all: ValueMap;

  /** Throws a `TreeError` where `config`, which is `pillarclass.yml`, contradicts the master. */
  constructor(
    private readonly config: ValueMap,
    private readonly master: ValueMap = EMPTY_MAP,
  ) {
    const known = MASTER_OPTIONS.filter((name) => this.isWritten(name) && master.has(name));
    const paths = known.flatMap((name) => contradictions(name, config.get(name) ?? null, master.get(name) ?? null));
    if (paths.length > 0) {
      const help = "make the two agree, or delete it here; the master's option is the one that counts";
      const errors = paths.map((path) => {
        const message = `the setting "${path.join(":")}" differs from the master's option of that name`;
        return diagnostic("error", "invalid-config", message, this.positionsOf(...path), help);
      });
      throw new TreeError(errors);
    }
    const entries = MASTER_OPTIONS.map((name): [Key, Value] => [name, master.get(name) ?? config.get(name) ?? null]);
    entries.push(["pillar_roots", config.get("pillar_roots") ?? null]);
    this.all = new Map(entries.filter(([, value]) => value !== null));
  }

  isWritten(name: OptionName): boolean {
    return (this.config.get(name) ?? null) !== null;
  }

  /** It is empty for an option that only the master sets. */
  positionsOf(...path: string[]): Position[] {
    return positionsIn(this.config, path);
  }

  refuse(path: readonly [OptionName, ...string[]], complaint: string, help?: string): TreeError {
    const owner = this.isWritten(path[0]) || !this.master.has(path[0]) ? "the setting" : "the master's option";
    return fault("invalid-config", `${owner} "${path.join(":")}" ${complaint}`, this.positionsOf(...path), help);
  }

  boolean(name: OptionName): boolean {
    const value = this.all.get(name) ?? false;
    if (typeof value !== "boolean") throw this.refuse([name], "must be true or false");
    return value;
  }

  string(name: OptionName): string | undefined {
    const value = this.all.get(name);
    if (value !== undefined && typeof value !== "string") throw this.refuse([name], "must be a string");
    return value || undefined;
  }

  strings(name: OptionName): readonly string[] {
    const value = this.all.get(name) ?? [];
    if (isList(value) && value.every((entry) => typeof entry === "string")) return value;
    throw this.refuse([name], "must be a list of names");
  }

  dictionary(name: OptionName): ValueMap | undefined {
    const value = this.all.get(name);
    if (value !== undefined && !isMap(value)) throw this.refuse([name], "must be a dictionary");
    return value;
  }
}
