import { expect, onTestFinished, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { pythonRepr } from "../../../src/base/values/python.js";
import { Keyring } from "../../../src/secrets/keyring.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { SALT } from "../../support/python.js";
import { makePgpKey } from "../../support/tools.js";
import { plainTree } from "../../support/trees.js";
import { HABITS } from "./habits.js";
import { compareWithSalt } from "./oracle.js";

test("Salt has each habit that the dialect copies", () => {
  const compared = compareWithSalt(HABITS.map(([, files]) => ({ root: plainTree(files), minions: { n: {} } })));
  const found = compared.map(({ salt }, index) => [HABITS[index]?.[0], salt.pillar ?? salt.error]);
  const expected = HABITS.map(([title, , pillar, on3006 = pillar]) => [title, SALT === "salt-3006" ? on3006 : pillar]);
  expect(found).toEqual(expected);
});

test("the gpg renderer gives what Salt's gives, and a report shows none of it", () => {
  const key = makePgpKey();
  onTestFinished(key.remove);
  const block = (plaintext: string) => key.encrypt(plaintext).replace(/^(?=.)/gm, "  ");
  const root = plainTree({
    "top.sls": "base: {'*': [values, text, whole, unasked]}\n",
    "values.sls": `#!jinja|yaml|gpg\nid: {{ grains.id }}\nword: |\n${block("hunter2\n")}url: |\n  db://\n${block("hunter3")}`,
    "text.sls": `#!gpg|yaml\nbefore: 1\ninner: |\n${block("hunter4")}after: 2\n`,
    "whole.sls": `#!gpg|yaml\n${key.encrypt("whole: hunter5\n")}`,
    "unasked.sls": "unasked: -----BEGIN PGP MESSAGE----- x -----END PGP MESSAGE-----\n",
  });
  const keys = new Keyring({ gpgKeydir: key.keydir }, new Caches());
  const [minion] = compareWithSalt([
    { root, minions: { n: {} }, options: { gpg_keydir: key.keydir }, request: { keys } },
  ]);
  expect(minion?.salt.pillar).toContain("'word': 'hunter2', 'url': 'db://\\nhunter3'");
  expect(minion?.ours).toEqual(minion?.salt);

  const workspace = openWorkspace({ root: root });
  const report = pythonRepr(workspace.request({ keys, forReport: true }).resolve("n").pillars);
  expect(report).toContain("'id': 'n', 'word': (hidden), 'url': (hidden), 'before': 1, 'inner': (hidden), 'after': 2");
  expect(report).toContain("'whole': (hidden)");
  // What one request has opened must not reach the next.
  expect(() => workspace.request().resolve("n")).toThrow(/error\[decrypt\].* at values.sls:3/);
  const keyless = workspace.request({ forReport: true }).attempt("n");
  expect(keyless.node && pythonRepr(keyless.node.pillars)).toContain(
    "'url': (encrypted), 'before': 1, 'inner': (encrypted)",
  );
  expect(keyless.resolution?.hierarchy?.gaps).toMatchObject([{ code: "decrypt", positions: [{ file: "whole.sls" }] }]);
});

test("decrypt_pillar opens what Salt's opens, and no more", () => {
  const key = makePgpKey();
  onTestFinished(key.remove);
  const secret = (plaintext: string) => JSON.stringify(key.encrypt(plaintext));
  const root = plainTree({
    "pillarclass.yml": "decrypt_pillar: [logins, {db|word: gpg}, absent]\ndecrypt_pillar_delimiter: '|'\n",
    "top.sls": "base: {'*': [a, b]}\n",
    "a.sls": `logins: {one: [${secret("hunter2")}]}\ndb: {word: ${secret("hunter3")}, other: ${secret("kept")}}\n`,
    "b.sls": `logins: {two: &two {word: ${secret("hunter4")}}}\nalias: *two\n`,
  });
  const keys = new Keyring({ gpgKeydir: key.keydir }, new Caches());
  const [minion] = compareWithSalt([
    { root, minions: { n: {} }, options: { gpg_keydir: key.keydir }, request: { keys } },
  ]);
  expect(minion?.salt.pillar).toMatch(/'hunter2'.*'hunter4'.*'hunter3', 'other': '-----BEGIN.*'hunter4'/);
  expect(minion?.ours).toEqual(minion?.salt);

  const report = openWorkspace({ root }).request({ keys, forReport: true }).attempt("n");
  const [origin] = report.resolution.trace(["logins", "two", "word"]).origins;
  expect([String(origin.value), origin.setBy.position.file]).toEqual(["(hidden)", "b.sls"]);
});

test("a report hides what the gpg renderer decrypts inside a JSON string", () => {
  const key = makePgpKey();
  onTestFinished(key.remove);
  const root = plainTree({
    "top.sls": "base: {'*': [a]}\n",
    "a.sls": `#!gpg|json\n{"before": "x", "word": "${key.encrypt("hunter2").trimEnd()}", "after": 2}\n`,
  });
  const keys = new Keyring({ gpgKeydir: key.keydir }, new Caches());
  const shown = (forReport) =>
    pythonRepr(openWorkspace({ root: root }).request({ keys, forReport }).resolve("n").pillars);
  expect(shown(false)).toBe("{'before': 'x', 'word': 'hunter2', 'after': 2}");
  expect(shown(true)).toBe("{'before': 'x', 'word': (hidden), 'after': 2}");
});

test("the oracle runs no Python file, and no function that is not pure", () => {
  const root = plainTree({
    "top.sls": "base: {py: [py], call: [call], again: [again]}\n",
    "py.sls": "#!py\ndef run():\n    return {'ran': True}\n",
    "call.sls": "ran: {{ salt.test.ping() }}\n",
    "again.sls": "ran: {{ salt['pillar.get']('x', pillarenv='base') }}\n",
  });
  const compared = compareWithSalt([{ root, minions: { py: {}, call: {}, again: {} } }]);
  expect(compared.map(({ salt }) => salt.error)).toEqual(
    Array(3).fill(expect.stringContaining("is not run in a comparison")),
  );
});
