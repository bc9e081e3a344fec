import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../../support/python.js";
import { CLI, makeTree, run, tempFolder, writeFiles } from "../../support/trees.js";

const fleet = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`nodes/n${index}.yml`, `pillars: {k: ${"x".repeat(9000)}}`]),
  );

test("the example fleet resolves with no flags and no warnings", () => {
  const { status, stdout, stderr } = run(PROJECT, ["inventory", "--output", "json"]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(JSON.parse(stdout)["db01.fra"].ntp.servers).toEqual(["ntp1.fra.example.com", "ntp2.fra.example.com"]);
});

test("the root is the flag, then the variable, then the nearest tree upward", () => {
  const [flagged, named, nearest] = ["flag", "variable", "upward"].map((k) =>
    makeTree({ "nodes/a/n.yml": `pillars: {k: ${k}}` }),
  );
  const ask = (args, env) => run(join(nearest, "nodes/a"), ["resolve", "n", "--key", "k", ...args], env).stdout;
  expect(ask(["--root", flagged], { PILLARCLASS_ROOT: named })).toBe("flag\n");
  expect(ask([], { PILLARCLASS_ROOT: named })).toBe("variable\n");
  expect(ask([])).toBe("upward\n");
});

test.each(["classes", "nodes"])("a root with no %s folder is never an empty inventory", (folder) => {
  const root = makeTree({});
  rmSync(join(root, folder), { recursive: true });
  const { status, stdout, stderr } = run(root, ["inventory", "--root", "."]);
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toContain("error[tree-not-found]");
});

test("inventory leaves a failing node out, and reports its fault once", () => {
  const root = makeTree({
    "nodes/a.yml": "classes: [bad]",
    "nodes/b.yml": "",
    "nodes/c.yml": "classes: [bad]",
    "classes/bad.yml": "[",
  });
  const { status, stdout, stderr } = run(root, ["inventory", "--output", "json"]);
  expect([status, Object.keys(JSON.parse(stdout))]).toEqual([1, ["b"]]);
  expect(stderr.match(/error\[/g)).toHaveLength(1);
  expect(stderr).toContain("left out: a, c");
});

test("inventory ends quietly on a closed pipe", () => {
  const script = 'set -o pipefail; "$0" "$1" inventory | head -c 3';
  const { status, stdout, stderr } = spawnSync("bash", ["-c", script, process.execPath, CLI], {
    cwd: makeTree(fleet(100)),
    encoding: "utf8",
  });
  expect({ status, stdout, stderr }).toEqual({ status: 0, stdout: "n0:", stderr: "" });
});

test.each([
  ["", true],
  ["1", false],
])("on a terminal there is progress, and with NO_COLOR=%j colour is %s", (noColour, coloured) => {
  const root = makeTree({ ...fleet(2), "nodes/w.yml": "classes: [a]", "classes/a.yml": "classes: [a]" });
  const onTerminal = ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", process.execPath, CLI, "inventory"];
  const env = { ...process.env, NO_COLOR: noColour, TERM: "xterm" };
  const { stdout } = spawnSync(process.env.PYTHON ?? "python3", onTerminal, { cwd: root, env, encoding: "utf8" });
  expect(stdout).toContain("resolving 0/3");
  expect(stdout.includes("\x1b[33m")).toBe(coloured);
});

test.each([[[]], [["resolve"]], [["resolve", "n", "--class", "a"]], [["top", "n", "--output", "xml"]], [["nope"]]])(
  "the wrong call %j has exit status 2",
  (args) => expect(run(makeTree({}), args)).toMatchObject({ status: 2, stdout: "" }),
);

test("all independent faults of a node are reported in one run, and none that follows from another", () => {
  const root = makeTree({
    "nodes/n.yml":
      "classes: [a, b]\npillars:\n  x: ${x2}\n  x2: ${x}\n  y: ${x:deeper}\n  z: ${from_a}\n  t: a${m}\n  m: {}",
    "classes/a.yml": "pillars: {from_a: 1",
    "classes/b.yml": "states: one",
  });
  const codes = Array.from(run(root, ["resolve", "n"]).stderr.matchAll(/^\w+\[(.*?)\]/gm), ([, code]) => code);
  expect(codes).toEqual(["yaml-syntax", "invalid-document", "reference-cycle", "reference-type"]);
});

test("a file's text cannot steer the terminal", () => {
  const { stderr } = run(makeTree({ "nodes/n.yml": 'classes: ["\\e[2J"]\n' }), ["resolve", "n"]);
  expect(stderr).toContain("\\u001b[2J");
  expect(stderr).not.toContain("\x1b");
});

test("a template reads beside a linked folder of classes, but not through a link out of the tree", () => {
  const outside = tempFolder();
  writeFiles(outside, {
    "secret.txt": "private",
    "shelf/a.yml": "pillars: {k: {% include 'part.txt' %} }",
    "shelf/part.txt": "beside",
  });
  const root = makeTree({ "nodes/n.yml": "classes: [vendor.a]" });
  symlinkSync(join(outside, "shelf"), join(root, "classes/vendor"));
  expect(run(root, ["resolve", "n", "--key", "k"]).stdout).toBe("beside\n");
  mkdirSync(join(root, "data"));
  symlinkSync(join(outside, "secret.txt"), join(root, "data/leak.txt"));
  for (const path of [
    "data/leak.txt",
    "classes/vendor/../secret.txt",
    join(outside, "secret.txt"),
    "../../../../../../etc/passwd",
  ]) {
    writeFiles(root, { "nodes/n.yml": `pillars: {k: "{% include '${path}' %}"}` });
    expect(run(root, ["resolve", "n"]), path).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining("error[template]"),
    });
  }
});
