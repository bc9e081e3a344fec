import { expect, test } from "vitest";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { analyse, mayName } from "../../../src/template/analyse.js";

const analysed = (text: string) => analyse(new SourceFile("a/main.yml", text));

test.each([
  ["{% include 'x' %}{% if 0 %}{% import 'y' as y %}{% else %}{% from 'z' import z %}{% endif %}", ["x", "y", "z"]],
  ["{% macro m() %}{% for a in b %}{% import_yaml 'd.yml' as d %}{% endfor %}{% endmacro %}", ["d.yml"]],
  ["{% extends 'base' %}{% block b %}{% include ['p', 'q'] ignore missing %}{% endblock %}", ["base", "p", "q"]],
  ["{% import tpldir ~ '/map' + '.jinja' as m %}{% include name %}", ["*/map.jinja", "*"]],
  ["{{ salt['slsutil.renderer'](root ~ '/h.yml') }}{{ salt.pillar.file_exists(path='f') }}", ["*/h.yml", "f"]],
  ["{{ salt[name]('x') }}", ["*"]],
  ["{# {% include 'x' %} #}{% raw %}{% include 'y' %}{% endraw %}", []],
  ["{% if %}", ["*"]],
])("the files of %s", (text, expected) => {
  expect(analysed(text).files.map(({ name, isComputed }) => (isComputed ? `*${name}` : name))).toEqual(expected);
});

test.each([
  ["{{ pillar.db['port'] }}{{ __grains__.get('os', 1).x }}", ["pillar db:port", "grains os:x"]],
  ["{% set db = pillar.db | default({}) %}{{ db.port }}", ["pillar db", "pillar db:port"]],
  ["{% set get = salt['pillar.get'] %}{{ get('a:b').c }}{{ get('u:' ~ name).x }}", ["pillar a:b:c", "pillar u:*"]],
  ["{{ salt.config.get('k') }}", ["opts k", "grains k", "pillar k"]],
  ["{{ pillar[name].x }}{{ pillar | traverse('a:b') }}", ["pillar *", "pillar a:b"]],
  ["{% for k, v in pillar.users.items() if grains.a %}{% endfor %}", ["pillar users", "grains a"]],
  ["{% if grains.os | lower in ['a', 'b'] or 'db' in grains.roles %}{% endif %}", ["grains os=a,b", "grains roles=db"]],
  ["{{ grains.id.startswith('web') }}", ["grains id=web"]],
  ["{{ salt['grains.filter_by']({'Debian': 1}, merge=pillar.m) }}", ["pillar m", "grains os_family=Debian"]],
  ["{{ salt['pillar.item']('a', 'b:c') }}{{ salt.grains.items().z }}", ["pillar a", "pillar b:c", "grains z"]],
  ["{{ m(pillar.a, *[grains.b]) | f(x=opts.c) if 1 }}", ["pillar a", "grains b", "opts c"]],
])("the reads of %s", (text, expected) => {
  const spelled = analysed(text).reads.map(({ section, path, isOpen, comparedWith }) => {
    return `${section} ${[...path, ...(isOpen ? ["*"] : [])].join(":")}${comparedWith.length > 0 ? `=${comparedWith}` : ""}`;
  });
  expect(spelled).toEqual(expected);
});

test("a read spans what the template wrote", () => {
  const text = "a: {{ 1 + pillar.db.port }}";
  expect(analysed(text).reads.map(({ start, end }) => text.slice(start, end))).toEqual(["pillar.db.port"]);
});

test("targets and constants", () => {
  const { targets, constants } = analysed("{{ salt['match.grain']('role:db') and {'k': 2} }}");
  expect(targets).toMatchObject([{ matcher: "grain", target: "role:db" }]);
  expect(constants).toEqual(["match.grain", "role:db", "k", 2]);
});

test("the outline has every branch, at its offset", () => {
  const text = "classes:\n{% if a %}  - r.{{ x }}.b\n{% else %}  - c {# no #}\n{% endif %}";
  const { outline } = analysed(text);
  expect(outline.replaceAll("\0", "")).toBe("classes:\n  - r.*.b\n  - c \n");
  expect([outline.length, outline.indexOf("- c")]).toEqual([text.length, text.indexOf("- c")]);
});

test.each([
  ["'map.jinja'", ["a/map.jinja", "map.jinja"], ["a/roadmap.jinja"]],
  ["'../lib/m.j2'", ["lib/m.j2"], ["m.j2"]],
  ["'data/' ~ role ~ '.yml'", ["data/db.yml", "other.yml"], ["data/db.json"]],
  ["tpldir ~ '/../m.j2'", ["m.j2", "x/m.j2"], ["am.j2"]],
  ["name", ["anything"], []],
])("the name %s", (name, may, mayNot) => {
  const [use] = analysed(`{% include ${name} %}`).files;
  expect([...may, ...mayNot].filter((path) => mayName(use, "a/main.yml", path))).toEqual(may);
});
