import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect } from "vitest";
import { openTree, TreeError } from "../../../../src/index.js";
import { plainTree } from "../../../support/trees.js";

export function filesIn(root: string) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  const paths = entries.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(root, path), readFileSync(path, "utf8")]));
}

/** In a file's text and in its name, `«old|new»` marks what a rename must change. */
function side(files, pick: "$1" | "$2") {
  const choose = (text: string) => text.replace(/«(.*?)\|(.*?)»/g, pick);
  return Object.fromEntries(Object.entries<string>(files).map(([path, text]) => [choose(path), choose(text)]));
}

function brief({ message, positions }) {
  return [...positions.slice(0, 1).map(({ file, line }) => `${file}:${line}`), message].join(" ");
}

/** Expects the marked changes and no others. Gives the warnings. */
export function expectRenamed(files, rename) {
  const root = plainTree(side(files, "$1"));
  const { warnings } = rename(openTree(root));
  expect(filesIn(root)).toEqual(side(files, "$2"));
  return warnings.map(brief);
}

/** Expects that no file changes. Gives the reasons. */
export function refusal(files, rename) {
  const root = plainTree(files);
  let thrown: unknown;
  try {
    rename(openTree(root));
  } catch (error) {
    thrown = error;
  }
  if (!(thrown instanceof TreeError)) throw thrown ?? new Error("the rename was not refused");
  expect(filesIn(root)).toEqual(files);
  return thrown.diagnostics.map(brief).join("\n");
}
