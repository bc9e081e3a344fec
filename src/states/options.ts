import type { Key, ValueMap } from "../base/values/value.js";
import { MasterOptions } from "../pillar/master-options.js";
import { type RenderingOptions, readRenderingOptions } from "../pillar/rendering-options.js";
import { textOf } from "./written.js";

export interface StateOptions extends RenderingOptions {
  /** The only environment whose top file is read. */
  readonly topEnvironment: string | undefined;
  readonly environmentOrder: readonly string[];
  readonly mergingStrategy: string;
  readonly defaultTop: string;
  readonly isNodeFirst: boolean;
  readonly ordersAutomatically: boolean;
  /** The options that a minion takes over from the master, and its templates see in `opts`. */
  readonly shared: ValueMap;
}

const SHARED: readonly Key[] = [
  ["nodegroups", "renderer", "state_top_saltenv", "state_auto_order", "top_file_merging_strategy"],
  ["env_order", "default_top", "jinja_env", "jinja_sls_env"],
].flat();

/** Throws a `TreeError` for a Jinja option that we lack. */
export function readOptions(options: ValueMap): StateOptions {
  const master = new MasterOptions(options);
  return {
    ...readRenderingOptions(master, "state"),
    topEnvironment: textOf(options.get("state_top_saltenv")),
    environmentOrder: [...new Set(master.strings("env_order"))],
    mergingStrategy: textOf(options.get("top_file_merging_strategy")) ?? "merge",
    defaultTop: textOf(options.get("default_top")) ?? "base",
    isNodeFirst: options.get("master_tops_first") === true,
    ordersAutomatically: options.get("state_auto_order") !== false,
    shared: new Map([...options].filter(([key]) => SHARED.includes(key))),
  };
}
