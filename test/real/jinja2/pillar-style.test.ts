import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { SourceFile, startOf } from "../../../src/base/diagnostics/source.js";
import { diagnosticsOf } from "../../../src/base/diagnostics/tree-error.js";
import { fromPlain } from "../../../src/base/values/plain.js";
import type { ValueMap } from "../../../src/base/values/value.js";
import { FileTemplate } from "../../../src/template/render/file-template.js";
import { SALT_STYLE, withOptions } from "../../../src/template/style.js";
import { PROJECT, runPython } from "../../support/python.js";
import { asTemplate, type Case, contextOf, FUZZ, filesOf, linesOf, type Outcome } from "../../unit/jinja/support.js";

type PillarCase = Case & { options?: object };

const pillar = {
  motd: 'one\n"two" é\u0001\u{1F600}\u00a0\u2028',
  nested: { text: "a\tb", list: [{ text: "c\n" }, "d\n"] },
};
const variables = { sls: "app", tpldir: "app", tpldot: "app", tplfile: "app/init.sls" };
const WHERE = "{{ tplfile }} {{ tpldir }} {{ tpldot }} {{ sls }}";
const files = {
  "where.j2": WHERE,
  near: "root",
  "app/near": "app\n",
  "app/where.j2": WHERE,
  "app/data.yml": "a: {{ sls }}\n",
  "app/blocks": "  {% if true %}\n  x\n  {% endif %}\n",
  "lib/near": "lib",
  "lib/deep/where.j2": WHERE,
  "lib/map.jinja": "{% import_text './near' as near %}{% set dir = tpldir %}{% macro m() %}{{ tpldir }}{% endmacro %}",
};

function render({ template, options = {} }: PillarCase) {
  const style = withOptions(SALT_STYLE, fromPlain(options) as ValueMap, startOf("pillarclass.yml"));
  const context = { ...contextOf({ __pillar__: pillar }), variables: fromPlain(variables) as ValueMap };
  const source = new SourceFile("app/init.sls", template);
  return new FileTemplate(source, { caches: new Caches(), style }).render(context, filesOf(files));
}

function outcome(each: PillarCase): Outcome {
  try {
    return { text: render(each).text };
  } catch (error) {
    return { error: diagnosticsOf(error)[0].message };
  }
}

const space = fc.constantFrom("", " ", "\n", "\n  ", "\t", "x", " \n\n", "x ");
const sign = fc.constantFrom("", "", "-", "+");
const tag = fc.tuple(space, sign, sign, space, sign, sign, fc.nat(4)).map(([before, a, b, inner, c, d, kind]) => {
  const tags = [
    `{%${a} if true ${b}%}${inner}{%${c} endif ${d}%}`,
    `{#${a} note ${b}#}`,
    `{{${a} 1 ${b.replace("+", "")}}}`,
    `{%${a} raw ${b.replace("+", "")}%}${inner}{%${c} endraw ${d}%}`,
    "{% include './blocks' %}",
  ];
  return before + tags[kind];
});
const spaced = fc.record({
  template: fc.tuple(fc.array(tag, { minLength: 1, maxLength: 3 }), space).map(([tags, end]) => tags.join("") + end),
  options: fc.record({ trim_blocks: fc.boolean(), lstrip_blocks: fc.boolean(), keep_trailing_newline: fc.boolean() }),
});

const table = linesOf(readFileSync(join(PROJECT, "test/real/jinja2/tables/pillar-style.txt"), "utf8"));
const cases: PillarCase[] = [
  ...table.map((line) => ({ template: asTemplate(line) })),
  ...fc.sample(spaced, { ...FUZZ, numRuns: FUZZ.numRuns / 10 }),
].map((each) => ({ ...each, files }));

test.each(["salt", "salt-3006"])("a pillar file renders as in %s", (salt) => {
  const script = join(PROJECT, "test/real/jinja2/pillar-peer.py");
  const theirs: Outcome[] = JSON.parse(runPython(salt, script, { cases, pillar }));
  const compared = cases.map((each, index) => ({ ...each, files: 0, ours: outcome(each), theirs: theirs[index] }));
  expect(compared.filter(({ ours, theirs }) => ours.text !== theirs.text)).toEqual([]);
  expect(theirs.filter(({ text }) => text !== undefined).length).toBeGreaterThan(0.8 * cases.length);
});

test("an option that we lack is refused by name", () => {
  for (const [name, value] of Object.entries({ block_start_string: "<%", autoescape: true, trim_blocks: "no" })) {
    expect(outcome({ template: "{{ 1 }}", options: { [name]: value } }).error).toContain(name);
    expect(outcome({ template: `#jinja2: ${JSON.stringify({ [name]: value })}\n` }).error).toContain(name);
  }
  expect(outcome({ template: "{{ 1 }}", options: { block_start_string: "{%" } })).toEqual({ text: "1" });
});

test("an undefined name is laid to the line where it is written, also below a header", () => {
  const template = '#jinja2: {"trim_blocks": true}\n{% set a = pillar.nope %}\n{{ a }}';
  expect(() => render({ template })).toThrow('"pillar.nope" is undefined at app/init.sls:2:19, app/init.sls:3:1');
});
