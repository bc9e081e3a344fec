import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Editor } from "../../support/editor.js";
import { PROJECT } from "../../support/python.js";
import { condaPrograms } from "../../support/tools.js";
import { CLI } from "../../support/trees.js";
import { BIN, ENV, execute, IS_3006, PYTHON, Site } from "../salt/support/site.js";

const { version } = JSON.parse(readFileSync(join(PROJECT, "package.json"), "utf8"));
const WHEEL = `pillarclass-${version}-py3-none-any.whl`;
const SITE_PACKAGES = "import sysconfig; print(sysconfig.get_path('purelib'))";

let site: Site;
/** A program of the new environment, which holds the wheel and sees Salt's packages. */
const installed = (name) => join(site.dir, "env/bin", name);

async function succeed(command, args, options = {}) {
  const { status, stdout, stderr } = await execute(command, args, { cwd: site.dir, ...options });
  expect(status, stderr).toBe(0);
  return stdout.trim();
}

/** Salt and the commands then find this Node, or none, and no other. */
function useNode(folder) {
  const PATH = [folder ?? [], join(site.dir, "programs")].flat().join(":");
  site.options = { cwd: site.tree, env: { ...ENV, PATH, XDG_CACHE_HOME: join(site.dir, "cache") } };
}

function configure(settings = {}) {
  const stanza = { path: site.tree };
  const ours = { ext_pillar: [{ pillarclass: [stanza] }], master_tops: { pillarclass: stanza } };
  return site.configureMinion("db01.ams", { file_client: "local", ...ours, ...settings });
}

beforeAll(async () => {
  site = new Site({ "nodes/subnet.yml": "pillars: {net: {{ '10.0.0.0/30' | network_hosts | json }} }" });
  for (const part of ["classes", "nodes"]) cpSync(join(PROJECT, part), join(site.tree, part), { recursive: true });
  const git = (...args) => succeed("git", ["-C", site.tree, "-c", "user.name=a", "-c", "user.email=a@a", ...args]);
  await git("init");
  await git("add", ".");
  await git("commit", "-m", "Start");
  appendFileSync(join(site.tree, "classes/base/ntp.yml"), "      - 2.pool.ntp.org\n");
  mkdirSync(join(site.dir, "programs"));
  await succeed("sh", ["-c", "ln -s /usr/bin/* programs && ln -sf $(command -v git) programs && rm -f programs/node"]);

  const env = { ...ENV, PILLARCLASS_KEEP_DIST: "1" };
  await succeed("npm", ["run", "wheel", "--", join(site.dir, "wheels")], { cwd: PROJECT, env });
  await succeed(PYTHON, ["-m", "venv", "--without-pip", "env"]);
  const packages = await succeed(installed("python"), ["-c", SITE_PACKAGES]);
  writeFileSync(join(packages, "salt.pth"), await succeed(PYTHON, ["-c", SITE_PACKAGES]));
  await succeed(installed("python"), ["-m", "pip", "install", "--no-index", join("wheels", WHEEL)]);
  site.saltCall = [installed("python"), join(BIN, "salt-call")];
  configure();
});

afterAll(() => site.close());

test("the wheel is pure Python, of the package's version, with no node_modules", async () => {
  expect(readdirSync(join(site.dir, "wheels"))).toEqual([WHEEL]);
  const listing = await succeed(PYTHON, ["-m", "zipfile", "--list", join("wheels", WHEEL)]);
  expect(listing).toContain("pillarclass/dist/THIRD-PARTY-NOTICES.txt");
  expect(listing).not.toMatch(/node_modules|__pycache__|\.whl|\.d\.ts/);
});

const COMMANDS = [
  "--version",
  "inventory",
  "explain db01.ams postgres",
  "diff",
  "diff --output markdown",
  "check",
  "graph",
  "graph --output svg",
  "nodes --where firewall:allow=443",
];

describe.each([
  ["node-18", "nodejs 18.*"],
  ["node-newest", "nodejs"],
])("on %s", (name, spec) => {
  beforeAll(() => useNode(condaPrograms(name, [spec])));

  test.each(COMMANDS)("the installed command gives the same for %s", async (line) => {
    const [ours, theirs] = await Promise.all([
      execute(process.execPath, [CLI, ...line.split(" ")], { cwd: site.tree }),
      execute(installed("pillarclass"), line.split(" "), site.options),
    ]);
    expect(theirs).toEqual({ ...ours, status: 0 });
  });

  test("the language server answers an editor", async () => {
    const editor = await new Editor(site.tree, { program: installed("pillarclass"), env: site.options.env }).start();
    editor.open("classes/roles/db.yml");
    await editor.settled();
    expect(await editor.hover("classes/roles/db.yml", "‸port")).toContain("`6432` on 2 nodes: `db01.ams`");
    expect(await editor.stop()).toBe(0);
  });

  test("pillarclass-ansible lists the hosts", async () => {
    const { _meta } = JSON.parse(await succeed(installed("pillarclass-ansible"), ["--list"], site.options));
    expect(_meta.hostvars["db01.ams"].postgres.port).toBe(6432);
  });

  test("Salt needs only the stanza, even when -m replaces its module_dirs", async () => {
    const { value } = await site.pillar("db01.ams", "-m", join(site.dir, "out"));
    expect(value).toMatchObject({ postgres: { port: 6432 }, __saltclass__: { nodename: "db01.ams" } });
  });
});

describe.each([
  ["no Node", () => undefined],
  ["Node 12", () => condaPrograms("node-12", ["nodejs 12.*"])],
])("with %s", (_, folder) => {
  beforeAll(() => useNode(folder()));

  test.each(["pillarclass", "pillarclass-ansible"])("%s says what it needs in one line", async (command) => {
    const stderr = expect.stringMatching(/^error: pillarclass needs Node 18\.19 or later, .*\n$/);
    expect(await execute(installed(command), ["--help"], site.options)).toEqual({ status: 1, stdout: "", stderr });
  });

  test("the pillar's _errors say what to install", async () => {
    expect((await site.pillar("db01.ams")).value._errors.join()).toMatch(/Node(\.js)? 18\.19 or later/);
  });
});

describe("with this Node", () => {
  beforeAll(() => useNode(dirname(process.execPath)));
  const salt = (...args) => succeed(installed("pillarclass"), ["salt", ...args, "--masterless"], site.options);

  test("Salt's loader finds a module of each kind", async () => {
    const script = `import os, salt.loader
for kind in ("pillar", "tops", "runners", "roster"):
    folders = salt.loader._module_dirs({"extension_modules": "none"}, kind)
    print(*[kind for folder in folders if os.path.exists(folder + "/pillarclass.py")])`;
    expect(await succeed(installed("python"), ["-c", script])).toBe("pillar\ntops\nrunners\nroster");
  });

  test("salt install --as gives the old names, and doctor names the copy that answers", async () => {
    const stanza = { path: site.tree };
    const config = configure({ ext_pillar: [{ saltclass: [stanza] }], master_tops: { saltclass: stanza } });
    await salt("install", "--as", "saltclass", "--config-dir", config, "--python", installed("python"));
    const report = await salt("doctor", "--config-dir", config, "--python", installed("python"));
    expect(report).toMatch(/saltclass is answered by .*site-packages\/pillarclass\/dist\/salt\/as_saltclass\/pillar/);
    expect(report).toContain("db01.ams gets a pillar of");
  });

  // Salt 3006 sends no extension to salt-ssh's targets, and has no such function.
  if (!IS_3006) {
    test("salt-ssh does not copy the engine to its targets", async () => {
      const script = "import salt.utils.thin as thin; print(*[path for path, _ in thin._discover_saltexts()[0]])";
      expect(await succeed(installed("python"), ["-c", script])).toMatch(/^\S*\/pillarclass_loader\.py$/);
    });
  }
});
