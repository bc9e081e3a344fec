import { join } from "node:path";
import { expect, test } from "vitest";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { makeTree, writeFiles } from "../../support/trees.js";

function workspaceWithEdit() {
  const root = makeTree({ "nodes/n.yml": "states: [old]" });
  const workspace = openWorkspace({ root });
  return { workspace, edit: () => writeFiles(root, { "nodes/n.yml": "states: [newer]" }) };
}

test("work runs again when a file changes under it", () => {
  const { workspace, edit } = workspaceWithEdit();
  const answer = workspace.read({}, (request) => {
    const { states } = request.resolve("n");
    if (states[0] === "old") edit();
    return states;
  });
  expect(answer).toEqual(["newer"]);
});

test("work that cannot run again fails instead", () => {
  const { workspace, edit } = workspaceWithEdit();
  workspace.request().resolve("n");
  edit();
  expect(() => workspace.end()).toThrow(/tree-changing/);
});

test("an environment names a folder that is there, and never one outside", () => {
  const top = makeTree({ "envs/base/classes/a.yml": "", "envs/fix/x/classes/a.yml": "" });
  const root = join(top, "envs/__env__");
  const rootIn = (root, env) => openWorkspace({ root, env }).files.root;
  expect([rootIn(root), rootIn(root, "fix/x")]).toEqual([join(top, "envs/base"), join(top, "envs/fix/x")]);
  for (const name of ["absent", "..", "fix/../..", "", "/"]) {
    expect(() => rootIn(root, name), name).toThrow(/environment-not-found/);
  }
});
