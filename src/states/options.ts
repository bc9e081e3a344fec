/** The master's options that shape a highstate. They have been checked against the settings' schema. */

import { startOf } from "../base/diagnostics/source.js";
import { isList, isMap, type Key, type ValueMap } from "../base/values/value.js";
import { SETTINGS_FILE } from "../model/settings.js";
import type { RendererOptions } from "../template/sls/renderer.js";
import { stateStyle, type TemplateStyle } from "../template/style.js";
import { positionOf } from "../yaml/places.js";
import { textOf } from "./written.js";

export interface StateOptions {
  /** The top file's path in each environment. */
  readonly topFile: string;
  /** The only environment whose top file is read. */
  readonly topEnvironment: string | undefined;
  readonly environmentOrder: readonly string[];
  readonly mergingStrategy: string;
  readonly defaultTop: string;
  readonly isNodeFirst: boolean;
  readonly ordersAutomatically: boolean;
  readonly renderers: RendererOptions;
  readonly slsStyle: TemplateStyle;
  /** For top files and file templates. */
  readonly otherStyle: TemplateStyle;
  /** The options that a minion takes over from the master, and its templates see in `opts`. */
  readonly shared: ValueMap;
}

const SHARED: readonly Key[] = [
  ["nodegroups", "renderer", "state_top_saltenv", "state_auto_order", "top_file_merging_strategy"],
  ["env_order", "default_top", "jinja_env", "jinja_sls_env"],
].flat();

/** Throws a `TreeError` for a Jinja option that we lack. */
export function readOptions(options: ValueMap): StateOptions {
  const style = (key: string): TemplateStyle => {
    const written = options.get(key);
    const jinja = new Map(isMap(written) ? written : []);
    // These two are older than `jinja_env`, and beat it.
    for (const name of ["trim_blocks", "lstrip_blocks"])
      if (options.get(`jinja_${name}`) === true) jinja.set(name, true);
    const strict = stateStyle(jinja, positionOf(options, key) ?? startOf(SETTINGS_FILE));
    return options.get("allow_undefined") === true ? { ...strict, strictUndefined: false } : strict;
  };
  const names = (key: string): string[] => {
    const list = options.get(key);
    return isList(list) ? list.map(String) : [];
  };
  return {
    topFile: textOf(options.get("state_top"))?.replace(/^(?:salt:\/\/|\/)/, "") ?? "top.sls",
    topEnvironment: textOf(options.get("state_top_saltenv")),
    environmentOrder: [...new Set(names("env_order"))],
    mergingStrategy: textOf(options.get("top_file_merging_strategy")) ?? "merge",
    defaultTop: textOf(options.get("default_top")) ?? "base",
    isNodeFirst: options.get("master_tops_first") === true,
    ordersAutomatically: options.get("state_auto_order") !== false,
    renderers: {
      renderer: textOf(options.get("renderer")),
      blacklist: names("renderer_blacklist"),
      whitelist: names("renderer_whitelist"),
    },
    slsStyle: style("jinja_sls_env"),
    otherStyle: style("jinja_env"),
    shared: new Map([...options].filter(([key]) => SHARED.includes(key))),
  };
}
