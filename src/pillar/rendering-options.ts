/** The master's options that a plain pillar and the states follow alike. */

import { posix } from "node:path";
import { startOf } from "../base/diagnostics/source.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import { SETTINGS_FILE } from "../model/settings.js";
import type { RendererOptions } from "../template/sls/renderer.js";
import { SALT_STYLE, type TemplateStyle, withOptions } from "../template/style.js";
import { TOP_FILE } from "./environment.js";
import type { MasterOptions } from "./master-options.js";

export interface RenderingOptions {
  /** The path of the top file in each environment. */
  readonly topFile: string;
  readonly slsStyle: TemplateStyle;
  /** For top files and file templates. */
  readonly otherStyle: TemplateStyle;
  readonly renderers: RendererOptions;
}

function readStyle(
  options: MasterOptions,
  option: "jinja_env" | "jinja_sls_env",
  name: TemplateStyle["name"],
): TemplateStyle {
  const environment = new Map(options.dictionary(option));
  // These two are older than `jinja_env`, and beat it.
  if (options.boolean("jinja_trim_blocks")) environment.set("trim_blocks", true);
  if (options.boolean("jinja_lstrip_blocks")) environment.set("lstrip_blocks", true);
  const strictUndefined = !options.boolean("allow_undefined");
  try {
    return { ...withOptions(SALT_STYLE, environment, startOf(SETTINGS_FILE)), name, strictUndefined };
  } catch (error) {
    if (!(error instanceof TreeError)) throw error;
    const [first] = error.diagnostics;
    throw options.refuse([option], `cannot be followed: ${first?.message}`, first?.help);
  }
}

function readTopPath(options: MasterOptions): string {
  const path = posix.normalize((options.string("state_top") ?? TOP_FILE).replace(/^salt:\/\/|^\/+/, ""));
  if (/^(?:\.\.)?\//.test(path)) throw options.refuse(["state_top"], "must lie inside the roots");
  return path;
}

/** Throws a `TreeError`. */
export function readRenderingOptions(options: MasterOptions, style: TemplateStyle["name"]): RenderingOptions {
  return {
    topFile: readTopPath(options),
    slsStyle: readStyle(options, "jinja_sls_env", style),
    otherStyle: readStyle(options, "jinja_env", style),
    renderers: {
      renderer: options.string("renderer"),
      blacklist: options.strings("renderer_blacklist"),
      whitelist: options.strings("renderer_whitelist"),
    },
  };
}
