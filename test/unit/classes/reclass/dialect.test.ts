import { join } from "node:path";
import { expect, test } from "vitest";
import { fromPlain } from "../../../../src/base/values/plain.js";
import { openWorkspace } from "../../../../src/workspace/workspace.js";
import { makeTree, plainTree } from "../../../support/trees.js";
import { attempt } from "../support.js";

const inReclass = (text, more = {}) => attempt({ "reclass-config.yml": "", "nodes/n.yml": text, ...more });

test.each([
  ["owner: ops", ["warning unknown-key nodes/n.yml:1"]],
  ["parameters: {a: 1, '${a}': 2}", []],
  ["exports: {role: 1}\nparameters:\n  a: $[ exports:rol ]", ["warning unknown-export nodes/n.yml:3"]],
])("what reclass accepts still resolves: %j", (text, faults) => {
  expect(inReclass(text)).toMatchObject({ node: { name: "n" }, faults });
});

test.each(["parameter", "Parameters", "paramaters", "clases", "aplications", "export"])(
  "the key %s is nearly a section, which is an error unless the rules lower it",
  (key) => {
    expect(inReclass(`${key}: {}`).faults).toEqual(["error unknown-key nodes/n.yml:1"]);
    expect(inReclass(`${key}: {}`, { "pillarclass.yml": "rules: {unknown-key: warning}" }).node.name).toBe("n");
  },
);

test("base_inventory_uri is ignored, and another unknown option gets the nearest name", () => {
  expect(inReclass("", { "reclass-config.yml": "base_inventory_uri: /nowhere" }).faults).toEqual([]);
  const root = makeTree({ "reclass-config.yml": "ignore_class_not_found: true" });
  const help = 'did you mean "ignore_class_notfound"?';
  expect(() => openWorkspace({ root }).request()).toThrow(
    expect.objectContaining({ diagnostics: [expect.objectContaining({ help })] }),
  );
});

test.each([
  ["the root's own inventory", { "classes/a.yml": "", "nodes/n.yml": "parameters: {from: checkout}" }, "checkout"],
  [
    "one in a folder of the root",
    { "inventory/classes/a.yml": "", "inventory/nodes/n.yml": "parameters: {from: checkout}" },
    "checkout",
  ],
  ["the named one, where the root has none", {}, "deployed"],
])("an absolute inventory_base_uri gives %s", (_, files, from) => {
  const deployed = join(
    plainTree({ "inventory/classes/a.yml": "", "inventory/nodes/n.yml": "parameters: {from: deployed}" }),
    "inventory",
  );
  const root = plainTree({
    ...files,
    "reclass-config.yml": `inventory_base_uri: ${deployed}\nnodes_uri: ${deployed}/nodes`,
  });
  const valueWith = (options) =>
    openWorkspace({ root, ...options })
      .request()
      .resolve("n")
      .pillars.get("from");
  expect(valueWith({})).toBe(from);
  // A stanza says where the master's inventory is, and that stands.
  expect(valueWith({ reclass: fromPlain({ inventory_base_uri: deployed }) })).toBe("deployed");
});
