// One site on a real master: served from git, with the mine, Salt's own pillar, queries and a minion with no file.
import { chmodSync, readdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { example } from "./support/manual.js";
import { GIT_IDENTITY, makeRemote } from "./support/remote.js";
import { BIN, ENV, execute, PYTHON, Site } from "./support/site.js";

const TREE = {
  "pillarclass.yml": `
use_host_pillar: true
list_keys: {users: name}
node_patterns: {'db*': [common, 'roles.db']}`,
  "classes/ntp.yml": "pillars: {ntp: {server: pool.example.com}}",
  "classes/common.yml": `
classes: [ntp, "zones.{{ pillar.get('zone', 'fra') }}"]
states: [motd]
pillars:
  motd: "{{ minion_id }} of \${company}"
  users: [{name: ops, shell: sh}]
  subnet: {{ grains.get('address', '192.0.2.99') | ipaddr }}`,
  "classes/zones/fra.yml": "pillars: {dns: 192.0.2.53}",
  "classes/zones/ams.yml": "states: [proxy]\npillars: {dns: 192.0.2.54}",
  "classes/web.yml": example("salt.md", "# classes/web.yml"),
  "classes/balancer.yml": example("salt.md", "# classes/balancer.yml"),
  "classes/roles/db.yml": `
states: [postgres]
pillars:
  users: [{name: ops, groups: [postgres]}]
  clients: $[ exports:address ]
  db_password: {{ pillar.get('db_password', '') | json }}`,
  "nodes/web01.yml": "classes: [common, web]",
  "nodes/web02.yml": "classes: [common, web]",
  "nodes/lb01.yml": "classes: [common, balancer]\nstates: [haproxy]",
};

const SALTS_PILLAR = {
  "pillar/top.sls": "{{ saltenv }}: {'*': [company], web02: [ams], 'db*': [db]}",
  "pillar/company.sls": "company: Example",
  "pillar/ams.sls": "zone: ams",
  "pillar/db.sls": "db_password: hunter2",
};

const MINIONS = ["db01", "lb01", "web01", "web02"];
const PILLAR_AND_TOP = [
  ["pillar.items", {}],
  ["state.show_top", {}],
];

let site: Site;
let remote: ReturnType<typeof makeRemote>;
const at = (path) => join(site.dir, path);

async function callAs(id, calls) {
  const script = join(import.meta.dirname, "support/minion.py");
  const { stdout, stderr } = await execute(PYTHON, [script, at(id)], { input: JSON.stringify(calls) });
  expect(stdout, stderr).toMatch(/^\[/);
  return JSON.parse(stdout);
}

/** Runs lines of the manual in the clone, where each command finds this site's Salt. */
async function shell(lines) {
  const env = { ...ENV, ...GIT_IDENTITY, PATH: `${at("bin")}:${ENV.PATH}` };
  const { status, stdout, stderr } = await execute("bash", ["-ec", lines], {
    cwd: remote.folder,
    env,
    timeout: 280_000,
  });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

beforeAll(async () => {
  site = new Site({}, { ...SALTS_PILLAR, "states/motd.sls": "{{ pillar.ntp.server }}: test.nop" });
  remote = makeRemote(at("repo"), { ...TREE, ".gitignore": "recorded/\nclear/\n" });
  const everywhere = (folder) => ({ base: [at(folder)], __env__: [at(folder)] });
  await site.configureMaster({ file_roots: everywhere("states"), pillar_roots: everywhere("pillar") });
  for (const [index, id] of MINIONS.entries()) {
    const mine_functions = { address: [{ mine_function: "grains.get" }, "address"] };
    site.configureMinion(id, { grains: { address: `192.0.2.${index}` }, mine_functions });
  }
  const pillarclass = `${site.node} ${at("package/dist/cli.js")} "$@"`;
  site.write({
    "bin/salt": `#!/bin/sh\nexec ${BIN}/salt -c ${site.master} -t 100 "$@"`,
    "bin/salt-run": `#!/bin/sh\nexec ${BIN}/salt-run -c ${site.master} "$@"`,
    "bin/pillarclass": `#!/bin/sh\n[ "$1" = salt ] && exec ${pillarclass} --config-dir ${site.master}\nexec ${pillarclass}`,
  });
  for (const name of readdirSync(at("bin"))) chmodSync(at(`bin/${name}`), 0o755);
  const source = ["--git", remote.url, "--branch", "__env__", "--update-interval", "1"];
  await site.install(site.master, ...source, "--environments", "base,feature-*", "--salt-functions", "mine.get");
  await site.startMaster();
  site.start("salt-minion", at("web01"));
  const hasMine = () =>
    site.has("master/root/var/cache/salt/master/minions/web01/mine.p") ||
    site.has("master/root/var/cache/salt/master/mine/web01.p");
  await vi.waitUntil(hasMine, { timeout: 200_000, interval: 200 });
}, 400_000);
afterAll(() => site.close());

test("given only what `salt record` wrote, the command line gives each minion the master's pillar and top", async () => {
  const got = {};
  // db01 comes last, when the web servers' grains are cached. Only web01 runs, and so fills the mine.
  for (const ids of [
    ["lb01", "web02"],
    ["web01", "db01"],
  ]) {
    await Promise.all(ids.map(async (id) => Object.assign(got, { [id]: await callAs(id, PILLAR_AND_TOP) })));
  }
  expect(got.lb01[0].backends).toEqual(["192.0.2.2"]);
  expect(got.db01[0]).toMatchObject({
    clients: { web01: "192.0.2.2", web02: "192.0.2.3" },
    users: [{ name: "ops", shell: "sh", groups: ["postgres"] }],
    motd: "db01 of Example",
  });
  expect(got.web02[1]).toEqual({ base: ["proxy", "motd"] });

  await shell("pillarclass salt record --dir clear --hide none");
  const flags = "--recorded clear";
  for (const id of MINIONS) {
    const [pillar, top] = structuredClone(got[id]);
    expect(pillar.__saltclass__.revision).toBe(remote.commit);
    delete pillar.__saltclass__.revision;
    expect(JSON.parse(await shell(`pillarclass resolve ${id} --merged -o json ${flags}`))).toEqual(pillar);
    expect(JSON.parse(await shell(`pillarclass top ${id} -o json ${flags}`))).toEqual(top);
  }
  site.write({ "dump.json": JSON.stringify(Object.fromEntries(MINIONS.map((id) => [id, got[id][0]]))) });
  const cli = `${site.node} ${at("package/dist/cli.js")}`;
  expect(await shell(`${cli} salt compare --against ${at("dump.json")} ${flags}`)).toContain("4 the same");
}, 400_000);

test("by default the recording hides what looks secret, is private, and passes `check`", async () => {
  await shell(`${example("salt-tools.md", "pillarclass salt record --dir")}pillarclass check --recorded recorded`);
  for (const name of ["answers.yml", "grains.json", "pillar.json", "ids.txt"]) {
    expect(statSync(at(`repo/recorded/${name}`)).mode & 0o777).toBe(0o600);
    expect(site.read(`repo/recorded/${name}`)).not.toContain("hunter2");
  }
  expect(JSON.parse(site.read("repo/recorded/pillar.json")).db01.db_password).toBe("(hidden)");
});

test("the manual's way from a branch to a merge, with two minions on two branches", async () => {
  const page = (start) => example("environments.md", start);
  await shell(page("git switch -c").replace("pillarclass diff main", "$& --recorded recorded"));
  const [tried, [other]] = await Promise.all([shell(page("salt-run")), callAs("web02", [["pillar.items", {}]])]);
  expect(tried).toMatch(/server:\s+time\.example\.com/);
  expect(tried).toMatch(/ID: time\.example\.com/);
  expect(other.ntp).toEqual({ server: "pool.example.com" });

  await shell(`${page("git switch main")}salt-run pillarclass.update`);
  const [merged, gone, unlisted] = await callAs(
    "web02",
    [null, "feature-ntp", "main"].map((pillarenv) => ["pillar.items", { pillarenv }]),
  );
  expect(merged.ntp).toEqual({ server: "time.example.com" });
  expect(gone._errors.join()).toMatch(/environment-not-found.*no branch or tag "feature-ntp"/);
  expect(unlisted._errors.join()).toMatch(/environment-not-found.*not among/);
}, 400_000);

test("a `pillar=` override that chooses a class chooses its states too", async () => {
  const [states] = await callAs("web02", [["state.show_highstate", { pillar: { zone: "fra" } }]]);
  expect(Object.values(states).map((state) => state.__sls__ ?? state)).toEqual(["motd"]);
});

test("each answer is of one commit while pushes go on", async () => {
  const commits = new Map();
  const push = (turn) => {
    const files = { "classes/ntp.yml": `pillars: {one: ${turn}}`, "classes/zones/ams.yml": `pillars: {two: ${turn}}` };
    commits.set(remote.push("feature-busy", files), turn);
  };
  push(0);
  const ask = ["pillar.items", { pillarenv: "feature-busy" }];
  const pillars = [];
  let asking = true;
  const pushing = (async () => {
    for (let turn = 1; asking; turn++) await setTimeout(300).then(() => push(turn));
  })();
  try {
    while (new Set(pillars.map(({ one }) => one)).size < 2) {
      const answers = await callAs("web02", Array(8).fill(ask));
      pillars.push(...answers.filter((pillar) => pillars.length > 0 || pillar._errors === undefined));
    }
  } finally {
    asking = false;
    await pushing;
  }
  for (const { one, two, __saltclass__ } of pillars) {
    expect([one, two]).toEqual(Array(2).fill(commits.get(__saltclass__.revision)));
  }
}, 400_000);

test("when the remote goes away, the last good commit is served, and the log and `doctor` say so", async () => {
  renameSync(at("repo.git"), at("moved.git"));
  const update = await execute(at("bin/salt-run"), ["pillarclass.update"]);
  expect(update.stdout).toContain("cannot be fetched");
  expect(update.status).not.toBe(0);
  const [[pillar], doctor] = await Promise.all([
    callAs("web02", [["pillar.items", {}]]),
    site.cli("salt", "doctor", "web02", "--config-dir", site.master),
  ]);
  const commit = remote.git("rev-parse", "main");
  expect(pillar.__saltclass__.revision).toBe(commit);
  expect(site.masterLog()).toMatch(/the fetch failed .*last good commit/);
  expect(doctor.stdout).toMatch(new RegExp(`^ok +source +main of ${remote.url} is at ${commit}, last fetched 20`, "m"));
  expect(doctor.stdout).toMatch(/^error +source .* cannot be fetched now/m);
  expect(doctor.status).toBe(1);
});
