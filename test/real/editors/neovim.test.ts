import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { PROJECT } from "../../support/python.js";
import { condaPrograms } from "../../support/tools.js";
import { CLI, makeTree, run, tempFolder, writeFiles } from "../../support/trees.js";

let nvim: string;

beforeAll(() => {
  nvim = join(condaPrograms("neovim", ["nvim"]), "nvim");
});

test("Neovim, with the manual's lines, shows values and faults, mends one, and renames a key and a class", () => {
  const root = makeTree({
    "pillarclass.yml": "file_roots: {base: [states]}\n",
    "classes/db.yml": "pillars:\n  db:\n    port: 5432\n    host: db1\n",
    "classes/app.yml": "classes: [db]\r\nstates: [app]\r\npillars:\r\n  url: 😀 é ${db:port} # kept\r\n",
    "nodes/a.yml": "classes: [app]\n",
    "nodes/b.yml": "classes: [app]\npillars:\n  db: {port: 6432}\n",
    "states/app.sls": "/etc/app:\n  file.managed:\n    - contents: port {{ pillar.db.port }}\n",
  });
  const home = tempFolder();
  const [, lines] = /^```lua\n(.*?)^```$/ms.exec(readFileSync(join(PROJECT, "docs/editors.md"), "utf8"));
  writeFiles(home, { ".config/nvim/init.lua": lines });
  symlinkSync(CLI, join(home, "pillarclass"));
  const env = { HOME: home, PATH: home + delimiter + process.env.PATH, SEEN: join(home, "seen.json") };
  const script = join(PROJECT, "test/real/editors/neovim.lua");
  const { status, stderr } = spawnSync(nvim, ["--headless", "-S", script], {
    cwd: root,
    env,
    encoding: "utf8",
    timeout: 110_000,
  });
  expect(status, stderr).toBe(0);

  const seen = JSON.parse(readFileSync(env.SEEN, "utf8"));
  expect({ ...seen, references: seen.references?.sort() }, stderr).toEqual({
    hover: expect.stringMatching(/5432.*6432/s),
    completions: expect.arrayContaining(["port", "host"]),
    diagnostic: { code: "unresolved-reference", marked: "${db:prot}" },
    references: ["classes/app.yml:4", "classes/db.yml:3", "nodes/b.yml:3", "states/app.sls:3"],
    definition: "classes/app.yml:1",
  });
  const read = (file) => readFileSync(join(root, file), "utf8");
  expect(existsSync(join(root, "classes/app.yml"))).toBe(false);
  expect(read("classes/roles/shop.yml")).toBe(
    "classes: [db]\r\nstates: [app]\r\npillars:\r\n  url: 😀 é ${db:listen} # kept\r\n",
  );
  expect(read("nodes/b.yml")).toBe("classes: [roles.shop]\npillars:\n  db: {listen: 6432}\n");
  expect(run(root, ["highstate", "b", "--file", "/etc/app"]).stdout).toBe("port 6432\n");
});
