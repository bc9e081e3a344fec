import { mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { GitSource } from "../../../src/sources/git/git-source.js";
import { isLocked } from "../../../src/sources/git/mirror-lock.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { PROJECT } from "../../support/python.js";

export const FETCH_SCRIPT = join(PROJECT, "dist", "git-fetch.js");

export function eventually(look: () => unknown) {
  return expect.poll(look, { timeout: 60_000, interval: 20 });
}

/** A source over file://, with a cache folder that lasts until the test ends. */
export function sourceOf(remote: string, options = {}, caches = new Caches()) {
  const cachedir = mkdtempSync(join(tmpdir(), "pillarclass-"));
  const defaults = { url: `file://${remote}`, cachedir, fetchScript: FETCH_SCRIPT, wait: 60, updateInterval: 3600 };
  const source = new GitSource({ ...defaults, ...options }, caches);
  onTestFinished(async () => {
    await source.close();
    while (isLocked(source.status().folder)) await setTimeout(20);
    // Moved first, so that a fetch that is just starting finds no folder to write in.
    renameSync(cachedir, `${cachedir}-done`);
    rmSync(`${cachedir}-done`, { recursive: true, force: true });
  });
  return source;
}

export function textOf({ files }, path = "x") {
  return Buffer.from(files.read(path)).toString();
}

export function pillarOf({ files }, id = "one") {
  return Object.fromEntries(openWorkspace({ files }).request().resolve(id, {}).pillars);
}

export function faultOf(act: () => unknown) {
  try {
    act();
  } catch (error) {
    return error.diagnostics?.[0] ?? error;
  }
  throw new Error("nothing was thrown");
}
