import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { Float, Opaque } from "../../../src/base/values/value.js";
import { Keyring } from "../../../src/secrets/keyring.js";
import { isSopsFile, openSopsFile, plaintextsOf } from "../../../src/template/sops-file.js";
import { positionOf } from "../../../src/yaml/places.js";
import { readYaml } from "../../../src/yaml/read.js";
import { makeAgeKey, makePgpKey } from "../../support/tools.js";
import { tempFolder, writeFiles } from "../../support/trees.js";
import { failureOf, setEnvironment } from "./support.js";

const key = makeAgeKey();
afterAll(key.remove);

// Keeps sops away from the keys of whoever runs the tests.
beforeEach(() => {
  const home = tempFolder();
  setEnvironment({ HOME: home, XDG_CONFIG_HOME: home, SOPS_AGE_KEY_FILE: undefined, SOPS_AGE_KEY: undefined });
});

const withKey = (caches = new Caches()) => new Keyring({ sopsAgeKeyFile: key.keyFile }, caches);
const noKey = (options = {}) => new Keyring(options, new Caches());
const secret = (value) => new Opaque("secret", value);

function open(text: string, keys = withKey(), forReport = false) {
  expect(isSopsFile(text)).toBe(true);
  const source = new SourceFile("nodes/n.yml", text);
  const plaintexts = plaintextsOf(source, keys, forReport);
  const root = openSopsFile(readYaml(source, { flavour: "salt", tags: [] }), source, plaintexts);
  return { root, opened: plaintexts !== undefined };
}

function plain(parsed) {
  if (parsed instanceof Map) return Object.fromEntries([...parsed].map(([name, value]) => [name, plain(value)]));
  return Array.isArray(parsed) ? parsed.map(plain) : parsed;
}

function lineOf(text: string, start: string) {
  return text.split("\n").findIndex((line) => line.trimStart().startsWith(start)) + 1;
}

test("each value keeps its type, whatever it looks like", () => {
  const strings = [
    "${a} $<b> {{ c }}",
    "yes",
    "0644",
    "1e3",
    "1_000",
    "12:30",
    "~",
    "<<",
    "a\n b\n\n",
    " x ",
    "\u00a0é😀",
  ];
  strings.push(
    "\t\n",
    "a\r\nb",
    "\u0000\u001b",
    "a\u2028b\u0085c",
    "# x",
    "word ".repeat(60),
    "\n\nx",
    "  a\nb",
    "\ufffd\ufeff<&>",
  );
  const escaped = JSON.stringify(strings).replace(
    /[\u2028\u0085]/g,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const others = "[1, -7, 9223372036854775807, 0.5, 1.5e+30, true, false, null, '', {}, []]";
  const { root, opened } = open(key.encrypt(`strings: ${escaped}\nothers: ${others}\n`));
  const floats = [0.5, 1.5e30].map((value) => new Float(value));
  expect(opened).toBe(true);
  expect(plain(root)).toStrictEqual({
    strings: strings.map(secret),
    others: [...[1, -7, 9223372036854775807n, ...floats, true, false].map(secret), null, "", {}, []],
  });
});

test("numbers are what sops prints, though `sops set` and JSON files save each as a float", () => {
  const folder = tempFolder();
  writeFiles(folder, { "n.yml": key.encrypt("whole: 16.0\n") });
  setEnvironment({ SOPS_AGE_KEY_FILE: key.keyFile });
  const sops = (...args) => execFileSync("sops", args, { cwd: folder }).toString();
  const numbers = { port: 6432, bytes: 4294967296, ratio: 0.75 };
  for (const [name, number] of Object.entries(numbers)) sops("set", "n.yml", `["${name}"]`, String(number));
  const text = readFileSync(join(folder, "n.yml"), "utf8");
  expect(text.match(/type:float/g)).toHaveLength(4);
  expect(sops("-d", "--output-type", "json", "n.yml").replace(/\s/g, "")).toBe(
    JSON.stringify({ whole: 16, ...numbers }),
  );
  expect(Object.values(plain(open(text).root))).toStrictEqual([16, 6432, 4294967296, new Float(0.75)].map(secret));
});

test("infinity and dates are read too", () => {
  const { root } = open(key.encrypt("a: [-.inf, .nan, 2020-01-02, text]\n"));
  const values = [new Float(-Infinity), new Float(NaN), "2020-01-02T00:00:00Z", "text"];
  expect(plain(root)).toStrictEqual({ a: values.map(secret) });
});

test("comments are dropped, classes are opened, and positions are those of the file as saved", () => {
  const text = key.encrypt(
    "# top\nclasses:\n  # why\n  - a\n  - b # too\npillars:\n  # note\n  url_unencrypted: ${x}\n",
  );
  const { root } = open(text);
  expect(plain(root)).toStrictEqual({ classes: [secret("a"), secret("b")], pillars: { url_unencrypted: "${x}" } });
  expect(positionOf(root.get("pillars"), "url_unencrypted").line).toBe(lineOf(text, "url_unencrypted"));
  for (const index of [0, 1]) expect(positionOf(root.get("classes"), index).excerpt).toContain("type:str");
});

test("what encrypted_regex leaves alone stays plain", () => {
  const text = key.encrypt("classes: [a]\npillars: {word: tr0ub4dor, port: 80}\n", "--encrypted-regex", "^word$");
  expect(plain(open(text).root)).toStrictEqual({ classes: ["a"], pillars: { word: secret("tr0ub4dor"), port: 80 } });
});

test("a merge key works, and so does a file that was saved as JSON", () => {
  const merged = key.encrypt("a: &a {x: 1}\nb: {<<: *a, z: 2}\n");
  expect(plain(open(merged).root).b).toStrictEqual({ x: secret(1), z: secret(2) });
  expect(plain(open(key.encrypt("a: b\n", "--output-type", "json")).root)).toStrictEqual({ a: secret("b") });
});

test("a file that only carries a SOPS file, or has a key named sops, is not one", () => {
  const carried = key.encrypt("a: b\n").replace(/^/gm, "    ");
  expect([`pillars:\n  file: |\n${carried}`, "sops: {version: 3}\n"].map(isSopsFile)).toEqual([false, false]);
});

test("a key named sops below the top is kept, wherever it stands in its map", () => {
  const { root } = open(key.encrypt("a: {sops: x, b: y}\nc: {d: y, sops: x}\n"));
  expect(plain(root)).toEqual({ a: { sops: secret("x"), b: secret("y") }, c: { d: secret("y"), sops: secret("x") } });
});

test("with no key it is an error, and a report goes on with the ciphertext", () => {
  const text = key.encrypt("classes:\n  # why\n  - a\n");
  expect(failureOf(() => open(text, noKey()))).toMatchObject({
    reason: "missing-key",
    diagnostics: [{ code: "decrypt", positions: [{ file: "nodes/n.yml", line: lineOf(text, "sops:") }] }],
  });
  const { root, opened } = open(text, noKey(), true);
  expect(opened).toBe(false);
  expect(plain(root)).toEqual({ classes: [new Opaque("encrypted", expect.stringMatching(/^ENC\[.*str\]$/))] });
});

test("a key that comes later is used, and sops finds keys by its own configuration", async () => {
  const text = key.encrypt("a: b\n");
  const later = join(tempFolder(), "keys.txt");
  setEnvironment({ SOPS_AGE_KEY_FILE: later });
  const keys = noKey();
  expect(failureOf(() => open(text, keys)).reason).toBe("missing-key");
  copyFileSync(key.keyFile, later);
  await setTimeout(1100);
  expect(open(text, keys).opened).toBe(true);
});

test.each([
  ["an edited plain value", (text) => text.replace("port_unencrypted: 80", "port_unencrypted: 81")],
  ["a renamed key", (text) => text.replace("word:", "other:")],
  ["a deleted value", (text) => text.replace(/^word:.*\n/m, "")],
  ["a deleted MAC", (text) => text.replace(/^ +mac:.*\n/m, "")],
])("%s fails even a report, and nothing that sops printed is passed on", (_, edit) => {
  const text = edit(key.encrypt("word: tr0ub4dor\nport_unencrypted: 80\n"));
  const failure = failureOf(() => open(text, withKey(), true));
  expect(failure).toMatchObject({ reason: "damaged", lacksKeys: false, message: expect.stringContaining("MAC") });
  expect(JSON.stringify(failure.diagnostics)).not.toMatch(/tr0ub4dor|[\dA-F]{64}/);
});

test("a binary value and a second document are refused", () => {
  expect(failureOf(() => open(key.encrypt("a: !!binary //4=\n"))).reason).toBe("damaged");
  const two = new SourceFile("n.yml", key.encrypt("a: b\n---\nc: d\n"));
  expect(failureOf(() => withKey().sops(two)).reason).toBe("damaged");
});

test("a second request runs no program, and a missing program is named", () => {
  const caches = new Caches();
  const text = key.encrypt("a: b\n");
  open(text, withKey(caches));
  setEnvironment({ PATH: tempFolder() });
  expect(open(text, withKey(caches)).opened).toBe(true);
  expect(failureOf(() => open(text))).toMatchObject({ reason: "missing-program", lacksKeys: true });
});

test("a PGP key opens a file too, and its hung agent is a timeout", () => {
  const pgp = makePgpKey();
  onTestFinished(pgp.remove);
  setEnvironment({ GNUPGHOME: pgp.keydir });
  const fingerprint = /^fpr:+(\w+)/m.exec(pgp.gpg(["--with-colons", "--list-keys"]))[1];
  const folder = tempFolder();
  writeFiles(folder, { "plain.yml": "a: b\n" });
  const text = execFileSync("sops", ["--encrypt", "--pgp", fingerprint, "plain.yml"], { cwd: folder }).toString();
  expect(plain(open(text, noKey()).root)).toStrictEqual({ a: secret("b") });
  const agent = Number(/^D (\d+)/.exec(execFileSync("gpg-connect-agent", ["getinfo pid", "/bye"]).toString())?.[1]);
  process.kill(agent, "SIGSTOP");
  try {
    expect(failureOf(() => open(text, noKey({ timeout: 0.5 }), true)).reason).toBe("timeout");
  } finally {
    process.kill(agent, "SIGCONT");
  }
});

/** Vault's transit engine, on loopback. Its "ciphertext" is the plaintext with a prefix. */
const MOCK_VAULT = `
const server = require("node:http").createServer(async (request, response) => {
  require("node:fs").appendFileSync(process.argv[1], request.url + "\\n");
  const { plaintext, ciphertext } = await require("node:stream/consumers").json(request);
  const data = plaintext ? { ciphertext: "vault:v1:" + plaintext } : { plaintext: ciphertext.slice(9) };
  response.end(JSON.stringify({ data }));
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));`;

async function mockVault() {
  const folder = tempFolder();
  const server = spawn(process.execPath, ["-e", MOCK_VAULT, join(folder, "log")]);
  onTestFinished(() => void server.kill());
  const address = `http://127.0.0.1:${String(await once(server.stdout, "data")).trim()}`;
  setEnvironment({ VAULT_TOKEN: "t0ken", NO_PROXY: "127.0.0.1" });
  const decryptions = () => readFileSync(join(folder, "log"), "utf8").match(/decrypt/g)?.length ?? 0;
  return { folder, address, uri: `${address}/v1/transit/keys/salt`, decryptions };
}

test("a key service is contacted only if it is allowed, and a local key beside it still opens the file", async () => {
  const { address, uri, decryptions } = await mockVault();
  const odd = 'plain_unencrypted: [yes, 0x10, "0644", 1e3, "a\\tb", "x\\n y\\n", ~, 2020-01-02]\n';
  const text = key.encrypt(`# why\nword: tr0ub4dor\n${odd}`, "--hc-vault-transit", uri);
  const wordWith = (options, saved = text) => open(saved, noKey(options)).root.get("word");
  const local = { sopsAgeKeyFile: key.keyFile, sopsKeyServices: [] };
  expect(wordWith(local)).toEqual(secret("tr0ub4dor"));
  expect(wordWith(local, key.encrypt("word: json\n", "--output-type", "json"))).toEqual(secret("json"));

  const refused = { reason: "missing-key", message: expect.stringMatching(/sops_key_services .* hc_vault/) };
  for (const sopsKeyServices of [[], [`${address}/v1/other/*`]]) {
    expect(failureOf(() => wordWith({ sopsKeyServices }))).toMatchObject(refused);
  }
  const allowed = { sopsKeyServices: [`${address}/v1/transit/keys/*`] };
  const elsewhere = text.replace("key_name: salt", "key_name: ../../other/decrypt/salt");
  expect(failureOf(() => wordWith(allowed, elsewhere))).toMatchObject(refused);
  expect(failureOf(() => wordWith({ sopsKeyServices: [] }, text.replace("hc_vault:", "HC_Vault:"))).reason).toBe(
    "missing-key",
  );
  expect(decryptions()).toBe(0);

  expect([wordWith(allowed), wordWith({})]).toEqual([secret("tr0ub4dor"), secret("tr0ub4dor")]);
  expect(decryptions()).toBe(2);
});

test("a key service in a key group needs leave too", async () => {
  const { folder, uri, decryptions } = await mockVault();
  const rules = { creation_rules: [{ key_groups: [{ age: [key.recipient] }, { hc_vault: [uri] }] }] };
  writeFiles(folder, { ".sops.yaml": JSON.stringify(rules), "n.yml": "a: b\n" });
  const text = execFileSync("sops", ["--encrypt", "n.yml"], { cwd: folder }).toString();
  const keys = (sopsKeyServices) => noKey({ sopsAgeKeyFile: key.keyFile, sopsKeyServices });
  expect([failureOf(() => open(text, keys([]))).reason, decryptions()]).toEqual(["missing-key", 0]);
  expect(plain(open(text, keys([uri])).root)).toStrictEqual({ a: secret("b") });
});
