import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { PROJECT } from "../../support/python.js";
import { writeFiles } from "../../support/trees.js";
import { execute, IS_3006, PYTHON, Site } from "../salt/support/site.js";
import { OLD_COMMIT, oldRelease } from "./old-release.js";

// `toMatchObject` lets today's objects have more fields, at any depth. Lists must keep their length.

let old: string;
let edited: Site;

function siteWithOldTree() {
  const site = new Site({});
  for (const part of ["classes", "nodes"]) cpSync(join(old, part), join(site.tree, part), { recursive: true });
  return site;
}

/** The old example tree in git, with one edit of each kind. `broken/` beside it also has an error and a warning. */
beforeAll(() => {
  old = oldRelease();
  edited = siteWithOldTree();
  const { tree } = edited;
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"]]) {
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@a", ...args], { cwd: tree, stdio: "ignore" });
  }
  appendFileSync(join(tree, "classes/base/ntp.yml"), "      - 2.pool.ntp.org\n");
  appendFileSync(join(tree, "classes/roles/db.yml"), "    password: hunter2\n");
  rmSync(join(tree, "nodes/ams/web02.ams.yml"));
  writeFiles(tree, { "nodes/web03.ams.yml": "classes: [roles.web, sites.ams]" });
  cpSync(tree, join(edited.dir, "broken"), { recursive: true });
  edited.write({
    "broken/nodes/typo.yml": "classes: [roles.wbe]",
    "broken/nodes/fra/db01.fra.yml": "pillars: {a: [}",
    "grains.json": '{"num_cpus": 8}',
  });
});

afterAll(() => edited.close());

/** Runs a script of the old release and of today's. `args` is given each one's folder. */
async function thenAndNow(args) {
  const run = (folder) => execute(process.execPath, args(folder), { cwd: edited.tree });
  const [then, now] = await Promise.all([run(old), run(PROJECT)]);
  expect(now.status, now.stderr).toBe(then.status);
  return [then, now];
}

function command(program, line) {
  return thenAndNow((folder) => [join(folder, "dist", program), ...line.split(" ")]);
}

test.each([
  "inventory",
  "inventory web* --grains ../grains.json",
  "resolve db01.ams",
  "resolve --class sites.ams roles.web",
  "top db01.fra",
  "nodes --class roles.* --where site:name=ams",
])(`%s prints the same JSON as in ${OLD_COMMIT}`, async (line) => {
  const [then, now] = await command("cli.js", `${line} --output json`);
  expect(then.status).toBe(0);
  expect(now.stdout).toBe(then.stdout);
});

test.each([
  "explain db01.ams",
  "explain db01.fra backup",
  "diff --exit-code",
  "diff HEAD ../broken --hide none",
  "check",
  "check --root ../broken",
  "graph",
])("the JSON of %s has only gained fields", async (line) => {
  const [then, now] = await command("cli.js", `${line} --output json`);
  expect(JSON.parse(now.stdout)).toMatchObject(JSON.parse(then.stdout));
});

test.each(["--list", "--host db01.ams"])("pillarclass-ansible %s gives the same", async (line) => {
  const [then, now] = await command("ansible.js", line);
  expect(JSON.parse(now.stdout)).toEqual(JSON.parse(then.stdout));
});

test("the library's calls give the same data, and its reports have only gained fields", async () => {
  const script = join(PROJECT, "test/real/compatibility/library-calls.mjs");
  const outputs = await thenAndNow((folder) => [script, join(folder, "dist/index.js")]);
  const [then, now] = outputs.map(({ stdout }) => JSON.parse(stdout));
  expect(now.exact).toEqual(then.exact);
  expect(now.mayGrow).toMatchObject(then.mayGrow);
});

test.each(["pillarclass", "saltclass"])("an old drop-in for %s stanzas works after an upgrade", async (name) => {
  const site = siteWithOldTree();
  onTestFinished(() => site.close());
  const installPackage = (from) => {
    rmSync(join(site.dir, "package/dist"), { recursive: true });
    cpSync(join(from, "dist"), join(site.dir, "package/dist"), { recursive: true });
  };
  const stanza = { path: site.tree };
  const isOurName = name === "pillarclass";
  const stanzas = isOurName ? {} : { ext_pillar: [{ [name]: [stanza] }], master_tops: { [name]: stanza } };
  const config = site.configureMinion("db01.ams", { file_client: "local", ...stanzas });
  const doctor = ["salt", "doctor", "--masterless", "--config-dir", config, "--python", PYTHON];

  installPackage(old);
  symlinkSync(join(old, "node_modules"), join(site.dir, "package/node_modules"));
  await site.install(config, "--masterless", ...(isOurName ? ["--path", site.tree] : ["--as", name]));
  const then = await site.pillar("db01.ams");
  expect(then.value.postgres?.port, then.text).toBe(6432);

  installPackage(PROJECT);
  rmSync(join(site.dir, "package/node_modules"));
  expect((await site.pillar("db01.ams")).text).toBe(then.text);
  // Masterless Salt 3006 never calls master_tops.
  const top = IS_3006 ? {} : { base: then.value.__saltclass__.states };
  expect((await site.call("db01.ams", "state.show_top")).value).toEqual(top);
  expect(await site.cli(...doctor)).toMatchObject({ status: 0 });
  await site.install(config, "--masterless");
  expect((await site.pillar("db01.ams")).text).toBe(then.text);
});
