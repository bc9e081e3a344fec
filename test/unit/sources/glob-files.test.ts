import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { FileCache } from "../../../src/sources/file-cache.js";
import { FolderFiles } from "../../../src/sources/folder-files.js";
import { FolderWalk } from "../../../src/sources/folder-walk.js";
import { globFiles } from "../../../src/sources/glob-files.js";
import { tempFolder, writeFiles } from "../../support/trees.js";

function tree(...paths: string[]) {
  const root = tempFolder();
  writeFiles(root, Object.fromEntries(paths.map((path) => [path, ""])));
  const cache = new FileCache(new FolderFiles(root), new Caches());
  return { root, cache };
}

test("patterns, plain paths and ignored folders are as in fast-glob, and odd names stay as they are", () => {
  const { cache } = tree("s/top.sls", "s/a/init.sls", "s/a/x.conf", "s/_m/b.sls", "s/b\\c/[d].sls", "s/.h/e.sls");
  const glob = (...args) => globFiles(new FolderWalk(cache, "s"), ...args);
  expect(glob(["**/*.sls"], ["_*/**"])).toEqual(["a/init.sls", "b\\c/[d].sls", "top.sls"]);
  expect(glob(["a/*.conf", "top.sls", "none.sls", "none/*", "a"])).toEqual(["a/x.conf", "top.sls"]);
  expect(globFiles(new FolderWalk(cache, "none"), ["**"])).toEqual([]);
});

test("a link is followed unless it loops, one to nothing is a fault, and a new file ends what was found", () => {
  const { root, cache } = tree("s/a.sls", "lib/b.sls");
  for (const [name, target] of Object.entries({ lib: "../lib", loop: ".", gone: "../gone" })) {
    symlinkSync(target, join(root, "s", name));
  }
  const walk = new FolderWalk(cache, "s");
  expect(globFiles(walk, ["**/*.sls"])).toEqual(["a.sls", "lib/b.sls"]);
  expect(walk.faults.map(({ diagnostics }) => diagnostics[0].message)).toEqual(["s/gone is a link to nothing"]);
  writeFiles(root, { "lib/c.sls": "" });
  cache.begin();
  expect(walk.dependencies.stillHold()).toBe(false);
});

test("names with a dot are listed when asked for, but never git's own", () => {
  const { cache } = tree(".bashrc", ".git/HEAD", "a");
  const names = (dotFiles) => globFiles(new FolderWalk(cache, ".", { dotFiles }), ["**"]);
  expect([names(false), names(true)]).toEqual([["a"], [".bashrc", "a"]]);
});
