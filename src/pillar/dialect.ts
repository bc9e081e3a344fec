import type { Dialect } from "../model/tree.js";
import { TOP_FILE } from "./environment.js";
import { MASTER_OPTIONS } from "./master-options.js";
import { readPillarSettings } from "./settings.js";
import { PillarTree } from "./tree.js";

/** Salt's own pillar: a top file, and the SLS files that it gives to minions. */
export const PILLAR: Dialect<PillarTree> = {
  name: "pillar",
  settingKeys: ["pillar_roots", "master_paths", ...MASTER_OPTIONS],
  marks: [TOP_FILE],
  claims({ files, folders }, { classesDir, reclass }, config) {
    const namesClasses = classesDir !== undefined || reclass !== undefined || config.has("classes_dir");
    if (namesClasses || folders.has("classes") || files.has("reclass-config.yml")) return false;
    return files.has(TOP_FILE) || config.has("pillar_roots");
  },
  open: (given, cache) => new PillarTree(cache, readPillarSettings(given), given.overrides.environment),
};
