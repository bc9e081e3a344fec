import fc from "fast-check";
import { expect, test } from "vitest";
import { EMPTY_LOOKUP } from "../../../src/base/values/lookup.js";
import { openTree } from "../../../src/index.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { seeded } from "../../support/seeded.js";
import { makeTree, tempFolder } from "../../support/trees.js";
import { DIALECTS, entriesAt, foldLists, listFiles, listModel } from "./dialects.js";
import { filesOf, fileText, nodeId, treeModel } from "./model.js";

const requests = fc.array(fc.constantFrom("n", "other"), { minLength: 2, maxLength: 4 });

test.each(["saltclass", "reclass"])(
  "No duplicates in %s: a list has what its files gave it, under every tag and mode",
  (dialect) => {
    const folder = tempFolder();
    const property = fc.property(listModel(dialect), requests, (model, ids) => {
      const tree = openTree(makeTree(listFiles(dialect, model), folder));
      for (const id of ids) {
        const edits = id === "n" ? model.edits : model.edits.slice(0, -1);
        expect(tree.resolve(id).pillars.deep.list).toEqual(entriesAt(foldLists(model.settings.lists, edits)));
      }
    });
    fc.assert(property, seeded(200));
  },
);

test("No duplicates in a plain pillar: no entry is there twice, and lists that merge lose none", () => {
  const folder = tempFolder();
  const spelled = (list) => list.map((entry) => JSON.stringify(entry)).sort();
  const property = fc.property(listModel("pillar"), requests, (model, ids) => {
    const { pillar_merge_lists: mergesLists, pillar_source_merging_strategy: strategy } = model.settings;
    const tree = openTree(makeTree(listFiles("pillar", model), folder));
    for (const id of ids) {
      const edits = id === "n" ? model.edits : model.edits.slice(0, -1);
      const written = edits.map(({ entries }) => spelled(entriesAt(entries.map(({ index }) => index))));
      const list = spelled(tree.resolve(id).pillars.deep.list);
      expect(list).toEqual([...new Set(list)]);
      if (!mergesLists) expect(written).toContainEqual(list);
      else if (["smart", "recurse"].includes(strategy)) expect(list).toEqual([...new Set(written.flat())].sort());
    }
  });
  fc.assert(property, seeded(100));
});

/** Caches are left out: a file's line starts, and what a reference has worked out about its own text. */
const contentOf = (key, part) =>
  ["source", "keys", "dollars"].includes(key) ? undefined : part instanceof Map ? [...part] : part;

/** Every file's parsed data is the same after the requests as before them, whether or not a node resolves. */
function expectPurity(root, ids) {
  const workspace = openWorkspace({ root });
  const { tree, mode } = workspace.request();
  const template = { minionId: "n", grains: EMPTY_LOOKUP, pillar: EMPTY_LOOKUP, opts: EMPTY_LOOKUP };
  const parsed = new Map(
    tree.classes.all().found.map((file) => [file.path, tree.readAlone(file, template, mode).pillars]),
  );
  const picture = () => JSON.stringify([...parsed.values()], contentOf);
  const before = picture();
  for (const [index, id] of ids.entries()) {
    const { resolution } = workspace.request({ forReport: index % 2 === 1 }).attempt(id);
    resolution.trace([]);
    // Without this, the picture could be of copies that no merge has seen.
    for (const { file, pillars } of resolution.hierarchy.visits) {
      if (parsed.has(file) && file !== "top.sls") expect(pillars).toBe(parsed.get(file));
    }
  }
  expect(picture()).toBe(before);
}

test.each(DIALECTS)("Purity in %s: joining lists leaves every file's data as it was", (dialect) => {
  const folder = tempFolder();
  const property = fc.property(listModel(dialect), requests, (model, ids) =>
    expectPurity(makeTree(listFiles(dialect, model), folder), ids),
  );
  fc.assert(property, seeded(50));
});

/** The model's text in each dialect. Some keys get the tags and prefixes that the model itself lacks. */
const TEXT_IN = {
  saltclass: (text) => text.replace(/^( {4}l:) "b"$/gm, '$1 !final "b"').replace(/ "c"$/gm, ' !secret "c"'),
  reclass: (text) =>
    TEXT_IN.saltclass(text)
      .replace("pillars:", "parameters:")
      .replace("states:", "applications:")
      .replace(/\$<(.*)>/g, "${$1}")
      .replace(/"g\.\*"|"\*\.a"/g, '"h.b"')
      .replace(/^( {4})(?=k: "a")/gm, "$1~")
      .replace(/^( {4})(?=k: 2)/gm, "$1="),
  pillar: (text) =>
    text
      .replace("classes:", "include:")
      .replace(/"\*\.a"/g, '"g.*"')
      .replace(/ !(?:replace|append|remove)/g, ""),
};

test.each(DIALECTS)(
  "Purity in %s: merging maps, anchors and references leaves every file's data as it was",
  (dialect) => {
    const folder = tempFolder();
    const property = fc.property(treeModel, fc.array(nodeId, { minLength: 2, maxLength: 5 }), (model, ids) => {
      const files = filesOf(model, (file) => TEXT_IN[dialect](fileText(file)));
      files["pillarclass.yml"] += `dialect: ${dialect}\n`;
      const asSls = ([path, text]) => [
        path.replace(/^\w+\/(.*)yml$/, "$1sls").replace(/^top/, "upper"),
        text.replaceAll('"top"', '"upper"'),
      ];
      const plain = {
        ...Object.fromEntries(Object.entries(files).map(asSls)),
        "pillarclass.yml": `dialect: pillar\npillar_merge_lists: ${model.lists !== "replace"}`,
        "top.sls": "base: {n1: [n1], n2: [n2], n3: [n3]}",
      };
      expectPurity(makeTree(dialect === "pillar" ? plain : files, folder), ids);
    });
    fc.assert(property, seeded(40));
  },
);
