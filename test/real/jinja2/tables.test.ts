import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import samples from "../../cases/jinja.json" with { type: "json" };
import { asTemplate, linesOf, type Outcome, outcome } from "../../unit/jinja/support.js";
import { peerOutcomes } from "./peer.js";

const world = { ...samples.context, __pillar__: { ...samples.context.__pillar__, nested: { l: [1, 2] } } };

const files = {
  show: "[{{ x }} {{ loop.index if loop }} {{ minion_id }}]{% set inner = 1 %}\n",
  shadow: "{% macro m() %}[{{ x }}]{% endmacro %}{{ m() }}{% set x = 2 %}{{ m() }}",
  lib: `body{% set list = [] %}{% set _private = 1 %}{% macro seen() %}{{ x }}{% endmacro %}{% import 'show' as other %}
    {%- if true %}{% set conditional = 1 %}{% endif %}{% for i in [1] %}{% set looped = 1 %}{% endfor %}`,
  base: "{{ x }}{% block a %}base{% endblock %}{% for i in [1] %}{% block item scoped %}{% endblock %}{% endfor %}",
  middle: "{% extends 'base' %}{% block a %}middle {{ super() }}{% endblock %}",
  strict: "{% block a required %}{% endblock %}",
  "data.yml": "list: [1, on]\nid: {{ grains.host }}\n",
  "data.json": '{"a": [1.0, null, 12345678901234567890]}',
  "port.yml": "{{ port | default(0) }}",
};

// A line that starts with "! " must fail on both sides. Any other must give the same text.
describe.each([
  ["expressions", "jinja2"],
  ["statements", "jinja2"],
  ["salt", "salt"],
] as const)("tables/%s.txt agrees with %s", (name, peer) => {
  const lines = linesOf(readFileSync(new URL(`tables/${name}.txt`, import.meta.url), "utf8"));
  const cases = lines.map((line) => ({ template: asTemplate(line.replace(/^! /, "")), files }));
  let expected: Outcome[];
  beforeAll(() => {
    expected = peerOutcomes(peer, cases, world);
  });

  test.each(lines.map((line, index) => [line.slice(0, 100), index] as const))("%s", (line, index) => {
    const [ours, theirs] = [outcome(cases[index], world), expected[index]];
    if (line.startsWith("! ")) expect([ours.text, theirs.text]).toEqual([undefined, undefined]);
    else expect(ours).toEqual({ text: theirs.text ?? `the peer's ${theirs.error}` });
  });
});
