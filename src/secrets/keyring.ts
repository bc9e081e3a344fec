import { resolve } from "node:path";
import type { Cache, Caches } from "../base/caches.js";
import type { Position } from "../base/diagnostics/diagnostic.js";
import type { Source } from "../base/diagnostics/source.js";
import { DecryptError, Failure } from "./failure.js";
import { decryptBlock } from "./gpg.js";
import { holdsPgp, replaceBlocks } from "./pgp-text.js";
import { decryptFile, type Plaintexts } from "./sops.js";

export interface KeyringOptions {
  /** Without it, PGP messages pass through as they are. */
  readonly gpgKeydir?: string | undefined;
  /** Tried beside the keys that sops finds by itself. */
  readonly sopsAgeKeyFile?: string | undefined;
  /** Seconds that one run of gpg or sops may take. */
  readonly timeout?: number | undefined;
}

const DEFAULT_TIMEOUT = 10;

/** Long enough that a fleet does not run a program for each node, and short enough that a new key works at once. */
const RETRY_MS = 1000;

interface RecentFailure {
  readonly failure: Failure;
  readonly retryAt: number;
}

/** Opens secrets with the real gpg and sops. It is cheap to make, since all that it remembers is in `Caches`. */
export class Keyring {
  readonly decryptsPgp: boolean;
  /** The same for keyrings that have the same keys, for the key of a cache that holds what they opened. */
  readonly id: string;
  private readonly gpgKeydir: string | undefined;
  private readonly ageKeyFile: string | undefined;
  private readonly timeoutMs: number;
  private readonly texts: Cache<string, string>;
  private readonly blocks: Cache<string, string>;
  private readonly files: Cache<string, Plaintexts>;
  /** By ciphertext, or by the name of a program that hangs. */
  private readonly failures: Cache<string, RecentFailure>;

  constructor({ gpgKeydir, sopsAgeKeyFile, timeout = DEFAULT_TIMEOUT }: KeyringOptions, caches: Caches) {
    this.gpgKeydir = gpgKeydir === undefined ? undefined : resolve(gpgKeydir);
    this.ageKeyFile = sopsAgeKeyFile === undefined ? undefined : resolve(sopsAgeKeyFile);
    this.timeoutMs = Math.max(1, Math.round(timeout * 1000));
    this.decryptsPgp = gpgKeydir !== undefined;
    this.id = JSON.stringify([this.gpgKeydir, this.ageKeyFile]);
    this.texts = caches.shared("PGP strings", this.id);
    this.blocks = caches.shared("PGP blocks", this.id);
    this.files = caches.shared("SOPS files", this.id);
    this.failures = caches.shared("failed decryptions", this.id);
  }

  /** A string with its PGP messages decrypted, as by Salt's gpg renderer. Throws a `DecryptError` at `position`. */
  pgp(text: string, position: Position | (() => Position)): string {
    const keydir = this.gpgKeydir;
    if (keydir === undefined) return text;
    const known = this.texts.get(text);
    if (known !== undefined) return known;
    if (!holdsPgp(text)) return text;
    const plaintext = replaceBlocks(text, (block) => {
      const opened =
        this.blocks.get(block) ?? this.attempt("gpg", block, () => decryptBlock(block, keydir, this.timeoutMs));
      if (opened instanceof Failure)
        throw new DecryptError(opened, typeof position === "function" ? position() : position);
      // A slice keeps the whole of its string alive.
      return this.blocks.set(block, opened, 2 * (text.length + opened.length));
    });
    return this.texts.set(text, plaintext, 2 * (text.length + plaintext.length));
  }

  /** The real values in a SOPS file, by their ciphertext. Throws a `DecryptError`. */
  sops(source: Source): Plaintexts {
    const { text } = source;
    const known = this.files.get(text);
    if (known !== undefined) return known;
    const opened = this.attempt("sops", text, () => decryptFile(text, this.ageKeyFile, this.timeoutMs));
    if (opened instanceof Failure) throw new DecryptError(opened, source.position(Math.max(0, text.search(/^sops:/m))));
    // The text and its decrypted form, which is shorter, at two bytes a character.
    return this.files.set(text, opened, 4 * text.length + 100 * opened.size);
  }

  private attempt<T>(program: string, ciphertext: string, decrypt: () => T | Failure): T | Failure {
    for (const key of [program, ciphertext]) {
      const recent = this.failures.get(key);
      if (recent !== undefined && performance.now() < recent.retryAt) return recent.failure;
    }
    const result = decrypt();
    if (result instanceof Failure) {
      // A hung agent would hang for every other secret too, and a request must wait for it only once.
      const key = result.reason === "timeout" ? program : ciphertext;
      this.failures.set(key, { failure: result, retryAt: performance.now() + RETRY_MS }, 2 * key.length + 1000);
    }
    return result;
  }
}
