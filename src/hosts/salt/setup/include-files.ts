import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { library } from "../../../base/libraries/library.js";
import { globRegex, isGlob } from "../../../base/values/glob.js";
import { compareText } from "../../../base/values/python.js";

/** A set such as `[ab]`, or any sign that fast-glob might read otherwise than Python does: `{`, `(`, `\`, `!`. */
const NOT_PORTABLE = /\[[^/]+\]|[^\w./*-]/g;

/** The files that an absolute pattern in Salt's `include` names, as Python's `glob` finds them. */
export function filesMatching(pattern: string): string[] {
  const parts = pattern.split("/");
  if (!parts.some(isGlob)) return existsSync(pattern) && statSync(pattern).isFile() ? [pattern] : [];

  // fast-glob takes a backslash in its starting folder for a separator, so the walk starts above one.
  const depth = parts.findIndex((part) => isGlob(part) || part.includes("\\"));
  const folder = `${parts.slice(0, depth).join("/")}/`;
  if (!existsSync(folder)) return [];

  // fast-glob walks a looser pattern, and the matcher that follows Python chooses among what it finds.
  const loose = pattern.slice(folder.length).replace(NOT_PORTABLE, "*").replace(/\*+/g, "*");
  const candidates = library("fast-glob").sync(loose, { cwd: folder });
  const exact = parts.slice(depth).map(globRegex);
  const chosen = candidates.filter((path) => path.split("/").every((name, index) => exact[index]?.test(name)));
  return chosen.map((path) => join(folder, path)).sort(compareText);
}
