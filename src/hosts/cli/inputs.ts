import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Caches } from "../../base/caches.js";
import { Profile } from "../../base/diagnostics/profile.js";
import { Keyring } from "../../secrets/keyring.js";
import { Answers } from "../../template/salt/answers.js";
import { readIds, readMap, readMapsById, readSource } from "../../workspace/given-files.js";
import { inputsFrom } from "../../workspace/given-inputs.js";
import type { SiteInputs } from "../../workspace/site.js";
import type { TreeOptions } from "./options.js";

function ifGiven<T>(file: string | undefined, read: (file: string) => T): T | undefined {
  return file === undefined ? undefined : read(file);
}

/** The absolute path that `--pillar` names, if that is a folder. */
export function pillarFolder({ pillar }: TreeOptions): string | undefined {
  try {
    return pillar !== undefined && statSync(pillar).isDirectory() ? resolve(pillar) : undefined;
  } catch {
    // Reading it as a file says what is wrong.
    return undefined;
  }
}

function readFleet(options: TreeOptions): Omit<SiteInputs, "keys"> {
  const grainsById = ifGiven(options.grainsByNode, (file) => readMapsById(file, "grains"));
  const pillarsById = ifGiven(options.pillarByNode, (file) => readMapsById(file, "pillar"));
  const inputsOf = inputsFrom({
    grains: ifGiven(options.grains, readMap),
    grainsOf: (id) => grainsById?.get(id),
    pillar: pillarFolder(options) === undefined ? ifGiven(options.pillar, readMap) : undefined,
    pillarOf: (id) => pillarsById?.get(id),
    environment: options.env,
    answers: ifGiven(options.answers, (file) => new Answers(readSource(file))),
  });
  return { inputsOf, ids: ifGiven(options.ids, readIds) ?? [], idsWithGrains: [...(grainsById?.keys() ?? [])] };
}

/** Reads every file that the options name. Throws a `TreeError`. */
export function siteInputsFrom(options: TreeOptions, caches: Caches): SiteInputs {
  const gpgKeydir = ifGiven(options.gpgKeydir, resolve);
  const sopsAgeKeyFile = ifGiven(options.sopsAgeKeyFile, resolve);
  return {
    ...readFleet(options),
    keys: new Keyring({ gpgKeydir, sopsAgeKeyFile }, caches),
    profile: options.profile ? new Profile() : undefined,
  };
}
