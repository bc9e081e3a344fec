import { describe, expect, test } from "vitest";
import { diagnosticsOf } from "../../../src/base/diagnostics/tree-error.js";
import { fromPlain, toPlain } from "../../../src/base/values/plain.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { plainTree, writeFiles } from "../../support/trees.js";
import { brief, top } from "./support.js";

const LISTS = { "top.sls": top("a", "b"), "a.sls": "l: [1]\n", "b.sls": "l: [2]\n" };
const PGP = "-----BEGIN PGP MESSAGE----- x -----END PGP MESSAGE-----";

/** The pillar of `n`, or else its errors. */
function outcome(files, master, mode = {}) {
  try {
    const workspace = openWorkspace({ root: plainTree(files), master: master && fromPlain(master) });
    return toPlain(workspace.request(mode).resolve("n").pillars);
  } catch (error) {
    return diagnosticsOf(error).map((each) => `${brief(each)}: ${each.message}`);
  }
}

test("the master's options shape the pillar", () => {
  expect(outcome(LISTS, { pillar_merge_lists: true })).toEqual({ l: [1, 2] });
  expect(outcome({ ...LISTS, "b.sls": "t: '{{ x }}'\n" }, { renderer: "yaml" })).toEqual({ l: [1], t: "{{ x }}" });
  expect(outcome({ ...LISTS, "top.sls": "base: {N@g: [a]}" }, { nodegroups: { g: "n" } })).toEqual({ l: [1] });
});

test.each([
  ["pillar_merge_lists: true", { pillar_merge_lists: false }, "pillar_merge_lists"],
  ["pillar_merge_lists: false", { pillar_merge_lists: true }, "pillar_merge_lists"],
  ["jinja_sls_env: {trim_blocks: true}", { jinja_sls_env: {} }, "jinja_sls_env"],
  ["nodegroups: {g: n}", { nodegroups: { g: "m" } }, "nodegroups:g"],
])("%s contradicts the master's %j", (settings, master, name) => {
  expect(outcome({ ...LISTS, "pillarclass.yml": settings }, master)).toEqual([
    `error invalid-config pillarclass.yml:1: the setting "${name}" differs from the master's option of that name`,
  ]);
});

test.each([
  ["pillar_source_merging_strategy: recurse", { pillar_source_merging_strategy: "smart" }],
  ["renderer: jinja | yaml", { renderer: "yaml_jinja" }],
  ["jinja_env: {trim_blocks: false}", { jinja_env: {} }],
  ["state_top: top.sls", { state_top: "salt://top.sls" }],
  ["nodegroups: {g: n}", { nodegroups: { g: "n", other: "m" } }],
])("%s agrees with the master's %j", (settings, master) => {
  expect(outcome({ ...LISTS, "pillarclass.yml": settings }, master)).toEqual({ l: [2] });
});

test.each([
  { pillar_source_merging_strategy: "aggregate" },
  { use_yamlloader_old: true },
  { jinja_env: { line_statement_prefix: "%" } },
  { decrypt_pillar: { a: "nacl" } },
])("the master's %j is refused by name", (master) => {
  expect(outcome(LISTS, master)).toEqual([expect.stringContaining(`the master's option "${Object.keys(master)[0]}"`)]);
});

test("a folder that a glob in pillar_roots comes to match shows in the next request", () => {
  const root = plainTree({
    "pillarclass.yml": "pillar_roots: {base: [site, 'teams/*']}",
    "site/top.sls": top("'t[ab]'"),
  });
  writeFiles(root, { "teams/a/ta.sls": "a: 1\n" });
  const workspace = openWorkspace({ root });
  expect(toPlain(workspace.request().resolve("n").pillars)).toEqual({ a: 1 });
  writeFiles(root, { "teams/b/tb.sls": "b: 1\n" });
  expect(toPlain(workspace.request().resolve("n").pillars)).toEqual({ a: 1, b: 1 });
});

describe("a PGP message that no renderer opens", () => {
  const files = { "top.sls": top("a", "b"), "a.sls": `db:\n  user: x\n  word: ${PGP}\n`, "b.sls": "db: {port: 1}\n" };
  const asWritten = { db: { user: "x", word: PGP, port: 1 } };
  const inSalt = (refusesCiphertext, path) => ({ refusesCiphertext, hostDecrypts: [path] });
  const refusal = [expect.stringMatching(/^error decrypt a.sls:3: nothing will decrypt/)];

  test("fails the minion, where nothing follows that decrypts", () => {
    expect(outcome(files, {}, { refusesCiphertext: true })).toEqual(refusal);
    expect(outcome(files, { decrypt_pillar: ["other"] }, inSalt(true, ["other"]))).toEqual(refusal);
  });

  test("is left to Salt under decrypt_pillar, or before a gpg ext_pillar", () => {
    expect(outcome(files, { decrypt_pillar: ["db:word"] }, inSalt(true, ["db", "word"]))).toEqual(asWritten);
    expect(outcome(files, { decrypt_pillar: ["db"] }, inSalt(false, ["db"]))).toEqual(asWritten);
  });

  test("needs keys under decrypt_pillar, where no Salt follows", () => {
    const noKeys = [expect.stringMatching(/^error decrypt a.sls:3: .* no keys/)];
    expect(outcome(files, { decrypt_pillar: ["db"] })).toEqual(noKeys);
    expect(outcome(files, { decrypt_pillar: ["db"] }, { refusesCiphertext: true, ansibleTags: true })).toEqual(noKeys);
  });

  test("is no fault once a later file has overridden it", () => {
    const overridden = { ...files, "b.sls": "db: {word: y}\n" };
    expect(outcome(overridden, {}, { refusesCiphertext: true })).toEqual({ db: { user: "x", word: "y" } });
  });
});
