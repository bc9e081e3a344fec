import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { PROJECT, PYTHON_ENV } from "../../support/python.js";
import { makeTree, tempFolder } from "../../support/trees.js";
import { git } from "./support.js";

const read = (path: string) => readFileSync(join(PROJECT, path), "utf8");

/**
 * Runs a page whose examples follow on from each other, in one shell and a new checkout. A `yaml` block whose first line
 * names a file writes it. Gives the page's `shell-session` blocks, and the same as they really ran.
 */
export function walkThrough(page: string, programs: string[] = []) {
  const script = ["exec 2>&1"];
  let shown = "";
  for (const [, language, text] of read(page).matchAll(/^```([\w-]+)\n(.*?)^```$/gms)) {
    const file = language === "yaml" ? /^# (\S+\.yml)\n/.exec(text)?.[1] : undefined;
    if (file !== undefined) script.push(`mkdir -p ${dirname(file)}; cat > ${file} <<'END'\n${text}END`);
    if (language !== "shell-session") continue;
    shown += text;
    for (const [line, command] of text.matchAll(/^\$ (.*)/gm)) script.push(`cat <<'END'\n${line}\nEND`, command);
  }

  const home = tempFolder();
  const cwd = makeTree({}, join(home, "tree"));
  git(cwd, "init", "--quiet");
  git(cwd, "config", "user.name", "Test");
  git(cwd, "config", "user.email", "test@example.com");
  mkdirSync(join(home, "bin"));
  for (const [name, path] of Object.entries(JSON.parse(read("package.json")).bin)) {
    symlinkSync(join(PROJECT, path), join(home, "bin", name));
  }
  const { PILLARCLASS_ROOT: _root, SOPS_AGE_KEY_FILE: _key, ...inherited } = PYTHON_ENV;
  const PATH = [join(home, "bin"), ...programs, process.env.PATH].join(delimiter);
  const env = {
    ...inherited,
    PATH,
    HOME: home,
    LC_ALL: "C.UTF-8",
    PYTHONWARNINGS: "ignore",
    SOPS_DISABLE_VERSION_CHECK: "1",
  };
  return { shown, ran: spawnSync("bash", ["-c", script.join("\n")], { cwd, env, encoding: "utf8" }).stdout };
}
