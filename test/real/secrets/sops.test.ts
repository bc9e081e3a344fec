import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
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
  const others = "[1, -7, 9223372036854775807, 1.0, 1.5e+30, true, false, null, '', {}, []]";
  const { root, opened } = open(key.encrypt(`strings: ${escaped}\nothers: ${others}\n`));
  const floats = [1, 1.5e30].map((value) => new Float(value));
  expect(opened).toBe(true);
  expect(plain(root)).toStrictEqual({
    strings: strings.map(secret),
    others: [...[1, -7, 9223372036854775807n, ...floats, true, false].map(secret), null, "", {}, []],
  });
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
