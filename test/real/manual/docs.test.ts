import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { ERROR_CODES, NOTE_CODES, SLIP_CODES, WARNING_CODES } from "../../../src/base/diagnostics/codes.js";
import { PROJECT } from "../../support/python.js";
import { expectOutput } from "../../support/transcript.js";
import { makeTree, tempFolder, writeFiles } from "../../support/trees.js";

// A `console` block is run, and must print what it shows; a line of `...` skips any lines. A `js` block is run, and
// each `console.log(x); // text` must print that text. They run in a git checkout of the example fleet, or of the
// `yaml` blocks just before them whose first line names a file of a tree.

const PAGES = [
  "README.md",
  ...readdirSync(join(PROJECT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];
const read = (page) => readFileSync(join(PROJECT, page), "utf8");

function examplesIn(page) {
  // Its steps build on each other, so tutorial.test.ts runs them.
  if (page === "docs/tutorial.md") return [];
  const examples = [];
  let files = {};
  for (const [, language, text] of read(page).matchAll(/^```(\w+)\n(.*?)^```$/gms)) {
    const path = /^# ((?:classes|nodes|states)\/\S+|\S+\.sls|[\w-]+\.yml)\n/.exec(text)?.[1];
    if (language === "yaml" && path !== undefined) files[path] = text;
    if (language !== "console" && language !== "js") continue;
    examples.push({ language, text, files, title: text.split("\n")[0] });
    files = {};
  }
  return examples;
}

function checkout(files) {
  const folder = tempFolder();
  const root = join(folder, "tree");
  if ("top.sls" in files && !Object.keys(files).some((path) => path.startsWith("classes/"))) writeFiles(root, files);
  else makeTree(files, root);
  if (Object.keys(files).length === 0) {
    for (const part of ["classes", "nodes", "states", "pillarclass.yml"].filter((name) =>
      existsSync(join(PROJECT, name)),
    ))
      cpSync(join(PROJECT, part), join(root, part), { recursive: true });
  }
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
  for (const args of [
    ["init", "-b", "main"],
    ["add", "."],
    ["commit", "-m", "Start"],
  ]) {
    execFileSync("git", [...identity, ...args], { cwd: root, stdio: "ignore" });
  }
  for (const part of ["bin", "node_modules"]) mkdirSync(join(folder, part));
  symlinkSync(PROJECT, join(folder, "node_modules/pillarclass"));
  for (const [name, path] of Object.entries(JSON.parse(read("package.json")).bin))
    symlinkSync(join(PROJECT, path), join(folder, "bin", name));
  const { PILLARCLASS_ROOT: _, ...env } = process.env;
  return { cwd: root, encoding: "utf8", env: { ...env, PATH: `${join(folder, "bin")}:${env.PATH}` } };
}

describe.each(PAGES)("%s", (page) => {
  test.each(examplesIn(page))("$title", ({ language, text, files }) => {
    const options = checkout(files);
    if (language === "js") {
      writeFiles(dirname(options.cwd), { "example.mjs": text });
      const { status, stdout, stderr } = spawnSync(process.execPath, ["../example.mjs"], options);
      expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
      return expectOutput(
        stdout,
        Array.from(text.matchAll(/console\.log\(.*\); \/\/ (.*)/g), ([, shown]) => shown).join("\n"),
      );
    }
    for (const step of text.split(/^\$ /m).slice(1)) {
      const [command, ...shown] = step.split("\n");
      expectOutput(spawnSync("bash", ["-c", `exec 2>&1; ${command}`], options).stdout, shown.join("\n"));
    }
  });

  test("its links lead somewhere", () => {
    const anchorsOf = (path) =>
      Array.from(read(path).matchAll(/^#+ (.*)/gm), ([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
    const prose = read(page).replace(/^```.*?^```$|`[^`\n]*`/gms, "");
    const dead = Array.from(prose.matchAll(/\]\(([^):#]*)(?:#([\w-]+))?\)/g)).filter(([, file, anchor]) => {
      const path = file === "" ? page : join(dirname(page), file);
      return !existsSync(join(PROJECT, path)) || (anchor !== undefined && !anchorsOf(path).includes(anchor));
    });
    expect(dead.map(([link]) => link)).toEqual([]);
  });
});

test("the manual lists every diagnostic code, and no other", () => {
  const listed = Array.from(read("docs/diagnostics.md").matchAll(/^\| `([a-z-]+)` \|/gm), ([, code]) => code);
  expect(listed).toEqual([...ERROR_CODES, ...SLIP_CODES, ...WARNING_CODES, ...NOTE_CODES]);
});
