import { expect, test } from "vitest";
import { openWorkspace } from "../../../../src/workspace/workspace.js";
import { makeTree } from "../../../support/trees.js";

test("nodes get the very same map where the same classes merge into it, and their own where it has references", () => {
  const sites = { a: "ams", b: "ams", c: "ams", d: "fra", e: "ams" };
  const root = makeTree({
    "classes/one.yml": "pillars: {merged: {x: 1}, built: {fixed: $<fixed>, at: [$<site>]}, fixed: 1}",
    "classes/two.yml": "pillars: {merged: {y: 2}}",
    ...Object.fromEntries(
      Object.entries(sites).map(([id, site]) => [`nodes/${id}.yml`, `classes: [one, two]\npillars: {site: ${site}}`]),
    ),
  });
  const request = openWorkspace({ root }).request();
  const [a, , , d, e] = Object.keys(sites).map((id) => request.resolve(id).pillars);
  expect(d.get("merged")).toBe(a.get("merged"));
  expect([d, e].map((pillars) => pillars.get("built").get("at"))).toEqual([["fra"], ["ams"]]);
});

test("list_keys acts at its own path, though an anchor puts the same maps at another", () => {
  const text = (value) => `pillars: {keyed: &m {l: [{n: a, v: ${value}}]}, plain: *m}`;
  const root = makeTree({
    "pillarclass.yml": "list_keys: {'keyed:l': n}",
    "classes/one.yml": `${text(1)}\nexports: {keyed: *m}`,
    "classes/two.yml": `${text(2)}\nexports: {keyed: *m}`,
    "nodes/n.yml": "classes: [one, two]\npillars: {q: '$[ exports:keyed ]'}",
  });
  const workspace = openWorkspace({ root });
  for (const _ of ["cold", "warm"]) {
    const { pillars } = workspace.request().resolve("n");
    const maps = [pillars.get("keyed"), pillars.get("plain"), pillars.get("q").get("n")];
    expect(maps.map((map) => map.get("l").length)).toEqual([1, 2, 2]);
  }
});
