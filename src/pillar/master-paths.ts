/**
 * A template may name a file of its own tree by the path that it has on the master, such as `/srv/pillar/hosts/web1.sls`.
 * The setting `master_paths` leads such a path into the checkout or the revision that is being read. A recorded answer
 * would not do: it stays the same when the file is edited, so `diff` would miss the edit.
 */

import { posix } from "node:path";
import { fault } from "../base/diagnostics/tree-error.js";
import { EMPTY_MAP, isMap } from "../base/values/value.js";
import { positionsIn } from "../model/config-file.js";
import { type GivenSettings, pathFromRoot } from "../model/settings.js";
import { isWithin } from "../sources/files.js";
import type { TemplateFiles } from "../template/context.js";

/** Both paths of a pair are absolute. An inner folder of the master stands before one that holds it. */
export type MasterPaths = readonly { readonly onMaster: string; readonly here: string }[];

/** Throws a `TreeError`. */
export function readMasterPaths(given: GivenSettings): MasterPaths {
  const written = given.config.get("master_paths") ?? EMPTY_MAP;
  const refuse = (...keys: string[]): never => {
    const message = 'the setting "master_paths" must map absolute paths to folders of the tree';
    const positions = positionsIn(given.config, ["master_paths", ...keys]);
    throw fault("invalid-config", message, positions, "for example: master_paths: {/srv/pillar: pillar}");
  };
  const pairs = Array.from(isMap(written) ? written : refuse(), ([onMaster, folder]) =>
    typeof onMaster === "string" && onMaster.startsWith("/") && typeof folder === "string"
      ? { onMaster: posix.resolve(onMaster), here: posix.resolve(given.root, pathFromRoot(given, folder)) }
      : refuse(String(onMaster)),
  );
  return pairs.sort((left, right) => right.onMaster.length - left.onMaster.length);
}

export function withMasterPaths(files: TemplateFiles, paths: MasterPaths): TemplateFiles {
  if (paths.length === 0) return files;
  const local = (written: string): string => {
    const path = posix.resolve(written);
    // On the master, `opts.pillar_roots` and `tplpath` lie in both folders, and are right as they are.
    const pair = paths.find(({ onMaster, here }) => isWithin(path, onMaster) && !isWithin(path, here));
    return pair === undefined ? path : posix.join(pair.here, posix.relative(pair.onMaster, path));
  };
  return {
    include: (path) => files.include(path),
    kindOf: (path) => files.kindOf?.(path) ?? "outside",
    kindAt: (path) => files.kindAt?.(local(path)) ?? "outside",
    fileAt: (path) => files.fileAt?.(local(path)),
  };
}
