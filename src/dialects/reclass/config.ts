import { homedir } from "node:os";
import { posix } from "node:path";
import type { Position } from "../../diagnostics/diagnostic.js";
import { fault } from "../../diagnostics/tree-error.js";
import { checkConfig, positionsIn } from "../../document/config-file.js";
import { reclassConfigFile } from "../../document/validators.generated.js";
import type { Conventions } from "../../engine/settings.js";
import { NodePattern, settingRegex } from "../../hierarchy/node-patterns.js";
import type { ValueMap } from "../../values/value.js";

interface ReclassConfig {
  inventory_base_uri: string;
  nodes_uri: string;
  classes_uri: string;
  compose_node_name: boolean;
  class_mappings: string[];
  class_mappings_match_path: boolean;
  default_environment: string;
  automatic_parameters: boolean;
  strict_constant_parameters: boolean;
  ignore_overwritten_missing_references: boolean;
  ignore_class_notfound: boolean;
  ignore_class_notfound_regexp: string | string[];
  ignore_class_notfound_warning: boolean;
  allow_scalar_over_dict: boolean;
  allow_scalar_over_list: boolean;
  allow_list_over_scalar: boolean;
  allow_dict_over_scalar: boolean;
  allow_none_override: boolean;
  inventory_ignore_failed_node: boolean;
  inventory_ignore_failed_render: boolean;
}

/** Splits a mapping as reclass does: like a shell, with `/` as one more quote when the line starts with it. */
function readMapping(line: string, positions: readonly Position[]): NodePattern {
  const regex = /^\/((?:\\.|[^\\/])*)\//s.exec(line);
  if (line.startsWith("/") && regex === null) {
    throw fault("invalid-config", 'a pattern in "class_mappings" has no closing slash', positions);
  }
  const words = (line.slice(regex?.[0].length).match(/(?:\\.|'[^']*'|"[^"]*"|\S)+/gs) ?? []).map((word) =>
    word.replace(/\\(.)|'([^']*)'|"([^"]*)"/gs, (_, escaped, single, double) =>
      String(escaped ?? single ?? double.replace(/\\([\\"])/g, "$1")),
    ),
  );
  const pattern = regex === null ? (words.shift() ?? "") : `/${regex[1]?.replace(/\\([\\/])/g, "$1")}/`;
  return new NodePattern(pattern, words, positions);
}

/** What `reclass-config.yml` asks for, with the options of a Salt stanza laid over it. */
export function reclassConventions(file: ValueMap, stanza: ValueMap): Conventions {
  const config = {
    ...checkConfig<ReclassConfig>(file, reclassConfigFile),
    ...checkConfig<ReclassConfig>(stanza, reclassConfigFile),
  };
  const where = (key: string, index: number): Position[] =>
    stanza.has(key) ? [] : positionsIn(file, [key, `${index}`]);
  const expand = (uri: string): string => uri.replace(/^yaml_fs:\/\//, "").replace(/^~(?=\/|$)/, homedir());
  const folder = (uri: string): string =>
    expand(uri).startsWith("/") ? expand(uri) : posix.join(expand(config.inventory_base_uri ?? "."), expand(uri));
  const ignored = config.ignore_class_notfound ? [config.ignore_class_notfound_regexp ?? ".*"].flat() : [];
  return {
    classesDir: folder(config.classes_uri ?? "classes"),
    nodesDir: folder(config.nodes_uri ?? "nodes"),
    composeNodeNames: config.compose_node_name ?? false,
    patterns: (config.class_mappings ?? []).map((line, index) => readMapping(line, where("class_mappings", index))),
    patternsMatchPath: config.class_mappings_match_path ?? false,
    defaultEnvironment: config.default_environment ?? "base",
    automaticParameters: config.automatic_parameters ?? true,
    ignoredClasses: ignored.map((pattern, index) =>
      settingRegex(`^(?:${pattern})`, where("ignore_class_notfound_regexp", index)),
    ),
    ignoredClassLevel: config.ignore_class_notfound_warning === false ? "off" : "warning",
    queriesSkipBrokenNodes: config.inventory_ignore_failed_node ?? false,
    queriesSkipBrokenExports: config.inventory_ignore_failed_render ?? false,
    overriding: {
      allowed: {
        "scalar over map": config.allow_scalar_over_dict ?? false,
        "scalar over list": config.allow_scalar_over_list ?? false,
        "list over scalar": config.allow_list_over_scalar ?? false,
        "map over scalar": config.allow_dict_over_scalar ?? false,
        "null over map": config.allow_none_override !== false || config.allow_scalar_over_dict === true,
        "null over list": config.allow_none_override !== false || config.allow_scalar_over_list === true,
      },
      missingReferences: config.ignore_overwritten_missing_references === false ? "error" : "ignore",
      finalValues: config.strict_constant_parameters === false ? "ignore" : "error",
    },
  };
}
