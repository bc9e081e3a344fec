import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { PROJECT } from "./python.js";

export const CLI = join(PROJECT, "dist", "cli.js");

export type FileSet = Record<string, string | Uint8Array>;

export function writeFiles(root: string, files: FileSet) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/** A folder that lasts until the test ends. */
export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), "pillarclass-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A tree with `classes/`, `nodes/` and these files. */
export function makeTree(files: FileSet, root = tempFolder()) {
  for (const folder of ["classes", "nodes"]) mkdirSync(join(root, folder), { recursive: true });
  writeFiles(root, files);
  return root;
}

/** Runs the built command in `cwd`. */
export function run(cwd: string, args: string[], env: Record<string, string> = {}) {
  const { PILLARCLASS_ROOT: _root, NODE_EXTRA_CA_CERTS: _certificates, ...inherited } = process.env;
  const options = { cwd, env: { ...inherited, ...env }, encoding: "utf8", maxBuffer: 1 << 28 } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], options);
  return { status, stdout, stderr };
}

/** A folder with only these files, as for a plain pillar. */
export function plainTree(files: FileSet) {
  const root = tempFolder();
  writeFiles(root, files);
  return root;
}
