import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { PROJECT } from "../../support/python.js";
import { run } from "../../support/trees.js";
import { acceptMinions } from "./record-support.js";
import { BIN, execute, Site } from "./support/site.js";

function siteWith(tree, files) {
  const site = new Site(tree, files);
  onTestFinished(() => site.close());
  return site;
}

test("with a recording, a tree gives what the master would: its options, later ext_pillars and other renderers", async () => {
  const site = siteWith(
    {},
    {
      "plain/top.sls": "base: {'*': [a, b], web: [{match: nodegroup}, script]}",
      "plain/a.sls": "list: [{{ grains.os }}]\nport: 80\nsum: {{ salt['test.echo']('e') }}",
      "plain/b.sls": "list: [2]",
      "plain/script.sls": "#!py\ndef run():\n    return {'token_ttl': __grains__['os'].upper()}",
      "later.json": '{"rack": 7, "password": "hunter2"}',
      "own/pillar/whole.py": "def ext_pillar(minion_id, pillar):\n    pillar['added'] = 1\n    return pillar",
    },
  );
  await site.configureMaster({
    pillar_merge_lists: true,
    nodegroups: { web: "web*" },
    module_dirs: [join(site.dir, "own")],
    ext_pillar: [
      { pillarclass: { path: join(site.dir, "plain") } },
      { cmd_json: `cat ${site.dir}/later.json` },
      { whole: {} },
    ],
  });
  await site.install(site.master);
  await acceptMinions(site, { web1: { os: "Debian" } });
  expect(await site.cli("salt", "record", "--config-dir", site.master)).toMatchObject({ status: 0, stderr: "" });
  expect(JSON.parse(site.read("recorded/later-pillar.json"))).toEqual({
    web1: { rack: 7, password: "(hidden)", added: 1 },
  });
  expect(readdirSync(join(site.dir, "recorded"))).not.toContain("state-answers.yml");

  site.write({ "plain/a.sls": site.read("plain/a.sls").replace("80", "81") });
  const { stdout, stderr } = await site.cli(
    ..."resolve web1 --merged --root plain --recorded recorded -o json".split(" "),
  );
  expect(JSON.parse(stdout || "null"), stderr).toEqual({
    ...{ list: ["Debian", 2], port: 81, sum: "e", token_ttl: "DEBIAN" },
    ...{ rack: 7, password: "(hidden)", added: 1 },
  });
});

test("a recording that 0.1.0 wrote still opens", () => {
  const args = ["resolve", "web1", "--merged", "--root", "tree", "--recorded", ".", "-o", "json"];
  const { stdout, stderr } = run(join(PROJECT, "test/stored/recording"), args);
  expect(JSON.parse(stdout || "null"), stderr).toMatchObject({ os: "Debian", echo: "hello", site: "ams", from: "ams" });
});

test("the calls of states are made on the minion, only with --states, and only those that its highstate makes", async () => {
  const site = siteWith({ "nodes/web1.yml": "states: [app]\npillars: {where: {{ salt['config.option']('id') }} }" });
  const log = join(site.dir, "out/log");
  const note = (word) => `salt['cmd.run']('echo ${word} | tee -a ${log}', python_shell=True)`;
  site.write({
    "states/app.sls": `{% if ${note("first")} != 'first' %}{{ ${note("never")} }}{% endif %}
/etc/app:
  file.managed:
    - source: salt://app.conf
    - template: jinja`,
    "states/app.conf": `{{ ${note("second")} }} {{ salt['config.get']('rack') }} {{ salt['test.arg'](1, a='0644').kwargs.a }}\n`,
  });
  await site.configureMaster();
  await site.install(site.master, "--path", site.tree);
  await site.startMaster();
  site.start("salt-minion", site.configureMinion("web1", { rack: "r7" }));
  const ping = () => execute(join(BIN, "salt"), ["-c", site.master, "web1", "test.ping", "-t", "3"]);
  await vi.waitUntil(async () => (await ping()).stdout.includes("True"), { timeout: 100_000, interval: 500 });

  const record = (...args) => site.cli("salt", "record", "--config-dir", site.master, ...args);
  expect([(await record()).status, site.has("out/log")]).toEqual([0, false]);
  const recorded = await record("--states");
  expect(recorded.status, recorded.stderr).toBe(0);
  expect(site.read("out/log")).toBe("first\nsecond\n");
  const args = "highstate web1 --file /etc/app --root tree --states states --recorded recorded".split(" ");
  expect(await site.cli(...args)).toMatchObject({ stdout: "second r7 0644\n" });

  await acceptMinions(site, { web2: { os: "Debian" } });
  site.write({ "tree/nodes/web2.yml": "states: [app]" });
  expect(await record("web2", "--states")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("did not answer"),
  });
}, 240_000);
