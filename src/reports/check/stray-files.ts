/** Files that their author takes for a part of the tree, and that no minion will ever get. */

import { posix } from "node:path";
import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { startOf } from "../../base/diagnostics/source.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import type { ClassTree } from "../../classes/resolve/class-tree.js";
import { YAML_ENDINGS } from "../../classes/walk/file-names.js";
import type { Tree } from "../../model/tree.js";
import { isWithin } from "../../sources/files.js";
import { FolderWalk } from "../../sources/folder-walk.js";
import { globFiles } from "../../sources/glob-files.js";

/** `db.sls`, `db.YML`, `db.yml.txt`, `db.yml ` and the usual slips of the fingers. */
const NEAR_ENDING = /\.(?:sls|ya?ml\s*|ya?ml\.txt|ym|yam|ylm|yalm|ymal)$/i;
/** Notes, and copies that were set aside on purpose. */
const SET_ASIDE = /(?:\.ya?ml[.~_-].*|\.(?:md|rst|txt|adoc)|~|#)$/i;
const SECTION = /^(?:classes|pillars|parameters|states|applications):/m;
/** Salt makes the master's own id so. It asks for that pillar in orchestration, and lists no key for it. */
const MASTER_ENDING = "_master";

function otherFilesUnder({ cache }: Tree, root: string): string[] {
  const ours = YAML_ENDINGS.map((ending) => `**/*${ending}`);
  return globFiles(new FolderWalk(cache, root), ["**/*"], ours).map((path) => posix.join(root, path));
}

/** The files that look like nodes or classes, and that are not read because of their names. */
export function strayPaths(tree: ClassTree): string[] {
  const { nodesDir, classesDirs } = tree.settings;
  // An id has dots of its own, so only the text shows that `web1.example.com` lacks its ending.
  const looksLikeNode = (path: string): boolean =>
    NEAR_ENDING.test(path) || (!SET_ASIDE.test(path) && SECTION.test(tree.cache.textOf(path)));
  const classes = classesDirs.flatMap((root) => otherFilesUnder(tree, root)).filter((path) => NEAR_ENDING.test(path));
  return [...new Set([...otherFilesUnder(tree, nodesDir).filter(looksLikeNode), ...classes])];
}

export function strayFile(path: string): Diagnostic {
  const help = `a node's or a class's file must end in ${YAML_ENDINGS.join(" or ")}`;
  return diagnostic("warning", "stray-file", `${path} is not read`, [startOf(path)], help);
}

/** The files of nodes that are none of the fleet's minions. `ids` are all the minions that there are. */
export function unusedNodes(tree: ClassTree, ids: readonly string[]): Diagnostic[] {
  const nodes = tree.nodes();
  const minions = new Set(ids);
  const withoutFile = ids.filter((id) => nodes.filesOf(id).length === 0);
  const unused = nodes.ids().filter((id) => !minions.has(id) && !id.endsWith(MASTER_ENDING));
  return unused.map((id) => {
    const [short] = id.toLowerCase().split(".");
    const namesake = withoutFile.find((other) => other.toLowerCase().split(".")[0] === short);
    const suggestion = namesake === undefined ? didYouMean(id, withoutFile) : `did you mean "${namesake}"?`;
    const help = suggestion ?? "remove the file if the minion is gone, or accept the minion's key if it is new";
    const positions = nodes.filesOf(id).map(({ path }) => startOf(path));
    return diagnostic("warning", "unused-node", `no minion has the id "${id}"`, positions, help);
  });
}

/**
 * Settings that were written for the master may name `/srv/pillar`, and a check of a checkout would then read the
 * deployed copy in place of its own. That shows where the root holds what ends the outside path, or a top file.
 */
export function bypassedFolders({ cache, folders, kind, settings }: Tree): Diagnostic[] {
  const { files } = cache;
  const named = [...new Set([...folders, ...[...settings.fileRoots.values()].flat()])];
  const inUse = named.flatMap((folder) => files.realPath(folder) ?? []);
  const isBypassed = (path: string): boolean => {
    const real = files.realPath(path);
    return real !== undefined && !inUse.some((folder) => isWithin(real, folder));
  };
  return named.flatMap((folder) => {
    if (!folder.startsWith("/")) return [];
    const names = folder.split("/").slice(1);
    const endings = names.map((_, index) => names.slice(index).join("/"));
    const twin = [...endings, ...(kind === "plain" && folders.includes(folder) ? ["top.sls"] : [])].find(isBypassed);
    if (twin === undefined) return [];
    const message = `${twin} is not read, since the settings name ${folder} in its place`;
    return [diagnostic("warning", "stray-file", message, [], "write the folder's path from the tree's root")];
  });
}
