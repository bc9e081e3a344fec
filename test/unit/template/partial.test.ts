import fc from "fast-check";
import { expect, test } from "vitest";
import { diagnosticsOf } from "../../../src/base/diagnostics/tree-error.js";
import { contextOf, FUZZ, filesOf, templateOf } from "../jinja/support.js";

const NAMES = ["a", "b", "c", "d"];
const VALUES = [
  "u",
  "v",
  "ns.v",
  "box[-1]",
  "'a'",
  "'b'",
  "('a' if u == 'c' else 'd')",
  "(u or 'b')",
  "{'a': 'c'}.get(u, 'd')",
];

const { body } = fc.letrec<{ body: string; statement: string }>((tie) => {
  const value = fc.constantFrom(...VALUES);
  const test = fc.tuple(value, fc.constantFrom(...NAMES)).map(([left, name]) => `${left} == '${name}'`);
  const inner = tie("body");
  return {
    body: fc.array(tie("statement"), { maxLength: 3 }).map((parts) => parts.join("")),
    statement: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(
        value.map((name) => `{% include ${name} %}`),
        fc.constantFrom(...NAMES).map((name) => `{% import '${name}' as m %}`),
        value.map((each) => `{% set v = ${each} %}`),
        value.map((each) => `{% set ns.v = ${each} %}`),
        value.map((each) => `{% do box.append(${each}) %}`),
        value.map((each) => `{{ f(${each}) }}`),
      ),
      fc.tuple(test, inner, test, inner).map(([a, b, c, d]) => `{% if ${a} %}${b}{% elif ${c} %}${d}{% endif %}`),
      fc.tuple(value, inner).map(([items, text]) => `{% for v in ${items} * 2 %}${text}{% endfor %}`),
      fc
        .tuple(test, inner)
        .map(([holds, text]) => `{% for i in [1, 2] %}{% if ${holds} %}{% break %}{% endif %}${text}{% endfor %}`),
      inner.map((text) => `{% macro f(v) %}${text.replace(/\{\{.*?\}\}/g, "")}{% endmacro %}`),
    ),
  };
});

const HEAD =
  "{% set u = salt.site.pick() %}{% set v = 'a' %}{% set ns = namespace(v='b') %}{% set box = ['a'] %}{% macro f(v) %}{% endmacro %}";
const TEXTS = { a: "", b: "", c: "{% if salt.site.pick() == 'b' %}{% include 'e' %}{% endif %}", d: "", e: "" };

function filesRead(text: string, answer: string | undefined) {
  const files = filesOf(TEXTS);
  const read = new Set<string>();
  const include = (path) => (read.add(path) ? files.include(path) : undefined);
  try {
    const { mayReadMore } = templateOf(text).render(
      contextOf({ salt: () => answer }),
      { include },
      { forReport: true },
    );
    return { read, mayReadMore };
  } catch (error) {
    diagnosticsOf(error);
    return { read, mayReadMore: true };
  }
}

test("a render that claims to have read all its files has read each that any answer leads to", () => {
  let claims = 0;
  const property = fc.property(body, (text) => {
    const { read, mayReadMore } = filesRead(HEAD + text, undefined);
    if (mayReadMore) return;
    if (read.size > 0) claims++;
    for (const answer of NAMES)
      expect([...read]).toEqual(expect.arrayContaining([...filesRead(HEAD + text, answer).read]));
  });
  fc.assert(property, FUZZ);
  expect(claims).toBeGreaterThan(FUZZ.numRuns / 20);
});
