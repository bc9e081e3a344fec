import { LIMITS } from "../base/values/limits.js";
import { runProgram } from "../sources/program.js";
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

/** A byte order mark is part of a secret. */
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The plaintext of one armoured block. It takes a run of its own, since gpg refuses several messages in one. */
export function decryptBlock(block: string, keydir: string, timeoutMs: number): string | Failure {
  const run = runProgram("gpg", ["--homedir", keydir, ...FLAGS, "--decrypt"], {
    env: process.env,
    // As in Salt, a block may be written on one line, with a backslash and an "n" for each line break.
    input: block.replaceAll("\\n", "\n"),
    timeoutMs,
    maxBytes: LIMITS.fileBytes,
    unattended: true,
  });
  if (run.outcome !== "exited") return unfinished("gpg", run, timeoutMs);
  // These keywords are gpg's interface for programs, the same in every language.
  const status = new Set(run.stderr.match(/(?<=^\[GNUPG:\] (?:ERROR )?)(?!ERROR)\w+/gm));
  const opened = run.status !== null && status.has("DECRYPTION_OKAY") && !status.has("DECRYPTION_FAILED");
  if (run.status !== 0 && !opened) return failureOf(status, keydir);
  try {
    return UTF8.decode(run.stdout);
  } catch {
    return new Failure("damaged", "the PGP message does not hold UTF-8 text", "encode it as base64, then encrypt it");
  }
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
