import { afterAll, expect, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { pythonRepr } from "../../../src/base/values/python.js";
import { Keyring } from "../../../src/secrets/keyring.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { makeAgeKey } from "../../support/tools.js";
import { plainTree } from "../../support/trees.js";

const key = makeAgeKey();
afterAll(key.remove);

const keys = new Keyring({ sopsAgeKeyFile: key.keyFile }, new Caches());
const sealed = key.encrypt("db: {word: hunter2, port: 6432}\n");

function requestOf(files, mode) {
  return openWorkspace({ root: plainTree({ "top.sls": "base: {'*': [a]}\n", ...files }) }).request(mode);
}

test.each([
  ["an SLS file", { "a.sls": sealed }],
  ["an included one", { "a.sls": "include: [b]\n", "b.sls": sealed }],
  [
    "an import",
    {
      "a.sls": "{% import_yaml 'b.yml' as b %}\ndb:\n  word: {{ b.db.word }}\n  port: {{ b.db.port }}\n",
      "b.yml": sealed,
    },
  ],
])("a SOPS file as %s is opened, and never served as ciphertext", (_, files) => {
  const shown = (mode) => pythonRepr(requestOf(files, mode).resolve("n").pillars);
  expect(shown({ keys })).toBe("{'db': {'word': 'hunter2', 'port': 6432}}");
  expect(shown({ keys, forReport: true })).toBe("{'db': {'word': (hidden), 'port': (hidden)}}");
  expect(shown({ forReport: true })).not.toMatch(/hunter2|ENC\[|sops/);
  expect(() => shown({})).toThrow(/error\[decrypt\]/);
});

test("a report hides a key that a template has built from a secret", () => {
  const files = {
    "top.sls": "base: {'*': [a, c]}\n",
    "a.sls": "{% import_yaml 'b.yml' as b %}\nusers:\n  {{ b.db.word }}: [1]\n",
    "c.sls": "{% import_yaml 'b.yml' as b %}\nusers:\n  {{ b.db.word }}: [2]\n",
    "b.yml": sealed,
  };
  expect(pythonRepr(requestOf(files, { keys }).resolve("n").pillars)).toBe("{'users': {'hunter2': [2]}}");
  const { node, resolution, diagnostics } = requestOf(files, { keys, forReport: true, keepsNotes: true }).attempt("n");
  expect(pythonRepr(node.pillars)).toBe("{'users': {(hidden): [2]}}");
  expect(resolution.trace([]).origins.map((origin) => origin.key)).toEqual(["users:(hidden)", "users:(hidden):0"]);
  expect(diagnostics.map(({ message }) => message)).toEqual(['the list "(hidden)" replaces one that another file set']);
});
