import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { FileCache } from "../../../src/sources/file-cache.js";
import { FolderFiles } from "../../../src/sources/folder-files.js";
import { FolderWalk } from "../../../src/sources/folder-walk.js";
import { globFiles } from "../../../src/sources/glob-files.js";
import { OverlayFiles } from "../../../src/sources/overlay-files.js";
import { tempFolder, writeFiles } from "../../support/trees.js";

test("each request sees the texts as they are then, through links too, and the saved files once they are gone", () => {
  const root = tempFolder();
  writeFiles(root, { "lib/a.yml": "saved", "b.yml": "other" });
  symlinkSync("lib", join(root, "link"));
  // Old enough that the cache trusts the stamps.
  vi.useFakeTimers({ now: Date.now() + 60_000, toFake: ["Date"] });
  const unsaved = new Map();
  const cache = new FileCache(new OverlayFiles(new FolderFiles(root), unsaved), new Caches());
  const look = () => {
    cache.begin();
    const paths = globFiles(new FolderWalk(cache, "."), ["**"]);
    return Object.fromEntries(paths.map((path) => [path, cache.read(path).text]));
  };
  const saved = { "b.yml": "other", "lib/a.yml": "saved", "link/a.yml": "saved" };
  try {
    expect(look()).toEqual(saved);
    for (const text of ["draft", "later"]) {
      unsaved.set(join(root, "link/a.yml"), text);
      expect(look()).toEqual({ ...saved, "lib/a.yml": text, "link/a.yml": text });
    }
    unsaved.set("new/deep/c.yml", "c\r\n");
    expect(look()).toMatchObject({ "new/deep/c.yml": "c\n", "lib/a.yml": "later" });
    expect(cache.movedPath()).toBeUndefined();
    unsaved.delete("new/deep/c.yml");
    expect(Object.keys(look())).toEqual(Object.keys(saved));
    unsaved.clear();
    expect(look()).toEqual(saved);
  } finally {
    vi.useRealTimers();
  }
});
