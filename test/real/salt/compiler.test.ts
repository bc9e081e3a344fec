// Our stanza inside Salt's own pillar compiler, beside its options and its other ext_pillars.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { MASTER_OPTIONS } from "../../../src/pillar/master-options.js";
import { makePgpKey } from "../../support/tools.js";
import { makeTree, writeFiles } from "../../support/trees.js";
import { makeRemote } from "./support/remote.js";
import { IS_3006, Site } from "./support/site.js";
import { startWorker } from "./support/worker.js";

const FAILED = { base: [expect.stringContaining("could not give this minion's states")] };
const error = (pattern) => ({ _errors: [expect.stringMatching(pattern)] });

const OWN = `
import time

def tier():
    return __pillar__.get("tier", "none")

def slow():
    import slow
    return slow.VALUE

def nap():
    time.sleep(100)
`;

let site: Site;
let worker: ReturnType<typeof startWorker>;
const at = (path) => join(site.dir, path);
const ours = (tree, options = {}) => ({ pillarclass: { path: at(tree), ...options } });
const pillar = (minion, settings, request = {}) => worker.ask("pillar", minion, settings, request);
const NO_PILLAR = { pillar_roots: { base: [] } };

beforeAll(async () => {
  site = new Site(
    { "nodes/a.yml": "" },
    {
      "own/modules/own.py": OWN,
      // A runner needs this folder, which a master makes when it starts.
      "master/root/var/cache/salt/master/proc/.keep": "",
      "pillar/top.sls": "base: {'*': [tier]}",
      "pillar/tier.sls": "tier: gold\nis_db: {{ salt['match.grain']('role:db') }}",
    },
  );
  await site.configureMaster({ module_dirs: [at("own")] });
  await site.install(site.master, "--path", site.tree);
  worker = startWorker(site);
  await worker.ask("cache_grains", "db", { role: "db" });
});
afterAll(async () => {
  worker.stop();
  await site.close();
});

describe("work for another minion leaves Salt as it was", () => {
  const web = { grains: { role: "web" } };
  const query = "pillars: {seen: '$[ exports:seen ]'}";
  const withStack = (...ext_pillar) => ({ ext_pillar: [...ext_pillar, { stack: at("stack/stack.cfg") }] });
  beforeAll(() =>
    site.write({
      "stack/stack.cfg": "{% if __salt__['match.grain']('role:db') %}db.yml{% else %}other.yml{% endif %}",
      "stack/db.yml": "password: hunter2",
      "stack/other.yml": "password: none",
    }),
  );

  test.each([
    ["reads its pillar", query, "{{ pillar.is_db }}"],
    ["calls its functions", query, "{{ salt['match.filter_by']({'G@role:db': true}) }}{% do salt['own.tier']() %}"],
    [
      "runs a runner for it",
      "pillars: {seen: {db: {{ salt['saltutil.runner']('pillar.show_pillar', ['db'], {'role': 'db'}).is_db }} }}",
      "true",
    ],
  ])("a later ext_pillar gives the same when a template %s", async (name, asker, seen) => {
    makeTree({ "nodes/web.yml": asker, "nodes/db.yml": `exports:\n  seen: ${seen}` }, at(name));
    const alone = await pillar("web", withStack(), web);
    expect(alone).toEqual({ tier: "gold", is_db: false, password: "none" });
    const beside = await pillar("web", withStack(ours(name)), web);
    expect(beside).toEqual({ ...alone, seen: { db: true }, __saltclass__: expect.anything() });
    expect(await worker.ask("leftovers")).toEqual({ minions: 0, forks: 0 });
  });

  test("and under threads", async () => {
    makeTree({ "nodes/web.yml": query, "nodes/db.yml": "exports:\n  seen: {{ salt['own.tier']() }}" }, at("threads"));
    const pillars = await worker.ask("pillars_in_threads", Array(4).fill(["web", web]), withStack(ours("threads")));
    expect(pillars).toEqual(Array(4).fill(expect.objectContaining({ password: "none", seen: expect.anything() })));
  });

  test("and while another thread imports a module that the work needs", async () => {
    makeTree({ "nodes/web.yml": query, "nodes/db.yml": "exports:\n  seen: {{ salt['own.slow']() }}" }, at("imports"));
    site.write({ "importable/slow.py": "import time\ntime.sleep(4)\nVALUE = 7" });
    const settings = { ext_pillar: [ours("imports")] };
    expect(await worker.ask("pillar_during_import", "web", settings, web, at("importable"))).toMatchObject({
      seen: { db: 7 },
    });
  });

  test("the deadline ends a function that is called for another minion", async () => {
    makeTree({ "nodes/web.yml": query, "nodes/db.yml": "exports:\n  seen: {{ salt['own.nap']() }}" }, at("hangs"));
    const settings = { ...NO_PILLAR, ext_pillar: [ours("hangs")], pillarclass_timeout: 3 };
    expect(await pillar("web", settings)).toEqual(error(/no answer within 3 s/));
    expect((await worker.ask("leftovers")).forks).toBe(0);
  });
});

describe("functions see the same pillar for the asker, a peer and the top", () => {
  beforeAll(() => {
    const node = `{% set tier = salt['pillar.fetch']('tier', 'none') ~ '_' ~ salt['pillar.filter_by']({'gold': 'big', 'default': 'small'}, 'tier') %}
exports: {tier: {{ tier }} }\nstates: [{{ tier }}]\npillars: {tiers: '$[ exports:tier ]'}`;
    makeTree({ "nodes/a.yml": node, "nodes/b.yml": node }, at("equal"));
  });

  // Salt 3006 gives an ext_pillar's functions no pillar at all.
  test.each([
    [{}, IS_3006 ? "none_big" : "gold_big"],
    [{ ext_pillar_first: true }, "none_small"],
  ])("with %j", async (options, tier) => {
    const settings = { ...options, ext_pillar: [ours("equal")], master_tops: ours("equal") };
    expect((await pillar("a", settings)).tiers).toEqual({ a: tier, b: tier });
    expect(await worker.ask("top", "a", settings, {})).toEqual({ base: [tier] });
  });
});

describe("the mine", () => {
  const get = "{{ salt['mine.get']('*', 'address', exclude_minion=true) | json }}";
  beforeAll(async () => {
    const guarded = { __saltmine_acl__: 1, __data__: "192.0.2.3", allow_tgt: "lb" };
    await worker.ask("cache_mine", "lb", { address: "192.0.2.1" });
    await worker.ask("cache_mine", "web", { address: "192.0.2.2" });
    await worker.ask("cache_mine", "vault", { address: guarded });
    const node = `exports: {mine: ${get} }\npillars: {mine: ${get}, all: '$[ exports:mine ]' }`;
    makeTree({ "nodes/lb.yml": node, "nodes/web.yml": node }, at("mine"));
    writeFiles(at("plain-mine"), { "top.sls": "base: {'*': [mine]}", "mine.sls": `mine: ${get}` });
  });

  test("a class tree gets what each minion may see", async () => {
    const settings = { ...NO_PILLAR, ext_pillar: [ours("mine")] };
    const [lb, web] = [{ vault: "192.0.2.3", web: "192.0.2.2" }, { lb: "192.0.2.1" }];
    const { mine, all } = await pillar("lb", settings);
    expect({ mine, all }).toEqual({ mine: lb, all: { lb, web } });
    expect((await pillar("web", { ...settings, mine_get: { lb: ["address"] } })).mine).toEqual({});
  });

  test("a plain pillar gets Salt's own answer", async () => {
    const own = await pillar("lb", { ext_pillar: [], pillar_roots: { base: [at("plain-mine")] } });
    expect(own).toEqual({ mine: {} });
    expect(await pillar("lb", { ...NO_PILLAR, ext_pillar: [ours("plain-mine")] })).toEqual(own);
  });
});

describe("a PGP message", () => {
  test("is refused unless something after our stanza will decrypt it", async () => {
    const pgp = makePgpKey();
    onTestFinished(() => pgp.remove());
    const message = JSON.stringify(pgp.encrypt("hunter2"));
    makeTree({ "nodes/a.yml": `pillars:\n  db:\n    password: ${message}\n  port: 1` }, at("pgp"));
    const compile = (ext_pillar, more) => pillar("a", { ...NO_PILLAR, gpg_keydir: pgp.keydir, ext_pillar, ...more });
    const [stanza, gpg] = [ours("pgp"), { gpg: {} }];
    const [refused, opened] = [error(/error\[decrypt\].* nodes\/a.yml:3/), { db: { password: "hunter2" } }];
    expect(await compile([stanza])).toEqual(refused);
    expect(await compile([gpg, stanza])).toEqual(refused);
    expect(await compile([stanza, gpg], { exclude_ext_pillar: ["gpg"] })).toEqual(refused);
    expect(await compile([stanza, gpg])).toMatchObject(opened);
    expect(await compile([stanza], { decrypt_pillar: ["db"] })).toMatchObject(opened);
    expect(await compile([stanza], { decrypt_pillar: [{ "db:password": "gpg" }] })).toMatchObject(opened);
    expect(await compile([stanza], { decrypt_pillar: ["port"] })).toEqual(refused);
  });
});

describe("a stanza on a plain tree gives what Salt gives", () => {
  const both = async (tree, options, request) => {
    const salts = await pillar("a", { ...options, ext_pillar: [], pillar_roots: { base: [at(tree)] } }, request);
    expect(salts._errors).toBeUndefined();
    expect(await pillar("a", { ...options, ...NO_PILLAR, ext_pillar: [ours(tree)] }, request)).toEqual(salts);
    return salts;
  };
  const PYTHON = `#!py
import os

def run():
    with open(os.path.join(os.path.dirname(__file__), "beside.txt")) as file:
        return {"py": [__grains__["id"], __opts__["id"], __sls__, __env__, __salt__["test.echo"](1.0), file.read()]}
`;
  beforeAll(() => {
    const top = "base: {'*': [one, two]}";
    writeFiles(at("lists"), { "top.sls": top, "one.sls": "list: [1]", "two.sls": "list: [2]" });
    writeFiles(at("env"), { "top.sls": top, "one.sls": "env: {{ opts.saltenv }}", "two.sls": "key: !!binary /+7d" });
    writeFiles(at("python"), { "top.sls": top, "one.sls": "a: 1", "two.sls": PYTHON, "beside.txt": "text" });
  });

  test("the host sends each option that the engine takes", async () => {
    // An ext_pillar's pillarenv is the request's, and travels with the minion's options.
    expect(await worker.ask("option_names")).toEqual(MASTER_OPTIONS.filter((name) => name !== "pillarenv"));
  });

  test("under the master's options", async () => {
    expect(await both("lists", {})).toEqual({ list: [2] });
    expect(await both("lists", { pillar_merge_lists: true })).toEqual({ list: [1, 2] });
  });

  test("and fails where Salt does, under pillar_raise_on_missing", async () => {
    writeFiles(at("missing"), { "top.sls": "base: {'*': [one]}", "one.sls": "a: x{{ salt['pillar.get']('b') }}" });
    expect(await both("missing", {})).toEqual({ a: "x" });
    const [strict, stanza] = [{ pillar_raise_on_missing: true }, ours("missing", { salt_functions: [] })];
    const salts = await pillar("a", { ...strict, ext_pillar: [], pillar_roots: { base: [at("missing")] } });
    expect(salts).toEqual(error(/Rendering SLS 'one' failed/));
    expect(await pillar("a", { ...strict, ...NO_PILLAR, ext_pillar: [stanza] })).toEqual(
      error(/no such key.* one.sls:1/),
    );
  });

  test("under the master's renderer, and under its decrypt_pillar", async () => {
    const pgp = makePgpKey();
    onTestFinished(() => pgp.remove());
    const secret = `db:\n  password: ${JSON.stringify(pgp.encrypt("hunter2"))}`;
    writeFiles(at("gpg"), { "top.sls": "base: {'*': [one]}", "one.sls": secret });
    const settings = { ...NO_PILLAR, gpg_keydir: pgp.keydir, ext_pillar: [ours("gpg")] };
    expect(await pillar("a", settings)).toEqual(error(/\[decrypt\].* one.sls:2/));
    for (const options of [{ decrypt_pillar: ["db"] }, { renderer: "jinja|yaml|gpg" }]) {
      expect(await both("gpg", { ...options, gpg_keydir: pgp.keydir })).toEqual({ db: { password: "hunter2" } });
    }
  });

  test("or fails on an option that we lack, or that the tree contradicts", async () => {
    const settings = { ...NO_PILLAR, ext_pillar: [ours("lists")] };
    const aggregate = { ...settings, pillar_source_merging_strategy: "aggregate" };
    expect(await pillar("a", aggregate)).toEqual(error(/invalid-config.*pillar_source_merging_strategy/));
    site.write({ "lists/pillarclass.yml": "pillar_merge_lists: true" });
    expect(await pillar("a", settings)).toEqual(error(/invalid-config.*pillar_merge_lists.*pillarclass.yml:1/));
  });

  test("with opts.saltenv as it was asked for, and bytes as bytes", async () => {
    expect(await both("env", {})).toEqual({ env: "None", key: "b'\\xff\\xee\\xdd'" });
    expect(await both("env", {}, { saltenv: "base" })).toMatchObject({ env: "base" });
  });

  test("for a file whose renderer we lack, where the stanza allows that", async () => {
    const settings = (options) => ({ ...NO_PILLAR, ext_pillar: [ours("python", options)] });
    expect(await pillar("a", settings({ salt_functions: ["test.*"] }))).toEqual(error(/not allowed.* two.sls:1/));
    expect(await pillar("a", settings({ salt_functions: ["pillarclass.render"] }))).toMatchObject({ a: 1 });
    expect(readdirSync(at("python"))).not.toContain("__pycache__");
    expect(await both("python", {})).toEqual({ a: 1, py: ["a", "a", "two", "base", 1, "text"] });
    expect(await pillar("a", { ...settings(), renderer_blacklist: ["py"] })).toEqual(error(/two.sls:1/));
  });

  test("and for such a file in a commit", async () => {
    const python = '#!py\ndef run():\n    return {"id": __grains__["id"]}\n';
    const { url } = makeRemote(at("repo"), { "top.sls": "base: {'*': [one]}", "one.sls": python });
    expect(await pillar("a", { ...NO_PILLAR, ext_pillar: [{ pillarclass: { git: url } }] })).toEqual({ id: "a" });
  });
});

describe("a minion with no node", () => {
  test("has no pillar and no top, unless a pattern gives it nothing", async () => {
    makeTree({ "nodes/a.yml": "" }, at("strangers"));
    const settings = { ...NO_PILLAR, ext_pillar: [ours("strangers")], master_tops: ours("strangers") };
    expect(await pillar("b", settings)).toEqual(error(/error\[node-not-found\]/));
    expect(await worker.ask("top", "b", settings, {})).toEqual(FAILED);
    // A masterless minion's id is always the id in Salt's options.
    expect(await pillar("master", { ...settings, __role: "minion" })).toEqual(error(/error\[node-not-found\]/));
    site.write({ "strangers/pillarclass.yml": "node_patterns: {'*': []}" });
    expect(Object.keys(await pillar("b", settings))).toEqual(["__saltclass__"]);
    expect(await worker.ask("top", "b", settings, {})).toEqual({ base: [] });
  });
});
