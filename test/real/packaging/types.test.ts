import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../../support/python.js";
import { tempFolder, writeFiles } from "../../support/trees.js";

test("the library's types need no other package, not even Node's types", () => {
  const folder = tempFolder();
  for (const part of ["package.json", "dist/package.json", "dist/types"]) {
    cpSync(join(PROJECT, part), join(folder, "node_modules/pillarclass", part), { recursive: true });
  }
  writeFiles(folder, { "use.mts": 'import { openTree } from "pillarclass";\nopenTree(".").resolve("a");\n' });
  const args = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "use.mts"];
  const result = spawnSync(join(PROJECT, "node_modules/.bin/tsc"), args, { cwd: folder, encoding: "utf8" });
  expect(result).toMatchObject({ status: 0, stdout: "" });
});
