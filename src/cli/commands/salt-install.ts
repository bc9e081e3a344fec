import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { printable } from "../../diagnostics/render.js";
import type { SaltSite } from "../../hosts/salt/setup/config.js";
import type { Choices } from "../../hosts/salt/setup/drop-in.js";
import { install, uninstall } from "../../hosts/salt/setup/install.js";
import { print, printMessage } from "../output.js";

export interface InstallOptions extends Choices {
  readonly uninstall?: boolean;
}

function warn(text: string): void {
  printMessage(`warning: ${printable(text)}\n`);
}

function add(site: SaltSite, options: InstallOptions): string[] {
  const path = options.path === undefined ? undefined : resolve(options.path);
  const { file, changed, choices, carried, inUse, unanswered } = install(site, { path, as: options.as });
  if (choices.path !== undefined && !existsSync(choices.path)) {
    warn(`there is no ${choices.path} yet, and every minion's pillar fails until there is`);
  }
  for (const { name, key, file } of unanswered) {
    warn(`${file.path} has a ${name} stanza in ${key}, which only --as ${name} hands to pillarclass`);
  }
  if (!inUse) warn("no stanza calls pillarclass yet: add --path TREE, or write the stanzas yourself");
  const doctor = `pillarclass salt doctor${site.role === "minion" ? " --masterless" : ""}`;
  return [
    changed ? `Wrote ${file}` : `${file} is up to date`,
    ...(choices.path === undefined ? [] : [`It serves ${choices.path}`]),
    ...(choices.as === undefined ? [] : [`It answers the stanzas named ${choices.as}`]),
    ...carried.map((key) => `It repeats the main file's ${key}: run this again whenever you edit that`),
    `Next, run \`${doctor}\`${site.role === "master" ? ", and restart salt-master" : ""}`,
  ];
}

function remove(site: SaltSite): string[] {
  const { file, changed, orphans } = uninstall(site);
  for (const { name, key, file } of orphans) {
    warn(`${file.path} still has a ${name} stanza in ${key}; if Salt has no such module, states run without it`);
  }
  if (!changed) return [`There is no ${file}`];
  return [`Removed ${file}`, ...(site.role === "master" ? ["Next, restart salt-master"] : [])];
}

export async function run(site: SaltSite, options: InstallOptions): Promise<void> {
  const lines = options.uninstall ? remove(site) : add(site, options);
  await print(`${lines.map(printable).join("\n")}\n`);
}
