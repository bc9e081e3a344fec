import { chmodSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { fault } from "../../../base/diagnostics/tree-error.js";
import { type FileAccess, replaceFile } from "../../../sources/replace-file.js";
import { reasonOf } from "../../../sources/text.js";

function change(path: string, action: () => void): void {
  try {
    action();
  } catch (error) {
    const help = "run this as the owner of its folder";
    throw fault("invalid-config", `${path} cannot be changed: ${reasonOf(error)}`, [], help);
  }
}

/** Salt's user must be able to enter it, whatever root's umask is. Throws a `TreeError`. */
export function makeOpenFolder(folder: string): void {
  if (existsSync(folder)) return;
  makeOpenFolder(dirname(folder));
  change(folder, () => {
    mkdirSync(folder);
    chmodSync(folder, 0o755);
  });
}

/** Throws a `TreeError`. */
export function writeFile(file: string, text: string, access: FileAccess): void {
  change(file, () => {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, text, access);
  });
}

/** Removes a file or a folder, if it is there. Throws a `TreeError`. */
export function removePath(path: string): void {
  change(path, () => rmSync(path, { recursive: true, force: true }));
}
