import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../../support/python.js";
import { run, tempFolder, writeFiles } from "../../support/trees.js";
import { example } from "./support/manual.js";
import { execute, PYTHON } from "./support/site.js";

const MODULES = join(PROJECT, "dist", "salt");

function configFolder(files = {}) {
  const folder = tempFolder();
  writeFiles(folder, {
    ...files,
    master: `id: master\ninterface: 127.0.0.1\nroot_dir: ${folder}\n${files.master ?? ""}`,
  });
  const file = join(folder, "master.d/pillarclass.conf");
  const install = (...args) => run(folder, ["salt", "install", "--config-dir", folder, ...args]);
  return { folder, file, install };
}

/** As Salt reads the folder. */
async function inForce(folder) {
  const script = `
import json, sys, salt.config
opts = salt.config.master_config(sys.argv[1])
print(json.dumps({key: opts[key] for key in ("module_dirs", "ext_pillar", "master_tops", "pillarclass_node")}))`;
  const { stdout, stderr } = await execute(PYTHON, ["-c", script, join(folder, "master")]);
  expect(stdout, stderr).toMatch(/^\{/);
  return JSON.parse(stdout);
}

test("the main file's entries stay in force, gpg stays after us, and the copy is no more readable", async () => {
  const { folder, file, install } = configFolder({
    master: "module_dirs: [/opt/own]\next_pillar:\n- stack: [a.cfg]\n- gpg: {}\nmaster_tops: {other: {mode: '0644'}}",
  });
  chmodSync(join(folder, "master"), 0o640);
  const path = join(folder, "a tree: #1");
  expect(install("--path", "a tree: #1").stderr).toContain(`there is no ${path} yet`);
  expect(await inForce(folder)).toEqual({
    pillarclass_node: process.execPath,
    module_dirs: ["/opt/own", MODULES],
    ext_pillar: [{ stack: ["a.cfg"] }, { pillarclass: [{ path }] }, { gpg: {} }],
    master_tops: { other: { mode: "0644" }, pillarclass: { path } },
  });
  expect(statSync(file).mode & 0o777).toBe(0o640);
});

test("entries that another drop-in already hides are not revived, and its own are not repeated", async () => {
  const { folder, install } = configFolder({
    master: "module_dirs: [/hidden]\next_pillar: [{hidden: {}}]",
    "master.d/a.conf": "module_dirs: [/opt/own]\next_pillar: [{stack: [a.cfg]}]",
  });
  install("--path", "/srv/tree");
  expect(await inForce(folder)).toMatchObject({
    module_dirs: ["/opt/own", MODULES],
    ext_pillar: [{ stack: ["a.cfg"] }, { pillarclass: [{ path: "/srv/tree" }] }],
  });
});

test("a second run changes nothing, even without the options, and --uninstall undoes it", () => {
  const { folder, file, install } = configFolder();
  install("--path", "/srv/tree", "--as", "saltclass");
  const written = readFileSync(file, "utf8");
  expect(install("--path", "/srv/tree", "--as", "saltclass").stdout).toContain("is up to date");
  expect(install().stdout).toContain("is up to date");
  expect(readFileSync(file, "utf8")).toBe(written);
  expect(install("--uninstall")).toMatchObject({ status: 0, stderr: "" });
  expect(readdirSync(folder, { recursive: true }).sort()).toEqual(["master", "master.d"]);
  expect(install("--uninstall")).toMatchObject({ status: 0, stdout: `There is no ${file}\n` });
});

test("a stanza for the same tree is not added again, and is named when it loses its module", () => {
  const { file, install } = configFolder({ master: "ext_pillar: [{saltclass: [{path: /srv/tree/}]}]" });
  expect(install().stderr).toContain("which only --as saltclass hands to pillarclass");
  install("--as", "saltclass", "--path", "/srv/tree", "--force");
  expect(readFileSync(file, "utf8")).toContain("master_tops");
  expect(readFileSync(file, "utf8")).not.toContain("ext_pillar");
  expect(install("--uninstall").stderr).toContain("still has a saltclass stanza in ext_pillar");
});

test.each([
  [{ master: "ext_pillar: [{pillarclass: {path: /srv/other}}]" }, /already names another tree[\s\S]*master:4:/],
  [
    { master: "include: extra/*", "extra/a": "\nmodule_dirs: []" },
    /an included file sets module_dirs[\s\S]*extra\/a:2:/,
  ],
  [{ master: "default_include: other.d/*" }, /default_include must be master\.d/],
  [{ "master.d/a.conf": "a: b: c" }, /error\[yaml-syntax\][\s\S]*a\.conf:1:/],
])("%j is refused, and nothing is written", (files, message) => {
  const { file, install } = configFolder(files);
  expect(install("--path", "/srv/tree")).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  expect(existsSync(file)).toBe(false);
});

test("someone's own pillarclass.conf is neither replaced nor removed", () => {
  const { file, install } = configFolder({ "master.d/pillarclass.conf": "mine: 1" });
  for (const result of [install(), install("--uninstall")]) {
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("did not write this file") });
  }
  expect(readFileSync(file, "utf8")).toBe("mine: 1");
});

test("the manual's command writes the manual's git stanza", async () => {
  const written = configFolder();
  const url = "ssh://git@git.example.com/ops/pillar.git";
  written.install("--git", url, "--branch", "__env__", "--environments", "base,staging,feature-*");
  const shown = configFolder({ master: example("environments.md", "ext_pillar:\n  - pillarclass:\n      - &tree") });
  shown.install();
  const [ours, manual] = await Promise.all([inForce(written.folder), inForce(shown.folder)]);
  expect(ours).toEqual(manual);
  expect(ours.master_tops.pillarclass.git).toBe(url);
});

test("a token in a URL is neither printed nor left readable, and a new source replaces the old one's options", () => {
  const { file, install } = configFolder();
  const { stdout, stderr } = install(
    "--git",
    "https://me:hunter2@127.0.0.1/a.git",
    "--branch",
    "v1",
    "--fallback",
    "x",
  );
  expect(stdout + stderr).not.toContain("hunter2");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(install("--path", "/srv/tree").status).toBe(0);
  expect(readFileSync(file, "utf8")).toContain("fallback: x");
  expect(readFileSync(file, "utf8")).not.toMatch(/hunter2|branch/);
  expect(install("--git", "/srv/a.git", "--branch", "__env__").stderr).toContain("needs --environments");
  expect(install("--branch", "v1").stderr).toContain("--branch needs --git");
});

test.each([
  [{ master: "module_dirs: [\n/opt/own,\n]\nkey: !!binary aGk=" }],
  [{ master: "default_include: [./master.d/*, other.d/*]", "other.d/a": "module_dirs: [/opt/own]" }],
  [{ master: "module_dirs: [/opt/own]", "master.d/a.conf": "false" }],
])("%j is read as Salt reads it", async (files) => {
  const { folder, install } = configFolder(files);
  expect(install("--python", PYTHON)).toMatchObject({ status: 0 });
  expect((await inForce(folder)).module_dirs.sort()).toEqual(["/opt/own", MODULES].sort());
});

test("a wrong call is refused", () => {
  const { folder, install } = configFolder();
  expect(install("--as", "hiera").status).toBe(2);
  expect(install("--uninstall", "--path", "x").status).toBe(2);
  expect(install("--config-dir", join(folder, "typo")).stderr).toContain("there is no folder");
});

test("the next command that it suggests is for the same Salt", () => {
  const { folder, install } = configFolder();
  expect(install("--python", "my python").stdout).toContain(
    `salt doctor --config-dir ${folder} --python 'my python'\``,
  );
});

test("a drop-in that 0.1.0 wrote keeps its options when it is written again", async () => {
  const { folder, file, install } = configFolder();
  cpSync(join(PROJECT, "test/stored/pillarclass.conf"), file);
  const before = await inForce(folder);
  expect(install()).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("answers the stanzas named saltclass"),
  });
  const { ext_pillar, master_tops } = await inForce(folder);
  expect(before).toMatchObject({ ext_pillar, master_tops });
  expect(master_tops.pillarclass).toMatchObject({ branch: "__env__", environments: ["base", "feature-*"] });
  expect(existsSync(join(folder, "master.pillarclass-guard/pillar/saltclass.py"))).toBe(true);
});
