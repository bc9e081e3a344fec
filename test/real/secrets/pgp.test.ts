import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { Keyring } from "../../../src/secrets/keyring.js";
import { bytesOfText } from "../../../src/yaml/binary.js";
import { runPython, SALT } from "../../support/python.js";
import { makePgpKey } from "../../support/tools.js";
import { tempFolder } from "../../support/trees.js";
import { failureOf, setEnvironment } from "./support.js";

const AT = { file: "nodes/n.yml", line: 3, column: 9 };
const key = makePgpKey();
afterAll(key.remove);

function keyring(options = {}, caches = new Caches()) {
  return new Keyring({ gpgKeydir: key.keydir, ...options }, caches);
}

function otherKey(options = {}) {
  const other = makePgpKey(options);
  onTestFinished(other.remove);
  return other;
}

test("a string decrypts to the same text as in Salt's gpg renderer", () => {
  const word = key.encrypt("tr0ub4dor");
  const signed = key.gpg(["--armor", "--sign", "--encrypt", "-r", "pillarclass-test"], "signed");
  const plaintexts = ["line\n", "two\n\nlines\n\n", "crlf\r\n", "é😀", "\ufeffmark", "$& $1 \\n", " spaces ", word];
  const texts = [
    ...plaintexts.map(key.encrypt),
    ...[word, word.trimEnd(), signed, word.trimEnd().replaceAll("\n", "\\n"), word.replaceAll("\n", "\r\n")],
    ...[`db://app:${word.trimEnd()}@db1\n\n`, `a ${word} b ${key.encrypt("x\n")}c\\n`],
    ...["no block\n", "-----BEGIN PGP MESSAGE-----\nno end\n", "-----END PGP MESSAGE-----\n", ""],
  ];
  const script = join(import.meta.dirname, "salt_gpg.py");
  const bySalt = JSON.parse(runPython(SALT, script, { keydir: key.keydir, texts }));
  const keys = keyring();
  expect(texts.map((text) => keys.pgp(text, AT))).toEqual(bySalt);
  expect(bySalt).toContain("db://app:tr0ub4dor@db1");
});

test("with no key folder a block passes through, and an empty secret is an empty string", () => {
  const block = key.encrypt("");
  expect(new Keyring({}, new Caches()).pgp(block, AT)).toBe(block);
  expect(keyring().pgp(block, AT)).toBe("");
});

test("a plaintext that is not UTF-8 keeps its bytes", () => {
  const keytab = Buffer.of(5, 2, 0xff, 0xc3, 0xa9, 0);
  expect(bytesOfText(keyring().pgp(key.encrypt(keytab), AT))).toEqual(keytab);
});

test("a second request runs no program, and other keys do not get its plaintext", () => {
  const caches = new Caches();
  const block = key.encrypt("tr0ub4dor");
  keyring({}, caches).pgp(block, AT);
  setEnvironment({ PATH: tempFolder() });
  expect(keyring({}, caches).pgp(`<${block.trimEnd()}>`, AT)).toBe("<tr0ub4dor>");
  const failure = failureOf(() => keyring({ gpgKeydir: tempFolder() }, caches).pgp(block, AT));
  expect(failure).toMatchObject({ reason: "missing-program", lacksKeys: true });
});

test("a missing key is an error at the value, until the key is there", async () => {
  const [sender, receiver] = [otherKey(), otherKey()];
  const block = sender.encrypt("tr0ub4dor");
  const keys = keyring({ gpgKeydir: receiver.keydir });
  expect(failureOf(() => keys.pgp(block, AT))).toMatchObject({
    reason: "missing-key",
    diagnostics: [{ code: "decrypt", positions: [AT] }],
  });
  receiver.gpg(["--import"], sender.gpg(["--armor", "--export-secret-keys"]));
  await setTimeout(1100);
  expect(keys.pgp(block, AT)).toBe("tr0ub4dor");
});

test("a key folder that does not exist, or a key with a passphrase, is a missing key and no prompt", () => {
  const block = key.encrypt("x");
  expect(failureOf(() => keyring({ gpgKeydir: join(tempFolder(), "none") }).pgp(block, AT)).reason).toBe("missing-key");
  const locked = otherKey({ passphrase: "open sesame" });
  locked.stopAgent();
  expect(failureOf(() => keyring({ gpgKeydir: locked.keydir }).pgp(locked.encrypt("x"), AT)).reason).toBe(
    "missing-key",
  );
});

test("a damaged message gives none of its plaintext, and is not taken for a missing key", () => {
  const lines = key.gpg(["--armor", "-z0", "--encrypt", "-r", "pillarclass-test"], "tr0ub4dor".repeat(99)).split("\n");
  const flipped = lines.map((line, index) => (index === 15 ? [...line].reverse().join("") : line));
  const blocks = [
    flipped.join("\n"),
    flipped.filter((line) => !line.startsWith("=")).join("\n"),
    [...lines.slice(0, 10), lines.at(-2)].join("\n"),
    lines.join(" "),
    "-----BEGIN PGP MESSAGE-----\n\nAAAA\n-----END PGP MESSAGE-----",
  ];
  const failures = blocks.map((block) => failureOf(() => keyring().pgp(block, AT)));
  expect(failures.map(({ reason }) => reason)).toEqual(blocks.map(() => "damaged"));
  expect(JSON.stringify(failures.map(({ diagnostics }) => diagnostics))).not.toContain("tr0ub4dor");
});

test("a hung agent is waited for once, and the next request works when it is back", async () => {
  const [first, second] = [key.encrypt("one"), key.encrypt("two")];
  const caches = new Caches();
  const answer = execFileSync("gpg-connect-agent", ["--homedir", key.keydir, "getinfo pid", "/bye"]).toString();
  const agent = Number(/^D (\d+)/.exec(answer)?.[1]);
  process.kill(agent, "SIGSTOP");
  try {
    const failure = failureOf(() => keyring({ timeout: 0.3 }, caches).pgp(first, AT));
    expect(failure).toMatchObject({ reason: "timeout", lacksKeys: false });
    // The message names the first timeout, so gpg was not run again.
    expect(failureOf(() => keyring({ timeout: 5 }, caches).pgp(second, AT)).message).toContain("within 0.3 s");
  } finally {
    process.kill(agent, "SIGCONT");
  }
  await setTimeout(1100);
  expect(keyring({}, caches).pgp(second, AT)).toBe("two");
});

test("plaintext is written to no file", () => {
  const scratch = tempFolder();
  const block = key.encrypt("c0rrecthorse");
  setEnvironment({ TMPDIR: scratch, HOME: scratch });
  expect(keyring().pgp(block, AT)).toBe("c0rrecthorse");
  expect(readdirSync(scratch)).toEqual([]);
  const files = readdirSync(key.keydir, { withFileTypes: true }).filter((entry) => entry.isFile());
  for (const { name } of files) expect(readFileSync(join(key.keydir, name), "latin1")).not.toContain("c0rrecthorse");
});

test("a message with no integrity check is refused by that name", () => {
  const block = key.gpg(["--armor", "--rfc2440", "--cipher-algo", "3DES", "-e", "-r", "pillarclass-test"], "tr0ub4dor");
  expect(failureOf(() => keyring().pgp(block, AT)).message).toContain("no integrity check");
});

test("the other values are decrypted with the first, each to its own text, and a bad one fails only when needed", () => {
  const plaintexts = ["first", "it's\n\n0", "", "é😀", "$HOME `x`", "last"];
  const blocks = plaintexts.map(key.encrypt);
  const bad = [otherKey().encrypt("x"), "-----BEGIN PGP MESSAGE-----\n'; exit '\n-----END PGP MESSAGE-----"];
  const keys = keyring();
  keys.pgp(blocks[0], AT, () => [...bad, "no block", ...blocks]);
  expect(bad.map((block) => failureOf(() => keys.pgp(block, AT)).reason)).toEqual(["missing-key", "damaged"]);
  setEnvironment({ PATH: tempFolder() });
  expect(blocks.map((block) => keys.pgp(block, AT))).toEqual(plaintexts);
});

test("a request that runs out of time says so, and the next has what it decrypted", () => {
  const caches = new Caches();
  const blocks = ["a", "b", "c", "d"].map(key.encrypt);
  // This gpg never answers for the last block.
  const folder = tempFolder();
  const real = execFileSync("sh", ["-c", "command -v gpg"]).toString().trim();
  const stall = `case "$text" in *"${blocks[3].split("\n")[3]}"*) sleep 60;; esac`;
  writeFileSync(join(folder, "gpg"), `#!/bin/sh\ntext=$(cat)\n${stall}\necho "$text" | ${real} "$@"\n`, {
    mode: 0o755,
  });
  setEnvironment({ PATH: `${folder}:${process.env.PATH}` });
  const hurried = keyring({ deadline: Date.now() + 3000 }, caches);
  hurried.pgp(blocks[0], AT, () => blocks);
  expect(failureOf(() => hurried.pgp(blocks[3], AT)).message).toContain("ran out of time");
  setEnvironment({ PATH: tempFolder() });
  expect(blocks.slice(0, 3).map((block) => keyring({}, caches).pgp(block, AT))).toEqual(["a", "b", "c"]);
});
