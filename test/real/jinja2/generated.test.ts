import fc from "fast-check";
import { expect, test } from "vitest";
import samples from "../../cases/jinja.json" with { type: "json" };
import {
  expression,
  float,
  format,
  integer,
  join,
  many,
  pattern,
  template,
  textOf,
  word,
} from "../../unit/jinja/generators.js";
import { FUZZ, render } from "../../unit/jinja/support.js";
import { disagreements } from "./peer.js";

const files = { show: "<{{ a }}{{ b }}{{ loop.index if loop }}>{% set c = a %}" };
const literal = (text: fc.Arbitrary<string>) => text.map((each) => JSON.stringify(each));
const printed = (inner: fc.Arbitrary<string>) => join`{{ ${inner} }}`;

function agree(peer: "jinja2" | "salt", templates: fc.Arbitrary<string>, leastRendered: number) {
  const cases = fc
    .sample(templates, { ...FUZZ, numRuns: Math.ceil(FUZZ.numRuns / 8) })
    .map((text) => ({ template: text, files }));
  const { different, rendered } = disagreements(peer, cases, {
    __grains__: samples.context.__grains__,
    minion_id: "web01",
  });
  const shortest = different.sort((left, right) => left.template.length - right.template.length).slice(0, 8);
  expect(shortest.map(({ template, ours, theirs }) => JSON.stringify([template, ours, theirs]))).toEqual([]);
  // Agreeing that a template fails proves little, so enough of them must render.
  expect(rendered / cases.length).toBeGreaterThan(leastRendered);
}

test("expressions give what Jinja2 gives", () => agree("jinja2", printed(expression), 0.7));

test("templates give what Jinja2 gives", () => agree("jinja2", template, 0.9));

test("% and format() give what Python gives", () => agree("jinja2", printed(format), 0.5));

test("wordwrap breaks where Python does", () => {
  const text = literal(textOf("a ab abc ␣ ␣ - -- 1 , é", 14));
  agree(
    "jinja2",
    printed(join`${text} | wordwrap(${word("1 3 5 8")}, ${word("true false")}, '|', ${word("true false")})`),
    0.9,
  );
});

test("regular expressions match what Python's do", () => {
  const text = literal(textOf("a a b A 1 ␣ . - é ٣ ] \\n", 6).map((each) => each.replaceAll("\\n", "\n")));
  const flagged = literal(join`${fc.constantFrom("", "", "(?i)", "(?m)", "(?s)", "(?a)")}(${pattern})`);
  const call = fc.oneof(
    join`${word("regex_search regex_match")}(${flagged})`,
    join`regex_replace(${flagged}, '<\\\\1>')`,
  );
  agree("salt", printed(join`${text} | ${call}`), 0.9);
});

test("short data is written as Salt writes it", () => {
  const text = literal(textOf("a no 1 0 . e ␣ : # - , ? [ ' \" é ~ _ + \\ x", 3));
  const scalar = fc.oneof(text, text, integer, float, word("none true [] {}"));
  const pair = join`${text.filter((key) => key !== '""')}: ${fc.oneof(text, join`[${text}]`)}`;
  const data = fc.oneof(scalar, join`[${many(scalar, ", ", 2)}]`, join`{ ${many(pair, ", ", 3)} }`);
  agree("salt", printed(join`${data} | ${word("yaml yaml(false) yaml(none) json yaml_dquote yaml_squote")}`), 0.9);
});

test("long and multi-line data that yaml writes reads back the same, at any indentation", () => {
  const text = fc.oneof(
    fc.string({ unit: "grapheme", maxLength: 120 }),
    textOf("a no 1 ␣ : # - , ' \" \\ ⏎", 60).map((each) => each.replaceAll("⏎", "\n")),
  );
  const data = fc.dictionary(text, fc.oneof(text, fc.array(text), fc.dictionary(text, fc.integer())), { maxKeys: 4 });
  const template = `{% load_yaml as back %}
a:
  flow: {{ pillar.data | yaml }}
  block:
    {{ pillar.data | yaml(false) | indent(4) }}
{% endload %}{{ back.a.flow == back.a.block == pillar.data }}`;
  const property = fc.property(data, (each) => render(template, { __pillar__: { data: each } }).text === "True");
  fc.assert(property, { ...FUZZ, numRuns: Math.ceil(FUZZ.numRuns / 20) });
});
