import { dirname } from "node:path";
import { accessTo } from "./credentials.js";
import { type GitAnswer, type GitOptions, git } from "./git.js";
import { scrubbed } from "./url.js";

/** A first fetch of a large repository goes on for this long, though no request waits for it. */
const TIMEOUT_MS = 10 * 60 * 1000;

const NEVER_PROMPT = { GIT_TERMINAL_PROMPT: "0", SSH_ASKPASS_REQUIRE: "never", GCM_INTERACTIVE: "never" };

const FETCH = [
  // Git's housekeeping must end before the lock is given up.
  ...["-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false"],
  // A transfer that has stalled for a minute is given up.
  ...["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"],
  ...["fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules"],
  // Without this, git passes over each ref of a shallow remote, and exits with 0.
  "--update-shallow",
];

/** Git failed. The message has no credentials in it. */
export class FetchError extends Error {}

/** How to run git in a mirror. */
export function inMirror(folder: string): GitOptions {
  return { folder: dirname(folder), env: { ...NEVER_PROMPT, GIT_DIR: folder }, timeoutMs: TIMEOUT_MS };
}

/** A mirror's repository, for running git in it. */
export class BareRepository {
  readonly options: GitOptions;

  constructor(
    readonly folder: string,
    env: NodeJS.ProcessEnv = {},
  ) {
    const options = inMirror(folder);
    this.options = { ...options, env: { ...options.env, ...env } };
  }

  attempt(args: readonly string[], lines: readonly string[] = []): GitAnswer {
    return git(this.options, args, lines);
  }

  /** Throws a `FetchError`. */
  run(args: readonly string[], lines: readonly string[] = []): Buffer {
    const answer = this.attempt(args, lines);
    if (!answer.ok) throw new FetchError(answer.complaint);
    return answer.output;
  }

  /** Runs a command that takes a URL and then some refs. Neither its arguments nor its complaint hold credentials. */
  withRemote(command: readonly string[], url: string, refs: readonly string[], env: NodeJS.ProcessEnv = {}): GitAnswer {
    const access = accessTo(url);
    const options = { ...this.options, env: { ...this.options.env, ...access.env, ...env } };
    const answer = git(options, [...access.flags, ...command, "--", access.url, ...refs]);
    return answer.ok ? answer : { ok: false, complaint: scrubbed(answer.complaint, url) };
  }

  /** Gives git's complaint if it fails. */
  fetch(url: string, refspecs: readonly string[], env: NodeJS.ProcessEnv = {}): string | undefined {
    const answer = this.withRemote(FETCH, url, refspecs, env);
    return answer.ok ? undefined : answer.complaint;
  }
}
