import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../support/seeded.js";
import { typed } from "../../support/values.js";
import { ask } from "./ask.js";
import { attempt, plant } from "./trees.js";

// These trees keep clear of the differences that docs/saltclass.md lists. Chiefly, SaltClass merges each class into
// its parents' data as it reads them, so only the node's own file, or one class alone, may share a map or a list.

const CLASSES = ["a", "b.one", "b.two", "c.deep.er", "d"];
const GRAINS = { os: "Debian", cpus: 4, roles: ["web", "db"], id: "n" };

const scalar = fc.constantFrom(
  ...["text", "two words", "0644", "16.0", "yes", "~", "1_000", "22:22", "2020-01-01", "'1.10'", "9007199254740993"],
  ...['"${site:name}"', '"at ${site:name}."', '"${site:name} and ${site:zone}"', "'\\${site:other}'", '"${HOME}"'],
  ...[
    "{{ __grains__['os'] }}",
    "{{ __grains__.cpus / 2 }}",
    "{{ minion_id | upper }}",
    "{{ __pillar__.get('site', {}).get('zone', 'none') }}",
  ],
);

const flowMap = (entries) => `{ ${entries.map(([key, value]) => `${key}: ${value}`).join(", ")} }`;
const mapOf = (value, ...keys) =>
  fc.uniqueArray(fc.tuple(fc.constantFrom(...keys), value), { selector: ([key]) => key }).map(flowMap);
const list = fc.array(fc.oneof(scalar, mapOf(scalar, "name", "80")), { minLength: 1, maxLength: 3 });

const file = fc.record({
  classes: fc
    .subarray([...CLASSES, "b.on?", "c.*.er"])
    .chain((names) => fc.shuffledSubarray(names, { maxLength: Math.min(3, names.length) })),
  states: fc.subarray(["ssh", "ntp", "app.web"]),
  environment: fc.constantFrom("", "", "environment: dev\n", "environment: prod\n"),
  shared: fc.uniqueArray(fc.tuple(fc.constantFrom("x", "y", "443"), scalar), { selector: ([key]) => key }),
  own: mapOf(
    fc.oneof(
      scalar,
      list.map((items) => `[ ${items.join(", ")} ]`),
      mapOf(scalar, "k", "on"),
    ),
    "p",
    "q",
    "r",
  ),
  form: fc.constantFrom("flat", "deep", "init"),
});

const tree = fc.record({
  node: file,
  classes: fc.array(file, { minLength: CLASSES.length, maxLength: CLASSES.length }),
});

// SaltClass crashes on an empty list.
const section = (name, names) => (names.length === 0 ? "" : `${name}: ${JSON.stringify(names)}\n`);

function filesOf({ node, classes }) {
  const text = (model, pillars) =>
    `${section("classes", model.classes)}${section("states", model.states)}${model.environment}pillars: ${flowMap([...model.shared, ...pillars])}\n`;
  const files = classes.map((model, index) => {
    const name = CLASSES[index];
    const path = { flat: name, deep: name.replaceAll(".", "/"), init: `${name.replaceAll(".", "/")}/init` }[model.form];
    return [`classes/${path}.yml`, text(model, [[`own${index}`, model.own]])];
  });
  const pillars = [
    ["site", "{name: ams, zone: eu}"],
    ["own0", "{p: overridden, added: 1}"],
  ];
  return Object.fromEntries([
    ...files,
    ["nodes/n.yml", text({ ...node, environment: node.environment || "environment: base\n" }, pillars)],
  ]);
}

test("generated trees resolve as in Salt's own SaltClass", () => {
  const fileSets = fc.sample(tree, seeded(250)).map(filesOf);
  const roots = plant(fileSets);
  const theirs = ask(
    "saltclass",
    roots.map((root) => ({ root, grains: GRAINS })),
  );
  for (const [index, root] of roots.entries()) {
    const { node, diagnostics } = attempt(root, "n", GRAINS);
    const ours = node === undefined ? diagnostics : { value: typed(node.extPillar()) };
    expect(JSON.stringify(ours), JSON.stringify(fileSets[index])).toBe(JSON.stringify(theirs[index]));
  }
});
