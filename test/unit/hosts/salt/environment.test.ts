import { expect, test } from "vitest";
import { checkEnvironment } from "../../../../src/hosts/salt/environment.js";

const FOLDER = { source: { root: "/srv/__env__" } };
const GIT = { source: { root: ".", git: "file:///repo", branch: "__env__" } };

test.each(["base", "feature-x", "v1.2", "_x", "größe", "fix#12"])("%s may name a folder or a branch", (name) => {
  for (const stanza of [FOLDER, GIT]) expect(() => checkEnvironment(name, stanza)).not.toThrow();
});

test.each(["", ".", "..", "a..b", ".git", "-x", "/a", "a/", "a/../b", "a b", "a\n", "a~1", "a^", "a:b", "a@{1}", "a*"])(
  "%j may name neither",
  (name) => {
    for (const stanza of [FOLDER, GIT]) expect(() => checkEnvironment(name, stanza)).toThrow("environment-not-found");
  },
);

test("only a branch may have a slash, and a fixed source takes any name", () => {
  expect(() => checkEnvironment("team/x", GIT)).not.toThrow();
  expect(() => checkEnvironment("team/x", FOLDER)).toThrow("cannot be the name of a folder");
  expect(() => checkEnvironment("..", { source: { root: "/srv/tree" } })).not.toThrow();
});
