import { expect, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { toJson } from "../../../src/base/values/json.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { makeTree } from "../../support/trees.js";

const FILES = {
  "pillarclass.yml": "node_patterns: {'*': [own, 'g.*']}\n",
  "classes/own.yml": "pillars: {app: {name: '{{ minion_id }}', {{ minion_id | length }}.5: x}}\n",
  "classes/g/a.yml": "pillars: {app: {port: 80, url: '${app:name}:${app:port}'}, l: [1]}\n",
  "classes/g/b.yml": "pillars: {l: [1, 2]}\n",
};

test.each([0, 5000, 100_000])("with a budget of %i bytes, answers are the same and the budget holds", (budget) => {
  const root = makeTree(FILES);
  const caches = new Caches(budget);
  const [tight, roomy] = [openWorkspace({ root: root }, caches), openWorkspace({ root })];
  for (let index = 0; index < 60; index++) {
    const [ours, expected] = [tight, roomy].map((workspace) =>
      toJson(workspace.request().resolve(`m${index}`).pillars),
    );
    expect(ours).toBe(expected);
    expect(caches.counts().reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThanOrEqual(budget);
  }
  expect(caches.counts().some(({ evictions }) => evictions > 0)).toBe(true);
});

test("two trees share the files that they have in common, and no other", () => {
  const caches = new Caches();
  const edited = { ...FILES, "classes/g/b.yml": "pillars: {l: [1, 3]}\n" };
  const [one, other] = [FILES, edited].map((files) =>
    openWorkspace({ root: makeTree(files) }, caches)
      .request()
      .attempt("n"),
  );
  const documentOf = ({ resolution }, name) =>
    resolution.hierarchy.visits.find(({ className }) => className === name).document;
  expect(documentOf(one, "g.a")).toBe(documentOf(other, "g.a"));
  expect([one, other].map(({ node }) => node.pillars.get("l"))).toEqual([
    [1, 2],
    [1, 3],
  ]);
});

test("trees with other settings do not share how a file is read", () => {
  const caches = new Caches();
  const resolve = (settings) =>
    openWorkspace(
      { root: makeTree({ "pillarclass.yml": settings, "nodes/n.yml": "pillars: {a: 1, b: $<a>}" }) },
      caches,
    )
      .request()
      .resolve("n");
  expect(["references: both", "references: braces"].map((text) => resolve(text).pillars.get("b"))).toEqual([1, "$<a>"]);
});
