import { LIMITS } from "../base/values/limits.js";
import { builtIn, runProgram, runShell } from "../sources/program.js";
import { textOfBytes } from "../yaml/binary.js";
import { Failure, unfinished } from "./failure.js";

const FLAGS = [
  ...["--batch", "--no-tty", "--pinentry-mode", "error"],
  ...["--status-fd", "2"],
  // Salt ignores signatures too, and checking one could send gpg to a key server.
  "--skip-verify",
  // Decrypting needs neither the trust database nor a saved seed, and workers would queue for their locks.
  ...["--trust-model", "always", "--no-random-seed-file"],
];

/** The key is not there; it is locked; the message wants a passphrase. */
const KEY_TROUBLES = ["NO_SECKEY", "pkdecrypt_failed", "NEED_PASSPHRASE_SYM"];

/** The first number is the method of the integrity check, and the third that of AEAD, which takes its place. */
const NO_INTEGRITY_CHECK = /^\[GNUPG:\] DECRYPTION_INFO 0 \d+(?: 0\b.*)?$/m;

/** A shell can name the descriptors up to 9, and each lane prints to one of its own, from 3 on. */
const MOST_LANES = 7;
const MOST_BATCH_BYTES = 8 * LIMITS.fileBytes;

/** As in Salt, a block may be written on one line, with a backslash and an "n" for each line break. */
function armourOf(block: string): string {
  return block.replaceAll("\\n", "\n");
}

/** The plaintext of one armoured block. It takes a run of its own, since gpg refuses several messages in one. */
export function decryptBlock(block: string, keydir: string, timeoutMs: number): string | Failure {
  const run = runProgram("gpg", ["--homedir", keydir, ...FLAGS, "--decrypt"], {
    env: process.env,
    input: armourOf(block),
    timeoutMs,
    maxBytes: LIMITS.fileBytes,
    unattended: true,
  });
  if (run.outcome !== "exited") return unfinished("gpg", run, timeoutMs);
  // These keywords are gpg's interface for programs, the same in every language.
  const status = new Set(run.stderr.match(/(?<=^\[GNUPG:\] (?:ERROR )?)(?!ERROR)\w+/gm));
  const opened = run.status !== null && status.has("DECRYPTION_OKAY") && !status.has("DECRYPTION_FAILED");
  if (run.status === 0 || opened) return textOfBytes(run.stdout);
  if (!NO_INTEGRITY_CHECK.test(run.stderr)) return failureOf(status, keydir);
  const help = 'an old gpg wrote it: open it once with "gpg --ignore-mdc-error", and encrypt it again';
  return new Failure("damaged", "gpg refuses this PGP message, since it has no integrity check (MDC)", help);
}

export interface Batch {
  readonly plaintexts: ReadonlyMap<string, string>;
  /** The blocks that gpg came to in the time, whether or not it opened them. */
  readonly tried: ReadonlySet<string>;
}

/**
 * The plaintexts of many blocks, with a gpg running on each core. The engine cannot wait for several programs itself, so
 * a shell runs them in lanes. A block that fails is left out: `decryptBlock` says why.
 */
export function decryptBlocks(blocks: readonly string[], keydir: string, timeoutMs: number): Batch {
  // One lane more than there are cores, since each gpg spends part of its time waiting for the agent.
  const count = Math.min(MOST_LANES, builtIn("node:os").availableParallelism() + 1);
  const lanes = Array.from({ length: count }, (_, lane) => blocks.filter((_, index) => index % count === lane));
  // Each plaintext is followed by this boundary, which none can hold, and by the first digit of gpg's exit status.
  const boundary = builtIn("node:crypto").randomUUID();
  const step = (block: string): string =>
    `printf %s '${armourOf(block).replace(/['\0]/g, "?")}' | gpg "$@" 2> /dev/null; printf '${boundary}%.1s' $?\n`;
  const script = lanes.map((lane, index) => `{ :\n${lane.map(step).join("")}} >&${3 + index} &\n`).join("");
  const { outputs } = runShell(["-s", "--", "--homedir", keydir, ...FLAGS, "--decrypt"], {
    env: process.env,
    input: `${script}wait\n`,
    timeoutMs,
    maxBytes: MOST_BATCH_BYTES,
    unattended: true,
    outputs: count,
  });

  const plaintexts = new Map<string, string>();
  const tried = new Set<string>();
  for (const [index, output] of outputs.entries()) {
    let start = 0;
    for (const block of lanes[index] ?? []) {
      const end = output.indexOf(boundary, start);
      if (end < 0 || end + boundary.length === output.length) break;
      tried.add(block);
      const succeeded = output[end + boundary.length] === "0".charCodeAt(0) && end - start <= LIMITS.fileBytes;
      if (succeeded) plaintexts.set(block, textOfBytes(output.subarray(start, end)));
      start = end + boundary.length + 1;
    }
  }
  return { plaintexts, tried };
}

function failureOf(status: ReadonlySet<string>, keydir: string): Failure {
  const wantsKey = KEY_TROUBLES.some((keyword) => status.has(keyword));
  // gpg gives DECRYPTION_INFO once one of its keys has fitted, so any failure after that is the message's own.
  if (wantsKey && !status.has("DECRYPTION_INFO")) {
    const help = `"gpg --homedir ${keydir} --list-secret-keys" must show its key to this user, with no passphrase on it`;
    return new Failure("missing-key", "gpg has no usable key for this PGP message", help);
  }
  const help = 'encrypt the value again, and paste the whole block under a key that ends in ": |"';
  return new Failure("damaged", "gpg cannot read this PGP message: it is damaged, or larger than 8 MiB", help);
}
