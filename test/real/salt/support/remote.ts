import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { writeFiles } from "../../../support/trees.js";

export const GIT_IDENTITY = {
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.invalid",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.invalid",
  GIT_CONFIG_GLOBAL: "/dev/null",
};

/** A bare repository at `folder`.git, and a clone at `folder` to push from. */
export function makeRemote(folder, files, first = "main") {
  const options = { cwd: folder, encoding: "utf8", env: { ...process.env, ...GIT_IDENTITY }, stdio: "pipe" };
  const git = (...args) => execFileSync("git", args, options).trim();
  const url = `file://${folder}.git`;
  mkdirSync(folder, { recursive: true });
  git("init", "--bare", "-b", first, `${folder}.git`);
  git("init", "-b", first);
  git("remote", "add", "origin", url);

  /** Commits to a branch, which starts from the first if it is new. Gives the commit. */
  function push(branch, changes) {
    if (git("branch", "--list", first) !== "") {
      git("switch", ...(git("branch", "--list", branch) === "" ? ["-c", branch, first] : [branch]));
    }
    writeFiles(folder, changes);
    git("add", "-A");
    git("commit", "--allow-empty", "-m", "Change");
    git("push", "--force", "origin", branch);
    return git("rev-parse", "HEAD");
  }

  return { url, folder, git, push, commit: push(first, files) };
}
