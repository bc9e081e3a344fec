import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { isLocked, lockFolder } from "../../../src/sources/git/mirror-lock.js";
import { tempFolder, writeFiles } from "../../support/trees.js";
import { commit, fleet, git, repository } from "../commands/support.js";
import { setEnvironment } from "../secrets/support.js";
import { eventually, FETCH_SCRIPT, faultOf, pillarOf, sourceOf, textOf } from "./support.js";

function branch(remote: string, name: string, files) {
  git(remote, "checkout", "--quiet", "-B", name, "main");
  commit(remote, files);
  git(remote, "checkout", "--quiet", "main");
}

/** The git commands that run from now on. */
function traceGit() {
  const trace = join(tempFolder(), "trace");
  writeFileSync(trace, "");
  setEnvironment({ GIT_TRACE: trace });
  return (): string[] => readFileSync(trace, "utf8").match(/(?<=built-in: git ).*/g) ?? [];
}

function filesUnder(folder: string) {
  return readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
}

const cachedirOf = (source) => join(source.status().folder, "../../..");

test("base is the default branch, a branch beats a tag, and the fallback comes last", () => {
  const remote = repository({ x: "main" });
  for (const name of ["feature/a", "base", "trunk"]) branch(remote, name, { x: name });
  git(remote, "tag", "-a", "-m", "One", "v1", "feature/a");
  git(remote, "tag", "trunk", "main");
  git(remote, "tag", "not-a-commit", "main:x");
  const source = sourceOf(remote);
  const served = (name) => textOf(source.environment(name));
  expect(["base", "feature/a", "v1", "trunk"].map(served)).toEqual(["main", "feature/a", "feature/a", "trunk"]);
  expect(textOf(source.branch("base"))).toBe("base");
  expect(source.environment("v1").files.revision).toBe(git(remote, "rev-parse", "feature/a"));
  expect(faultOf(() => served("not-a-commit")).code).toBe("environment-not-found");
  expect(sourceOf(remote, { fallback: "trunk" }).environment("other").ref).toBe("trunk");
  expect(faultOf(() => sourceOf(remote, { fallback: "gone" }).environment("other")).code).toBe("environment-not-found");
  git(remote, "symbolic-ref", "HEAD", "refs/heads/trunk");
  expect(source.update()).toMatchObject({ defaultBranch: "trunk", error: undefined, fetchedAt: expect.any(Number) });
  expect(served("base")).toBe("trunk");
  expect(statSync(source.status().folder).mode & 0o777).toBe(0o700);
});

test("a warm request starts no git and writes nothing, whatever name it brings", () => {
  const remote = repository(fleet("{x: 1}"));
  const source = sourceOf(remote);
  const served = source.environment("base");
  expect(pillarOf(served)).toEqual({ x: 1 });
  const names = [
    "--upload-pack=x",
    "-h",
    "main~0",
    "main^{commit}",
    "@",
    "HEAD",
    ":/Change",
    "refs/heads/main",
    "../x",
  ];
  names.push("", "*", "main\n", "\0", "__proto__", "constructor", served.files.revision, "x".repeat(1e6));
  const objects = () => filesUnder(join(source.status().folder, "repository.git"));
  const before = objects();
  const commands = traceGit();
  for (const name of names) {
    const { code, message } = faultOf(() => source.environment(name));
    expect([code, message.length < 300, message.includes("\n")]).toEqual(["environment-not-found", true, false]);
  }
  expect(source.environment("main").files).toBe(served.files);
  expect(pillarOf(source.environment("base"))).toEqual({ x: 1 });
  expect([commands(), objects()]).toEqual([[], before]);
});

test("pushes, force-pushes, moved tags and deleted branches are followed, and a request keeps its commit", () => {
  const remote = repository({ x: "1" });
  branch(remote, "topic", { x: "topic" });
  git(remote, "tag", "live");
  const source = sourceOf(remote);
  const [underWay, topic] = [source.environment("base"), source.environment("topic")];
  writeFiles(remote, { x: "2" });
  git(remote, "commit", "--quiet", "--all", "--amend", "-m", "Rewritten");
  git(remote, "tag", "--force", "live");
  source.update();
  expect([underWay, source.environment("base"), source.branch("live")].map((one) => textOf(one))).toEqual([
    "1",
    "2",
    "2",
  ]);
  expect(source.environment("topic").files).toBe(topic.files);
  git(remote, "branch", "--move", "topic", "topic/inner");
  source.update();
  expect(faultOf(() => source.environment("topic")).code).toBe("environment-not-found");
  expect(textOf(source.environment("topic/inner"))).toBe("topic");
});

test("the mirror is fetched in the background, though no request comes", async () => {
  const remote = repository({ x: "1" });
  const source = sourceOf(remote, { updateInterval: 0.2 });
  source.environment("base");
  commit(remote, { x: "2" });
  await eventually(() => source.status().branches.main).toBe(git(remote, "rev-parse", "main"));
  expect(textOf(source.environment("base"))).toBe("2");
});

test("the first request after a long stop waits for a fetch", () => {
  const remote = repository({ x: "1" });
  const stopped = sourceOf(remote);
  const file = join(stopped.update().folder, "state.json");
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), attemptedAt: 1 }));
  commit(remote, { x: "2" });
  expect(textOf(sourceOf(remote, { cachedir: cachedirOf(stopped) }).environment("base"))).toBe("2");
});

test("when the remote goes away the last good commit is served, with one warning for each failed fetch", () => {
  const remote = repository({ x: "1" });
  const source = sourceOf(remote);
  expect(source.environment("base").warnings).toEqual([]);
  renameSync(join(remote, ".git"), join(remote, "away"));
  expect(faultOf(() => source.update()).message).toContain("cannot be fetched");
  const served = source.environment("base");
  expect([textOf(served), served.warnings]).toEqual(["1", [expect.stringContaining("serving main at its last good")]]);
  expect(source.environment("base").warnings).toEqual([]);
  const cold = sourceOf(remote);
  expect(faultOf(() => cold.environment("base"))).toMatchObject({ code: "tree-not-found" });
  renameSync(join(remote, "away"), join(remote, ".git"));
  expect(source.update().error).toBeUndefined();
  return eventually(() => textOf(cold.environment("base"))).toBe("1");
});

test("credentials are in no message, status or file", () => {
  const remote = repository({ x: "1" });
  const url = `file://deploy:tr0ub4dor@localhost${remote}`;
  const source = sourceOf(remote, { url });
  const said = [source.environment("base").files.root, faultOf(() => source.environment("none"))];
  said.push(filesUnder(source.status().folder).map((file) => readFileSync(file, "latin1")));
  rmSync(join(remote, ".git"), { recursive: true });
  said.push(
    faultOf(() => source.update()),
    source.environment("base").warnings,
    source.status(),
  );
  expect(JSON.stringify(said)).toContain("the fetch failed");
  expect(JSON.stringify(said)).not.toMatch(/tr0ub4dor|deploy/);
});

/** Makes the remote stall while it packs, until the file `gate` is deleted. It makes `reached` first. */
function stallRemote() {
  const folder = tempFolder();
  const [gate, reached, hook] = ["gate", "reached", "hook"].map((name) => join(folder, name));
  writeFiles(folder, {
    gate: "",
    hook: `#!/bin/sh\n: > ${reached}\nwhile [ -e ${gate} ]; do sleep 0.05; done\nexec "$@"\n`,
    config: `[uploadpack]\npackObjectsHook = ${hook}\n`,
  });
  chmodSync(hook, 0o755);
  setEnvironment({ GIT_CONFIG_GLOBAL: join(folder, "config") });
  return { release: () => rmSync(gate), hasStalled: () => existsSync(reached) };
}

test("a first fetch that outlasts its request still ends, and a later slow one keeps no request waiting", async () => {
  const remote = repository({ x: "1" });
  const first = stallRemote();
  const source = sourceOf(remote, { wait: 0.1 });
  expect(faultOf(() => source.environment("base")).message).toContain("has not ended");
  first.release();
  await eventually(() => source.status().defaultBranch).toBe("main");
  await eventually(() => isLocked(source.status().folder)).toBe(false);
  commit(remote, { x: "2" });
  const second = stallRemote();
  expect(faultOf(() => source.update()).message).toContain("has not ended");
  await eventually(second.hasStalled).toBe(true);
  expect(textOf(source.environment("base"))).toBe("1");
  second.release();
  await eventually(() => textOf(source.environment("base"))).toBe("2");
});

test("workers that start together fetch once", async () => {
  const remote = repository({ x: "1" });
  const source = sourceOf(remote);
  mkdirSync(lockFolder(source.status().folder), { recursive: true });
  const commands = traceGit();
  const job = { url: `file://${remote}`, folder: source.status().folder, since: Date.now(), verify: false };
  const env = { ...process.env, PILLARCLASS_FETCH: JSON.stringify(job) };
  await Promise.all([1, 2, 3, 4].map(() => promisify(execFile)(process.execPath, [FETCH_SCRIPT], { env })));
  expect(textOf(source.environment("base"))).toBe("1");
  expect(commands().filter((command) => command.startsWith("fetch"))).toHaveLength(1);
});

test("a fetch that is killed half way is taken up by the next", async () => {
  const remote = repository({ x: "1" });
  const source = sourceOf(remote);
  const { folder } = source.update();
  commit(remote, { x: "2" });
  const stall = stallRemote();
  const job = { url: `file://${remote}`, folder, since: Date.now(), verify: false };
  const fetcher = execFile(process.execPath, [FETCH_SCRIPT], {
    env: { ...process.env, PILLARCLASS_FETCH: JSON.stringify(job) },
  });
  await eventually(stall.hasStalled).toBe(true);
  fetcher.kill("SIGKILL");
  await once(fetcher, "exit");
  expect([readdirSync(lockFolder(folder)).length, textOf(source.environment("base"))]).toEqual([1, "1"]);
  stall.release();
  source.update();
  expect(textOf(source.environment("base"))).toBe("2");
});

test("what a killed fetch leaves behind does not stop the next", () => {
  const remote = repository({ x: "1" });
  git(remote, "branch", "tmp_branch");
  const source = sourceOf(remote);
  const { folder } = source.update();
  const pack = "repository.git/objects/pack/tmp_pack_half";
  writeFiles(folder, {
    [`lock/${spawnSync("true").pid}-${Date.now()}`]: "",
    [`lock/${process.pid}-1`]: "",
    "repository.git/refs/heads/main.lock": "",
    "repository.git/packed-refs.lock": "",
    [pack]: "PACK",
  });
  commit(remote, { x: "2" });
  expect(Object.keys(source.update().branches)).toEqual(["main", "tmp_branch"]);
  expect([textOf(source.environment("base")), existsSync(join(folder, pack))]).toEqual(["2", false]);
});

function overwrite(file: string) {
  rmSync(file);
  writeFileSync(file, "rubbish");
}

test.each([
  ["every object", (folder) => filesUnder(join(folder, "repository.git/objects")).forEach(overwrite)],
  [
    "one file's object",
    (folder, blob) => overwrite(join(folder, "repository.git/objects", blob.slice(0, 2), blob.slice(2))),
  ],
  ["a ref", (folder) => overwrite(join(folder, "repository.git/refs/heads/main"))],
  ["HEAD", (folder) => overwrite(join(folder, "repository.git/HEAD"))],
  ["the state", (folder) => overwrite(join(folder, "state.json"))],
  ["the whole folder", (folder) => rmSync(folder, { recursive: true })],
])("a mirror heals after the loss of %s", async (_, damage) => {
  const remote = repository({ x: "1" });
  const source = sourceOf(remote);
  const { folder } = source.update();
  await eventually(() => isLocked(folder)).toBe(false);
  damage(folder, git(remote, "rev-parse", "main:x"));
  expect(textOf(source.environment("base"))).toBe("1");
  commit(remote, { x: "2" });
  source.update();
  expect(textOf(source.environment("base"))).toBe("2");
});

test("no link or path leads out of the commit", () => {
  const disk = tempFolder();
  writeFiles(disk, { "private.yml": "pillars: {x: private}" });
  const remote = repository({
    "tree/nodes/one.yml": "classes: [a]",
    "tree/classes/.keep": "",
    "lib/a.yml": "pillars: {x: 1}",
  });
  symlinkSync("../../lib/a.yml", join(remote, "tree/classes/a.yml"));
  symlinkSync(disk, join(remote, "tree/absolute"));
  symlinkSync(`${"../".repeat(30)}${disk}`, join(remote, "tree/relative"));
  symlinkSync("loop", join(remote, "tree/loop"));
  const served = sourceOf(commit(remote), { root: "tree" }).environment("base");
  expect(pillarOf(served)).toEqual({ x: 1 });
  const { files } = served;
  for (const folder of ["absolute", "relative", "loop", disk, `${"../".repeat(30)}${disk}`, "/", "../..", remote]) {
    expect([files.stamp(folder), files.realPath(folder), files.stamp(`${folder}/private.yml`)]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect([faultOf(() => files.list(folder)).code, faultOf(() => files.read(`${folder}/private.yml`)).code]).toEqual([
      "ENOENT",
      "ENOENT",
    ]);
  }
  expect(faultOf(() => sourceOf(remote, { root: "../other" })).code).toBe("invalid-config");
});

test("submodules are read at their pinned commits, and one that cannot be fetched holds its branch back", () => {
  const inner = repository({ x: "inner" });
  const library = repository({ x: "1" });
  git(library, "submodule", "--quiet", "add", `../${inner.split("/").at(-1)}`, "inner");
  commit(library);
  const remote = repository({ x: "top" });
  git(remote, "submodule", "--quiet", "add", `file://${library}`, "lib");
  commit(remote);
  commit(library, { x: "2" });
  const source = sourceOf(remote);
  expect(["lib/x", "lib/inner/x"].map((path) => textOf(source.environment("base"), path))).toEqual(["1", "inner"]);
  // The submodule's new commit is pinned before it is pushed.
  commit(join(remote, "lib"), { x: "3" });
  commit(remote);
  source.update();
  const held = source.environment("base");
  expect([textOf(held, "lib/x"), held.warnings]).toEqual(["1", [expect.stringContaining("submodule lib cannot be")]]);
  expect(faultOf(() => textOf(sourceOf(remote).environment("base"), "lib/x")).message).toContain("submodule lib");
  git(join(remote, "lib"), "push", "--quiet", "origin", "HEAD:refs/heads/next");
  source.update();
  expect(textOf(source.environment("base"), "lib/x")).toBe("3");
});

test("a branch of a repository on another host cannot have a submodule on the master's disk", () => {
  const remote = repository({ x: "top" });
  git(remote, "submodule", "--quiet", "add", repository({ x: "private" }), "lib");
  commit(remote);
  // Git rewrites this URL to the local one, so nothing is contacted.
  const url = "ssh://127.0.0.1/pillar.git";
  setEnvironment({
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.file://${remote}.insteadOf`,
    GIT_CONFIG_VALUE_0: url,
  });
  expect(faultOf(() => textOf(sourceOf(remote, { url }).environment("base"), "lib/x")).message).toContain(
    "not allowed",
  );
});

test("branches share the files that they have in common, and an evicted file is read again", () => {
  const many = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`classes/c/${n}.yml`, `pillars: {n: ${n}}`]));
  const remote = repository(fleet("{x: main}", many));
  for (const name of ["a", "b", "c"]) branch(remote, name, fleet(`{x: ${name}}`));
  const caches = new Caches();
  const source = sourceOf(remote, {}, caches);
  const tiny = sourceOf(remote, { cachedir: cachedirOf(source) }, new Caches(3000));
  for (const name of ["main", "a", "b", "c"]) expect(pillarOf(source.environment(name))).toEqual({ x: name });
  expect(caches.counts().find(({ name }) => name === "git files").entries).toBe(100 + 1 + 4);
  expect(textOf(tiny.environment("b"), "classes/c/7.yml")).toBe("pillars: {n: 7}");
});

test("a remote that is empty at first, and uses SHA-256, is served once it has a commit", () => {
  const remote = tempFolder();
  git(remote, "init", "--quiet", "--initial-branch=main", "--object-format=sha256");
  const source = sourceOf(remote);
  expect(faultOf(() => source.environment("base")).code).toBe("environment-not-found");
  commit(remote, { x: "1" });
  source.update();
  expect(textOf(source.environment("base"))).toBe("1");
});

test("a SHA-1 remote is served whatever hash git would choose by itself", () => {
  const remote = repository({ x: "1" });
  setEnvironment({ GIT_DEFAULT_HASH: "sha256" });
  expect(textOf(sourceOf(remote).environment("base"))).toBe("1");
});

test("a shallow remote is followed, also when its history is cut again", () => {
  const origin = commit(repository({ x: "1" }), { x: "2" });
  const remote = tempFolder();
  git(remote, "clone", "--quiet", "--bare", "--depth=1", `file://${origin}`, ".");
  const source = sourceOf(remote);
  expect(textOf(source.environment("base"))).toBe("2");
  commit(commit(origin, { x: "3" }), { x: "4" });
  git(remote, "fetch", "--quiet", "--depth=1", `file://${origin}`, "+main:main");
  source.update();
  expect(textOf(source.environment("base"))).toBe("4");
});

test("a ref that git passes over with no error is a failed fetch", () => {
  const remote = repository({ x: "1" });
  const source = sourceOf(remote);
  source.update();
  commit(remote, { x: "2" });
  const folder = tempFolder();
  const real = spawnSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).stdout.trim();
  writeFileSync(join(folder, "git"), `#!/bin/sh\ncase "$*" in *" fetch "*) exit;; esac\nexec ${real} "$@"\n`, {
    mode: 0o755,
  });
  setEnvironment({ PATH: `${folder}:${process.env.PATH}` });
  expect(faultOf(() => source.update()).message).toContain("did not bring refs/heads/main up to date");
  expect(source.environment("base").warnings).toEqual([expect.stringContaining("serving main at its last good")]);
});

/** Serves a repository over HTTP on loopback, to one login. At each request it logs the arguments of its test's gits. */
const HTTP_REMOTE = `
const fs = require("node:fs");
const [, folder, login, log] = process.argv;
const server = require("node:http").createServer((request, response) => {
  for (const pid of fs.readdirSync("/proc").filter(Number)) {
    try {
      const args = fs.readFileSync("/proc/" + pid + "/cmdline", "utf8");
      if (args.includes("127.0.0.1:" + server.address().port)) fs.appendFileSync(log, args + "\\n");
    } catch {}
  }
  const file = folder + request.url.split("?")[0];
  if (request.headers.authorization !== "Basic " + btoa(login)) response.writeHead(401, { "WWW-Authenticate": "Basic" }).end();
  else if (fs.existsSync(file)) response.end(fs.readFileSync(file));
  else response.writeHead(404).end();
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));`;

test.each([
  ["a password", "deploy:tr0ub4dor%2F%40'$x", "deploy:tr0ub4dor/@'$x", "wrong"],
  ["a password with a bare slash", "deploy:tr0ub4dor/x=", "deploy:tr0ub4dor/x=", undefined],
  ["a token alone", "tr0ub4dor", "tr0ub4dor:", undefined],
  ["a user whose password git's own helper has", "tr0ub4dor", "tr0ub4dor:stored", "stored"],
])("%s in a URL logs in, and is in no process's arguments", async (_, written, login, stored) => {
  const remote = repository({ x: "1" });
  git(remote, "update-server-info");
  const [log, config] = ["log", "config"].map((name) => join(tempFolder(), name));
  const server = spawn(process.execPath, ["-e", HTTP_REMOTE, remote, login, log]);
  onTestFinished(() => void server.kill());
  const port = String(await once(server.stdout, "data")).trim();
  writeFileSync(config, stored ? `[credential]\nhelper = "!f() { echo password=${stored}; }; f"\n` : "");
  setEnvironment({ GIT_CONFIG_GLOBAL: config, no_proxy: "127.0.0.1" });
  const source = sourceOf(remote, { url: `http://${written}@127.0.0.1:${port}/.git` });
  expect(textOf(source.environment("base"))).toBe("1");
  expect(readFileSync(log, "utf8")).toContain("remote-http");
  expect(readFileSync(log, "utf8")).not.toContain("tr0ub4dor");
});

test("a remote that belongs to another user is refused with git's cure", () => {
  const source = sourceOf(repository({ x: "1" }));
  setEnvironment({ GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" });
  expect(faultOf(() => source.environment("base")).message).toMatch(/another user.*--add safe\.directory \S/);
});

/** A new worker that can write no byte to any file, as on a full disk. It gives what it serves, and its warnings. */
function servedWithFullDisk(remote: string, cachedir: string) {
  const options = { url: `file://${remote}`, cachedir, fetchScript: FETCH_SCRIPT, wait: 600, updateInterval: 0.1 };
  const program = ["--import", "tsx", join(import.meta.dirname, "serve.ts"), JSON.stringify(options)];
  const env = { ...process.env, TSX_DISABLE_CACHE: "1" };
  const limited = ["-c", 'ulimit -f 0; exec "$@"', "sh", process.execPath, ...program];
  return JSON.parse(spawnSync("sh", limited, { env, encoding: "utf8", timeout: 100_000 }).stdout);
}

test("a mirror that cannot be written is served at once, with the cause, though its state is empty", async () => {
  const remote = repository({ x: "1" });
  const source = sourceOf(remote);
  const { folder } = source.update();
  await eventually(() => isLocked(folder)).toBe(false);
  commit(remote, { x: "2" });
  const served = { text: "1", warnings: [expect.stringMatching(/mirror .* cannot be written.*last good commit/)] };
  expect(servedWithFullDisk(remote, cachedirOf(source))).toEqual(served);
  writeFileSync(join(folder, "state.json"), "");
  expect(servedWithFullDisk(remote, cachedirOf(source))).toEqual(served);
});

test("with the state lost and the remote away, the repository is served until a fetch works", async () => {
  const remote = repository({ x: "1" });
  const source = sourceOf(remote);
  const { folder } = source.update();
  await eventually(() => isLocked(folder)).toBe(false);
  writeFileSync(join(folder, "state.json"), "");
  commit(remote, { x: "2" });
  renameSync(join(remote, ".git"), join(remote, "away"));
  const served = source.environment("base");
  expect([textOf(served), served.warnings]).toEqual(["1", [expect.stringContaining("the fetch failed")]]);
  renameSync(join(remote, "away"), join(remote, ".git"));
  source.update();
  expect(textOf(source.environment("base"))).toBe("2");
});

test.each(["tree", "."])("a tree at %s reads nothing of the rest of its repository", (root) => {
  const other = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`vendor/${n}/x.yml`, `n: ${n}`]));
  const tree = { [`${root}/nodes/one.yml`]: "classes: [a]", [`${root}/classes/a.yml`]: "pillars: {x: 1}" };
  const caches = new Caches();
  expect(pillarOf(sourceOf(repository({ ...other, ...tree }), { root }, caches).environment("base"))).toEqual({ x: 1 });
  const kept = (cache) => caches.counts().find(({ name }) => name === cache).entries;
  expect([kept("git files"), kept("git folders")]).toEqual([2, root === "." ? 3 : 4]);
});

test("a tree of many folders does not start git for each", () => {
  const paths = Array.from({ length: 60 }, (_, n) => `tree/${n}/deep/init.sls`);
  const served = sourceOf(repository(Object.fromEntries(paths.map((path) => [path, path]))), { root: "tree" });
  const { files } = served.environment("base");
  const commands = traceGit();
  expect(paths.map((path) => textOf({ files }, `../${path}`))).toEqual(paths);
  expect(commands().length).toBeLessThan(30);
});
