/** What we know of Salt's state modules, none of which we run. */

import { closest } from "../base/diagnostics/suggest.js";
import type { Environment } from "../pillar/environment.js";
import type { LowChunk } from "./chunks.js";
import type { Faults } from "./faults.js";
import { REQUISITES } from "./high-data.js";

const FUNCTION_NAMES: Readonly<Record<string, string>> = {
  acl: "absent list_absent list_present present",
  alias: "absent present",
  apache_conf: "disabled enabled",
  apache_module: "disabled enabled",
  apache_site: "disabled enabled",
  archive: "extracted",
  at: "absent present watch",
  beacon: "absent disabled enabled present",
  blockdev: "formatted tuned",
  cmd: "call run script wait wait_call wait_script watch",
  cron: "absent env_absent env_present file present",
  debconf: "set set_file",
  environ: "setenv",
  event: "fire_master send wait",
  file: `absent accumulated append blockreplace cached comment copy decode directory exists hardlink
    keyvalue line managed missing mknod not_cached patch prepend pruned recurse rename replace
    retention_schedule serialize shortcut symlink tidied touch uncomment`,
  firewalld: "present service",
  git: "cloned config_set config_unset detached latest present",
  gpg: "absent present",
  grains: "absent append exists list_absent list_present present",
  group: "absent present",
  host: "absent only present",
  http: "query wait_for_successful_query",
  ini: "options_absent options_present sections_absent sections_present",
  ipset: "absent flush present set_absent set_present",
  iptables: "append chain_absent chain_present delete flush insert set_policy",
  kmod: "absent present",
  locale: "present system",
  logrotate: "set",
  loop: "until until_no_eval",
  lvm: "lv_absent lv_present pv_absent pv_present vg_absent vg_present",
  module: "run wait watch",
  mount: "fstab_absent fstab_present mounted swap unmounted",
  network: "managed routes system",
  nftables: "append chain_absent chain_present delete flush insert set_policy table_absent table_present",
  pip: "installed removed uptodate",
  pkg: `downloaded group_installed held installed latest patch_downloaded patch_installed purged
    removed unheld uptodate`,
  pkgrepo: "absent managed",
  postgres_cluster: "absent present",
  postgres_database: "absent present",
  postgres_extension: "absent present",
  postgres_group: "absent present",
  postgres_privileges: "absent present",
  postgres_schema: "absent present",
  postgres_user: "absent present",
  rabbitmq_plugin: "disabled enabled",
  rabbitmq_policy: "absent present",
  rabbitmq_user: "absent present",
  rabbitmq_vhost: "absent present",
  reg: "absent key_absent present",
  schedule: "absent disabled enabled present",
  selinux: `boolean fcontext_policy_absent fcontext_policy_applied fcontext_policy_present mode module
    module_install module_remove port_policy_absent port_policy_present`,
  service: "dead disabled enabled masked running unmasked",
  ssh_auth: "absent manage present",
  ssh_known_hosts: "absent present",
  sysctl: "present",
  sysfs: "present",
  test: `check_pillar configurable_test_state fail_with_changes fail_without_changes nop
    show_notification succeed_with_changes succeed_without_changes`,
  timezone: "system",
  user: "absent present",
  virtualenv: "manage managed",
  x509: `certificate_managed certificate_managed_ssh crl_managed csr_managed pem_managed
    private_key_managed private_key_managed_ssh`,
};

/** The functions of the common modules of Salt 3008. */
export const STATE_FUNCTIONS: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries(FUNCTION_NAMES).map(([module, names]) => [module, names.split(/\s+/)]),
);

/** The modules that have a `mod_watch`: Salt's own, and then those that have moved out of it into extensions. */
export const WATCHING_MODULES: readonly string[] = [
  ["at", "cmd", "etcd", "event", "module", "mount", "pkg", "service", "test"],
  ["docker_container", "docker_image", "kernelpkg", "supervisord", "tomcat"],
].flat();

/** The source of a module that the site has written itself, which takes the place of Salt's. Throws a `TreeError`. */
function ownModule(module: string, environment: Environment | undefined): string | undefined {
  return /^\w+$/.test(module) ? environment?.read(`_states/${module}.py`)?.text : undefined;
}

/** Whether a state of the module does something more when what it watches changes. Throws a `TreeError`. */
export function actsOnWatch(module: string, environment: Environment | undefined): boolean {
  return ownModule(module, environment)?.includes("mod_watch") ?? WATCHING_MODULES.includes(module);
}

/** A minion may have modules and functions that we do not know, so only a near miss of a known one is reported. */
export function checkFunction(chunk: LowChunk, environment: Environment | undefined, faults: Faults): void {
  const { module, fun, written } = chunk;
  if (REQUISITES.has(module.replace(/_in$/, ""))) {
    const message = `Salt takes "${module}" for a state module here, and "${written.value}" for its function`;
    faults.error("invalid-state", message, written.positions(), `indent it as an argument: "- ${module}:"`);
  }
  const functions = STATE_FUNCTIONS.get(module);
  if (functions?.includes(fun) || fun.startsWith("mod_") || typeof written.value !== "string") return;
  const candidates = functions ?? [...STATE_FUNCTIONS].filter(([, names]) => names.includes(fun)).map(([name]) => name);
  const near = functions === undefined ? nearModule(module, candidates) : closest(fun, candidates);
  if (near === undefined || ownModule(module, environment) !== undefined) return;
  const meant = functions === undefined ? `${near}.${fun}` : `${module}.${near}`;
  const message = `Salt has no state function "${module}.${fun}"`;
  faults.warn("unknown-function", message, written.positions(), `did you mean "${meant}"?`);
}

/** Many real modules are a few letters from a common one, as `gem` is from `git`, so only the smallest slips count. */
function nearModule(module: string, candidates: readonly string[]): string | undefined {
  const letters = (name: string): string => [...name].sort().join("");
  const lacksOne = (long: string, short: string): boolean =>
    [...long].some((_, at) => long.slice(0, at) + long.slice(at + 1) === short);
  return candidates.find(
    (name) => letters(name) === letters(module) || lacksOne(name, module) || lacksOne(module, name),
  );
}
