import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { printable } from "../../../base/diagnostics/render.js";
import { ENVIRONMENT_MARK, inEnvironment } from "../../../sources/environment-mark.js";
import { isLocal, withoutCredentials } from "../../../sources/git/url.js";
import type { Choices } from "../../salt/setup/choices.js";
import { adviceFor, describeFailure } from "../../salt/setup/failing.js";
import { failuresOfSwitch, install, uninstall } from "../../salt/setup/install.js";
import { commandFor, type SaltSite } from "../../salt/setup/site.js";
import { EXIT_FAULT, print, printMessage } from "../output.js";

export interface InstallOptions extends Choices {
  readonly uninstall?: boolean;
  readonly force?: boolean;
}

function warn(text: string): void {
  printMessage(`warning: ${printable(text)}\n`);
}

/** Salt does not run in this folder. */
function withAbsolutePaths(given: Choices): Choices {
  const { path, git, gpgKeydir, sopsAgeKeyFile } = given;
  return {
    ...given,
    path: path && resolve(path),
    git: git !== undefined && isLocal(git) && !git.startsWith("file://") ? resolve(git) : git,
    gpgKeydir: gpgKeydir && resolve(gpgKeydir),
    sopsAgeKeyFile: sopsAgeKeyFile && resolve(sopsAgeKeyFile),
  };
}

function warnOfChoices({ path, fallback, environments }: Choices): void {
  const folders = ["base", fallback ?? "base"].map((name) => path && inEnvironment(path, name));
  if (folders.every((folder) => folder !== undefined && !existsSync(folder))) {
    warn(`there is no ${folders[0]} yet, and every minion's pillar fails until there is`);
  }
  if (path?.includes(ENVIRONMENT_MARK) && environments === undefined) {
    warn("a minion can ask for any environment: list those that it may have with --environments");
  }
}

async function add(site: SaltSite, options: InstallOptions): Promise<string[]> {
  const { file, changed, choices, carried, inUse, unanswered, problems } = await install(
    site,
    withAbsolutePaths(options),
  );
  warnOfChoices(choices);
  for (const { name, key, file } of unanswered) {
    warn(`${file.path} has a ${name} stanza in ${key}, which only --as ${name} hands to pillarclass`);
  }
  for (const problem of problems) warn(problem);
  if (!inUse) warn("no stanza calls pillarclass yet: add --path TREE, or write the stanzas yourself");
  const source = choices.path ?? choices.git;
  return [
    changed ? `Wrote ${file}` : `${file} is up to date`,
    ...(source === undefined ? [] : [`It serves ${withoutCredentials(source)}`]),
    ...(choices.as === undefined ? [] : [`It answers the stanzas named ${choices.as}`]),
    ...carried.map((key) => `It repeats the main file's ${key}: run this again whenever you edit that`),
    `Next, run \`${commandFor(site, "doctor")}\`${site.role === "master" ? ", and restart salt-master" : ""}`,
  ];
}

async function remove(site: SaltSite): Promise<string[]> {
  const { file, changed, orphans } = await uninstall(site);
  for (const { name, key, file } of orphans) {
    warn(`${file.path} still has a ${name} stanza in ${key}; if Salt has no such module, states run without it`);
  }
  if (!changed) return [`There is no ${file}`];
  return [`Removed ${file}`, ...(site.role === "master" ? ["Next, restart salt-master"] : [])];
}

/** Prints why the site cannot be switched yet, if it cannot. */
async function refusesSwitch(site: SaltSite, options: InstallOptions): Promise<boolean> {
  const failures = await failuresOfSwitch(site, options);
  const certain = failures.filter(({ lacksGrains }) => !lacksGrains);
  for (const doubt of failures.filter(({ lacksGrains }) => lacksGrains)) warn(describeFailure(doubt));
  if (certain.length === 0) return false;
  const lines = [
    ...certain.map(describeFailure),
    ...adviceFor(certain.map(({ error }) => error)),
    "error: nothing was changed, since these minions would get no pillar; --force switches all the same",
  ];
  printMessage(`${lines.map(printable).join("\n")}\n`);
  return true;
}

export async function run(site: SaltSite, options: InstallOptions): Promise<void> {
  if (!options.force && (await refusesSwitch(site, options))) {
    process.exitCode = EXIT_FAULT;
    return;
  }
  const lines = await (options.uninstall ? remove(site) : add(site, options));
  await print(`${lines.map(printable).join("\n")}\n`);
}
