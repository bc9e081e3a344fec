import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT, SALT, venv } from "../../support/python.js";
import { expectOutput } from "../../support/transcript.js";
import { writeFiles } from "../../support/trees.js";
import { newUser } from "../packaging/support.js";

// The whole page runs in one shell. A `yaml` block is written to the file that its first line names, an `sh` block must
// succeed, and each command of a `console` block must print what it shows.

const END_OF_STEP = "--- end of step, with status";

function stepsIn(language, text) {
  if (language === "sh") return [{ command: `set -e\n${text}set +e` }];
  if (language === "yaml") {
    const [, path] = /^# (\S+)\n/.exec(text);
    return [{ command: `mkdir -p ${dirname(path)} && cat > ${path} <<'FILE'\n${text}FILE` }];
  }
  const commands = Array.from(text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm));
  return commands.map(([, command, shown]) => ({ command, shown }));
}

test("the tutorial works from start to end", () => {
  const page = readFileSync(join(PROJECT, "docs/tutorial.md"), "utf8");
  const steps = [...page.matchAll(/^```(\w+)\n(.*?)^```$/gms)].flatMap(([, language, text]) => stepsIn(language, text));
  const env = newUser();
  env.PATH = `${venv(SALT)}:${env.PATH}`;
  writeFiles(env.HOME, { ".gitconfig": "[user]\nname = A Reader\nemail = reader@example.invalid\n" });
  const script = steps.map(({ command }) => `${command}\necho "${END_OF_STEP} $?"\n`).join("");
  const { stdout } = spawnSync("bash", ["-c", `exec 2>&1\n${script}`], { cwd: env.HOME, env, encoding: "utf8" });
  // The page stops the agent too, unless a step has failed.
  spawnSync("gpgconf", ["--homedir", join(env.HOME, "tutorial/keys"), "--kill", "all"]);

  const results = [...stdout.matchAll(new RegExp(`(.*?)${END_OF_STEP} (\\d+)\n`, "gs"))];
  expect(results.length, stdout).toBe(steps.length);
  for (const [index, { command, shown }] of steps.entries()) {
    const [, output, status] = results[index];
    expect(status, `${command}\n${output}`).toBe(/^(?:error|warning)/.test(shown ?? "") ? "1" : "0");
    if (shown !== undefined) expectOutput(output, shown);
  }
});
