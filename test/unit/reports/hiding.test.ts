import { describe, expect, test } from "vitest";
import { diagnostic } from "../../../src/base/diagnostics/diagnostic.js";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { fromPlain, toPlain } from "../../../src/base/values/plain.js";
import { Opaque } from "../../../src/base/values/value.js";
import { Excerpts } from "../../../src/reports/hiding/excerpts.js";
import { Hider } from "../../../src/reports/hiding/hider.js";
import { openEngine } from "../../../src/workspace/engine.js";
import { makeTree } from "../../support/trees.js";

function shown(data, settings = {}, hiding = "secrets") {
  const hider = new Hider(hiding, { hide: [], show: [], ...settings });
  const value = data instanceof Map ? data : fromPlain(data);
  hider.learn(value);
  return toPlain(hider.pillar(value));
}

describe("the guess", () => {
  test.each([
    "dump --password hunter2",
    "dump --db-password=hunter2",
    "cli --token hunter2",
    "mysql -u root -phunter2",
    "sshpass -p hunter2 ssh db",
    "curl -s -u app:hunter2 https://example.com",
    "Bearer hunter2",
    "Authorization: Basic aHVudGVyMg==",
    "app ALL=NOPASSWD: /bin/dump --password hunter2",
    "AGE-SECRET-KEY-1ABC",
  ])("hides %j", (text) => {
    expect(shown({ line: text })).toEqual({ line: "(hidden)" });
  });

  test.each([
    { sudo: "app ALL=(ALL) NOPASSWD: ALL" },
    { sudo: { nopasswd: ["/bin/systemctl"] } },
    { ssh_keys: ["ssh-ed25519 AAAAC3NzaC1l ops@example.com", "AAAAB3NzaC1yc2E"] },
    { sshd: { PasswordAuthentication: "no", PermitEmptyPasswords: "no" }, answer: "no" },
    { sshd_config: "Port 22\nPasswordAuthentication=no\n" },
    { tls_key: "-----BEGIN PUBLIC KEY-----\nAAAA" },
    { command: "login --password-stdin --password-file /etc/word" },
  ])("shows %j", (data) => {
    expect(shown(data)).toEqual(data);
  });

  test("a public key does not carry a private one with it", () => {
    const bundle = "-----BEGIN CERTIFICATE-----\nA\n-----BEGIN PRIVATE KEY-----\nB";
    expect(shown({ ssh_keys: ["ssh-rsa AAAAB3Nza\nhunter2"], pem: bundle })).toEqual({
      ssh_keys: ["(hidden)"],
      pem: "(hidden)",
    });
  });
});

describe("the settings", () => {
  test("hide takes a path with *, and follows copies", () => {
    const data = { apps: { shop: { licence: "L-1234", port: 80 } }, banner: "under L-1234" };
    expect(shown(data, { hide: ["apps:*:licence"] }, "marked")).toEqual({
      apps: { shop: { licence: "(hidden)", port: 80 } },
      banner: "(hidden)",
    });
  });

  test("the longer path wins, and hide wins a tie", () => {
    const settings = { hide: ["a", "b:x", "c"], show: ["a:x", "b", "c"] };
    expect(shown({ a: { x: 1, y: 2 }, b: { x: 3, key: 4 }, c: 5 }, settings)).toEqual({
      a: { x: 1, y: "(hidden)" },
      b: { x: "(hidden)", key: 4 },
      c: "(hidden)",
    });
  });

  test("show does not beat a mark, and none does", () => {
    const data = new Map([["a", new Opaque("secret", "hunter2")]]);
    expect(shown(data, { show: ["a"] })).toEqual({ a: "(hidden)" });
    expect(shown(data, {}, "none")).toEqual({ a: "hunter2" });
  });

  test("marked makes no guess, and all leaves only keys", () => {
    expect(shown({ password: "x" }, {}, "marked")).toEqual({ password: "x" });
    expect(shown({ a: { b: [1] } }, {}, "all")).toEqual({ a: { b: ["(hidden)"] } });
  });
});

describe("an excerpt", () => {
  /** The fault is on the line that holds HERE. */
  function quoted(text, hiding = "secrets") {
    const { tree } = openEngine(makeTree({ "nodes/n.yml": text })).request();
    const position = new SourceFile("nodes/n.yml", text).position(text.indexOf("HERE"));
    const hider = new Hider(hiding, { hide: ["apps:*:licence"], show: ["shard_key"] });
    const found = diagnostic("error", "yaml-syntax", "broken", [position], "near HERE");
    return JSON.stringify(new Excerpts(hider, tree.cache).diagnostic(found)).includes("HERE");
  }

  test.each([
    "pillars:\n  password: HERE: x",
    "pillars:\n  secrets:\n    db:\n    - HERE",
    "pillars:\n  key: |\n    first\n\n    HERE",
    "pillars: {port: 1, db: {password: HERE}",
    "pillars:\n  env:\n  - name: DB_PASSWORD\n    value: HERE",
    "pillars:\n  url: pg://app:HERE@db",
    "pillars:\n  apps:\n    shop:\n      licence: HERE",
    "pillars:\n  password: $<a ?? HERE>",
    "pillars:\n  password: ${FROM_SHELL:-HERE}",
    "{% set password = 'HERE' %}",
    "pillars:\n  a: !secret\n    b: 1\nHERE",
  ])("is left out of %j, unless nothing is hidden", (text) => {
    expect([quoted(text), quoted(text, "none")]).toEqual([false, true]);
  });

  test.each([
    "pillars:\n  password: x\n  port: HERE: x",
    "pillars:\n  password: ${vault:HERE}",
    "pillars:\n  url: pg://app:${db:password}@HERE",
    "pillars:\n  password: {{ vault.HERE }}",
    "pillars:\n  shard_key: HERE",
    "pillars:\n  licence: HERE",
  ])("stays in %j, unless all is hidden", (text) => {
    expect([quoted(text), quoted(text, "all")]).toEqual([true, false]);
  });
});
