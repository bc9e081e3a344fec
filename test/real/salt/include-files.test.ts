import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesMatching } from "../../../src/hosts/salt/setup/include-files.js";
import { tempFolder, writeFiles } from "../../support/trees.js";
import { execute, PYTHON } from "./support/site.js";

const NAMES = ["a", "b", ".a", "^", "é ü", "(a)", "{a,b}", "a|b", "!a", "@(a)", "a\\b", "[a", "[a]"];
const WILDCARDS = ["*", "**", ".*", "?", "?a", "[ab]", "[!a]", "[^a]", "[[]a]", "a*", "{a,b}*", "(*)", "missing"];

const PYTHON_GLOB = `
import glob, json, os, sys
print(json.dumps([sorted(filter(os.path.isfile, glob.glob(pattern))) for pattern in json.loads(sys.argv[1])]))`;

test("an include finds the files that Python's glob finds", async () => {
  const root = tempFolder();
  writeFiles(root, Object.fromEntries(NAMES.flatMap((folder) => NAMES.map((file) => [`${folder}/${file}`, ""]))));
  writeFiles(root, { file: "" });
  symlinkSync("a", join(root, "linked"));
  symlinkSync("nowhere", join(root, "a/broken"));
  symlinkSync(".", join(root, "a/loop"));
  const parts = [...NAMES, ...WILDCARDS];
  const patterns = [...parts, "linked", "file"].flatMap((folder) => parts.map((file) => join(root, folder, file)));

  const { stdout, stderr } = await execute(PYTHON, ["-c", PYTHON_GLOB, JSON.stringify(patterns)]);
  expect(stderr).toBe("");
  const expected = JSON.parse(stdout);
  expect(expected.flat().length).toBeGreaterThan(patterns.length);
  for (const [index, pattern] of patterns.entries()) expect(filesMatching(pattern), pattern).toEqual(expected[index]);
});
