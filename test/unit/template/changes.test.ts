import { expect, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { lookupOf } from "../../../src/base/values/lookup.js";
import { fromPlain } from "../../../src/base/values/plain.js";
import { pythonRepr } from "../../../src/base/values/python.js";
import { Opaque, type ValueMap } from "../../../src/base/values/value.js";
import { FileTemplate } from "../../../src/template/render/file-template.js";
import { SALT_STYLE } from "../../../src/template/style.js";
import { contextOf, filesOf } from "../jinja/support.js";

const db = new Map([
  ["word", new Opaque("secret", "pw")],
  ["key", new Opaque("encrypted", "ENC")],
]);
const context = {
  ...contextOf({ __opts__: { a: 1 } }),
  pillar: lookupOf(new Map([["db", db]])),
  variables: fromPlain({ d: { a: 1 }, e: [] }) as ValueMap,
};

test.each([
  ["{% import_yaml 'f' as f %}{% do f.update(a=pillar.db.word, b=opts.a, c=e) %}", {}],
  ["{% do opts.update(z=2) %}", { opts: "{'a': 1, 'z': 2}" }],
  ["{% do d.update(b=e) %}", { variables: "{'d': {'a': 1, 'b': []}}" }],
  [
    "{% do pillar.db.update(url='u:' ~ pillar.db.word, n=1) %}",
    { pillar: "{'db': {'word': (hidden), 'key': (encrypted), 'url': (hidden), 'n': 1}}" },
  ],
  ["{% if salt.a.b() %}{% do pillar.db.update(n=1) %}{% endif %}", { pillar: "{'db': (unknown)}" }],
  ["{% if salt.a.b() %}{% do opts.update(n=1) %}{% endif %}", { opts: "{'a': 1, 'n': (unknown)}" }],
])("%s leaves for later files %j", (text, expected) => {
  const template = new FileTemplate(new SourceFile("a.sls", text), { caches: new Caches(), style: SALT_STYLE });
  const { changes } = template.render(context, filesOf({ f: "a: 0" }), { forReport: true });
  const spelled = Object.entries(changes).map(([name, value]) => [
    name,
    pythonRepr(value).replace(/'(\(\w+\))'/g, "$1"),
  ]);
  expect(Object.fromEntries(spelled)).toEqual(expected);
});
