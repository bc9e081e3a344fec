import { resolve } from "node:path";
import { type Command, Option } from "commander";
import type { SaltSite } from "../../hosts/salt/setup/config.js";
import { addTreeOptions, examples, outputOption } from "../options.js";
import type { CompareOptions } from "./salt-compare.js";
import type { DoctorOptions } from "./salt-doctor.js";
import type { InstallOptions } from "./salt-install.js";

interface SiteOptions {
  readonly configDir: string;
  readonly masterless?: boolean;
}

function siteOf({ configDir, masterless }: SiteOptions): SaltSite {
  return { configDir: resolve(configDir), role: masterless ? "minion" : "master" };
}

function addSiteOptions(command: Command): Command {
  return command
    .option("--config-dir <dir>", "Salt's configuration folder", "/etc/salt")
    .option("--masterless", "for a minion with no master: use minion.d, not master.d");
}

function pythonOption(): Option {
  return new Option("--python <file>", "the Python that runs Salt (default: that of salt-call on the PATH)");
}

function addInstall(salt: Command): void {
  addSiteOptions(salt.command("install").description("write the drop-in that lets Salt find pillarclass"))
    .option("--path <tree>", "also add ext_pillar and master_tops stanzas for this tree")
    .addOption(new Option("--as <name>", "also answer the stanzas of this name").choices(["saltclass", "reclass"]))
    .addOption(new Option("--uninstall", "remove the drop-in").conflicts(["path", "as"]))
    .action(async (options: SiteOptions & InstallOptions): Promise<void> => {
      await (await import("./salt-install.js")).run(siteOf(options), options);
    })
    .addHelpText(
      "after",
      examples(
        ["salt install --path /srv/saltclass", "serve a tree from this master"],
        ["salt install --as saltclass", "take over the saltclass stanzas that are there"],
        ["salt install --masterless --path /srv/saltclass", "for salt-call --local"],
      ),
    );
}

function addDoctor(salt: Command): void {
  addSiteOptions(salt.command("doctor").description("say which modules answer Salt, and whether a node resolves"))
    .argument("[node]", "the minion to try (default: the tree's first; with --masterless, this one)")
    .addOption(pythonOption())
    .addOption(outputOption(["text", "json"]))
    .action(async (node: string | undefined, options: SiteOptions & DoctorOptions): Promise<void> => {
      await (await import("./salt-doctor.js")).run(siteOf(options), node, options);
    })
    .addHelpText(
      "after",
      examples(
        ["salt doctor", "check this master"],
        ["salt doctor web01.ams", "try one minion, with its cached grains"],
      ),
    );
}

function addCompare(salt: Command): void {
  const command = salt
    .command("compare")
    .description("show every value that differs from what the installed Salt's SaltClass gives")
    .argument("[glob]", "only the nodes whose id matches")
    .addOption(pythonOption())
    .addOption(outputOption(["text", "json"]));
  addTreeOptions(command)
    .action(async (glob: string | undefined, options: CompareOptions): Promise<void> => {
      await (await import("./salt-compare.js")).run(glob, options);
    })
    .addHelpText(
      "after",
      examples(
        ["salt compare --root /srv/saltclass", "before switching; the exit status is 1 if anything would change"],
        ["salt compare 'web*' --grains-by-node grains.json", "some nodes, with their real grains"],
      ),
    );
}

/** The actions load on use, so that they add nothing to the start of other commands. */
export function addSaltCommands(program: Command): void {
  const salt = program
    .command("salt")
    .description("plug into Salt, check the result, or compare with SaltClass")
    .addHelpText(
      "after",
      examples(
        ["salt compare --root /srv/saltclass", "see what would change"],
        ["salt install --as saltclass", "switch"],
        ["salt doctor", "check the result"],
      ),
    );
  for (const add of [addInstall, addDoctor, addCompare]) add(salt);
}
