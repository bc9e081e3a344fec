import { describe, expect, test } from "vitest";
import { diagnosticsOf } from "../../../src/base/diagnostics/tree-error.js";
import { lookupOf } from "../../../src/base/values/lookup.js";
import { Opaque, type Value } from "../../../src/base/values/value.js";
import { contextOf, filesOf, templateOf } from "../jinja/support.js";

const files = filesOf({
  lib: "{% set url = 'u:' ~ pillar.pw %}{% set name = 'app' %}",
  data: "a: x{{ pillar.pw }}",
});

function contextWith(password: Value) {
  const db = new Map([
    ["host", "db1"],
    ["password", password],
  ]);
  const pillar = new Map<string, Value>([
    ["pw", password],
    ["db", db],
    ["users", [db]],
  ]);
  return { ...contextOf({ salt: (_, args) => `answer ${args}` }), pillar: lookupOf(pillar) };
}

/** The text with a `*` for each secret stretch, after checking that marking the secret does not change it. */
function masked(text: string) {
  const template = templateOf(text);
  const clear = template.render(contextWith("hunter2"), files);
  const marked = template.render(contextWith(new Opaque("secret", "hunter2")), files);
  expect([marked.text, clear.hasOpaqueText]).toEqual([clear.text, false]);
  const marks = Array.from(marked.text, (each, at) => (marked.opacityAt(at, at + 1) === "secret" ? "*" : each));
  return marks.join("").replace(/\*+/g, "*");
}

describe("a secret", () => {
  test.each([
    ...["pillar.pw", "pillar['db'].get('password')", "salt['pillar.get']('db:password')", "pillar.users[0].password"],
    ...["pillar.pw | upper", "pillar.pw[0]", "pillar.pw[1:]", "pillar.pw | length", "'a' ~ pillar.pw", "pillar.pw * 2"],
    ...[
      "pillar.db | json | trim",
      "pillar.db | yaml(false)",
      "{pillar.pw: 1} | json",
      "pillar.db.values() | join",
      "'%(password)s' % pillar.db",
      "pillar.pw | sha256",
    ],
    ...["'{password}'.format(**pillar.db)", "'a'.replace('a', pillar.pw)", "salt['cmd.run'](pillar.pw | reverse)"],
    ...["pillar.users | map(attribute='password') | first", "pillar.users | map(attribute='password.0') | first"],
    ...["pillar.values() | map('string') | map('upper') | list | last", "pillar | items | map('join') | first"],
    ...["([pillar.pw] | map(attribute='upper') | first)()", "nope | default(pillar.pw.title())", "0 or pillar.pw"],
    ...["{pillar.pw ~ 'x': 1} | first", "(pillar.db | tojson | load_json).password", "cycler(pillar.pw ~ 'x').next()"],
  ])("marks %s, also by way of a variable", (expression) => {
    expect(masked(`a {{ ${expression} }} b`)).toBe("a * b");
    expect(masked(`{% set v = ${expression} %}a {{ v }} b`)).toBe("a * b");
  });

  test.each([
    ["{{ pillar.db }}", "{'host': 'db1', 'password': *}"],
    ["{{ pillar.users | json }}", '[{"host": "db1", "password": *}]'],
    ["{{ {'a': [pillar.pw ~ ', b: ', 1], 'b': pillar.pw | length} | yaml }}", "{a: [*, 1], b: *}"],
    ["{{ [1, {pillar.pw: 2}, (pillar.pw, 3)] | tojson }}", "[1, *, *]"],
    ["{{ pillar.db | json | load_json | json }}", "*"],
    ["{{ pillar.db.host }}:{{ pillar.db.password }} {{ pillar.db | length }}", "db1:* 2"],
    ["{% for k, v in pillar.db | dictsort %}{{ k }}={{ v }} {% endfor %}", "host=db1 password=* "],
    ["{% for k, v in pillar.db.items() if v %}{{ k }}={{ v }} {% endfor %}", "host=db1 password=* "],
    ["{{ pillar.users | selectattr('password') | map(attribute='host') | first }}", "db1"],
    ["{% if pillar.pw %}{{ 'a' if pillar.pw }} {{ pillar.pw is defined }}{% endif %}", "a True"],
    ["{% for c in pillar.pw[:2] %}{{ c }} {% endfor %}", "* * "],
    ["{% set a, b = pillar.pw[:2] %}{{ b }}", "*"],
    ["{% set d = {'a': 'x', 'b': pillar.pw | upper} %}{{ d.a }} {{ d.b }}", "x *"],
    [
      "{% set l = ['x'] %}{% set m = l %}{% set _ = l.extend(pillar.pw) %}{{ m[0] }} {{ m[1] }} {{ [_][0] }}",
      "x * None",
    ],
    ["{% do pillar.db.update(url='u' ~ pillar.pw) %}{{ pillar.db.host }} {{ pillar.db.url }}", "db1 *"],
    ["{% set n = namespace(a='x') %}{% set n.b = pillar.pw | upper %}{{ n.a }} {{ n.b }}", "x *"],
    [
      "{% macro m(a, b) %}{{ a }}:{{ b }}{% endmacro %}{{ m('x', pillar.pw ~ 1) }} {{ m(1, pillar.pw) | upper }}",
      "x:* *",
    ],
    [
      "{% macro m(a=pillar.pw | upper) %}{{ a }}{{ caller(a ~ 1) }}{% endmacro %}{% call(x) m() %}-{{ x }}{% endcall %}",
      "*-*",
    ],
    ["{% set t %}a{{ pillar.pw }}{% endset %}{{ t | upper }} {% filter upper %}{{ pillar.pw }}{% endfilter %}", "* *"],
    ["{% set d = salt['defaults.merge']({'a': 'x'}, pillar.db) %}{{ d.a }} {{ d.host }} {{ d.password }}", "x db1 *"],
    ["{% set l = [] %}{% do l | method_call('extend', pillar.pw) %}{{ l[0] }}", "*"],
    ["{% import 'lib' as lib %}{{ lib.name }} {{ lib.url }}", "app *"],
    ["{% import_yaml 'data' as d %}{% import 'data' as m %}{{ d.a }} {{ m }} {% include 'data' %}", "* * a: x*"],
    ["{% load_yaml as d %}a: x{{ pillar.pw }}{% endload %}{{ d.a }}", "*"],
    ["{% block b %}{{ pillar.pw }}{% endblock %} {{ self.b() | upper }}", "* *"],
  ])("marks just what it must in %s", (template, expected) => {
    expect(masked(template)).toBe(expected);
  });

  test("that changes gives a new render", () => {
    const template = templateOf("{{ pillar.db.password }}");
    const texts = ["a", "b"].map((each) => template.render(contextWith(new Opaque("secret", each)), files).text);
    expect(texts).toEqual(["a", "b"]);
  });

  test.each([
    "{% include pillar.pw %}",
    "{% include ['a', pillar.pw] %}",
    "{% import 'a/' ~ pillar.pw as a %}",
    "{{ [1] | map(pillar.pw) | list }}",
    "{{ [1] | select(pillar.pw) | list }}",
    "{{ 'a' | center(**{pillar.pw: 1}) }}",
    "{% macro m() %}{% endmacro %}{{ m(**{pillar.pw: 1}) }}",
    "{{ ({} | attr(pillar.pw)).x }}",
    "{% load_yaml as d %}{ {{ pillar.pw }}: 1, {{ pillar.pw }}: 2 }{% endload %}",
    "{{ ('!' ~ pillar.pw ~ ' a') | load_yaml }}",
  ])("is not in the message of %s", (template) => {
    let messages = "";
    try {
      templateOf(template).render(contextWith(new Opaque("secret", "hunter2")), files);
    } catch (error) {
      messages = diagnosticsOf(error)
        .map(({ message }) => message)
        .join();
    }
    expect(messages).not.toMatch(/^$|hunter2/);
  });
});
