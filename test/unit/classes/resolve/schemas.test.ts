import { expect, test } from "vitest";
import { openWorkspace } from "../../../../src/workspace/workspace.js";
import { makeTree } from "../../../support/trees.js";
import { attempt } from "../support.js";

function messagesOf(schema, pillars) {
  const root = makeTree({ "pillarclass.yml": "jinja: false", "nodes/n.yml": JSON.stringify({ schema, pillars }) });
  return openWorkspace({ root })
    .request()
    .attempt("n")
    .diagnostics.map(({ code, message }) => `${code}: ${message}`);
}

test.each([
  "http://json-schema.org/draft-07/schema#",
  "https://json-schema.org/draft-07/schema",
  "http://json-schema.org/draft-06/schema#",
  "http://json-schema.org/draft-04/schema#",
  "https://json-schema.org/draft/2019-09/schema#",
  "http://json-schema.org/draft/2020-12/schema",
  "http://json-schema.org/schema#",
])("a schema may name its draft as %s", ($schema) => {
  const schema = { $schema, properties: { a: { type: "integer" } } };
  expect(messagesOf(schema, { a: 1 })).toEqual([]);
  expect(messagesOf(schema, { a: "x" })).toEqual(['schema-violation: "a" must be integer']);
});

test.each([
  ["^[a-z\\_]+$", "a_b", "a-b"],
  ["^\\w+\\-\\d\\Z", "a-1", "a-1x"],
  ["(?i)^(?P<word>ab)$", "AB", "ABC"],
  ["^\\p{Lu}$", "É", "é"],
])("the pattern %s", (pattern, good, bad) => {
  const schema = { additionalProperties: { pattern } };
  expect(messagesOf(schema, { good, bad })).toEqual([`schema-violation: "bad" must match pattern "${pattern}"`]);
});

test("a pattern that backtracks without end meets a limit", () => {
  expect(messagesOf({ additionalProperties: { pattern: "^(a+)+$" } }, { a: `${"a".repeat(60)}!` })).toEqual([
    "limit-exceeded: a pattern of this schema takes too long to match",
  ]);
});

test("uniqueItems compares maps whatever their order, in a long list too", () => {
  const schema = { additionalProperties: { uniqueItems: true } };
  const many = Array.from({ length: 5000 }, (_, id) => ({ id, x: 1 }));
  expect(messagesOf(schema, { l: [...many, 1, "1", true] })).toEqual([]);
  expect(messagesOf(schema, { l: [...many, { x: 1, id: 7 }] })).toEqual([
    'schema-violation: "l" must NOT have duplicate items (items ## 7 and 5000 are identical)',
  ]);
});

test("a $ref can name an $anchor", () => {
  const schema = "{$defs: {port: {$anchor: port, type: integer}}, properties: {a: {$ref: '#port'}}}";
  const faultsFor = (value) => attempt(`pillars: {a: ${value}}\nschema: ${schema}`).faults;
  expect([faultsFor(1), faultsFor("x")]).toEqual([[], ["error schema-violation nodes/n.yml:1"]]);
});
