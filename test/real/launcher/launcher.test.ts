import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { PROJECT } from "../../support/python.js";
import { CLI, makeTree, tempFolder } from "../../support/trees.js";

const SECRET = "correct-horse-battery";
const ANSWER = { status: 0, stdout: `password: ${SECRET}\n`, stderr: "" };

/** A copy of dist/, far from any node_modules. */
function install() {
  const dist = join(tempFolder(), "dist");
  fs.cpSync(dirname(CLI), dist, { recursive: true, filter: (path) => !/\.map$|types$/.test(path) });
  return dist;
}

function run(dist, home, args, nodeFlags = []) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [...nodeFlags, join(dist, "cli.js"), ...args], {
    env: { HOME: home, PATH: process.env.PATH },
    encoding: "utf8",
  });
  return { status, stdout, stderr };
}

describe("the code cache", () => {
  function primed() {
    const [dist, home] = [install(), tempFolder()];
    const root = makeTree({ "nodes/n.yml": `pillars: {password: ${SECRET}}` });
    const resolve = () => {
      const result = run(dist, home, ["resolve", "n", "--root", root]);
      return { ...result, stdout: result.stdout.replace(/^__saltclass__:\n( .*\n)*/m, "") };
    };
    expect(resolve()).toEqual(ANSWER);
    return { dist, home, resolve, cache: join(home, ".cache/pillarclass/cli-resolve-pillarclass.cjs.v8") };
  }

  test("is private, holds nothing of the tree, and is used as it is by the next run", () => {
    const { resolve, cache } = primed();
    const { ino, mode } = fs.statSync(cache);
    expect(mode & 0o777).toBe(0o600);
    expect(fs.readFileSync(cache).includes(SECRET)).toBe(false);
    expect(resolve()).toEqual(ANSWER);
    expect(fs.statSync(cache).ino).toBe(ino);
  });

  test("is replaced if it is damaged, cut short, open to others or no file", () => {
    const { resolve, cache } = primed();
    const good = fs.readFileSync(cache);
    for (const spoil of [
      () => fs.writeFileSync(cache, Buffer.from(good).fill(7, 5000, 50_000)),
      () => fs.truncateSync(cache, 5000),
      () => fs.chmodSync(cache, 0o666),
      () => execFileSync("sh", ["-c", 'rm "$0" && mkfifo "$0"', cache]),
    ]) {
      spoil();
      const spoiled = fs.statSync(cache).ino;
      expect(resolve()).toEqual(ANSWER);
      expect(fs.statSync(cache).ino).not.toBe(spoiled);
    }
  });

  test("is not used for a bundle that has changed, even to one of the same length", () => {
    const [dist, home] = [install(), tempFolder()];
    expect(run(dist, home, ["--help"]).stdout).toContain("Resolves nodes");
    const bundle = join(dist, "pillarclass.cjs");
    fs.writeFileSync(bundle, fs.readFileSync(bundle, "utf8").replace("Resolves nodes", "RESOLVES NODES"));
    expect(run(dist, home, ["--help"]).stdout).toContain("RESOLVES NODES");
  });

  test.each(["", "/dev/null", "/no/such/home"])("is done without when HOME is %j", (home) => {
    expect(run(dirname(CLI), home, ["--version"])).toMatchObject({ status: 0, stderr: "" });
    expect(fs.existsSync("/no/such")).toBe(false);
  });
});

test("dist/ needs no node_modules for schemas, pictures, uncommon YAML or Salt's filters", () => {
  const [dist, home] = [install(), tempFolder()];
  const root = makeTree({
    "nodes/n.yml": [
      "schema: {properties: {ip: {type: string, format: ipv4}}}",
      "pillars:",
      "  ip: !!str {{ {'a': '192.0.2.1'} | json_query('a') | ipv4 }}",
    ].join("\n"),
  });
  expect(run(dist, home, ["resolve", "n", "--root", root, "--key", "ip"])).toEqual({
    status: 0,
    stdout: "192.0.2.1\n",
    stderr: "",
  });
  expect(run(dist, home, ["graph", "--root", PROJECT, "--output", "svg"]).stdout).toContain("<svg");
});

test("an old Node gets one line that says what is needed", () => {
  const folder = makeTree({ "old.cjs": 'Object.defineProperty(process.versions, "node", { value: "18.18.2" });' });
  const { status, stderr } = run(dirname(CLI), folder, ["--version"], ["--require", join(folder, "old.cjs")]);
  expect(status).toBe(1);
  expect(stderr).toMatch(/^error: pillarclass needs Node 18\.19 or later, and .*\n$/);
});
