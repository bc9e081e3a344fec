import { expect, test } from "vitest";
import { fromPlain } from "../../../src/base/values/plain.js";
import type { Suspect } from "../../../src/template/request-mode.js";
import { contextOf, filesOf, templateOf } from "../jinja/support.js";

const files = filesOf({ d: "db: {host: h, password: pw1}", t: "pw1" });
const answers = { "vault.read": "pw1", "site.get": "pw1", "site.db": { host: "h", password: "pw1" } };
const context = contextOf({ __pillar__: { password: "pw1" }, salt: (name) => fromPlain(answers[name]) });

function suspectsOf(template, times = 1) {
  const suspects: Suspect[] = [];
  const guess = {
    namesSecret: (name) => /password|key|secret/.test(name),
    learn: (_, suspect) => suspects.push(suspect),
  };
  for (let time = 0; time < times; time++) template.render(context, files, { forReport: true, guess });
  return suspects;
}

test.each([
  ["{% set password = 'pw1' %}{{ password }} {{ 'h' }}", ["pw1"]],
  ["{% import_yaml 'd' as d %}{{ d.db.host }}{{ 'u:' ~ d.db.password }}", ["u:pw1"]],
  ["{% import_yaml 'd' as d %}{% for k, v in d.db.items() %}{{ k }}{{ v | upper }}{% endfor %}", ["PW1"]],
  ["{% import_text 't' as password %}{{ password[1:] }}{{ password.title() }}", ["w1", "Pw1"]],
  ["{{ pillar.password | base64_encode }}{{ '%s!' % pillar.password }}", ["cHcx", "pw1!"]],
  ["{% macro m(password) %}<{{ password }}>{% endmacro %}{{ m('pw1') | upper }}", ["pw1", "<PW1>"]],
  ["{% set d = {'api_key': 'pw1', 'a': 'h'} %}{{ d.values() | join }}{{ d.a }}", ["pw1h"]],
  ["{{ salt.vault.read('x') }}", ["pw1"]],
  ["{{ salt.site.get('db/password') }}", ["pw1"]],
  ["{{ salt.site.db().host }}{{ salt.site.db().values() | list | last }}", ["pw1"]],
  ["{% for key in ['a'] %}{{ key }}{% endfor %}{{ salt.site.get('x') }}", []],
])("%s prints the suspects %j", (text, expected) => {
  const printed = suspectsOf(templateOf(text)).filter(({ isPrinted }) => isPrinted);
  expect(printed.map(({ value }) => value)).toEqual(expected);
});

test("a kept render tells them again, and one that was made for no guess is not used", () => {
  const template = templateOf("{% set password = 'pw1' %}");
  template.render(context, files);
  expect(suspectsOf(template, 2).map(({ name, value }) => `${name}=${value}`)).toEqual([
    "password=pw1",
    "password=pw1",
  ]);
});

test("a render that fails tells those that it met", () => {
  const values: unknown[] = [];
  const guess = { namesSecret: (name) => name === "password", learn: (_, { value }) => values.push(value) };
  expect(() => templateOf("{% import_yaml 'd' as d %}{{ 1 / 0 }}").render(context, files, { guess })).toThrow();
  expect(values).toEqual(["pw1"]);
});
