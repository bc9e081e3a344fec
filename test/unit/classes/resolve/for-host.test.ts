import { describe, expect, test } from "vitest";
import { attempt } from "../support.js";

const BLOCK = "-----BEGIN PGP MESSAGE-----\n\nAAAA\n-----END PGP MESSAGE-----";
const MESSAGE = JSON.stringify(BLOCK);

describe("a PGP message that nothing will decrypt", () => {
  const SALT = { refusesCiphertext: true };

  test("is an error at each key that would hold it", () => {
    const { faults, diagnostics } = attempt(`pillars:\n  a: [${MESSAGE}]\n  url: x$<a:0>y`, SALT);
    expect(faults).toEqual(["error decrypt nodes/n.yml:2", "error decrypt nodes/n.yml:3"]);
    expect(diagnostics[0].message).toBe('"a:0" holds a PGP message, and nothing will decrypt it');
  });

  test("is one in a query's answer too, though not for the node that only exports it", () => {
    const exporter = `exports: {key: ${MESSAGE}}`;
    expect(attempt(exporter, SALT).faults).toEqual([]);
    const files = { "nodes/p.yml": exporter, "nodes/n.yml": "pillars:\n  keys: $[ exports:key ]" };
    expect(attempt(files, SALT).faults).toEqual(["error decrypt nodes/n.yml:2"]);
  });

  test("names no class, and decides no query", () => {
    expect(attempt(`classes: [$<a>]\npillars: {a: ${MESSAGE}}`, SALT).faults).toContain("error decrypt nodes/n.yml:1");
    const files = { "nodes/p.yml": `exports: {a: ${MESSAGE}}`, "nodes/n.yml": "pillars:\n  q: $[ if exports:a == x ]" };
    expect(attempt(files, SALT).faults).toEqual(["error decrypt nodes/n.yml:2"]);
  });

  test("is data under !unsafe, and no fault once it is overridden", () => {
    const files = {
      "classes/c.yml": `pillars: {old: ${MESSAGE}}`,
      "nodes/n.yml": `classes: [c]\npillars: {old: 1, a: !unsafe ${MESSAGE}, b: x$<a>}`,
    };
    expect(attempt(files, SALT).pillars).toEqual({ old: 1, a: BLOCK, b: `x${BLOCK}` });
    expect(attempt(files, { ...SALT, ansibleTags: true }).pillars.a).toEqual({ __ansible_unsafe: BLOCK });
  });

  test("passes below a key that the host decrypts, judged by where it ends up", () => {
    const mode = { ...SALT, hostDecrypts: [["secrets", "db"]] };
    const text = `pillars:\n  secrets: {db: {pw: ${MESSAGE}}}\n`;
    expect(attempt(text, mode).pillars).toEqual({ secrets: { db: { pw: BLOCK } } });
    expect(attempt(`${text}  copy: $<secrets:db:pw>`, mode).faults).toEqual(["error decrypt nodes/n.yml:3"]);
  });
});

test("for Ansible, !unsafe text stays unsafe in whatever is built from it, and still equals the same text", () => {
  const files = {
    "classes/c.yml": "pillars: {l: [t]}",
    "nodes/n.yml":
      "classes: [c]\npillars: {l: [!unsafe t], a: !unsafe $<b>, b: 1, c: x$<a>, d: !unsafe {e: [t, 2]}, s: !secret t, v: !vault z}",
  };
  const unsafe = (text) => ({ __ansible_unsafe: text });
  expect(attempt(files, { ansibleTags: true }).pillars).toEqual({
    l: ["t"],
    a: unsafe("$<b>"),
    b: 1,
    c: unsafe("x$<b>"),
    d: { e: [unsafe("t"), 2] },
    s: "t",
    v: { __ansible_vault: "z" },
  });
});
