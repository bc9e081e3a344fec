import { chmodSync, cpSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { makeAgeKey, makePgpKey } from "../../support/tools.js";
import { makeTree } from "../../support/trees.js";
import { example } from "./support/manual.js";
import { makeRemote } from "./support/remote.js";
import { execute, Site } from "./support/site.js";
import { startWorker } from "./support/worker.js";

const TREE = {
  "classes/roles/db.yml": "states: [postgres]\npillars: {port: 5432}",
  "classes/roles/web.yml": "states: [nginx]\npillars: {port: 80}",
  "nodes/chosen.yml": "classes: [roles.{{ pillar.get('role', 'web') }}]",
  "nodes/plain.yml": "classes: [roles.web]",
  "nodes/option.yml": "states: [{{ salt['config.get']('flavour', 'none') }}]",
  "nodes/changer.yml": `{% set mine = {'list': [1]} %}{% set inner = mine.list %}{% do salt['own.grow'](mapping=mine) %}
pillars: {mine: {{ mine | json }}, inner: {{ inner | json }} }`,
  "nodes/caller.yml": "pillars:\n  a: {{ salt['test.echo']('x') }}\n  b: {{ salt['grains.get']('id') }}",
  "nodes/sleeper.yml": "pillars: {a: {{ salt['own.nap']() }} }",
};

const OWN = `
import time

def nap():
    time.sleep(0.2)

def grow(mapping):
    mapping["list"].append(2)
    mapping["new"] = 1.0
`;

const FAILED = { base: [expect.stringContaining("could not give this minion's states")] };
const error = (pattern) => ({ _errors: [expect.stringMatching(pattern)] });

let site: Site;
let worker: ReturnType<typeof startWorker>;
const at = (path) => join(site.dir, path);

beforeAll(async () => {
  site = new Site(TREE, {
    "own/modules/own.py": OWN,
    "pillar/top.sls": "base: {chosen: [role], 'web*': [zone]}",
    "pillar/role.sls": "role: db",
    "pillar/zone.sls": "zone: of-{{ grains.id }}",
    "broken/top.sls": "base: {'*': [absent]}",
  });
  await site.configureMaster({ module_dirs: [at("own")] });
  await site.install(site.master, "--path", site.tree, "--as", "reclass");
  worker = startWorker(site);
});
afterAll(async () => {
  worker.stop();
  await site.close();
});

describe("the top and the pillar", () => {
  const top = (minion, settings = {}, sent = {}) => worker.ask("top", minion, settings, sent);

  test("a class that Salt's own pillar chooses gives its states too", async () => {
    expect(await worker.ask("pillar", "chosen", {}, {})).toMatchObject({ role: "db", port: 5432 });
    expect(await top("chosen")).toEqual({ base: ["postgres"] });
  });

  test("the top sees the ext_pillars before ours, and with ext_pillar_first nothing else", async () => {
    const [ours, other] = [{ pillarclass: { path: site.tree } }, { cmd_yaml: "echo 'role: db'" }];
    const first = { ext_pillar_first: true };
    expect(await top("chosen", { ...first, ext_pillar: [other, ours] })).toEqual({ base: ["postgres"] });
    expect(await top("chosen", { ...first, ext_pillar: [ours, other] })).toEqual({ base: ["nginx"] });
  });

  test("a broken pillar of Salt's fails the top of a node that reads it, and is not compiled for any other", async () => {
    const broken = { pillar_roots: { base: [at("broken")] } };
    expect(await top("chosen", broken)).toEqual(FAILED);
    expect(await top("plain", broken)).toEqual({ base: ["nginx"] });
  });

  test("the top follows the pillar that the minion holds, as after an override", async () => {
    const pillar = await worker.ask("pillar", "chosen", {}, { pillar_override: { role: "web" } });
    expect(pillar.port).toBe(80);
    expect(await top("chosen", {}, { pillar })).toEqual({ base: ["nginx"] });
    const elsewhere = { ext_pillar: [{ pillarclass: { path: at("other") } }] };
    expect(await top("chosen", elsewhere, { pillar })).toEqual({ base: ["postgres"] });
  });

  test("config.get finds the master's option in the top, and not the minion's", async () => {
    const sent = { flavour: "minion", __master_opts__: { flavour: "forged" } };
    expect(await top("option", { flavour: "master" }, sent)).toEqual({ base: ["master"] });
  });

  test("under salt-ssh, the target's options choose no setting", async () => {
    const master = { master_tops: { pillarclass: { path: site.tree } } };
    const target = { pillarclass_node: "/no/such/node", pillarclass_timeout: "never", __master_opts__: master };
    expect(await top("plain", target)).toEqual({ base: ["nginx"] });
    expect(await worker.ext("plain", { path: site.tree }, target)).toMatchObject({ port: 80 });
  });
});

describe("stanzas", () => {
  test.each([
    [[{ path: "/a" }, { path: "/b" }], /repeats `path`/],
    [{ path: "/a", git: "/b" }, /`path` or `git`, not both/],
    [{ branch: "main" }, /`branch` is for a stanza with `git`/],
    [{ environments: "base" }, /`environments` must be a list/],
    [{ salt_functions: null }, /`salt_functions` must be a list/],
    [{ git: "/b", branch: "__env__" }, /`branch: __env__` needs `environments`/],
    [{ git: "/b", update_interval: 0 }, /`update_interval` must be a number/],
  ])("%j is an error", async (stanza, pattern) => {
    expect(await worker.ext("plain", stanza)).toEqual(error(pattern));
  });

  test("a stanza may point at a plain tree", async () => {
    expect(await worker.ext("web1", { path: at("pillar") })).toEqual({ zone: "of-web1" });
    expect(await worker.ext("web1", { path: at("broken") })).toEqual(error(/sls-not-found.* at top\.sls:1/));
    expect(await worker.ask("top", "web1", { master_tops: { pillarclass: { path: at("pillar") } } }, {})).toEqual({
      base: [],
    });
  });
});

describe("Salt functions", () => {
  test("a change to an argument is carried back", async () => {
    const changed = { mine: { list: [1, 2], new: 1 }, inner: [1, 2] };
    expect(await worker.ext("changer", { path: site.tree })).toEqual(expect.objectContaining(changed));
  });

  test("a function that Salt lacks is named as such", async () => {
    makeTree({ "nodes/a.yml": "pillars:\n  a: {{ salt['test.ecko']('x') }}" }, at("lacks"));
    const lacking = error(/"test.ecko" does not exist in Salt at nodes\/a.yml:2/);
    expect(await worker.ext("a", { path: at("lacks") })).toEqual(lacking);
  });

  test("salt_functions limits what reaches Salt, and leaves the built-in ones", async () => {
    const ask = (salt_functions) => worker.ext("caller", { path: site.tree, salt_functions });
    expect(await ask(["test.e*"])).toMatchObject({ a: "x", b: "caller" });
    expect(await ask([])).toEqual(error(/"test.echo" is not allowed by .*salt_functions at nodes\/caller.yml:2/));
  });

  test("a slow request logs where its time went, in one line", async () => {
    await worker.ask("log");
    await worker.ext("sleeper", { path: site.tree }, { pillarclass_slow: 1000 });
    expect(await worker.ask("log")).toEqual([]);
    await worker.ext("sleeper", { path: site.tree }, { pillarclass_slow: 0.1 });
    const line =
      /^pillarclass: the pillar of sleeper took .* nodes\/sleeper.yml \d+ ms.*; Salt calls: own.nap \d+ ms; caches: \d+ hits.*$/;
    expect(await worker.ask("log")).toEqual([expect.stringMatching(line)]);
  });
});

describe("a folder for each environment", () => {
  const stanza = (options = {}) => ({ path: at("envs/__env__"), ...options });
  beforeAll(() => {
    for (const name of ["base", "staging"]) makeTree({ "nodes/a.yml": `pillars: {from: ${name}}` }, at(`envs/${name}`));
    makeTree({ "nodes/a.yml": "pillars: {from: above}", "nodes/b.yml": "environment: prod" }, at("envs"));
    site.write({ "envs/staging/nodes/b.yml": "environment: prod" });
  });

  test.each([
    [{}, "base"],
    [{ saltenv: "staging" }, "staging"],
    [{ saltenv: "staging", pillarenv: "base" }, "base"],
  ])("%j gets %s, in the pillar and the top", async (request, name) => {
    expect(await worker.ext("a", stanza(), request)).toMatchObject({
      from: name,
      __saltclass__: { environment: name },
    });
    expect(await worker.ask("top", "a", { master_tops: { pillarclass: stanza() } }, request)).toEqual({ [name]: [] });
  });

  test("a node's own environment wins", async () => {
    expect((await worker.ext("b", stanza(), { pillarenv: "staging" })).__saltclass__.environment).toBe("prod");
  });

  test("one with no folder is an error, or gets the fallback", async () => {
    expect(await worker.ext("a", stanza(), { pillarenv: "qa" })).toEqual(error(/environment-not-found.*"qa"/));
    for (let index = 0; index < 70; index++) {
      const pillar = await worker.ext("a", stanza({ fallback: "staging" }), { pillarenv: `qa${index}` });
      expect(pillar).toMatchObject({ from: "staging", __saltclass__: { environment: `qa${index}` } });
    }
  });

  test.each(["..", ".", "../envs/base", "/", "base/.", "-x", "a\0b", "a\nb", "$&", "x".repeat(300), ["base"]])(
    "%j is no environment, even with a fallback",
    async (pillarenv) => {
      const pillar = await worker.ext("a", stanza({ fallback: "base" }), { pillarenv });
      expect(pillar).toEqual(error(/^error\[environment-not-found\][^\n]{0,300}$/));
    },
  );

  test("a name is not taken for the classes folder of the tree above", async () => {
    expect(await worker.ext("a", stanza(), { pillarenv: "classes" })).toEqual(error(/tree-not-found/));
  });

  test("`environments` limits the names", async () => {
    const limited = stanza({ environments: ["base", "qa-*"], fallback: "base" });
    expect(await worker.ext("a", limited, { pillarenv: "qa-1" })).toMatchObject({ from: "base" });
    expect(await worker.ext("a", limited, { pillarenv: "staging" })).toEqual(error(/not among the stanza's env/));
  });
});

test("the manual's deploy switches a linked root to a new release", async () => {
  const remote = makeRemote(at("srv/git/pillar"), { "classes/a.yml": "", "nodes/plain.yml": "pillars: {port: 42}" });
  symlinkSync(site.tree, at("srv/saltclass"));
  const ask = () => worker.ext("plain", { path: at("srv/saltclass") });
  expect(await ask()).toMatchObject({ port: 80 });
  const deploy = example("salt.md", "git clone").replaceAll("/srv", at("srv"));
  expect(await execute("bash", ["-ec", deploy], { cwd: remote.folder })).toMatchObject({ status: 0 });
  expect(await ask()).toMatchObject({ port: 42 });
});

describe("git", () => {
  let remote: ReturnType<typeof makeRemote>;
  beforeAll(() => {
    remote = makeRemote(at("repo"), { "tree/classes/a.yml": "", "tree/nodes/a.yml": "pillars: {from: main}" });
    remote.push("team/x", { "tree/nodes/a.yml": "pillars: {from: team}" });
    remote.git("tag", "v1");
    remote.git("push", "origin", "v1");
    remote.push("disk", { "tree/pillarclass.yml": `nodes_dir: ${at("envs/nodes")}` });
    remote.git("switch", "-c", "link", "main");
    rmSync(at("repo/tree/nodes"), { recursive: true });
    symlinkSync(at("envs/nodes"), at("repo/tree/nodes"));
    remote.push("link", {});
  });
  const ask = (pillarenv, options = {}) =>
    worker.ext(
      "a",
      { git: remote.url, root: "tree", branch: "__env__", environments: ["*"], ...options },
      { pillarenv },
    );

  test("the environment chooses the branch, unless the stanza does", async () => {
    expect(await ask(null)).toMatchObject({ from: "main", __saltclass__: { revision: remote.commit } });
    expect(await ask("team/x")).toMatchObject({ from: "team", __saltclass__: { environment: "team/x" } });
    expect(await ask("other", { branch: "v1" })).toMatchObject({
      from: "team",
      __saltclass__: { environment: "base" },
    });
    expect(await ask("other", { fallback: "v1" })).toMatchObject({ from: "team" });
  });

  test.each(["other", "main~0", "main^{}", "HEAD", "@", "--upload-pack=x", "refs/heads/main", "main:tree"])(
    "%j is no environment",
    async (name) => expect(await ask(name)).toEqual(error(/environment-not-found/)),
  );

  test.each(["disk", "link"])("the branch %s reads nothing from the master's disk", async (name) => {
    expect((await ask(name)).from).toBeUndefined();
  });

  test("a branch calls no Salt function and sees no password of the master's, unless the stanza allows it", async () => {
    const nodes = {
      runs: "{{ salt['test.echo']('ran') }}",
      reads: "{{ opts.get('db.pass', 'default') }}",
      gets: "{{ salt['config.get']('db.pass', 'default') }}",
      lists: "{{ opts | json }}",
      harmless:
        "{{ opts.pillarenv }} {{ salt['config.get']('renderer') }} {{ salt['config.get']('absent', 'default') }}",
    };
    const files = Object.entries(nodes).map(([id, text]) => [`tree/nodes/${id}.yml`, `pillars:\n  a: ${text}`]);
    remote.push("open", Object.fromEntries(files));
    const master = { "db.pass": "hunter2", pillarenv: "open", cachedir: at("open-cache") };
    const stanza = { git: remote.url, root: "tree", branch: "__env__", environments: ["open"] };
    const compile = (id, options) =>
      worker.ask("pillar", id, { ...master, ext_pillar: [{ pillarclass: { ...stanza, ...options } }] }, {});
    // Reads that are allowed come first, since the host then sends those keys ahead with each request.
    for (const id of ["reads", "gets"])
      expect((await compile(id, { salt_functions: ["config.get"] })).a).toBe("hunter2");
    expect((await compile("runs", { salt_functions: ["test.*"] })).a).toBe("ran");
    expect(await compile("runs")).toEqual(error(/not allowed by the stanza's salt_functions/));
    for (const id of ["reads", "gets"]) {
      expect(await compile(id)).toEqual(error(new RegExp(`is withheld.* nodes/${id}.yml:2`)));
      const sent = { pillarenv: "open" };
      expect(await worker.ask("top", id, { ...master, master_tops: { pillarclass: stanza } }, sent)).toEqual(FAILED);
    }
    const listed = (await compile("lists")).a;
    expect(listed).toMatchObject({ renderer: "jinja|yaml" });
    expect(JSON.stringify(listed)).not.toMatch(/hunter2|file:/);
    expect((await compile("harmless")).a).toBe("open jinja|yaml default");
  });

  test("a branch's SOPS file reaches a key service only if the stanza lists it", async () => {
    const age = makeAgeKey();
    let requests = 0;
    const vault = createServer((_, response) => {
      requests++;
      response.writeHead(403).end();
    });
    onTestFinished(() => void [age.remove(), vault.close()]);
    await new Promise((resolve) => vault.listen(0, "127.0.0.1", resolve));
    const address = `http://127.0.0.1:${vault.address().port}`;
    const key = {
      vault_address: address,
      engine_path: "transit",
      key_name: "salt",
      created_at: "2026-01-01T00:00:00Z",
    };
    const file = JSON.parse(age.encrypt("pillars: {from: sops}", "--output-type", "json"));
    file.sops.hc_vault = [{ ...key, enc: "vault:v1:YQ==" }];
    remote.push("sops", { "tree/nodes/a.yml": JSON.stringify(file, null, 2) });
    const stanza = { git: remote.url, root: "tree", branch: "__env__", environments: ["sops"] };
    const open = (options) =>
      worker.ext("a", { ...stanza, ...options }, { pillarenv: "sops", cachedir: at("sops-cache") });
    expect(await open({ sops_age_key_file: age.keyFile })).toMatchObject({ from: "sops" });
    expect(await open({})).toEqual(error(/\[decrypt\].*sops_key_services/));
    expect(requests).toBe(0);
    expect(await open({ sops_key_services: [`${address}/v1/transit/keys/*`] })).toEqual(error(/\[decrypt\]/));
    expect(requests).toBeGreaterThan(0);
  });

  test("with no commit at all, the pillar fails", async () => {
    expect(await ask(null, { git: at("no-such-repo") })).toEqual(error(/cannot be fetched/));
  });
});

describe("reclass stanzas", () => {
  const ask = (minion, stanza, settings) => worker.ext(minion, stanza, settings, "reclass");
  let remote: ReturnType<typeof makeRemote>;
  beforeAll(() => {
    const nodes = {
      "nodes/a.yml": "classes: [app]\nenvironment: master",
      "nodes/b.yml": "classes: [app]\nenvironment: test",
      "nodes/c.yml": "environment: test\nparameters: {all: '$[ +AllEnvs exports:from ]'}",
    };
    const app = (name) => ({ "classes/app.yml": `parameters: {from: ${name}}\nexports: {from: ${name}}` });
    remote = makeRemote(at("reclass"), { ...nodes, ...app("master") }, "master");
    remote.push("test", app("test"));
  });

  test("in yaml_git, a node's environment chooses the branch of its classes", async () => {
    const uri = (root) => ({ repo: remote.url, root, cache_dir: "/unused" });
    const stanza = { storage_type: "yaml_git", nodes_uri: uri("nodes"), classes_uri: uri("classes") };
    expect([(await ask("a", stanza)).from, (await ask("b", stanza)).from]).toEqual(["master", "test"]);
    expect(await ask("c", stanza)).toEqual(error(/\+AllEnvs/));
    const fixed = { ...stanza, classes_uri: { ...uri("classes"), branch: "master" } };
    expect((await ask("c", fixed)).all).toEqual({ a: "master", b: "master" });
    for (const option of ["env_overrides", "privkey"]) {
      const refused = { ...stanza, classes_uri: { ...uri("classes"), [option]: "x" } };
      expect(await ask("a", refused)).toEqual(error(`\`${option}\` in \`classes_uri\` is not supported`));
    }
  });

  test("mixed storage takes its nodes from a folder, and sees an edit there", async () => {
    const stanza = {
      storage_type: "mixed",
      nodes_uri: { storage_type: "yaml_fs", uri: at("local-nodes") },
      classes_uri: { storage_type: "yaml_git", repo: remote.url, root: "classes" },
    };
    for (const name of ["test", "master"]) {
      site.write({ "local-nodes/a.yml": `classes: [app]\nenvironment: ${name}` });
      expect((await ask("a", stanza)).from).toBe(name);
    }
    expect(await ask("a", { storage_type: "memcache" })).toEqual(error(/storage_type/));
  });

  // reclass itself raises a TypeError on this option, so it cannot be asked.
  test("propagate_pillar_data_to_reclass puts Salt's pillar under the node's parameters", async () => {
    const root = makeTree({ "nodes/a.yml": "parameters: {url: 'http://${domain}', ports: [443]}" }, at("propagate"));
    const stanza = { inventory_base_uri: root, propagate_pillar_data_to_reclass: true };
    const pillar = { domain: "example.com", ports: [80] };
    expect(await ask("a", stanza, { pillar })).toMatchObject({ url: "http://example.com", ports: [80, 443] });
    expect(await ask("a", { inventory_base_uri: root }, { pillar })).toEqual(error(/unresolved-reference/));
  });
});

describe("queries", () => {
  const ask = async (minion, options = {}, grains = {}) =>
    (await worker.ext(minion, { path: at("fleet"), ...options }, { grains })).found;
  beforeAll(async () => {
    const web = "classes: [web]";
    const found = "pillars: {found: '$[ exports:address ]'}";
    const address = "{{ grains.get('address', 'none') }}/{{ pillar.get('zone', 'none') }}";
    const files = { "classes/web.yml": `exports: {address: "${address}"}\n${found}`, "nodes/lb.yml": found };
    makeTree({ ...files, "nodes/web1.yml": web, "nodes/web2.yml": web }, at("fleet"));
    await worker.ask("cache_grains", "web1", { address: "192.0.2.1", pid: 1 });
  });

  test("an exporter sees its cached grains and Salt's pillar, and a change to a grain shows at once", async () => {
    expect(await ask("lb")).toEqual({ web1: "192.0.2.1/of-web1", web2: "none/of-web2" });
    await worker.ask("cache_grains", "web1", { address: "192.0.2.9" });
    await worker.ask("cache_grains", "web2", { address: "192.0.2.2" });
    expect(await ask("lb")).toEqual({ web1: "192.0.2.9/of-web1", web2: "192.0.2.2/of-web2" });
    expect(await ask("lb", { pillar_for_queries: false })).toEqual({ web1: "192.0.2.9/none", web2: "192.0.2.2/none" });
  });

  test("the asker exports from the grains that it sent, and nobody else sees those", async () => {
    const options = { pillar_for_queries: false };
    expect((await ask("web1", options, { address: "192.0.2.7" })).web1).toBe("192.0.2.7/none");
    expect((await ask("lb", options)).web1).toBe("192.0.2.9/none");
  });

  test("a warm request reads only the cache entries that were written", async () => {
    await ask("lb");
    await worker.ask("count_calls", "salt.cache", "Cache", "fetch");
    await worker.ask("log");
    const fetches = async () => (await worker.ask("log")).filter((line) => line === "called fetch").length;
    await ask("lb");
    expect(await fetches()).toBe(0);
    await worker.ask("cache_grains", "web2", { address: "192.0.2.2", pid: 2 });
    await ask("lb");
    expect(await fetches()).toBe(1);
  });

  test("what an exporter gets from a Salt function is never kept", async () => {
    const calls = "exports: {address: \"{{ salt['test.random_hash']() }}{{ salt['grains.fetch']('address') }}\"}";
    site.write({ "fleet/nodes/web2.yml": calls });
    const [first, second] = [await ask("lb"), await ask("lb")];
    expect(first.web2).toMatch(/^[\da-f]+192\.0\.2\.2$/);
    expect(second.web2).not.toBe(first.web2);
  });
});

describe("secrets", () => {
  test("gpg_keydir and sops_age_key_file decrypt, and a wrong key is an error with its place", async () => {
    const [pgp, age] = [makePgpKey(), makeAgeKey()];
    onTestFinished(() => void [pgp.remove(), age.remove()]);
    const path = makeTree(
      {
        "classes/sops.yml": age.encrypt("pillars: {token: 's3cret${x}'}"),
        "nodes/pgp.yml": `pillars:\n  password: ${JSON.stringify(pgp.encrypt("hunter2"))}\n  url: 'db://u:\${password}@db'`,
        "nodes/sops.yml": "classes: [sops]",
      },
      at("secrets"),
    );
    const keys = { path, gpg_keydir: pgp.keydir, sops_age_key_file: age.keyFile };
    expect(await worker.ext("pgp", keys)).toMatchObject({ password: "hunter2", url: "db://u:hunter2@db" });
    expect(await worker.ext("sops", keys)).toMatchObject({ token: "s3cret${x}" });
    expect(await worker.ext("pgp", { path, gpg_keydir: at("out") })).toEqual(error(/\[decrypt\].* nodes\/pgp.yml:2/));
    expect(await worker.ext("sops", { path })).toEqual(error(/\[decrypt\].* classes\/sops.yml:/));
    expect((await worker.ask("log")).join()).not.toMatch(/hunter2|s3cret/);

    site.write({
      "hung/gpg": "#!/bin/sh\nexec sleep 100\n",
      "hung/node": `#!/bin/sh\nPATH=${at("hung")}:$PATH exec ${process.execPath} "$@"\n`,
    });
    for (const name of ["gpg", "node"]) chmodSync(at(`hung/${name}`), 0o755);
    const hung = await worker.ext("pgp", keys, { pillarclass_node: at("hung/node"), pillarclass_timeout: 9 });
    expect(hung).toEqual(error(/\[decrypt\].* nodes\/pgp.yml:2/));
  });
});

describe("the roster", () => {
  test("its targets are the nodes, and a broken node stops only those who name it", async () => {
    const path = makeTree(
      {
        "classes/ssh.yml": "pillars: {roster: {user: deploy, port: 22}}",
        "nodes/edge1.yml": "classes: [ssh]\npillars: {roster: {host: 127.0.0.1, port: 2222}}",
        "nodes/edge01.yml": example("salt.md", "# nodes/edge01.yml"),
        "nodes/edge2.yml": "",
        "nodes/edge3.yml": "pillars: {roster: false}",
        "nodes/broken.yml": "a: b: c",
      },
      at("ssh"),
    );
    const settings = { ext_pillar: [{ pillarclass: { path } }], roster_defaults: { sudo: true } };
    expect(await worker.ask("roster", "edge*", settings)).toEqual({
      edge1: { host: "127.0.0.1", user: "deploy", port: 2222, sudo: true },
      edge01: { host: "192.0.2.10", user: "deploy", sudo: true },
      edge2: { host: "edge2", sudo: true },
    });
    await expect(worker.ask("roster", "*", settings)).rejects.toThrow(/cannot resolve broken: error\[yaml-syntax\]/);
  });
});

describe("the engine process", () => {
  const plain = (settings) => worker.ext("plain", { path: site.tree }, settings);

  test("a Node that is missing or too old is an error that says what to install", async () => {
    site.write({ "old/node": '#!/bin/sh\n[ "$1" = --version ] && echo v16.20.2' });
    chmodSync(at("old/node"), 0o755);
    const old = /is v16.20.2, which is too old. Install Node.js 18.19/;
    expect(await plain({ pillarclass_node: at("old/node") })).toEqual(error(old));
    expect(await plain({ pillarclass_node: at("no/node") })).toEqual(error(/Install Node.js 18.19/));
  });

  test("an uncaught error ends it at once", async () => {
    site.write({
      "throws/late.cjs": 'process.on("worker", (worker) => worker.on("online", () => { throw new Error("late"); }));',
      "throws/node": `#!/bin/sh\nexec ${process.execPath} --require ${at("throws/late.cjs")} "$@"\n`,
    });
    chmodSync(at("throws/node"), 0o755);
    const settings = { pillarclass_node: at("throws/node") };
    const before = await site.engines();
    await plain(settings);
    const [first] = (await site.engines()).filter((id) => !before.includes(id));
    await expect
      .poll(async () => (await plain(settings)).port === 80 && !(await site.engines()).includes(first), {
        timeout: 20_000,
      })
      .toBe(true);
  });

  test("on Windows the modules load, and say why they cannot run", async () => {
    const windows = startWorker(site);
    onTestFinished(() => void windows.stop());
    await windows.ask("lose_what_windows_lacks");
    expect(await windows.ext("plain", { path: site.tree })).toEqual(error(/does not run on Windows/));
    expect(await windows.ask("top", "plain", {}, {})).toEqual(FAILED);
  });

  test("SIGUSR1 changes nothing", async () => {
    await plain();
    const engines = await site.engines();
    for (const id of engines) process.kill(id, "SIGUSR1");
    for (let turn = 0; turn < 3; turn++) expect(await plain()).toMatchObject({ port: 80 });
    expect(engines).toEqual(expect.arrayContaining(await site.engines()));
  });

  test("after an upgrade, each request asks for a restart", async () => {
    await plain();
    renameSync(at("package/dist"), at("package/old"));
    expect(await plain()).toEqual(error(/restart Salt/));
    cpSync(at("package/old"), at("package/dist"), { recursive: true });
    expect(await plain()).toEqual(error(/restart Salt/));
  });
});
