import { resolve } from "node:path";
import type { Cache, Caches } from "../base/caches.js";
import type { Position } from "../base/diagnostics/diagnostic.js";
import type { Source } from "../base/diagnostics/source.js";
import { copyOf } from "../sources/text.js";
import { DecryptError, Failure } from "./failure.js";
import { decryptBlock, decryptBlocks } from "./gpg.js";
import { blocksIn, holdsPgp, replaceBlocks } from "./pgp-text.js";
import { decryptFile, type Plaintexts, type SopsAccess } from "./sops.js";

export interface KeyringOptions {
  /** Without it, PGP messages pass through as they are. */
  readonly gpgKeydir?: string | undefined;
  /** It takes the place of `SOPS_AGE_KEY_FILE`. The other keys that sops finds by itself are still tried. */
  readonly sopsAgeKeyFile?: string | undefined;
  /** With a list, sops uses only age and PGP keys, and the remote keys that match one of these globs. */
  readonly sopsKeyServices?: readonly string[] | undefined;
  /** Seconds that one run of gpg or sops may take. */
  readonly timeout?: number | undefined;
  /**
   * No program is started or waited for after this time, as `Date.now` gives it. A server sets it ahead of the moment
   * when it would be killed, so that what was decrypted is still there for the next request.
   */
  readonly deadline?: number | undefined;
}

const DEFAULT_TIMEOUT = 10;

/** Long enough that a fleet does not run a program for each node, and short enough that a new key works at once. */
const RETRY_MS = 1000;

const OUT_OF_TIME = new Failure(
  "timeout",
  "the request ran out of time while it was decrypting; what it has decrypted is kept, so try again",
  "raise pillarclass_timeout, or keep many values in one SOPS file",
);

interface RecentFailure {
  readonly failure: Failure;
  readonly retryAt: number;
}

/** Opens secrets with the real gpg and sops. It is cheap to make, since all that it has opened is in `Caches`. */
export class Keyring {
  readonly decryptsPgp: boolean;
  /** The same for keyrings that have the same keys, for the key of a cache that holds what they opened. */
  readonly id: string;
  private readonly gpgKeydir: string | undefined;
  private readonly sopsAccess: SopsAccess;
  private readonly deadline: number;
  private readonly timeoutMs: number;
  private readonly texts: Cache<string, string>;
  private readonly blocks: Cache<string, string>;
  private readonly files: Cache<string, Plaintexts>;
  /** By ciphertext, or by the name of a program that hangs. */
  private readonly failures: Cache<string, RecentFailure>;
  /** The blocks that failed when they were decrypted ahead of need, and are not worth a second try of that kind. */
  private readonly failedAhead = new Set<string>();

  constructor(options: KeyringOptions, caches: Caches) {
    const { gpgKeydir, sopsAgeKeyFile, sopsKeyServices: keyServices, timeout = DEFAULT_TIMEOUT } = options;
    this.gpgKeydir = gpgKeydir === undefined ? undefined : resolve(gpgKeydir);
    this.sopsAccess = { ageKeyFile: sopsAgeKeyFile === undefined ? undefined : resolve(sopsAgeKeyFile), keyServices };
    this.deadline = options.deadline ?? Number.POSITIVE_INFINITY;
    this.timeoutMs = Math.max(1, Math.round(timeout * 1000));
    this.decryptsPgp = gpgKeydir !== undefined;
    this.id = JSON.stringify([this.gpgKeydir, this.sopsAccess]);
    this.texts = caches.shared("PGP strings", this.id);
    this.blocks = caches.shared("PGP blocks", this.id);
    this.files = caches.shared("SOPS files", this.id);
    this.failures = caches.shared("failed decryptions", this.id);
  }

  /**
   * A string with its PGP messages decrypted, as by Salt's gpg renderer. Throws a `DecryptError` at `position`.
   * `others` gives the strings that will be wanted next. It is called only when gpg has had to run.
   */
  pgp(text: string, position: Position | (() => Position), others?: () => Iterable<string>): string {
    const keydir = this.gpgKeydir;
    if (keydir === undefined) return text;
    const known = this.texts.get(text);
    if (known !== undefined) return known;
    if (!holdsPgp(text)) return text;
    const plaintext = replaceBlocks(text, (block) => {
      const kept = this.blocks.get(block);
      if (kept !== undefined) return kept;
      const opened = this.attempt("gpg", block, (timeoutMs) => decryptBlock(block, keydir, timeoutMs));
      if (opened instanceof Failure)
        throw new DecryptError(opened, typeof position === "function" ? position() : position);
      this.keepBlock(block, opened);
      // This block has shown that the key works and has started the agent, so the rest can go at once.
      this.openAhead([text, ...(others?.() ?? [])], keydir);
      return opened;
    });
    return this.texts.set(text, plaintext, 2 * (text.length + plaintext.length));
  }

  /** The real values in a SOPS file, by their ciphertext. Throws a `DecryptError`. */
  sops(source: Source): Plaintexts {
    const { text } = source;
    const known = this.files.get(text);
    if (known !== undefined) return known;
    const opened = this.attempt("sops", text, (timeoutMs) => decryptFile(text, this.sopsAccess, timeoutMs));
    if (opened instanceof Failure) throw new DecryptError(opened, source.position(Math.max(0, text.search(/^sops:/m))));
    // The text and its decrypted form, which is shorter, at two bytes a character.
    return this.files.set(text, opened, 4 * text.length + 100 * opened.size);
  }

  private timeLeft(): number {
    return Math.floor(this.deadline - Date.now());
  }

  private keepBlock(block: string, plaintext: string): string {
    return this.blocks.set(copyOf(block), plaintext, 2 * (block.length + plaintext.length));
  }

  /** Decrypts the blocks of these texts on every core. One that fails is left for whoever needs it to report. */
  private openAhead(texts: readonly string[], keydir: string): void {
    let waiting = [...new Set(texts.flatMap(blocksIn))].filter(
      (block) => this.blocks.get(block) === undefined && !this.failedAhead.has(block),
    );
    // A round ends when one run of gpg would have timed out. The next follows if that round got anywhere.
    while (waiting.length > 1 && this.timeLeft() > 0) {
      const timeoutMs = Math.max(1, Math.min(this.timeoutMs, this.timeLeft()));
      const { plaintexts, tried } = decryptBlocks(waiting, keydir, timeoutMs);
      if (tried.size === 0) return;
      for (const [block, plaintext] of plaintexts) this.keepBlock(block, plaintext);
      for (const block of tried) if (!plaintexts.has(block)) this.failedAhead.add(block);
      waiting = waiting.filter((block) => !tried.has(block));
    }
  }

  private attempt<T>(program: string, ciphertext: string, decrypt: (timeoutMs: number) => T | Failure): T | Failure {
    for (const key of [program, ciphertext]) {
      const recent = this.failures.get(key);
      if (recent !== undefined && performance.now() < recent.retryAt) return recent.failure;
    }
    const timeoutMs = Math.min(this.timeoutMs, this.timeLeft());
    if (timeoutMs <= 0) return OUT_OF_TIME;
    const result = decrypt(timeoutMs);
    if (result instanceof Failure) {
      if (result.reason === "timeout" && timeoutMs < this.timeoutMs) return OUT_OF_TIME;
      // A hung agent would hang for every other secret too, and a request must wait for it only once.
      const key = result.reason === "timeout" ? program : ciphertext;
      this.failures.set(key, { failure: result, retryAt: performance.now() + RETRY_MS }, 2 * key.length + 1000);
    }
    return result;
  }
}
