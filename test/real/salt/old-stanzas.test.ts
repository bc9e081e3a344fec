import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { venv } from "../../support/python.js";
import { execute, Site } from "./support/site.js";

describe("install --as saltclass", () => {
  let site: Site;
  beforeAll(async () => {
    site = new Site({
      "classes/one.yml": "states: [first]\npillars: {packages: [a, b]}",
      "classes/two.yml": "states: [second]\npillars: {packages: [c, d]}",
      "nodes/web.yml": "classes: [one, two]",
    });
    await site.configureMaster({
      ext_pillar: [{ saltclass: [{ path: site.tree }] }],
      master_tops: { saltclass: { path: site.tree } },
    });
    site.configureMinion("web");
  });
  afterAll(() => site.close());

  test("the untouched stanzas work, and two lists of two give four", async () => {
    const stanzas = site.read("master/master");
    const before = await site.cli("salt", "doctor", "--config-dir", site.master);
    expect(before.stdout).toMatch(
      /error +master_tops +saltclass is answered by .*, which is not ours: .*--as saltclass/,
    );
    expect(before.status).toBe(1);

    await site.install(site.master, "--as", "saltclass");
    await site.startMaster();
    expect((await site.pillar("web")).value.packages).toEqual(["a", "b", "c", "d"]);
    // The built-in would give the environment as "".
    expect((await site.call("web", "state.show_top")).value).toEqual({ base: ["first", "second"] });
    expect(site.read("master/master")).toBe(stanzas);
  });
});

describe("install --as reclass", () => {
  let site: Site;
  let stanza = {};
  beforeAll(async () => {
    site = new Site({
      "classes/common.yml": "applications: [ssh]\nparameters: {ports: [22], mode: 0644, raw: '{{ kept }}'}",
      "classes/web.yml":
        "classes: [absent]\napplications: [nginx]\nparameters: {ports: [22, 80], url: 'http://${name}'}",
      "hosts/web.yml": "classes: [web]\nenvironment: base\nparameters: {name: '${_reclass_:name:short}'}",
    });
    stanza = {
      storage_type: "yaml_fs",
      inventory_base_uri: site.tree,
      nodes_uri: "hosts",
      class_mappings: ["* common"],
      ignore_class_notfound: true,
    };
    const options = { ...stanza, reclass_source_path: join(site.dir, "unused") };
    await site.configureMaster({ ext_pillar: [{ reclass: options }], master_tops: { reclass: options } });
    for (const id of ["web", "stranger"]) site.configureMinion(id);
    await site.install(site.master, "--as", "reclass");
    await site.startMaster();
  });
  afterAll(() => site.close());

  test("the untouched stanzas give what reclass's own adapter gives", async () => {
    const script = `
import json, sys
from reclass.adapters.salt import ext_pillar, top
stanza = json.load(sys.stdin)
print(json.dumps([ext_pillar("web", {}, **stanza), top("web", **stanza)]))`;
    const peer = await execute(join(venv("reclass"), "python"), ["-c", script], { input: JSON.stringify(stanza) });
    expect(peer.status, peer.stderr).toBe(0);
    const [pillar, top] = JSON.parse(peer.stdout);
    expect(pillar).toMatchObject({ ports: [22, 22, 80], mode: 420, url: "http://web" });
    const { value } = await site.pillar("web");
    expect(value).toMatchObject(pillar);
    expect(Object.keys(value).sort()).toEqual(Object.keys(pillar).sort());
    expect((await site.call("web", "state.show_top")).value).toEqual(top);
  });

  test("a minion with no node is an error, as in reclass", async () => {
    expect((await site.pillar("stranger")).value._errors.join()).toContain("error[node-not-found]");
  });
});
