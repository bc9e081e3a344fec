import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../support/seeded.js";
import { makeTree } from "../../support/trees.js";
import { compareWithSalt } from "./oracle.js";

const PIECES = [
  ..."    \n\n'\"\\#:-,[\té\u00a0\u2028\x85",
  "word",
  "a-rather-long-word",
  "yes",
  "1.5",
  "x".repeat(70),
  "😀",
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(""));
const prose = fc.array(fc.constantFrom("some", "words", "of", "prose"), { maxLength: 40, size: "max" });
const scalar = fc.oneof(
  text,
  prose.map((words) => words.join(" ")),
  fc.integer(),
  fc.constantFrom(null, true, 0.5),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(text, tie("value"), { maxKeys: 4 }),
  ),
}));

const WRITERS = ["v | yaml", "v | yaml(false)", "v | yaml(none)", "salt['slsutil.serialize']('yaml', v)"];

/** A state's `context` keeps its order through the filter, in Salt, and nothing else does. */
const ORDERS = `{% import_yaml 'map.yml' as plain %}
{{ [plain, pillar.app, odict(b=1, a=2), {'b': given, 'a': 1}, salt['defaults.deepcopy'](given)] | yaml }}
{{ salt['slsutil.serialize']('yaml', given) }}`;

test("a file that is written as YAML is Salt's to the character", { timeout: 120_000 }, () => {
  const templates = [
    ORDERS,
    ...fc
      .sample(value, seeded(100))
      .map(
        (each) => `{% set v = '${Buffer.from(JSON.stringify(each)).toString("base64")}' | base64_decode | load_json %}`,
      )
      .map((line) => line + WRITERS.map((writer) => `{{ ${writer} }}|\n`).join("")),
  ];
  const root = makeTree({
    "pillarclass.yml": "file_roots: {base: [salt]}",
    "nodes/n.yml": "pillars: {app: {b: 1, a: 2}}",
    "salt/top.sls": "base: {n: [a]}",
    "salt/map.yml": "{b: 1, a: 2}",
    "salt/a.sls": templates
      .map(
        (_, n) => `/${n}: {file.managed: [source: salt://${n}, template: jinja, given: {b: [{d: 1, c: 2}], a: 2}]}\n`,
      )
      .join(""),
    ...Object.fromEntries(templates.map((template, n) => [`salt/${n}`, template])),
  });
  const [outcomes = []] = compareWithSalt([{ root, id: "n", grains: {} }]);
  expect(outcomes).toHaveLength(templates.length + 2);
  for (const { what, ours, salt } of outcomes) expect.soft(ours, what).toEqual(salt);
});
