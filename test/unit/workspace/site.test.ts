import { join } from "node:path";
import { expect, test } from "vitest";
import { openEngine } from "../../../src/workspace/engine.js";
import { rootIn, Site } from "../../../src/workspace/site.js";
import { makeTree, writeFiles } from "../../support/trees.js";

function siteWithEdit() {
  const root = makeTree({ "nodes/n.yml": "states: [old]" });
  const site = new Site(openEngine(root), { inputsOf: () => ({}), ids: [], idsWithGrains: [] });
  return { site, edit: () => writeFiles(root, { "nodes/n.yml": "states: [newer]" }) };
}

test("work runs again when a file changes under it", () => {
  const { site, edit } = siteWithEdit();
  const answer = site.read({}, (request) => {
    const { states } = request.resolve("n");
    if (states[0] === "old") edit();
    return states;
  });
  expect(answer).toEqual(["newer"]);
});

test("work that cannot run again fails instead", () => {
  const { site, edit } = siteWithEdit();
  site.begin().resolve("n");
  edit();
  expect(() => site.end()).toThrow(/tree-changing/);
});

test("an environment names a folder that is there, and never one outside", () => {
  const top = makeTree({ "envs/base/classes/a.yml": "", "envs/fix/x/classes/a.yml": "" });
  const root = join(top, "envs/__env__");
  expect([rootIn(root), rootIn(root, "fix/x")]).toEqual([join(top, "envs/base"), join(top, "envs/fix/x")]);
  for (const name of ["absent", "..", "fix/../..", "", "/"]) {
    expect(() => rootIn(root, name), name).toThrow(/environment-not-found/);
  }
});
