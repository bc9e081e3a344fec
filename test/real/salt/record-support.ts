import { join } from "node:path";
import { expect } from "vitest";
import { execute, PYTHON } from "./support/site.js";

const SCRIPT = `
import json, os, sys, salt.cache, salt.config, salt.version
opts = salt.config.master_config(sys.argv[1])
os.makedirs(opts["pki_dir"] + "/minions", exist_ok=True)
cache = salt.cache.Cache(opts)
for minion, grains in json.loads(sys.argv[2]).items():
    open(f"{opts['pki_dir']}/minions/{minion}", "w").close()
    if salt.version.__version_info__[0] >= 3008:
        cache.store("grains", minion, grains)
    else:
        cache.store(f"minions/{minion}", "data", {"grains": grains})`;

/** Leaves a master that is not running as if these minions had connected to it, with these grains. */
export async function acceptMinions(site, grains) {
  const { status, stderr } = await execute(PYTHON, ["-c", SCRIPT, join(site.master, "master"), JSON.stringify(grains)]);
  expect(status, stderr).toBe(0);
}
