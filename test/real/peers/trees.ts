import { join } from "node:path";
import { lookupOf } from "../../../src/base/values/lookup.js";
import { fromPlain } from "../../../src/base/values/plain.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { makeTree, tempFolder } from "../../support/trees.js";

/** Writes each set of files to a folder of its own, and gives the roots. */
export function plant(fileSets) {
  const folder = tempFolder();
  return fileSets.map((files, index) => makeTree(files, join(folder, String(index))));
}

export function attempt(root, id, grains = {}) {
  return openWorkspace({ root })
    .request()
    .attempt(id, { grains: lookupOf(fromPlain(grains)) });
}

/** A value in the form that `typed` gives, with each map's keys sorted. */
export function unordered(form) {
  if (!Array.isArray(form) || !Array.isArray(form[1])) return form;
  if (form[0] === "list") return ["list", form[1].map(unordered)];
  return ["map", form[1].map(([key, item]) => [key, unordered(item)]).sort()];
}
