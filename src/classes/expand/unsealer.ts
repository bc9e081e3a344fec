/**
 * What a secret or an encrypted value becomes, by who reads it:
 *
 *                       Salt         Ansible      a report     a template
 *     `!secret`         its value    its value    secret       secret, which the template opens and keeps track of
 *     decrypted         its value    secret       secret       secret
 *     PGP, no keydir    encrypted    encrypted    encrypted    as written
 *     `!vault`          an error     encrypted    encrypted    as for its request
 *     `!unsafe`         text         secret       text         text
 *
 * "Secret" and "encrypted" are `Opaque` values, and so is whatever a reference builds from one. No host receives them:
 * resolve/for-host.ts turns each into what its host takes, or into an error.
 */
import { fault, TreeError } from "../../base/diagnostics/tree-error.js";
import type { Opacity } from "../../base/values/opacity.js";
import { Opaque, type Value } from "../../base/values/value.js";
import { DecryptError } from "../../secrets/failure.js";
import type { Keyring } from "../../secrets/keyring.js";
import { holdsPgp } from "../../secrets/pgp-text.js";
import type { RequestMode } from "../../template/request-mode.js";
import { plaintextsOrLack } from "../../template/sops-file.js";
import { pushText } from "../document/reference-syntax.js";
import {
  type AnsibleText,
  type Concealed,
  type Expression,
  Interpolation,
  isExpression,
  type Part,
  type PgpText,
  type PrintedSecret,
  type Sealed,
  type Unresolved,
} from "../document/unresolved.js";
import type { WrittenScalar } from "../document/written-scalar.js";

/** `result` gets final values. The others get references as written, and `trace` has nothing decrypted for it. */
export type Reader = "result" | "template" | "trace";

/** Expands the references among some parts, and makes them one text that is at least that opaque. */
export type Join = (parts: readonly Part[], opacity: Opacity) => Value;

/** In a host's request, the only ciphertext besides PGP's is that of Ansible Vault. */
export function isVault(value: Value): boolean {
  return value instanceof Opaque && value.reason === "encrypted" && !holdsPgp(String(value.content));
}

export class Unsealer {
  /** The PGP messages that will soon be needed, so that gpg can open them side by side. */
  upcoming: (() => Iterable<string>) | undefined;
  /** Whether every secret stays `Opaque`. */
  private readonly hidesSecrets: boolean;
  /** Ansible would render `{{ }}` in a password, so for it decrypted text has to stay marked. */
  private readonly marksDecrypted: boolean;

  constructor(
    readonly mode: RequestMode,
    readonly reader: Reader,
    /** The secrets that this node's templates were given, as far as they could be taken for references. */
    private readonly printable: Set<string> = new Set(),
  ) {
    this.hidesSecrets = mode.forReport === true || reader === "template";
    this.marksDecrypted = this.hidesSecrets || (mode.ansibleTags === true && reader === "result");
  }

  /** How opaque the reader is to get a scalar, and whatever its references give. */
  opacityAt({ role }: WrittenScalar): "secret" | "clear" {
    const isMarked = role === "decrypted" ? this.marksDecrypted : role === "secret" && this.hidesSecrets;
    return isMarked ? "secret" : "clear";
  }

  /** For the same node. */
  for(reader: Reader, mode: RequestMode = this.mode): Unsealer {
    return new Unsealer(mode, reader, this.printable);
  }

  /** Throws a `TreeError` for what the reader must have and cannot. */
  unseal(sealed: Sealed, join: Join): Value {
    switch (sealed.kind) {
      case "concealed":
        return this.concealed(sealed);
      case "pgp":
        return this.pgp(sealed, join);
      case "ansible":
        return this.ansible(sealed);
    }
  }

  asWritten({ written, scalar }: Expression): Value {
    return scalar.isSecret && this.hidesSecrets ? new Opaque("secret", written) : written;
  }

  /** The text with its references found, in all of it but the secrets. */
  parsePrinted({ written, scalar, parse }: PrintedSecret): Unresolved {
    const secrets = [...this.printable].filter((secret) => written.includes(secret));
    if (secrets.length === 0) return parse(written);
    secrets.sort((one, other) => other.length - one.length);
    const partsOf = (text: string, [secret, ...shorter]: readonly string[]): Part[] => {
      if (secret !== undefined) {
        return text
          .split(secret)
          .flatMap((stretch, index) => [index === 0 ? "" : secret, ...partsOf(stretch, shorter)]);
      }
      const parsed = parse(text);
      return [isExpression(parsed) ? parsed : text];
    };
    return new Interpolation(written, scalar, partsOf(written, secrets));
  }

  private concealed(concealed: Concealed): Value {
    const { value } = concealed;
    if (value.reason === "secret") {
      this.notePrintable(value.content);
      return this.opacityAt(concealed.scalar) === "secret" ? value : value.content;
    }
    if (this.mode.forReport) return value;
    // The file was loaded without its key, in the hope that this value would not be needed.
    const lack = value.reason === "encrypted" ? plaintextsOrLack(concealed.scalar.source, this.mode.keys) : undefined;
    if (lack instanceof TreeError) throw lack;
    throw fault("decrypt", "a value is encrypted or unknown, and cannot be served", [concealed.position()]);
  }

  private ansible(tagged: AnsibleText): Value {
    const { tag, written } = tagged;
    const { forReport, ansibleTags } = this.mode;
    if (tag === "unsafe") {
      const isTagged = ansibleTags && !forReport && this.reader === "result";
      return isTagged ? new Opaque("secret", written) : this.asWritten(tagged);
    }
    if (forReport || (ansibleTags && this.reader === "result")) return new Opaque("encrypted", written);
    if (ansibleTags || this.reader === "trace") return new Map([["__ansible_vault", written]]);
    const help = "for Salt, encrypt it with gpg or sops";
    throw fault("decrypt", "only Ansible can open a !vault value", [tagged.position()], help);
  }

  private pgp(text: PgpText, join: Join): Value {
    const { keys, forReport, refusesCiphertext } = this.mode;
    if (keys?.decryptsPgp && this.reader !== "trace") {
      try {
        return join(this.decrypted(text, keys), this.marksDecrypted ? "secret" : "clear");
      } catch (error) {
        if (!(forReport && error instanceof DecryptError && error.lacksKeys)) throw error;
        return join(text.parts, "encrypted");
      }
    }
    if (forReport && this.reader !== "template") return join(text.parts, "encrypted");
    if (this.reader !== "result") return this.asWritten(text);
    return join(text.parts, refusesCiphertext ? "encrypted" : this.opacityAt(text.scalar));
  }

  /** As in Salt, only the end of the whole text loses its newlines. */
  private decrypted(text: PgpText, keys: Keyring): Part[] {
    const parts: Part[] = [];
    for (const [index, part] of text.parts.entries()) {
      const isLast = index === text.parts.length - 1;
      if (typeof part !== "string") parts.push(part);
      else if (!holdsPgp(part)) pushText(parts, isLast ? part.replace(/(?<!\n)\n+$/, "") : part);
      else {
        const open = (ciphertext: string): string => keys.pgp(ciphertext, () => text.position(), this.upcoming);
        // The full stop keeps the newlines before it from being the last.
        const plaintext = isLast ? open(part) : open(`${part}.`).slice(0, -1);
        this.notePrintable(plaintext);
        pushText(parts, plaintext);
      }
    }
    return parts;
  }

  private notePrintable(secret: Value): void {
    const couldBeSyntax = this.reader === "template" && typeof secret === "string" && /[$\\]/.test(secret);
    if (couldBeSyntax && secret.length > 1) this.printable.add(secret);
  }
}
