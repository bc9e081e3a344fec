import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { STANZA_CHOICES } from "../../salt/setup/choices.js";
import { DEFAULT_CONFIG_DIR, type SaltSite } from "../../salt/setup/site.js";
import { addTreeOptions, examples, outputOption } from "../options.js";
import { addSelectionOptions, type SelectionFlags, selectionFrom } from "../selection.js";
import { hideOption } from "../showing.js";
import type { CompareOptions } from "./salt-compare.js";
import type { DoctorOptions } from "./salt-doctor.js";
import type { InstallOptions } from "./salt-install.js";
import type { RecordOptions } from "./salt-record.js";

interface SiteOptions {
  readonly configDir?: string;
  readonly masterless?: boolean;
  readonly python?: string;
}

function siteOf({ configDir = DEFAULT_CONFIG_DIR, masterless, python }: SiteOptions): SaltSite {
  return { configDir: resolve(configDir), role: masterless ? "minion" : "master", python };
}

function addSiteOptions(command: Command): Command {
  return command
    .option("--config-dir <dir>", `Salt's configuration folder (default: ${DEFAULT_CONFIG_DIR})`)
    .option("--masterless", "for a minion with no master: use its configuration")
    .option("--python <file>", "the Python that runs Salt (default: that of salt-call on the PATH)");
}

function commaList(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(",").map((item) => item.trim())].filter((item) => item !== "");
}

function seconds(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("It must be a whole number of seconds above 0.");
  return Number(text);
}

function addInstall(salt: Command): void {
  addSiteOptions(salt.command("install").description("write the drop-in that lets Salt find pillarclass"))
    .addOption(new Option("--as <name>", "also answer the stanzas of this name").choices(["saltclass", "reclass"]))
    .option("--force", "with --as, switch even though minions would fail")
    .addOption(new Option("--uninstall", "remove the drop-in").conflicts([...STANZA_CHOICES, "as"]))
    .optionsGroup("The ext_pillar and master_tops stanzas to add:")
    .option("--path <tree>", "serve this folder; __env__ in it stands for the minion's environment")
    .addOption(new Option("--git <url>", "serve this repository").conflicts("path"))
    .option("--branch <name>", "a branch, a tag or __env__ (default: the remote's default branch)")
    .option("--root <dir>", "the tree's folder in the repository")
    .option("--update-interval <seconds>", "how often to fetch (default: 60)", seconds)
    .option("--fallback <name>", "the branch or folder for an environment that has none")
    .option("--environments <globs>", "the environments that a minion may ask for, with commas", commaList)
    .option("--salt-functions <globs>", "the Salt functions that templates may call, with commas", commaList)
    .option("--gpg-keydir <dir>", "decrypt PGP values with the keys there")
    .option("--sops-age-key-file <file>", "an age key for SOPS files")
    .option("--sops-key-services <globs>", "the remote keys that SOPS files may use, with commas", commaList)
    .optionsGroup("Options:")
    .action(async (options: SiteOptions & InstallOptions): Promise<void> => {
      await (await import("./salt-install.js")).run(siteOf(options), options);
    })
    .addHelpText(
      "after",
      examples(
        ["salt install --path /srv/saltclass", "serve a tree from this master"],
        [
          "salt install --git ssh://git@git.example.com/pillar.git --branch __env__ --environments 'base,feature-*'",
          "serve a branch for each environment",
        ],
        ["salt install --as saltclass", "take over the saltclass stanzas that are there"],
        ["salt install --masterless --path /srv/saltclass", "for salt-call --local"],
      ),
    );
}

function addDoctor(salt: Command): void {
  addSiteOptions(salt.command("doctor").description("say which modules answer Salt, and which minions would fail"))
    .argument("[node]", "the one minion to try (default: all of them)")
    .option("--env <name>", "the pillarenv to ask for")
    .addOption(outputOption(["text", "json"]))
    .action(async (node: string | undefined, options: SiteOptions & DoctorOptions): Promise<void> => {
      await (await import("./salt-doctor.js")).run(siteOf(options), node, options);
    })
    .addHelpText(
      "after",
      examples(
        ["salt doctor", "check this master"],
        ["salt doctor web01.ams --env staging", "try one minion, with its cached grains"],
      ),
    );
}

function addRecord(salt: Command): void {
  addSiteOptions(salt.command("record").description("write down what Salt tells templates, for use without Salt"))
    .argument("[glob]", "only the minions whose id matches")
    .option("--dir <dir>", "the folder to write", "recorded")
    .option("--env <name>", "the pillarenv to ask for")
    .addOption(new Option("--hide <what>", "the values to leave out").choices(["secrets", "none"]).default("secrets"))
    .option("--states", "also have the minions run the Salt functions that their states' templates call")
    .option("--root <dir>", "with --states, a checkout of the tree (default: the stanza's path)")
    .action(async (glob: string | undefined, options: SiteOptions & RecordOptions): Promise<void> => {
      await (await import("./salt-record.js")).run(siteOf(options), glob, options);
    })
    .addHelpText(
      "after",
      examples(
        ["salt record --dir ci", "on the master, for every minion that it knows"],
        ["salt record 'web*' --states", "also ask these minions"],
      ),
    );
}

function addCompare(salt: Command): void {
  const command = salt
    .command("compare")
    .description("show every value that differs from what Salt gives")
    .argument("[glob]", "only the nodes whose id matches")
    .addOption(
      new Option("--against <file>", "compare with the output of pillar.items, and run no Salt").conflicts([
        "python",
        "configDir",
        "masterless",
      ]),
    )
    .addOption(hideOption())
    .addOption(outputOption(["text", "json"]));
  addTreeOptions(addSelectionOptions(addSiteOptions(command)))
    .action(async (glob: string | undefined, options: CompareOptions & SelectionFlags): Promise<void> => {
      await (await import("./salt-compare.js")).run(siteOf(options), selectionFrom(glob, options, command), options);
    })
    .addHelpText(
      "after",
      examples(
        ["salt compare --root /srv/saltclass", "before switching; the exit status is 1 if anything would change"],
        ["salt compare 'web*' --grains-by-node grains.json", "some nodes, with their real grains"],
        ["salt compare --against pillars.json", "with the output of: salt '*' pillar.items --static --out=json"],
      ),
    );
}

/** The actions load on use, so that they add nothing to the start of other commands. */
export function addSaltCommands(program: Command): void {
  const salt = program
    .command("salt")
    .description("plug into Salt, check the result, record its answers, or compare with it")
    .addHelpText(
      "after",
      examples(
        ["salt compare --root /srv/saltclass", "see what would change"],
        ["salt install --as saltclass", "switch"],
        ["salt doctor", "check the result"],
      ),
    );
  for (const add of [addInstall, addDoctor, addRecord, addCompare]) add(salt);
}
