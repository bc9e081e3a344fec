import { afterAll, expect, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { Opaque } from "../../../src/base/values/value.js";
import { Keyring } from "../../../src/secrets/keyring.js";
import { makeAgeKey } from "../../support/tools.js";
import { plainTree } from "../../support/trees.js";
import { slsRenderer } from "../../unit/template/support.js";

const key = makeAgeKey();
afterAll(key.remove);

const keys = new Keyring({ sopsAgeKeyFile: key.keyFile }, new Caches());
const yaml = key.encrypt("db:\n  word: 'a{{ 7*7 }}'\n  port_unencrypted: 5432\n");
const FILES = {
  "secrets.sls": yaml,
  "d.yml": yaml,
  "d.json": key.encrypt('{"word": "json"}', "--input-type", "json", "--output-type", "json"),
  "site.key": key.encrypt("line 1\nline 2\n", "--input-type", "binary", "--output-type", "binary"),
  "data.sls": `{% import_yaml 'd.yml' as d %}{% import_json 'd.json' as j %}{% import_text 'site.key' as text %}
word: {{ d.db.word | json }}
port: {{ d.db.port_unencrypted }}
json: {{ j.word }}
text: {{ text | json }}
`,
  "included.sls": "{% include 'd.yml' %}\n",
};
const DB = { db: { word: "a{{ 7*7 }}", port_unencrypted: 5432 } };

test("a SOPS file opens wherever a tree can read one", () => {
  const render = slsRenderer(plainTree(FILES));
  expect(["secrets", "included", "data"].map((sls) => render(sls, { keys }).plain())).toEqual([
    DB,
    DB,
    { word: "a{{ 7*7 }}", port: 5432, json: "json", text: "line 1\nline 2" },
  ]);
});

test("a report hides what was encrypted, and no more", () => {
  const { data } = slsRenderer(plainTree(FILES))("data", { keys, forReport: true });
  expect([...data].filter(([, value]) => !(value instanceof Opaque))).toEqual([["port", 5432]]);
});

test.each(["secrets", "included", "data"])("what a key opened in %s is not served without it", (sls) => {
  const render = slsRenderer(plainTree(FILES));
  render(sls, { keys });
  expect(render(sls).diagnostics.map(({ code }) => code)).toEqual(["decrypt"]);
  const { data, source } = render(sls, { forReport: true });
  expect(JSON.stringify([source.text, data], (_, value) => (value instanceof Map ? [...value] : value))).not.toContain(
    "7*7",
  );
});
