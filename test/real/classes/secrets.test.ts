import { afterAll, describe, expect, test } from "vitest";
import { toPlain } from "../../../src/base/values/plain.js";
import { Keyring } from "../../../src/secrets/keyring.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { makeAgeKey, makePgpKey } from "../../support/tools.js";
import { makeTree } from "../../support/trees.js";

/** Resolves `n` in one engine, with the keys or without. */
function resolver(files, keyOptions) {
  const engine = openWorkspace({ root: makeTree(files) });
  return ({ withKeys, ...mode }) => {
    const keys = new Keyring(withKeys ? keyOptions : {}, engine.caches);
    const { node, diagnostics, resolution } = engine.request({ keys, ...mode }).attempt("n");
    const brief = ({ code, positions: [first] }) => `${code} ${first.file}:${first.line}`;
    const [faults, gaps] = [diagnostics, resolution.hierarchy?.gaps ?? []].map((list) => list.map(brief));
    return { node, pillars: node && toPlain(node.pillars), faults, gaps, resolution };
  };
}

const PASSWORD = "p${host}\\$<host>{{ x }}";

describe("PGP, with the real gpg", () => {
  const [key, otherKey] = [makePgpKey(), makePgpKey()];
  afterAll(() => [key, otherKey].forEach(({ remove }) => void remove()));
  const block = key.encrypt(PASSWORD);
  const foreign = JSON.stringify(otherKey.encrypt("not ours"));

  test("a message is decrypted before references expand, to data, and only if the result holds it", () => {
    const resolve = resolver(
      {
        "classes/a.yml": `pillars:\n  pw: ${JSON.stringify(block)}\n  old: ${foreign}\n  mixed: ${JSON.stringify(`\${host}:${block}@\${host}\n`)}`,
        "classes/b.yml": "pillars:\n  printed: {{ (pillar.pw ~ '@${host}') | tojson }}",
        "nodes/n.yml": "classes: [a, b]\npillars: {host: db, old: new, url: 'app:${pw}@${host}'}",
      },
      { gpgKeydir: key.keydir },
    );
    const built = { pw: PASSWORD, mixed: `db:${PASSWORD}\n@db`, printed: `${PASSWORD}@db`, url: `app:${PASSWORD}@db` };
    const all = (text) => ({
      ...Object.fromEntries(Object.keys(built).map((name) => [name, text])),
      old: "new",
      host: "db",
    });
    const report = resolve({ withKeys: true, forReport: true });
    expect([report.pillars, report.resolution.trace(["old"]).origins[0].overrides[0].written.reason]).toEqual([
      all("(hidden)"),
      "encrypted",
    ]);
    expect(resolve({ withKeys: true })).toMatchObject({ pillars: { ...built, old: "new" }, faults: [] });
    const unsafe = Object.entries(built).map(([name, text]) => [name, { __ansible_unsafe: text }]);
    expect(resolve({ withKeys: true, ansibleTags: true }).pillars).toEqual({
      ...all(""),
      ...Object.fromEntries(unsafe),
    });
    expect(resolve({ forReport: true })).toMatchObject({ pillars: all("(encrypted)"), faults: [] });
    expect(resolve({}).pillars.url).toBe(`app:${block.trimEnd()}@db`);
  });

  test("a message for another key is never served, and is encrypted to a report, where no schema judges it", () => {
    const files = { "nodes/n.yml": `pillars:\n  pw: ${foreign}\nschema: {properties: {pw: {maxLength: 20} } }` };
    const resolve = resolver(files, { gpgKeydir: key.keydir });
    expect(resolve({ withKeys: true })).toMatchObject({ node: undefined, faults: ["decrypt nodes/n.yml:2"] });
    expect(resolve({ withKeys: true, forReport: true })).toMatchObject({ pillars: { pw: "(encrypted)" }, faults: [] });
  });
});

describe("SOPS, with the real sops", () => {
  const key = makeAgeKey();
  afterAll(key.remove);
  const keys = { sopsAgeKeyFile: key.keyFile };

  test("a whole file means what it meant in clear, and what stays encrypted is a gap", () => {
    const text = `classes: [a]\nstates: [nginx]\nenvironment: prod\nschema: {required: [pw]}\npillars:\n  pw: '${PASSWORD}'\n  port: 5\n  l: [^, 2]\n`;
    const resolve = resolver(
      { "classes/a.yml": "pillars: {host: db, l: [1], url: x$<pw>}", "nodes/n.yml": key.encrypt(text) },
      keys,
    );
    expect(resolve({ withKeys: true })).toMatchObject({
      node: { classes: ["a"], states: ["nginx"], environment: "prod" },
      pillars: { pw: PASSWORD, port: 5, l: [2], url: `x${PASSWORD}` },
      faults: [],
    });
    expect(resolve({ withKeys: true, forReport: true })).toMatchObject({
      node: { classes: ["a"], states: ["nginx"], environment: "prod" },
      pillars: { host: "db", port: "(hidden)", url: "(hidden)" },
      gaps: [],
    });
    const { pillars, faults, gaps } = resolve({ forReport: true });
    expect([pillars.pw, faults]).toEqual(["(encrypted)", []]);
    expect(gaps.sort()).toEqual([2, 4, 5, 6].map((line) => `decrypt nodes/n.yml:${line}`));
    expect(resolve({}).node).toBeUndefined();
  });

  test("for Ansible, a decrypted string is unsafe, and so is whatever holds it, but a number is itself", () => {
    const resolve = resolver(
      {
        "reclass-config.yml": "",
        "classes/a.yml": key.encrypt("parameters:\n  db: {pw: 'ab{{ 7*7 }}cd', port: 5}\n"),
        "nodes/n.yml": "classes: [a]\nparameters:\n  url: x${db:pw}\n  all: x${db}\n  own: '{{ kept }}'",
      },
      keys,
    );
    expect(resolve({ withKeys: true, ansibleTags: true }).pillars).toMatchObject({
      db: { pw: { __ansible_unsafe: "ab{{ 7*7 }}cd" }, port: 5 },
      url: { __ansible_unsafe: "xab{{ 7*7 }}cd" },
      all: { __ansible_unsafe: "x{'pw': 'ab{{ 7*7 }}cd', 'port': 5}" },
      own: "{{ kept }}",
    });
  });

  test("a query needs the key only if it reads an encrypted value, or a list that one may replace", () => {
    const ask = (path) =>
      resolver(
        {
          "classes/base.yml": "pillars: {l: [old]}",
          "classes/a.yml": key.encrypt("pillars: {pw: hunter2, l: [^, new]}\n"),
          "nodes/p.yml": "classes: [base, a]\npillars: {ip: 1}\nexports: {ip: $<ip>, pw: $<pw>, first: $<l:0>}",
          "nodes/n.yml": `pillars:\n  q: $[ exports:${path} ]`,
        },
        keys,
      );
    expect(ask("ip")({})).toMatchObject({ pillars: { q: { p: 1 } }, faults: [] });
    for (const [path, value] of [
      ["pw", "hunter2"],
      ["first", "new"],
    ]) {
      const resolve = ask(path);
      expect(resolve({})).toMatchObject({
        node: undefined,
        faults: [expect.stringMatching(/^decrypt classes\/a.yml/)],
      });
      expect(resolve({ withKeys: true }).pillars.q).toEqual({ p: value });
    }
  });

  test("what is left in clear keeps its references, and a template that needs the rest leaves a gap", () => {
    const text = `pillars:\n  pw: '${PASSWORD}'\n  url: $<pw>@$<host>\n`;
    const resolve = resolver(
      {
        "classes/a.yml": key.encrypt(text, "--encrypted-regex", "^pw$"),
        "classes/b.yml": "pillars:\n  printed: {{ pillar.pw | tojson }}",
        "nodes/n.yml": "classes: [a, b]\npillars: {host: db}",
      },
      keys,
    );
    expect(resolve({ withKeys: true }).pillars).toMatchObject({ url: `${PASSWORD}@db`, printed: PASSWORD });
    expect(resolve({ forReport: true })).toMatchObject({
      pillars: { url: "(encrypted)", printed: "(unknown)", host: "db" },
      faults: [],
      gaps: ["decrypt classes/b.yml:2"],
    });
  });
});
