import { expect, test } from "vitest";
import { toPlain } from "../../../src/base/values/plain.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { plainTree, writeFiles } from "../../support/trees.js";
import { brief, diagnosticsFor, top } from "./support.js";

const SITE = {
  "pillar/top.sls": top("a"),
  "pillar/a.sls": `host: {{ salt['slsutil.renderer']('/srv/pillar/hosts/n.sls') | tojson }}
others: {{ [salt['file.file_exists']('/srv/pillar/gone'), salt['file.directory_exists']('/srv/pillar/')] }}
`,
  "pillar/hosts/n.sls": "port: 1\n",
};
const settings = (paths) => ({ "pillarclass.yml": `pillar_roots: {base: [pillar]}\nmaster_paths: ${paths}\n` });

test("a path of the master leads into the tree, and an edit there shows", () => {
  const root = plainTree({ ...SITE, ...settings("{/srv: gone, /srv/pillar/: pillar}") });
  const workspace = openWorkspace({ root });
  const pillar = () => toPlain(workspace.request().resolve("n").pillars);
  expect(pillar()).toEqual({ host: { port: 1 }, others: [false, true] });
  writeFiles(root, { "pillar/hosts/n.sls": "port: 22\n" });
  expect(pillar()).toMatchObject({ host: { port: 22 } });
});

test.each(["{}", "{/srv/pill: pillar}", "{/srv/pillar: ..}"])("with %s, the call is left to Salt", (paths) => {
  const diagnostics = diagnosticsFor({ ...SITE, ...settings(paths) });
  expect(diagnostics.map(brief)).toEqual(["error salt-function pillar/a.sls:1"]);
  expect(diagnostics[0].help).toContain("master_paths");
});

test.each(["[pillar]", "{pillar: /srv/pillar}", "{/srv/pillar: [pillar]}"])("%s is refused", (paths) => {
  expect(diagnosticsFor({ ...SITE, ...settings(paths) }).map(brief)).toEqual([
    "error invalid-config pillarclass.yml:2",
  ]);
});
