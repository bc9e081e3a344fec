import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { BIN, execute, PYTHON, Site } from "./support/site.js";

const TREE = {
  "classes/base.yml": `
states: [motd]
pillars:
  motd: hello from $<name>
  types:
    whole: 16.0
    big: 9007199254740993
    text: "16"
    unicode: "é😀"
    nothing: null
    empty: [{}, []]
    ports: {80: http, "80": text, true: "yes", null: none, 1.5: half}
`,
  "classes/asks.yml": `
states: ["{{ salt['test.echo']('from_salt') }}", "of_{{ grains.id }}"]
pillars: {echo: "{{ __salt__['test.echo'](text='called') }}", rack: "{{ grains.get('rack') }}", theirs: "{{ pillar.get('hello') }}"}
`,
  "classes/db.yml": "states: [motd]\npillars:\n  password: fine\n",
  "nodes/web.yml": "classes: [base]\npillars: {name: web}",
  "nodes/asker.yml": "classes: [asks]",
  "nodes/runner.yml": `{% set word = salt['saltutil.runner']('test.arg', ['ran']).args[0] %}
states: [{{ word }}]
pillars: {word: {{ word }}}`,
  "nodes/db.yml": "classes: [db]\npillars: {motd: db}",
};

const BROKEN = { "tree/classes/db.yml": "states: [motd]\npillars:\n  password: hunter2: oops\n" };

async function openSite(settings = {}, path = "tree") {
  const site = new Site(TREE, { "pillar/top.sls": "base: {asker: [hello]}", "pillar/hello.sls": "hello: world" });
  const motd = `${site.dir}/out/{{ grains.id }}:\n  file.managed:\n    - contents: {{ pillar.motd }}`;
  site.write({ "states/motd.sls": motd });
  await site.configureMaster(settings);
  for (const id of ["web", "db", "runner"]) site.configureMinion(id);
  site.configureMinion("asker", { grains: { rack: "r7" } });
  await site.install(site.master, "--path", join(site.dir, path));
  return site;
}

function expectNamedFault(pillar) {
  expect(Object.keys(pillar)).toEqual(["_errors"]);
  expect(pillar._errors.join()).toMatch(/error\[yaml-syntax\].* at classes\/db\.yml:3:\d+/);
  expect(pillar._errors.join()).not.toContain("hunter2");
}

async function topClaiming(site, id, claimed) {
  const script = join(import.meta.dirname, "support/claim_id.py");
  const { stdout, stderr } = await execute(PYTHON, [script, join(site.dir, id), claimed]);
  expect(stdout, stderr).toMatch(/^\{/);
  return JSON.parse(stdout);
}

/** A runner is called in a fork of the worker, which must not disturb the worker's sockets. */
async function expectRunnerWorks(site) {
  expect((await site.pillar("runner")).value.word).toBe("ran");
  expect((await site.call("runner", "state.show_top")).value).toEqual({ base: ["ran"] });
}

describe("a master and its minions, on 3008 with handlers in threads", () => {
  let site: Site;
  const salt = async (...args) => {
    const { stdout } = await execute(join(BIN, "salt"), [
      "-c",
      site.master,
      "-t",
      "40",
      "--static",
      "--out=json",
      "web",
      ...args,
    ]);
    return stdout.startsWith("{") ? JSON.parse(stdout).web : undefined;
  };

  beforeAll(async () => {
    site = await openSite({ master_async_mworker: true });
    await site.startMaster();
    site.start("salt-minion", join(site.dir, "web"));
    await vi.waitUntil(() => site.has("master/root/etc/salt/pki/master/minions/web"), { timeout: 100_000 });
  });
  afterAll(() => site.close());

  test("pillar.items is what resolve prints, types and all", async () => {
    const resolved = await site.cli("resolve", "web", "--root", site.tree);
    const script = join(import.meta.dirname, "support/typed_pillar.py");
    const typed = await execute(PYTHON, [script, join(site.dir, "web")], { input: resolved.stdout });
    expect(typed.status, typed.stderr).toBe(0);
    const [received, printed] = JSON.parse(typed.stdout);
    expect(received).toBe(printed);
    expect(received).toContain("'whole': 16.0, 'big': 9007199254740993, 'text': '16'");
    expect(received).toContain("{80: 'http', '80': 'text', True: 'yes', None: 'none', 1.5: 'half'}");
  });

  test("a running minion applies its states, and sees an edit with no restart", async () => {
    await expect.poll(() => salt("state.show_top"), { timeout: 100_000 }).toEqual({ base: ["motd"] });
    await salt("state.apply");
    expect(site.read("out/web")).toBe("hello from web\n");
    const engines = await site.engines();
    site.write({ "tree/classes/base.yml": TREE["classes/base.yml"].replace("hello", "HELLO") });
    await salt("state.apply");
    expect(site.read("out/web")).toBe("HELLO from web\n");
    // The top follows the pillar that the minion sends, which must be this run's and not the one in its memory.
    site.write({ "tree/nodes/web.yml": `${TREE["nodes/web.yml"]}\nstates: [new]` });
    expect(await salt("state.show_top")).toEqual({ base: ["motd", "new"] });
    expect(engines).toHaveLength(1);
    expect(await site.engines()).toEqual(engines);
  });

  test("templates read grains and Salt's pillar, and call Salt in the pillar and the top alike", async () => {
    const { value } = await site.pillar("asker");
    expect(value).toMatchObject({ echo: "called", rack: "r7", theirs: "world", hello: "world" });
    expect((await site.call("asker", "state.show_top")).value).toEqual({ base: ["from_salt", "of_asker"] });
  });

  test("a template calls a runner", () => expectRunnerWorks(site));

  test("a minion that claims another id gets its own states", async () => {
    expect(await topClaiming(site, "asker", "web")).toEqual({ base: ["from_salt", "of_asker"] });
  });

  test("a broken class stops its minion alone, until it is mended", async () => {
    site.write(BROKEN);
    const [broken, other] = await Promise.all([site.pillar("db"), site.pillar("web")]);
    expectNamedFault(broken.value);
    expect(other.value.name).toBe("web");
    const refused = await site.call("db", "state.apply");
    expect(refused.status).not.toBe(0);
    expect(refused.text).toContain("Pillar failed to render");
    expect(site.has("out/db")).toBe(false);
    expect(broken.stderr + refused.stderr + site.masterLog()).not.toMatch(/bad pillar|hunter2/);

    site.write({ "tree/classes/db.yml": TREE["classes/db.yml"] });
    expect((await site.call("db", "state.apply")).status).toBe(0);
    expect(site.read("out/db")).toBe("db\n");
  });

  test("a top that fails while the pillar works stops the highstate", async () => {
    site.write({
      "tree/classes/db.yml": "{% if opts.id == 'db' %}{{ 1 // 0 }}{% endif %}",
      "states/top.sls": "base: {db: [motd]}",
    });
    const { status, text } = await site.call("db", "state.apply");
    expect(status).not.toBe(0);
    expect(text).toContain("pillarclass could not give this minion's states");
    expect(site.masterLog()).toMatch(/no states for db: error\[template\].*classes\/db\.yml:1/);
  });
});

// Under master_async_mworker, Salt 3008 caches no pillar.
describe("a master with pillar_cache", () => {
  let site: Site;
  beforeAll(async () => {
    site = await openSite({ pillar_cache: true }, "envs/__env__");
    site.write({ "envs/feature/nodes/web.yml": "pillars: {name: feature}", "envs/feature/classes/none.yml": "" });
    symlinkSync(site.tree, join(site.dir, "envs/base"));
    await site.startMaster();
  });
  afterAll(() => site.close());

  test("a fault and its mending each show after a refresh", async () => {
    const daemon = (...args) =>
      execute(join(BIN, "salt"), ["-c", site.master, "-t", "40", "--static", "--out=json", "db", ...args]);
    const items = async () => (await site.pillar("db")).value;
    site.start("salt-minion", join(site.dir, "db"));
    await expect.poll(async () => (await daemon("test.ping")).status, { timeout: 100_000 }).toBe(0);

    site.write(BROKEN);
    await daemon("saltutil.refresh_pillar", "wait=True");
    expectNamedFault(await items());
    expect((await daemon("state.apply")).stdout).toContain("Pillar failed to render");

    site.write({ "tree/classes/db.yml": TREE["classes/db.yml"] });
    await daemon("saltutil.refresh_pillar", "wait=True");
    await daemon("state.apply");
    expect(site.read("out/db")).toBe("db\n");
    expect(site.read("db/root/var/log/salt/minion")).not.toMatch(/bad pillar|hunter2/);
  }, 240_000);

  test("a saltenv that the cache cannot tell apart is refused, and never reaches a plain request", async () => {
    site.configureMinion("web", { saltenv: "feature" });
    expect((await site.call("web", "state.apply")).text).toContain("pillarenv_from_saltenv");
    site.configureMinion("web", { saltenv: "feature", pillarenv_from_saltenv: true });
    expect((await site.pillar("web")).value.name).toBe("feature");
    site.configureMinion("web");
    // This is the entry that the first request left in the cache.
    expect(Object.keys((await site.pillar("web")).value)).toEqual(["_errors"]);
  });

  test("a template calls a runner", () => expectRunnerWorks(site));

  test("a minion that claims another id gets its own states", async () => {
    expect(await topClaiming(site, "web", "asker")).toEqual({ base: ["motd"] });
  });
});
