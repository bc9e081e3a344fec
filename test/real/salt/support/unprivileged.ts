import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { BIN, ENV, PYTHON } from "./site.js";

const PLACES = `
import json, os, sys, sysconfig
print(json.dumps([os.path.realpath(sys.executable), sys.base_prefix, *map(sysconfig.get_path, ["stdlib", "purelib"])]))`;

const UNNEEDED = /^(site-packages|test|idlelib|config-.*)$|\.opt-\d\.pyc$/;

/**
 * Makes a site's commands run as `nobody`, if the suite runs as root. Python, Salt and Node may sit where that user
 * cannot read, and are then copied into the site. Call it before any configuration is written.
 */
export function dropPrivileges(site) {
  if (process.getuid() !== 0) return;
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" })));
  const reachable = (path, name, filter = () => true) => {
    if (spawnSync("test", ["-r", path], { uid, gid, cwd: "/" }).status === 0) return path;
    const copy = join(site.dir, "copies", name);
    const options = { recursive: true, dereference: true, preserveTimestamps: true };
    cpSync(path, copy, { ...options, filter: (entry) => entry === path || filter(entry) });
    return copy;
  };

  const [executable, prefix, stdlib, packages] = JSON.parse(execFileSync(PYTHON, ["-c", PLACES], { encoding: "utf8" }));
  const python = reachable(executable, "bin/python");
  const env = { ...ENV, PATH: "/usr/bin:/bin", HOME: site.dir, USER: "nobody", LOGNAME: "nobody" };
  env.PYTHONPATH = reachable(packages, "packages");
  if (python !== executable) {
    reachable(stdlib, `lib/${basename(stdlib)}`, (entry) => !UNNEEDED.test(basename(entry)));
    for (const name of readdirSync(join(prefix, "lib"))) {
      if (name.startsWith("libpython")) reachable(join(prefix, "lib", name), `lib/${name}`);
    }
    Object.assign(env, { PYTHONHOME: join(site.dir, "copies"), LD_LIBRARY_PATH: join(site.dir, "copies/lib") });
  }
  site.saltCall = [python, reachable(join(BIN, "salt-call"), "salt-call")];
  site.node = reachable(process.execPath, "bin/node");
  site.user = "nobody";
  site.options = { cwd: site.dir, uid, gid, env };
  site.handOver = () => execFileSync("chown", ["-R", `${uid}:${gid}`, site.dir]);
}
