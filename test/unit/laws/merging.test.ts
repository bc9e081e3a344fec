import fc from "fast-check";
import { expect, test } from "vitest";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { toJson } from "../../../src/base/values/json.js";
import { Float } from "../../../src/base/values/value.js";
import { openTree } from "../../../src/index.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { parseJson } from "../../../src/yaml/json-data.js";
import { seeded } from "../../support/seeded.js";
import { makeTree, tempFolder } from "../../support/trees.js";
import { filesOf, nodeId, treeModel } from "./model.js";
import { classOrder, naiveFold } from "./naive-fold.js";

const requests = fc.array(nodeId, { minLength: 2, maxLength: 8 });

function scribbleOn(data) {
  if (typeof data !== "object" || data === null) return;
  for (const child of Object.values(data)) scribbleOn(child);
  if (Array.isArray(data)) data.push("scribble");
  else data.scribble = true;
}

test("Purity: the caller's data is not changed, and changing a result changes no later one", () => {
  const folder = tempFolder();
  const meddler =
    "{% do pillar.k.append(9) if pillar.k is defined and pillar.k.append is defined %}{% do grains.roles.clear() %}\n";
  const property = fc.property(treeModel, requests, (model, ids) => {
    const files = filesOf(model);
    const tree = openTree(makeTree({ ...files, "classes/top.yml": meddler + files["classes/top.yml"] }, folder));
    const inputs = { pillar: { k: ["host"], l: { k: [1] } }, grains: { roles: ["web"] } };
    const pristine = structuredClone(inputs);
    const first = new Map();
    for (const id of ids) {
      const node = tree.resolve(id, inputs);
      if (!first.has(id)) first.set(id, JSON.stringify(node));
      expect(JSON.stringify(node)).toBe(first.get(id));
      scribbleOn(node);
    }
    expect(inputs).toEqual(pristine);
  });
  fc.assert(property, seeded(60));
});

test("No duplicates: a list entry, a state or a class is there once", () => {
  const folder = tempFolder();
  const entries = fc.uniqueArray(fc.constantFrom("a", "b", "1", 1, 2, 3, 4, 5, "$<one>", "{k: 1}"), { maxLength: 3 });
  const expanded = (entry) => ({ "$<one>": "one", "{k: 1}": { k: 1 } })[entry] ?? entry;
  const spelled = (list) => list.map((entry) => (entry === "1" ? '"1"' : entry)).join(", ");
  const declared = fc.array(entries, { minLength: 9, maxLength: 9 });
  const property = fc.property(treeModel, declared, requests, (model, lists, ids) => {
    const names = [...Object.keys(model.classes), ...Object.keys(model.nodes)];
    const listOf = (name) => lists[names.indexOf(name)];
    const text = ({ classes, states }, name) =>
      `classes: ${JSON.stringify(classes)}\nstates: ${JSON.stringify(states)}\n` +
      `pillars: {one: one, deep: {list: &list [${spelled(listOf(name))}]}, twin: *list}\n`;
    const tree = openTree(makeTree(filesOf({ ...model, listKeys: [] }, text), folder));
    for (const id of ids) {
      const { pillars, states, classes } = tree.resolve(id);
      const all = [...classOrder(model, id), id].flatMap(listOf);
      const wanted = { unique: [...new Set(all)], append: all, replace: listOf(id) }[model.lists].map(expanded);
      expect([pillars.deep.list, pillars.twin]).toEqual([wanted, wanted]);
      expect([states, classes]).toEqual([[...new Set(states)], [...new Set(classes)]]);
    }
  });
  fc.assert(property, seeded(150));
});

test("One answer: warm equals cold, and both equal a naive fold", () => {
  const folder = tempFolder();
  const withFloats = (value) =>
    value instanceof Map
      ? new Map([...value].map(([key, item]) => [key, withFloats(item)]))
      : Array.isArray(value)
        ? value.map(withFloats)
        : value === 1.5
          ? new Float(value)
          : value;
  const property = fc.property(treeModel, requests, (model, ids) => {
    const root = makeTree(filesOf(model), folder);
    const warm = openTree(root);
    for (const id of ids) {
      const node = warm.resolve(id);
      const cold = openTree(root).resolve(id);
      expect([node.format("json"), node.warnings]).toEqual([cold.format("json"), cold.warnings]);
      const { classes, states, pillars } = naiveFold(model, id);
      const printed = parseJson(new SourceFile("output", node.format("json")));
      printed.delete("__saltclass__");
      expect([node.classes, node.states, toJson(printed)]).toEqual([classes, states, toJson(withFloats(pillars))]);
    }
  });
  fc.assert(property, seeded(200));
});

test("No duplicates: under list_keys, no two entries share their field, whatever lists says", () => {
  const folder = tempFolder();
  const declared = fc.array(fc.array(fc.constantFrom("a", "b", "c", "d"), { maxLength: 3 }), {
    minLength: 9,
    maxLength: 9,
  });
  const property = fc.property(treeModel, declared, nodeId, (model, lists, id) => {
    const names = [...Object.keys(model.classes), ...Object.keys(model.nodes)];
    const listOf = (name) => lists[names.indexOf(name)];
    const text = ({ classes }, name) =>
      JSON.stringify({ classes, pillars: { l: listOf(name).map((k) => ({ k, last: name })) } });
    const tree = openTree(makeTree(filesOf({ ...model, listKeys: ["l"] }, text), folder));
    const lastFiles = new Map([...classOrder(model, id), id].flatMap((name) => listOf(name).map((k) => [k, name])));
    expect(tree.resolve(id).pillars.l).toEqual(Array.from(lastFiles, ([k, last]) => ({ k, last })));
  });
  fc.assert(property, seeded(40));
});

test("Key order: a map's keys are in the order first seen, also where they come through a reference", () => {
  const folder = tempFolder();
  const keys = fc.shuffledSubarray(["b", "a", "10", "2", "__proto__", "z"]);
  const declared = fc.array(fc.record({ keys, referenced: fc.boolean() }), { minLength: 9, maxLength: 9 });
  const property = fc.property(treeModel, declared, requests, (model, maps, ids) => {
    const names = [...Object.keys(model.classes), ...Object.keys(model.nodes)];
    const mapOf = (name) => maps[names.indexOf(name)];
    const text = ({ classes }, name) => {
      const { keys, referenced } = mapOf(name);
      const map = `{${keys.map((key) => `"${key}": ${name}`).join(", ")}}`;
      return `classes: ${JSON.stringify(classes)}\npillars: {of-${name}: ${map}, m: ${referenced ? `$<of-${name}>` : map} }`;
    };
    const request = openWorkspace({ root: makeTree(filesOf(model, text), folder) }).request();
    for (const id of ids) {
      const firstSeen = new Set([...classOrder(model, id), id].flatMap((name) => mapOf(name).keys));
      expect([...request.resolve(id).pillars.get("m").keys()]).toEqual([...firstSeen]);
    }
  });
  fc.assert(property, seeded(40));
});

test("True explanations: each value is resolve's, and its line holds that value or its reference", () => {
  const folder = tempFolder();
  const isLeaf = (value) => typeof value !== "object" || value === null;
  const leavesOf = (value, path) => {
    const children = isLeaf(value) ? [] : Object.entries(value);
    return children.length === 0
      ? [[path.join(":"), value]]
      : children.flatMap(([key, item]) => leavesOf(item, [...path, key]));
  };
  const property = fc.property(treeModel, nodeId, (model, id) => {
    const files = filesOf(model);
    const tree = openTree(makeTree(files, folder));
    const leaves = tree.explain(id).origins.filter(({ kind }) => kind === "leaf");
    expect(leaves.map(({ key, value }) => [key, value])).toEqual(leavesOf(tree.resolve(id).pillars, []));
    for (const { value, setBy, hops } of leaves.filter(({ value }) => isLeaf(value))) {
      for (const { position, written } of [setBy, ...hops]) {
        const line = files[position.file].split("\n")[position.line - 1];
        expect(line).toContain(String(written).includes("$") ? written : JSON.stringify(written));
      }
      if (!String(value).startsWith("t-")) expect((hops.at(-1) ?? setBy).written).toEqual(value);
    }
  });
  fc.assert(property, seeded(150));
});
