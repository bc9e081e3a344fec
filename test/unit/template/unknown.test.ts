import { describe, expect, test } from "vitest";
import { describePosition } from "../../../src/base/diagnostics/render.js";
import { lookupOf } from "../../../src/base/values/lookup.js";
import { toPlain } from "../../../src/base/values/plain.js";
import { Opaque, type Value } from "../../../src/base/values/value.js";
import { parseData } from "../../../src/yaml/data.js";
import { contextOf, filesOf, templateOf } from "../jinja/support.js";

const vault = new Map<string, Value>([
  ["host", "h"],
  ["key", new Opaque("encrypted", "ENC[...]")],
]);
const report = { ...contextOf(), pillar: lookupOf(new Map([["vault", vault]])) };
const files = filesOf({ data: "a: {{ salt['mine.get']('x') }}", lib: "{% macro m(x) %}<{{ x }}>{% endmacro %}" });
const render = (text: string) =>
  templateOf(`{% set u = salt['mine.get']('db') %}${text}`).render(report, files, { forReport: true });

/** The text, with a `?` for each unknown stretch. */
function masked(text: string) {
  const rendering = render(text);
  const marks = Array.from(rendering.text, (each, at) => (rendering.opacityAt(at, at + 1) === "unknown" ? "?" : each));
  return marks.join("").replace(/\?+/g, "?");
}

describe("a Salt call with no answer", () => {
  test("is listed once, with its place", () => {
    const { unanswered } = render("\n{% for i in [1, 2] %}{{ salt.cmd.run('x') }}{% endfor %}");
    const listed = unanswered.map(({ code, positions }) => `${code} ${describePosition(positions[0])}`);
    expect(listed).toEqual(["salt-function main.yml:1:17", "salt-function main.yml:2:34"]);
  });

  test("is also one whose caller gives nothing", () => {
    const context = { ...report, salt: (name) => (name === "a.b" ? 1 : undefined) };
    const rendering = templateOf("{{ salt.a.b() }} {{ salt.c.d() }}").render(context, files, { forReport: true });
    expect([rendering.opacityAt(0, 1), rendering.opacityAt(2, 3), rendering.unanswered.length]).toEqual([
      undefined,
      "unknown",
      1,
    ]);
  });

  test("is an error outside a report, also after one", () => {
    const template = templateOf("{{ salt['mine.get']('db') }}");
    template.render(report, files, { forReport: true });
    expect(() => template.render(contextOf(), files)).toThrow("mine.get");
  });
});

describe("an unknown value", () => {
  test.each([
    ...["u.a.b[0]", "u[1:]", "[1][u]", "[1][u:]", "u()", "u.items()", "-u", "not u", "u + 1", "1 / u", "u ~ 'a'"],
    ...["u < 1 < 2", "1 in u", "u in [1]", "1 in [u]", "u or 1", "u and 1 / 0", "1 / 0 if u else nope.x", "{u: 1}"],
    ...["u is defined", "u | default(1)", "u | length", "[u] | tojson", "[{'a': u}] | sort(attribute='a')", "[u]"],
    ...["'%s' % u", "'a'.split(u)", "','.join([u])", "range(u)", "range(*u)", "dict(**u)", "{}.get(u)", "u | items"],
    ...["[u] | map('upper') | list", "salt['pillar.get'](u)", "salt['pillar.get']('vault:key:deeper')"],
    ...[
      "pillar.vault.key | upper",
      "pillar.vault | json | trim",
      "pillar | yaml(false)",
      "pillar.values() | map('string') | first",
    ],
  ])("flows through %s", (expression) => {
    expect(masked(`x: {{ ${expression} }}`)).toBe("x: ?");
  });

  test("that is only encrypted leaves the rest of printed data known", () => {
    expect(masked("x: {{ pillar.vault | json }}")).toBe('x: {"host": "h", "key": ?}');
    expect(masked("x: {{ pillar | yaml }}")).toBe("x: {vault: {host: h, key: ?}}");
  });

  test.each([
    ["{{ [u, 1] | length }} {{ {'a': u, 'b': 2}.b }} {{ pillar.vault.host }} {{ 0 and u }}", "2 2 h 0"],
    ["{% for a in [1, u] %}{{ a }} {% endfor %}", "1 ? "],
    ["{% for a, b in u %}{{ a.x }}{{ loop.index }}{% endfor %}.", "?."],
    ["{% set a, b = u %}{{ b }}", "?"],
    ["{% set a = 1 %}{% set b = 2 %}{% if u %}{% set a = 0 %}{% endif %}{{ 1 / a }} {{ b }}", "? 2"],
    ["{% if u %}{{ 1 / 0 }}{% set a = nope.x %}{% else %}{{ raise('no') }}{% endif %} {{ a.b }}", "? ?"],
    ["{% if true %}a{% elif u %}b{% endif %}", "a"],
    ["{% set l = [] %}{% for a in u %}{% do l.append(a) %}{% endfor %}{{ l[0].x }}", "?"],
    ["{% set l = [] %}{% do l.extend(u) %}{{ l[0].x }}", "?"],
    ["{% set l = [1] %}{% do l.append(u) %}{{ l[0] }} {{ l[1] }}", "1 ?"],
    ["{% set d = {} %}{% do d | set_dict_key_value('a', u) %}{{ d.a.b }}", "?"],
    ["{% set d = {} %}{% do salt['defaults.merge'](d, u) %}{{ d.a.b }}", "?"],
    ["{% set d = {} %}{% do d.update(u) %}{{ d.a.b }}", "?"],
    ["{% set d = {} %}{% do u and d.update(a={}) %}{{ d.a.b }}", "?"],
    ["{% set n = namespace(a=0, b=1, c=u) %}{% if u %}{% set n.a = 1 %}{% endif %}{{ 1 / n.a }} {{ n.b }}", "? 1"],
    ["{% for a in [1, 0] %}{% if u %}{% break %}{% endif %}{{ 1 / a }}{% endfor %}.", "?."],
    ["{% for a in [0] if u %}{{ 1 / a }}{% endfor %}.", "?."],
    ["{% macro w(t) %}{% for c in t.kids %}{{ w(c) }}{% endfor %}x{% endmacro %}{{ w(u) }}", "?x"],
    ["{% from 'lib' import m %}{{ m(u) }} {{ m(u) | upper }} {{ m(1) }}", "<?> ? <1>"],
    ["{% set t %}a{{ u }}{% endset %}{{ t }} {{ t | length }}", "a? ?"],
    ["{% import_yaml 'data' as d %}{% load_json as j %}{{ u }}{% endload %}{{ d.b.c }} {{ j.a }}", "? ?"],
    ["{% include u %} {% import u as a %}{% from u import b %}{{ a.x }}{{ b() }}", "? ?"],
    ["{% if u %}{% macro m() %}{% endmacro %}{% endif %}{{ m() }}", "?"],
  ])("leaves known what it can in %s", (template, expected) => {
    expect(masked(template)).toBe(expected);
    expect(render(template).warnings).toEqual([]);
  });

  test("does not hide a fault below it", () => {
    expect(() => render("{% if u %}a{% endif %}\n{{ 1 / 0 }}")).toThrow("main.yml:2");
    expect(() => render("{{ u | nosuch if true }}")).toThrow("nosuch");
  });
});

describe("YAML with unknown text", () => {
  test.each([
    "a: {{ u | tojson }}",
    "a: [{{ u }}, '{{ u }}', \"x {{ u }}\", {b: {{ u }} }]",
    "{{ u.a }}: 1\n{{ u.b }}: 2",
    "a:\n  {{ u | yaml(False) | indent(2) }}",
    "a:\n{{ u | yaml(False) | indent(2, true) }}",
    "a:\n  b: 1\n  {{ u | yaml(False) | indent(2) }}\n  c: 2",
    "a:\n  <<: {{ u | json }}\n  b: 1",
    "a: |\n  {{ u }}\n  text",
    "a: [\n  {{ u }}\n]",
    "a:\n{%- for x in u %}\n- {{ x }}\n{%- endfor %}\n- last",
    "a:\n{% for x in u %}\n  {{ x }}: 1\n{% endfor %}\n{% for x in u %}\n  {{ x }}: 1\n{% endfor %}",
    "a: 'x'\n{%- if u %}\nb: 1\n{%- endif %}\n{%- if not u %}\nb: 2\n{%- endif %}",
    "a: ['x'{% for x in u %}, '{{ x }}'{% endfor %}]",
    "b: 1\n{% if u %}\na:\n{% else %}\nc:\n{% endif %}\n  d: 1",
    "{% if u %}\na: &a 1\n{% else %}\na: &a 2\n{% endif %}\nb: *a",
    "{% if u %}\na: [\n{% endif %}",
  ])("parses in %j, and a fault below it is found", (template) => {
    expect(toPlain(parseData(render(`${template}\nend: 1`)))).toMatchObject({ end: 1 });
    const line = template.split("\n").length + 2;
    expect(() => parseData(render(`${template}\nend: 1\nend: 2`))).toThrow(`main.yml:${line}:`);
  });

  test("makes a value unknown, not null, if its entries come from an unknown loop", () => {
    expect(masked("a:\n{%- for x in u %}\n- {{ x }}\n{%- endfor %}\nb: 1")).toBe("a:\n?\nb: 1");
    const data = toPlain(parseData(render("a:\n{%- for x in u %}\n- {{ x }}\n{%- endfor %}\nb: 1")));
    expect(data).toEqual({ a: expect.any(Number), b: 1 });
  });
});
