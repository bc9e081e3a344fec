import { execFile, spawn } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { PROJECT, PYTHON_ENV, SALT, venv } from "../../../support/python.js";
import { makeTree, writeFiles } from "../../../support/trees.js";

export const BIN = venv(SALT);
export const PYTHON = join(BIN, "python");
export const IS_3006 = SALT === "salt-3006";
export const ENV = { ...PYTHON_ENV, PATH: `${BIN}:${process.env.PATH}` };

export function execute(command, args, options = {}) {
  return new Promise((resolve) => {
    const settings = { env: ENV, maxBuffer: 1 << 28, timeout: 110_000, killSignal: "SIGKILL", ...options };
    const child = execFile(command, args, settings, (error, stdout, stderr) =>
      resolve({ status: error === null ? 0 : (error.code ?? error.signal), stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(options.input);
  });
}

/** Ports that are free on the loopback interface, and distinct. */
async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer());
  await Promise.all(servers.map((server) => new Promise((resolve) => server.listen(0, "127.0.0.1", resolve))));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  return ports;
}

/** A folder with its own copy of the package, a tree, states and Salt's configuration. Nothing in it leaves loopback. */
export class Site {
  dir = realpathSync(mkdtempSync(join(tmpdir(), "pc-")));
  tree = join(this.dir, "tree");
  master = join(this.dir, "master");
  node = process.execPath;
  user = userInfo().username;
  options = { cwd: this.dir };
  ports = [1, 1];
  daemons = [];

  constructor(tree, files = {}) {
    cpSync(join(PROJECT, "dist"), join(this.dir, "package", "dist"), { recursive: true });
    this.write({ "package/package.json": '{"type": "module"}', ...files });
    makeTree(tree, this.tree);
    for (const folder of ["states", "pillar", "out"]) mkdirSync(join(this.dir, folder), { recursive: true });
  }

  write(files) {
    writeFiles(this.dir, files);
  }

  read(path) {
    return readFileSync(join(this.dir, path), "utf8");
  }

  has(path) {
    return existsSync(join(this.dir, path));
  }

  cli(...args) {
    return execute(this.node, [join(this.dir, "package/dist/cli.js"), ...args], this.options);
  }

  async install(configDir, ...args) {
    const result = await this.cli("salt", "install", "--config-dir", configDir, ...args);
    expect(result.status, result.stderr).toBe(0);
    return result;
  }

  common(name) {
    return {
      root_dir: join(this.dir, name, "root"),
      user: this.user,
      master: "127.0.0.1",
      interface: "127.0.0.1",
      enable_fqdns_grains: false,
      enable_gpu_grains: false,
      file_roots: { base: [join(this.dir, "states")] },
      pillar_roots: { base: [join(this.dir, "pillar")] },
    };
  }

  async configureMaster(settings = {}) {
    this.ports = await freePorts(2);
    const [publish_port, ret_port] = this.ports;
    const own = { id: "master", publish_port, ret_port, auto_accept: true, worker_threads: 1 };
    this.write({ "master/master": JSON.stringify({ ...this.common("master"), ...own, ...settings }, null, 2) });
  }

  /** Gives the folder of the configuration. */
  configureMinion(id, settings = {}, file = "minion") {
    const own = { id, master_port: this.ports[1], auth_timeout: 4, acceptance_wait_time: 1, auth_tries: 15 };
    this.write({ [`${id}/${file}`]: JSON.stringify({ ...this.common(id), ...own, ...settings }, null, 2) });
    return join(this.dir, id);
  }

  /** In a process group of its own, so that `close` ends all that it starts. */
  start(command, configDir) {
    const args = ["-c", configDir, "-l", "quiet"];
    this.daemons.push(spawn(join(BIN, command), args, { env: ENV, stdio: "ignore", detached: true }));
  }

  async startMaster() {
    this.start("salt-master", this.master);
    const sockets = "master/root/var/run/salt/master";
    const ready = () => this.has(sockets) && readdirSync(join(this.dir, sockets)).some((name) => /^workers/.test(name));
    await vi.waitUntil(ready, { timeout: 100_000, interval: 200 });
  }

  masterLog() {
    return this.read("master/root/var/log/salt/master");
  }

  /** Runs salt-call. `text` is the JSON as printed, where 16.0 is still a float. */
  async call(id, ...args) {
    const flags = ["-c", join(this.dir, id), "--out=json", "--retcode-passthrough"];
    const [command, ...leading] = this.saltCall ?? [join(BIN, "salt-call")];
    const { status, stdout, stderr } = await execute(command, [...leading, ...flags, ...args], this.options);
    expect(stdout, stderr).toMatch(/^\{/);
    return { status, value: JSON.parse(stdout).local, text: stdout, stderr };
  }

  pillar(id, ...flags) {
    return this.call(id, ...flags, "pillar.items", ...(IS_3006 ? [] : ["unmask=True"]));
  }

  /** The ids of the engines that run from this site's copy of the package. */
  async engines() {
    const { stdout } = await execute("ps", ["-A", "-ww", "-o", "pid=,args="]);
    const ours = stdout.split("\n").filter((line) => line.includes(join(this.dir, "package/dist/salt-engine.js")));
    return ours.map((line) => Number.parseInt(line, 10));
  }

  async close() {
    for (const { pid } of this.daemons) {
      try {
        process.kill(-pid, "SIGKILL");
      } catch (error) {
        if (error.code !== "ESRCH") throw error;
      }
    }
    await vi.waitFor(async () => expect(await this.engines()).toEqual([]), { timeout: 10_000 });
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
