import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { CLI, tempFolder } from "../../support/trees.js";

/** The environment of a new user: an empty home, with the built command and these folders on the PATH. */
export function newUser(...folders: string[]) {
  const folder = tempFolder();
  for (const part of ["home", "bin"]) mkdirSync(join(folder, part));
  symlinkSync(CLI, join(folder, "bin", "pillarclass"));
  const PATH = [join(folder, "bin"), process.env.PATH, ...folders].join(":");
  return { HOME: join(folder, "home"), PATH, LANG: "C.UTF-8" };
}
