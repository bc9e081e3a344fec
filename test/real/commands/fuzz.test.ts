import fc from "fast-check";
import { expect, test } from "vitest";
import { toJson } from "../../../src/base/values/json.js";
import { valueAt } from "../../../src/base/values/path.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { formatData } from "../../../src/yaml/format.js";
import { seeded } from "../../support/seeded.js";
import { makeTree, tempFolder } from "../../support/trees.js";

const soup = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" }).map((parts) => parts.join(""));

const REFERENCE = [
  "${",
  "${",
  "$<",
  "}",
  "}",
  ">",
  "$",
  "\\",
  ":",
  "::",
  " ?? ",
  "a",
  "b",
  "m",
  "l",
  "0",
  "'",
  '"',
  "[",
  "]",
  "{",
  " ",
  "\n",
  "${a}",
  "$<m>",
  "${l}",
];
const QUERY = [
  "exports:a",
  "exports:",
  "self:a",
  "self:q",
  "if",
  "and",
  "or",
  "==",
  "!=",
  "1",
  "1.5",
  "true",
  "x",
  "+AllEnvs",
  "+IgnoreErrors",
  "+Odd",
  "]",
  "$[",
  "\\",
];
const YAML = [
  ...[
    "\n",
    "\n  ",
    "\n    ",
    "\n  - ",
    "a: ",
    "b: ",
    "~a: ",
    "=a: ",
    "<<: ",
    "? ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    ", ",
    "&x ",
    "*x",
    "|",
    ">+",
    "'",
    '"',
    "#",
    "\t",
  ],
  ...[
    "!replace ",
    "!append ",
    "!remove ",
    "!final ",
    "!!int ",
    "!!float ",
    "!!set ",
    "! ",
    "^",
    "1",
    "1.0",
    "0x",
    "~",
    "$<a>",
    "$<b:a>",
    "---",
    "%YAML 1.1",
  ],
  ...[
    "\nclasses: ",
    "\nstates: ",
    "\nschema: ",
    "\nenvironment: ",
    "\nexports: ",
    "type: ",
    "c",
    ".",
    "*",
    "__proto__: ",
  ],
];

const dialect = fc.constantFrom("saltclass", "reclass");
const section = (name) => (name === "reclass" ? "parameters" : "pillars");

/** Every outcome is a node that can be written and explained, or errors that each name a file and a line. */
function holds(arbitrary, filesOf, runs) {
  const folder = tempFolder();
  const outcomes = new Set();
  const property = fc.property(dialect, arbitrary, (name, input) => {
    const request = openWorkspace({ root: makeTree(filesOf(name, input), folder), dialect: name }).request();
    const { node, diagnostics, resolution } = request.attempt("n");
    outcomes.add(node === undefined);
    expect(diagnostics.some(({ severity }) => severity === "error")).toBe(node === undefined);
    for (const { positions } of diagnostics)
      expect(positions[0]).toMatchObject({ file: expect.stringMatching(/\.yml$/), line: expect.any(Number) });
    if (node === undefined) return;
    for (const format of ["json", "yaml"])
      expect(formatData(node.extPillar(), format)).not.toMatch(/\[object |NaN|\.nan|Symbol\(/);
    for (const { key, kind, value } of resolution.trace([]).origins) {
      if (kind === "leaf" && /^[abml:\d]+$/.test(key) && valueAt(node.pillars, key.split(":")) !== undefined) {
        expect(toJson(value)).toBe(toJson(valueAt(node.pillars, key.split(":"))));
      }
    }
  });
  fc.assert(property, seeded(runs));
  expect(outcomes.size).toBe(2);
}

test("any text with references gives a value or a diagnostic", () => {
  const text = soup(REFERENCE, 8).map((written) => JSON.stringify(written));
  const files = (name, [a, b, m, l]) => ({
    "classes/c.yml": `${section(name)}: {a: 1, m: {a: ${m}}, l: [${l}]}`,
    "nodes/n.yml": `classes: [c]\n${section(name)}: {a: ${a}, b: ${b}, m: {b: 2}, l: [3]}`,
  });
  holds(fc.tuple(text, text, text, text), files, 1000);
});

test("any web of references and merges gives a value or a diagnostic", () => {
  const reference = fc
    .array(fc.constantFrom("a", "b", "0"), { minLength: 1, maxLength: 3 })
    .map((path) => `"\${${path.join(":")}}"`);
  const tag = fc.constantFrom("", "", "", "", "", "!replace ", "!final ");
  const { map } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constant("1"),
      reference,
      tie("map"),
      fc.array(tie("value"), { maxLength: 2 }).map((items) => `[${items}]`),
    ),
    map: fc
      .dictionary(fc.constantFrom("a", "b"), fc.tuple(tag, tie("value")))
      .map((entries) => `{${Object.entries(entries).map(([key, parts]) => `${key}: ${parts.join("")}`)}}`),
  }));
  const files = (name, [first, second, own]) => ({
    "classes/c.yml": `${section(name)}: ${first}`,
    "classes/d.yml": `${section(name)}: ${second}`,
    "nodes/n.yml": `classes: [c, d]\n${section(name)}: ${own}`,
  });
  holds(fc.tuple(map, map, map), files, 1000);
});

test("any query gives a value or a diagnostic", () => {
  const query = soup(
    QUERY.map((word) => `${word} `),
    9,
  ).map((words) => JSON.stringify(`$[ ${words}]`));
  const files = (name, written) => ({
    "nodes/n.yml": `exports: {a: "\${a}"}\n${section(name)}: {a: 1, q: ${written}}`,
  });
  holds(query, files, 1000);
});

test("any file gives a value or a diagnostic", () => {
  const files = (name, [inherited, own]) => ({
    "classes/c.yml": `${section(name)}:\n  a: ${inherited}`,
    "nodes/n.yml": `classes: [c]\n${section(name)}:\n  a: ${own}`,
  });
  holds(fc.tuple(soup(YAML, 4), soup(YAML, 8)), files, 1500);
});
