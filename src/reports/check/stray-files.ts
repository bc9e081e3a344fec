import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { startOf } from "../../base/diagnostics/source.js";
import { YAML_ENDING, YAML_ENDINGS } from "../../classes/walk/file-names.js";
import type { Tree } from "../../model/tree.js";
import { FolderWalk, pathIn } from "../../sources/folder-walk.js";

/** `db.sls`, `db.YML`, `db.yml.txt`, `db.yml ` and the usual slips of the fingers. */
const NEAR_ENDING = /\.(?:sls|ya?ml\s*|ya?ml\.txt|ym|yam|ylm|yalm|ymal)$/i;
/** Notes, and copies that were set aside on purpose. */
const SET_ASIDE = /(?:\.ya?ml[.~_-].*|\.(?:md|rst|txt|adoc)|~|#)$/i;
const SECTION = /^(?:classes|pillars|parameters|states|applications):/m;

function pathsUnder(tree: Tree, root: string): string[] {
  return new FolderWalk(tree.cache, root)
    .everyFolder()
    .flatMap((folder) => Array.from(folder.listing.files, (name) => pathIn(folder, name)))
    .filter((path) => !YAML_ENDING.test(path));
}

/** The files that look like nodes or classes, and that are not read because of their names. */
export function strayPaths(tree: Tree): string[] {
  const { nodesDir, classesDirs } = tree.settings;
  // An id has dots of its own, so only the text shows that `web1.example.com` lacks its ending.
  const looksLikeNode = (path: string): boolean =>
    NEAR_ENDING.test(path) || (!SET_ASIDE.test(path) && SECTION.test(tree.cache.textOf(path)));
  const nodes = nodesDir === undefined ? [] : pathsUnder(tree, nodesDir).filter(looksLikeNode);
  const classes = classesDirs.flatMap((root) => pathsUnder(tree, root)).filter((path) => NEAR_ENDING.test(path));
  return [...nodes, ...classes];
}

export function strayFile(path: string): Diagnostic {
  const help = `a node's or a class's file must end in ${YAML_ENDINGS.join(" or ")}`;
  return diagnostic("note", "stray-file", `${path} is not read`, [startOf(path)], help);
}
