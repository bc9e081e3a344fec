import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { toJson } from "../../../src/base/values/json.js";
import { contentOf, opacityOf } from "../../../src/base/values/opacity.js";
import { toPlain } from "../../../src/base/values/plain.js";
import { Keyring } from "../../../src/secrets/keyring.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { seeded } from "../../support/seeded.js";
import { makeAgeKey, makePgpKey } from "../../support/tools.js";
import { makeTree, tempFolder } from "../../support/trees.js";
import { filesOf, fileText, nodeId, treeModel } from "./model.js";

test("A host never gets an Opaque, a report never a secret in clear, and marking changes no value", () => {
  const [plainFolder, markedFolder] = [tempFolder(), tempFolder()];
  const requests = fc.array(fc.tuple(nodeId, fc.boolean()), { minLength: 2, maxLength: 8 });
  // Every "c" is a secret, and so is each reference of one form.
  const marked = (file) => fileText(file).replace(/(?<=[:-]|&anchored) ("c"|\$<.*|t-\$<.*)$/gm, " !secret $1");
  const property = fc.property(treeModel, requests, (model, asked) => {
    const plain = openWorkspace({ root: makeTree(filesOf(model), plainFolder) });
    // One engine serves both kinds of request, so that each meets what the other has left in the caches.
    const engine = openWorkspace({ root: makeTree(filesOf(model, marked), markedFolder) });
    for (const [id, forReport] of asked) {
      const { pillars } = engine.request({ forReport }).resolve(id);
      if (forReport) expect(toJson(pillars)).not.toMatch(/"(?:t-)?c"/);
      else expect(opacityOf(pillars)).toBe("clear");
      expect(toJson(contentOf(pillars))).toBe(toJson(plain.request().resolve(id).pillars));
    }
  });
  fc.assert(property, seeded(60));
});

/** Resolves `n` in one engine, with the keys or without. */
function resolver(files, keyOptions) {
  const engine = openWorkspace({ root: makeTree(files) });
  return ({ withKeys, forReport }) => {
    const keys = new Keyring(withKeys ? keyOptions : {}, engine.caches);
    const { node, diagnostics, resolution } = engine.request({ keys, forReport }).attempt("n");
    const brief = ({ code, positions: [first] }) => `${code} ${first.file}:${first.line}`;
    const [found, gaps] = [diagnostics, resolution.hierarchy.gaps].map((list) => list.map(brief));
    return { node, pillars: node && toPlain(node.pillars), found, gaps, resolution };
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
    expect(resolve({ withKeys: true })).toMatchObject({ pillars: { ...built, old: "new" }, found: [] });
    expect(resolve({ forReport: true })).toMatchObject({ pillars: all("(encrypted)"), found: [] });
    expect(resolve({}).pillars.url).toBe(`app:${block.trimEnd()}@db`);
  });

  test("a message for another key is never served, and is encrypted to a report, where no schema judges it", () => {
    const files = { "nodes/n.yml": `pillars:\n  pw: ${foreign}\nschema: {properties: {pw: {maxLength: 20} } }` };
    const resolve = resolver(files, { gpgKeydir: key.keydir });
    expect(resolve({ withKeys: true })).toMatchObject({ node: undefined, found: ["decrypt nodes/n.yml:2"] });
    expect(resolve({ withKeys: true, forReport: true })).toMatchObject({ pillars: { pw: "(encrypted)" }, found: [] });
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
      found: [],
    });
    expect(resolve({ withKeys: true, forReport: true })).toMatchObject({
      node: { classes: ["a"], states: ["nginx"], environment: "prod" },
      pillars: { host: "db", port: "(hidden)", url: "(hidden)" },
      gaps: [],
    });
    const { pillars, found, gaps } = resolve({ forReport: true });
    expect([pillars.pw, found]).toEqual(["(encrypted)", []]);
    expect(gaps.sort()).toEqual([2, 4, 5, 6].map((line) => `decrypt nodes/n.yml:${line}`));
    expect(resolve({}).node).toBeUndefined();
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
      found: [],
      gaps: ["decrypt classes/b.yml:2"],
    });
  });
});
