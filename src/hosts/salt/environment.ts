// The minion chooses its environment's name, so nothing may use one that has not been through `checkEnvironment`.

import { existsSync } from "node:fs";
import { fault, type TreeError } from "../../base/diagnostics/tree-error.js";
import { globRegex } from "../../base/values/glob.js";
import { ENVIRONMENT_MARK, inEnvironment } from "../../sources/environment-mark.js";
import { rootOf } from "../../workspace/root.js";
import type { Stanza, TreeSource } from "./request.js";

const LONGEST_NAME = 200;

/** Words that start with a letter, a digit or `_`, between slashes: so no `..`, no option and no revision syntax. */
const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.+=,#@-]*$/u;

function notFound(name: string, reason: string): TreeError {
  return fault("environment-not-found", `the environment "${name.slice(0, LONGEST_NAME)}" ${reason}`, []);
}

/** Whether the request's environment chooses the files. */
export function followsEnvironment({ git, root, branch }: TreeSource): boolean {
  return git === undefined ? root.includes(ENVIRONMENT_MARK) : branch === ENVIRONMENT_MARK;
}

/** A name that is refused here gets no fallback. Throws a `TreeError`. */
export function checkEnvironment(name: string, { source, environments }: Stanza): void {
  if (environments?.some((glob) => globRegex(glob).test(name)) === false) {
    throw notFound(name, "is not among the stanza's environments");
  }
  if (!followsEnvironment(source)) return;
  const words = source.git === undefined ? [name] : name.split("/");
  if (name.length > LONGEST_NAME || name.includes("..") || !words.every((word) => NAME.test(word))) {
    throw notFound(name, `cannot be the name of a ${source.git === undefined ? "folder" : "branch"}`);
  }
}

/** The folder of an environment, or else that of the fallback. Throws a `TreeError`. */
export function folderFor(name: string, path: string, fallback: string | undefined): string {
  // A path may name the classes folder in place of the root. A minion's name must not be taken for that.
  const root = rootOf(path, {});
  const folders = (fallback === undefined ? [name] : [name, fallback]).map((one) => inEnvironment(root, one));
  const folder = folders.find((one) => existsSync(`${one}/.`));
  if (folder === undefined) throw notFound(name, `has no folder: there is no ${folders.join(", nor ")}`);
  return folder;
}
