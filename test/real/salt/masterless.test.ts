import { statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { example } from "./support/manual.js";
import { IS_3006, Site } from "./support/site.js";
import { dropPrivileges } from "./support/unprivileged.js";

const TREE = {
  "classes/one.yml": "states: [both]\npillars: {packages: [a, b], greeting: 'hi $<name>', hosts: ['$<name>']}",
  "classes/two.yml": "pillars: {packages: [c, d]}",
  "nodes/solo.yml": "classes: [one, two]\npillars: {name: solo}",
};

// The manual's top.sls, for the Salt that never calls master_tops without a master.
const TOP_FROM_PILLAR = example("salt.md", "{% set node");

describe("masterless, unprivileged, and configured only in minion.d", () => {
  let site: Site;
  const configure = (settings) => {
    site.configureMinion("solo", { file_client: "local", ...settings }, "minion.d/site.conf");
    site.handOver?.();
  };

  beforeAll(async () => {
    site = new Site(TREE, {
      "pillar/top.sls": "base: {'*': [hello]}",
      "pillar/hello.sls": "hello: world\npackages: [a, z]",
      ...(IS_3006 ? { "states/top.sls": TOP_FROM_PILLAR } : {}),
    });
    const contents = "{{ pillar.hello }}, {{ pillar.greeting }}";
    site.write({ "states/both.sls": `${site.dir}/out/both:\n  file.managed:\n    - contents: ${contents}` });
    dropPrivileges(site);
    configure({});
    await site.install(join(site.dir, "solo"), "--masterless", "--path", site.tree);
  });
  afterAll(() => site.close());

  test("a state writes a file from Salt's pillar and ours", async () => {
    const { status, text } = await site.call("solo", "state.apply");
    expect(status, text).toBe(0);
    expect(site.read("out/both")).toBe("world, hi solo\n");
    expect(statSync(join(site.dir, "out/both")).uid).not.toBe(0);
    expect(site.has("solo/minion")).toBe(false);
    await expect.poll(() => site.engines(), { timeout: 10_000 }).toEqual([]);
  });

  test.each([
    [{}, ["a", "b", "c", "d"]],
    [{ ext_pillar_first: true }, ["a", "z"]],
    [{ pillar_merge_lists: true }, ["a", "z", "b", "c", "d"]],
    [{ ext_pillar_first: true, pillar_merge_lists: true }, ["a", "b", "c", "d", "z"]],
  ])("with %j, both arrive and nothing is doubled", async (settings, packages) => {
    configure(settings);
    const { value } = await site.pillar("solo");
    expect(value).toEqual({
      __saltclass__: { states: ["both"], classes: ["one", "two"], environment: "base", nodename: "solo" },
      hello: "world",
      greeting: "hi solo",
      name: "solo",
      hosts: ["solo"],
      packages,
    });
  });
});
