import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { acceptMinions } from "./record-support.js";
import { ENV, IS_3006, Site } from "./support/site.js";

let site: Site;
beforeEach(async () => {
  site = new Site({
    "nodes/a.yml": "states: [one, two]\npillars: {password: hunter2}",
  });
  await site.configureMaster();
});
afterEach(() => site.close());

async function doctor(...args) {
  const { status, stdout, stderr } = await site.cli(
    "salt",
    "doctor",
    "--config-dir",
    site.master,
    "-o",
    "json",
    ...args,
  );
  expect(stdout, stderr).toMatch(/^\[/);
  expect(stdout).not.toContain("hunter2");
  return { status, lines: JSON.parse(stdout).map((finding) => Object.values(finding).join(" ")) };
}

const line = (pattern) => expect.stringMatching(pattern);

test("it names the files that answer, the Node, and what a minion gets", async () => {
  await site.install(site.master, "--path", site.tree);
  expect(await doctor()).toEqual({
    status: 0,
    lines: [
      line(/^ok salt 300\d\.\d+ on /),
      `ok ext_pillar pillarclass is answered by ${site.dir}/package/dist/salt/pillar/pillarclass.py`,
      `ok master_tops pillarclass is answered by ${site.dir}/package/dist/salt/tops/pillarclass.py`,
      `ok node ${process.execPath} is ${process.version}`,
      "ok minions the tree serves 1 of them",
      "ok ext_pillar a gets a pillar of 2 keys",
      "ok master_tops a gets 2 states in base",
    ],
  });
});

test("it fails for a node that is broken or unknown", async () => {
  site.write({ "tree/nodes/broken.yml": "pillars:\n  password: hunter2: oops" });
  await site.install(site.master, "--path", site.tree);
  const [broken, unknown] = await Promise.all([doctor("broken"), doctor("nobody")]);
  expect(broken.lines).toContainEqual(line(/^error ext_pillar error\[yaml-syntax\].*nodes\/broken.yml:2:/));
  expect(unknown.lines).toContainEqual(line(/^error ext_pillar error\[node-not-found\]/));
  expect([broken.status, unknown.status]).toEqual([1, 1]);
});

test("it finds a stanza that no module answers", async () => {
  await site.configureMaster({ master_tops: { pillarclass: { path: site.tree } } });
  const { status, lines } = await doctor();
  expect(lines).toContainEqual(line(/^error ext_pillar no stanza calls pillarclass.*install --config-dir /));
  expect(lines).toContainEqual(line(/^error master_tops no module answers pillarclass/));
  const recorded = await site.cli("salt", "record", "--config-dir", site.master);
  expect(recorded).toMatchObject({ status: 1, stderr: expect.stringContaining("answers no ext_pillar stanza") });
  expect(status).toBe(1);
});

test("it finds a missing Node, gpg in the wrong place, and an edit that the drop-in hides", async () => {
  await site.configureMaster({ module_dirs: [join(site.dir, "old")] });
  site.write({ "master/master.d/a.conf": "ext_pillar: [{gpg: {}}]" });
  await site.install(site.master, "--path", site.tree);
  await site.configureMaster({ module_dirs: [join(site.dir, "new")] });
  site.write({ "master/master.d/z.conf": "pillarclass_node: /no/such/node" });
  const { status, lines } = await doctor();
  expect(lines).toContainEqual(line(/^error node \/no\/such\/node does not start/));
  expect(lines).toContainEqual(line(/^warning ext_pillar gpg comes before pillarclass/));
  expect(lines).toContainEqual(line(/^error drop-in .*a\.conf puts gpg first/));
  expect(lines).toContainEqual(line(/^error drop-in its module_dirs is out of date/));
  expect(status).toBe(1);
});

test("it finds Salt's own pillar broken, a stanza that Salt skips, and an environment with no limit", async () => {
  site.write({ "pillar/top.sls": "base: {'*': [secret]}", "pillar/secret.sls": "password: hunter2: oops" });
  await site.configureMaster({ exclude_ext_pillar: ["pillarclass"] });
  site.write({ "master/master.d/a.conf": "ext_pillar: [{nacl: {}}]" });
  await site.install(site.master, "--path", join(site.dir, "__env__"), "--fallback", "tree");
  const { status, lines } = await doctor();
  expect(lines).toContainEqual(line(/^error pillar the pillar of a has an error: Rendering SLS 'secret' failed/));
  expect(lines).toContainEqual(line(/^error ext_pillar exclude_ext_pillar names pillarclass/));
  expect(lines).toContainEqual(line(/^error drop-in .*a\.conf puts nacl first/));
  expect(lines).toContainEqual(line(/^warning ext_pillar a minion can ask for any environment/));
  expect(status).toBe(1);
});

test("an entry point needs no drop-in, and with two copies it says which one answers", async () => {
  cpSync(join(site.dir, "package/dist"), join(site.dir, "python/copy_of_pillarclass"), { recursive: true });
  site.write({
    "python/copy-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: copy\nVersion: 1\n",
    "python/copy-1.dist-info/entry_points.txt": "[salt.loader]\npillarclass = copy_of_pillarclass.salt\n",
  });
  site.options.env = { ...ENV, PYTHONPATH: join(site.dir, "python") };
  const options = { path: site.tree };
  await site.configureMaster({ ext_pillar: [{ pillarclass: options }], master_tops: { pillarclass: options } });
  const alone = await doctor();
  expect(alone.lines).toContainEqual(line(/^ok ext_pillar pillarclass is answered by .*copy_of_pillarclass/));
  expect(alone.lines).toContain("ok master_tops a gets 2 states in base");
  expect(alone.lines).toContainEqual(line(/^warning drop-in there is none/));
  expect(alone.status).toBe(0);

  await site.install(site.master);
  expect((await doctor()).lines).toContain(
    `warning copies ${site.dir}/package/dist/salt answers Salt, and hides ${site.dir}/python/copy_of_pillarclass/salt`,
  );
});

test("it tries a masterless minion as itself", async () => {
  const folder = site.configureMinion("a");
  await site.install(folder, "--masterless", "--path", site.tree);
  const { status, lines } = await doctor("--masterless", "--config-dir", folder);
  expect(lines).toContain("ok ext_pillar a gets a pillar of 2 keys");
  expect(status).toBe(0);
});

test("it says so when there is no such Python", async () => {
  const { status, stderr } = await site.cli(
    "salt",
    "doctor",
    "--config-dir",
    site.master,
    "--python",
    "/no/such/python",
  );
  expect(stderr).toMatch(/\/no\/such\/python could not run Salt[\s\S]*--python/);
  expect(status).toBe(1);
});

test("a site is not switched while minions would fail, and the settings that are printed serve them all", async () => {
  site.write({
    "tree/classes/db.yml": "pillars: {word: '${db:pasword}'}",
    "tree/nodes/web1.yml": "classes: [gone]\npillars: {x: '${missing}'}",
    "tree/nodes/db1.yml": "classes: [db]",
    "tree/nodes/db2.yml": "classes: [db]",
    "tree/nodes/known.yml": "pillars: {os: {{ __grains__['os'] }} }",
    "tree/nodes/never.yml": "pillars: {os: {{ __grains__['os'] }} }",
  });
  const stanza = { path: site.tree };
  await site.configureMaster({ ext_pillar: [{ saltclass: [stanza] }], master_tops: { saltclass: stanza } });
  await acceptMinions(site, { known: { os: "Debian" }, stranger: {} });
  const install = (...args) => site.cli("salt", "install", "--config-dir", site.master, "--as", "saltclass", ...args);
  const { status, stderr } = await install();
  expect([status, site.has("master/master.d")]).toEqual([1, false]);
  expect(stderr).toMatch(/^db1, db2 would fail: error\[unresolved-reference\].*classes\/db.yml:1:\d+$/m);
  expect(stderr).toMatch(/^stranger would fail: error\[node-not-found\]/m);
  expect(stderr).toMatch(/^warning: never may fail, or only lack cached grains/m);
  expect(stderr).not.toMatch(/^known/m);
  const settings = /^rules:.*^node_patterns.*?\n/ms.exec(stderr)[0];
  expect(settings).toBe(
    "rules:\n  class-not-found: warning\n  unresolved-reference: warning\nnode_patterns: {'*': []}\n",
  );

  expect((await install("--force")).status).toBe(0);
  const examined = await doctor();
  expect(examined.lines).toContainEqual(line(/^error minions web1 would fail: error\[class-not-found\]/));
  expect(examined.lines).toContainEqual(expect.stringContaining(settings.trim()));
  expect(examined.status).toBe(1);

  await site.cli("salt", "install", "--config-dir", site.master, "--uninstall");
  site.write({ "tree/pillarclass.yml": settings });
  expect(await install()).toMatchObject({ status: 0 });
});

test("a plain tree that contradicts the master is found", async () => {
  site.write({ "plain/top.sls": "base: {}", "plain/pillarclass.yml": "pillar_merge_lists: true" });
  await site.install(site.master, "--path", join(site.dir, "plain"));
  const { status, lines } = await doctor();
  expect([status, lines]).toEqual([1, expect.arrayContaining([line(/"pillar_merge_lists" differs from the master/)])]);
});

test.each([
  ["pillarclass", []],
  ["reclass", ["--as", "reclass", "--force"]],
])("the guard of %s serves under -m, and stops states when the package is gone", async (name, flags) => {
  site.write({ "states/top.sls": "base: {'*': [one]}", "states/one.sls": "ran: test.succeed_without_changes" });
  site.write({ "tree/nodes/a.yml": name === "reclass" ? "parameters: {x: 1}" : "pillars: {x: 1}" });
  const stanza = name === "reclass" ? { inventory_base_uri: site.tree } : { path: site.tree };
  const ours = { ext_pillar: [{ [name]: stanza }], master_tops: { [name]: stanza } };
  const folder = site.configureMinion("a", { file_client: "local", ...ours });
  await site.install(folder, "--masterless", ...flags);
  const withOwnModules = ["-m", join(site.dir, "out")];
  expect((await site.pillar("a", ...withOwnModules)).value.x).toBe(1);

  renameSync(join(site.dir, "package/dist/salt"), join(site.dir, "package/dist/moved"));
  const { status, text } = await site.call("a", ...withOwnModules, "state.apply");
  expect([status === 0, text]).toEqual([false, expect.stringContaining("pillarclass is gone")]);
  // Masterless 3006 never calls master_tops.
  if (IS_3006) return;
  site.configureMinion("a", { file_client: "local", master_tops: ours.master_tops });
  const topAlone = await site.call("a", "state.apply");
  expect([topAlone.status === 0, topAlone.text]).toEqual([false, expect.stringContaining("pillarclass is gone")]);
});
