import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openTree } from "../../../src/index.js";
import { makeAgeKey, useSops } from "../../support/tools.js";
import { makeTree, run, tempFolder } from "../../support/trees.js";
import { walkThrough } from "./walkthrough.js";

test("the manual's page on secrets runs, from the first key to its rotation", () => {
  useSops();
  const { shown, ran } = walkThrough("docs/secrets.md");
  expect(shown).toContain("sops rotate");
  expect(ran).toBe(shown);
}, 120_000);

const block = (text) => JSON.stringify(`-----BEGIN PGP MESSAGE-----\n\n${text}\n-----END PGP MESSAGE-----\n`);

test.each(["text", "markdown"])("diff in %s says whose ciphertext changed", (format) => {
  const trees = ["AAAA", "BBBB"].map((text) =>
    makeTree({ "nodes/n.yml": `pillars: {word: ${block(text)}, list: [${block(text)}]}`, "nodes/m.yml": "" }),
  );
  const { status, stdout } = run(tempFolder(), ["diff", ...trees, "-o", format]);
  expect(status).toBe(0);
  expect(stdout.replaceAll("`", "")).toMatch(
    /list:0 changes its ciphertext.*word changes its ciphertext on 1 node: n/s,
  );
  expect(stdout).not.toMatch(/AAAA|BBBB/);
});

test("marking a value is no change, and the value that a secret replaces is hidden too", () => {
  const [plain, marked, other] = ["first", "!secret first", "!secret second"].map((word) =>
    makeTree({ "nodes/n.yml": `pillars: {word: ${word}}` }),
  );
  expect(openTree(marked).diff(plain).changes).toEqual([]);
  expect(openTree(other).diff(plain).changes).toMatchObject([{ before: "(hidden)", after: "(hidden)", hidden: true }]);
});

describe("a SOPS file whose classes are encrypted", () => {
  let key: ReturnType<typeof makeAgeKey>;
  let trees: (edited: string) => string[];
  beforeAll(() => {
    key = makeAgeKey();
    const node = key.encrypt("classes: [a]\npillars: {word: tr0ub4dor}\n");
    const files = { "nodes/n.yml": node, "nodes/m.yml": "", "classes/a.yml": "" };
    trees = (edited) => [makeTree(files), makeTree({ ...files, [edited]: "pillars: {port: 80}" })];
  });
  afterAll(() => key.remove());

  test("is not compared after an edit to any class, unless there is a key", () => {
    const sides = trees("classes/a.yml");
    const blind = run(tempFolder(), ["diff", ...sides]);
    expect(blind.status).toBe(1);
    expect(blind.stdout).toMatch(/not compared: n\n.*a class name is encrypted.*nodes\/n.yml:2/s);
    const seeing = run(tempFolder(), ["diff", ...sides, "--sops-age-key-file", key.keyFile]);
    expect(seeing).toMatchObject({ status: 0, stdout: expect.stringContaining("port is added on 1 node: n") });
  });

  test("is explained as far as it can be", () => {
    expect(run(trees("nodes/m.yml")[0], ["explain", "n", "word"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("word = (encrypted)"),
      stderr: expect.stringContaining("warning[decrypt]: a class name is encrypted"),
    });
  });
});

test.each([
  "ab${zqxw}ef",
  "ab$<zqxw>ef",
  "ab{% zqxw",
  "ab{{ zqxw }}",
  "ab{{ x | zqxw }}",
  "'ab${zqxw'",
  "'$[ zqxw ]'",
  "!zqxw",
  "*zqxw",
  "zqxw: x",
  '"\\zqxw"',
])("no message quotes a part of the value %s, where it is hidden", (value) => {
  const before = makeTree({ "nodes/n.yml": "" });
  const reports = (key, hide) => {
    const tree = openTree(makeTree({ "nodes/n.yml": `pillars:\n  ${key}: ${value}` }));
    return JSON.stringify([tree.diff(before, undefined, { hide }), tree.check({ hide })]);
  };
  expect(reports("plain", "none")).toContain("zqxw");
  expect(reports("plain", "all") + reports("password", "secrets")).not.toContain("zqxw");
});

test.each([
  ...["--pillar", "--grains", "--answers"].flatMap((flag) => [`diff . . ${flag}`, `explain n a ${flag}`]),
  "salt compare --against",
])("`%s` quotes a broken file only under --hide none", (command) => {
  const root = makeTree({ "nodes/n.yml": "pillars: {a: 1}", "given.yml": "word: hunter2: x\n" });
  const errorsWith = (hide) => run(root, [...command.split(" "), "given.yml", "--hide", hide]).stderr;
  expect(errorsWith("none")).toContain("hunter2");
  const hidden = errorsWith("all");
  expect(hidden).toContain("given.yml:1");
  expect(hidden).not.toContain("hunter2");
});
