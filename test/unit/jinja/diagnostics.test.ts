import { describe, expect, test } from "vitest";
import { describePosition } from "../../../src/base/diagnostics/render.js";
import { faultOf, render } from "./support.js";

const world = { __grains__: { os_family: "Debian", roles: ["web"] }, __pillar__: { password: "hunter2" } };

describe("an offset in the output", () => {
  const files = { lib: "\n{% macro m(x) %}\n  MACRO {{ x }}\n{% endmacro %}", part: "one\n  PART\n" };
  const rendering = render(
    [
      "{% from 'lib' import m %}{% for i in range(9) %}",
      "k{{ i }}: 1",
      "{% endfor -%}",
      "   TRIMMED {{ 'two\\nLINES' }} AFTER",
      "{# note #}{% raw %}{{ RAW {% endraw %}",
      "{% include 'part' %}{{ m('ARGUMENT') }}",
      "  {{ m('filtered') | upper }}END\n",
    ].join("\n"),
    world,
    files,
  );

  test.each([
    ["k7", "main.yml:2:1"],
    ["TRIMMED", "main.yml:4:4"],
    ["LINES", "main.yml:4:12"],
    ["AFTER", "main.yml:4:31"],
    ["RAW", "main.yml:5:23"],
    ["PART", "part:2:3"],
    ["MACRO", "lib:3:3"],
    ["ARGUMENT", "lib:3:9"],
    ["FILTERED", "main.yml:7:3"],
    ["END", "main.yml:7:30"],
  ])("at %s is from %s", (text, place) => {
    expect(describePosition(rendering.position(rendering.text.indexOf(text)))).toBe(place);
  });

  test("has a place at the very end, and in empty output", () => {
    expect(describePosition(rendering.position(rendering.text.length))).toBe("main.yml:7:33");
    expect(describePosition(render("{# #}").position(0))).toBe("main.yml:1:1");
  });
});

describe("a fault", () => {
  const files = { lib: "{% macro m() %}\n{{ 1 / 0 }}{% endmacro %}", broken: "\n{{ 1 + }}", data: "a: 1\na: 2" };

  test.each([
    ["a\n{{ grains.nope.deeper }}", "main.yml:2:16", '"grains.nope" is undefined'],
    ["{% set a = [\n  1,\n  'x' + 1,\n] %}", "main.yml:3:7", '"+" cannot be used on str and int'],
    ["\n{% for a in 5 %}{% endfor %}", "main.yml:2:13", "found int"],
    ["\n  {% if a %}\n\n", "main.yml:2:6", '"if" is not closed'],
    ["{% for a in b %}\n{% endif %}", "main.yml:2:4", '"endif" does not belong'],
    ["{% from 'lib' import m %}\n\n{{ m() }}", "lib:2:6 main.yml:3:4", "division by zero"],
    ["{% from 'lib' import m %}\n{% set a = 'x' %}{{ a | round }}", "main.yml:2:25", "expected a number"],
    ["{% include 'broken' %}", "broken:2:8", "expected an expression"],
    ["{{ 1 | urlize }}", "main.yml:1:8", 'filter "urlize" is unknown or not supported'],
    ["{% autoescape true %}{% endautoescape %}", "main.yml:1:4", 'tag "autoescape" is unknown or not supported'],
    ["{{ 'a'.encode() }}", "main.yml:1:8", '"encode" of str is not supported'],
    ["{{ '/w==' | base64_decode }}", "main.yml:1:13", "not UTF-8"],
    ["{{ lipsum() }}", "main.yml:1:4", '"lipsum" is not supported'],
    ["{{ [1] | select }}", "main.yml:1:1", "a generator cannot be printed"],
    ["{{ (1,) | union((2,)) }}", "main.yml:1:11", "a set"],
    ["{{ 'ab' | regex_match('((a)|b)+') }}", "main.yml:1:11", "regular expression"],
    ["{{ 'a' | regex_match('(?>a)') }}", "main.yml:1:10", "regular expression"],
  ])("in %j is at %s", (template, places, message) => {
    const fault = faultOf(template, world, files);
    expect([fault.code, fault.positions.map(describePosition).join(" ")]).toEqual(["template", places]);
    expect(fault.message).toContain(message);
  });

  test("in imported data is laid to the data file", () => {
    const fault = faultOf("{% import_yaml 'data' as d %}", world, files);
    expect([fault.code, describePosition(fault.positions[0])]).toEqual(["duplicate-key", "data:2:1"]);
  });

  test.each([
    "{{ 1 hunter2 }}",
    "{{ 1 'hunter2' }}",
    "{{ grains[pillar.password].x }}",
    "{{ {}.pop(pillar.password) }}",
    "{{ raise(pillar.password) }}",
    "{{ ('{' ~ pillar.password ~ '}').format() }}",
    "{{ 'a' | regex_search(pillar.password ~ '[z-a]') }}",
    "{{ salt[pillar.password]() }}",
  ])("in %s keeps values out of its message", (template) => {
    expect(faultOf(template, world).message).not.toContain("hunter2");
  });

  test.each([
    ["summary: '{{ $labels.instance }} is down'", "Prometheus"],
    ["image: {{ .Values.image }}", "Helm"],
    ["format: '{{.State.Running}}'", "a Go template"],
    ["{{ range $i, $a := .Alerts }}x{{ end }}", "a Go template"],
    ["{{ if eq .Status 'firing' }}", "a Go template"],
    ["count: ${#items[@]}", "the shell"],
    ["token: ${{ secrets.TOKEN }}", "another tool"],
    ["if: ${{ !cancelled() }}", "GitHub Actions"],
    ["format: '{%Y-%m-%d}'", "another tool"],
  ])("in %s points to raw and to the setting", (template, tool) => {
    const { help } = faultOf(template);
    for (const part of [tool, "{% raw %}"]) expect(help).toContain(part);
  });

  test.each([
    ["{{ 1 | defualt(2) }}", 'did you mean "default"?'],
    ["{% inclde 'a' %}", 'did you mean "include"?'],
    ["{{ grains.iteritems() }}", "items()"],
    ["{% set ns = namespace(total=1) %}{{ ns.totl + 1 }}", 'did you mean "total"?'],
  ])("in %s has a remedy", (template, help) => {
    expect(faultOf(template, world).help).toContain(help);
  });
});

describe("undefined-variable", () => {
  test.each([
    ["{{ minoin_id }}", '"minoin_id" is undefined', 'did you mean "minion_id"?'],
    ["{{ 'a' ~ grains.os_famly }}", '"grains.os_famly" is undefined', 'did you mean "os_family"?'],
    ["{{ grains['roles'][3] }}", `"grains['roles'][3]" is undefined`, "the list has no entry 3"],
    ["{% set port = 1 %}{{ '%s' % prot }}", '"prot" is undefined', 'did you mean "port"?'],
    ["{{ [{'name': 1}] | join(',', 'nme') }}", "an item's attribute is undefined", 'did you mean "name"?'],
    ["{% for i in range(9) %}{{ ansible_host | upper }}{% endfor %}", '"ansible_host" is undefined', "{% raw %}"],
  ])("is earned once by %s", (template, message, help) => {
    expect(render(template, world).warnings).toMatchObject([
      { severity: "warning", code: "undefined-variable", message, help: expect.stringContaining(help) },
    ]);
  });

  test("names where the value came from, then where it was printed", () => {
    const [{ positions }] = render("{% set a = grains.nope %}\n{{ a }}", world).warnings;
    expect(positions.map(describePosition)).toEqual(["main.yml:1:19", "main.yml:2:1"]);
  });

  test.each([
    "{% if nope %}{% elif nope | lower == 'a' %}{% endif %}",
    "{% for a in grains.nope %}{% endfor %}{% for a in [1] if nope ~ '' %}{% endfor %}",
    "{{ nope is defined }}{{ nope is lower }}",
    "{{ nope | default(1) }}{{ nope | trim | d(1, true) }}",
    "{{ 1 if nope }}{{ nope or 1 }}{% set a = nope %}",
  ])("is not earned by %s", (template) => {
    expect(render(template, world).warnings).toEqual([]);
  });
});

test.each([
  ["{% for user in usres %}{% endfor %}", 1],
  ["a: {{ grains.no | join(',') }}", 1],
  ["a: {{ grains.no | map('upper') | list }}", 1],
  ["a: |\n  #!{{ shell }}", 1],
  ["a: 'x # {{ no }}'", 1],
  ["{% for i in [1, 2] %}{{ '#' if i == 1 }} {{ no }}\n{% endfor %}", 1],
  ["{% for role in grains.roles %}{% endfor %}", 0],
  ["# Set {{ name }} here\na: 1  # or {{ other }}", 0],
  ["a: {{ no or 1 }} {{ not no }} {{ 'db' in grains.roles }} {{ no | lower == 'x' }} {{ no | length }}", 0],
  ["{% if no %}{% elif grains.no | lower %}{% endif %}{{ no is defined }} {{ no | default(1) }} {{ 1 if no }}", 0],
])("%j has %i undefined-variable warnings", (text, count) => {
  expect(render(text).warnings.map(({ code }) => code)).toEqual(Array(count).fill("undefined-variable"));
});
