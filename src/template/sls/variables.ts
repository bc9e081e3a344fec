import { posix } from "node:path";
import type { Key, Value, ValueMap } from "../../base/values/value.js";

/** Names that an include's `defaults` cannot set, because Salt passes them to the renderer itself. */
export const RESERVED_NAMES: ReadonlySet<string> = new Set(
  [
    ["salt", "grains", "opts", "pillar", "proxy", "saltenv", "sls", "context"],
    ["template", "renderers", "default", "blacklist", "whitelist", "input_data"],
    ["argline", "tmplpath", "tmplsrc", "template_file", "yaml_data", "from_str", "to_str", "_pillar_rend"],
  ].flat(),
);

/** Salt's `generate_sls_context`. `sls` is empty for a top file. */
function placeOf(sls: string, absolutePath: string): Record<string, string> {
  const stem = sls.replaceAll(".", "/").replace(/\/+$/, "");
  const endings = sls === "" ? [posix.basename(absolutePath)] : [`${stem}.sls`, `${stem}/init.sls`];
  const tplfile = endings.find((ending) => absolutePath.endsWith(ending));
  if (tplfile === undefined) return { tplpath: absolutePath, tplfile: sls, tpldir: posix.dirname(sls) };
  const slspath = tplfile.slice(0, Math.max(0, tplfile.lastIndexOf("/")));
  return {
    tplpath: absolutePath,
    tplfile,
    tpldir: slspath || ".",
    tpldot: slspath.replaceAll("/", "."),
    slspath,
    slsdotpath: slspath.replaceAll("/", "."),
    slscolonpath: slspath.replaceAll("/", ":"),
    sls_path: slspath.replaceAll("/", "_"),
  };
}

const OWN_NAMES = /^(?:sls|saltenv|tpl(?:path|file|dir|dot)|sls(?:dot|colon|_)?path)$/;

/** The include's `defaults`, out of what `templateVariables` gave. */
export function defaultsAmong(variables: ValueMap): ValueMap {
  return new Map([...variables].filter(([name]) => !OWN_NAMES.test(String(name))));
}

/** The names that a file's template has beside `grains`, `pillar`, `opts` and `salt`. */
export function templateVariables(sls: string, saltenv: string, absolutePath: string, defaults: ValueMap): ValueMap {
  const variables = new Map<Key, Value>(Object.entries(placeOf(sls, absolutePath)));
  variables.set("sls", sls).set("saltenv", saltenv);
  // Salt drops a default named "env", which once meant saltenv.
  for (const [name, value] of defaults) if (name !== "env") variables.set(name, value);
  return variables;
}
