/**
 * What a secret or an encrypted value becomes, by who reads it:
 *
 *                       a host       a report     a template
 *     secret            its value    `Opaque`     `Opaque`, which the template opens and keeps track of
 *     PGP, with keys    plaintext    secret       secret
 *     PGP, no keydir    as written   encrypted    as written
 *     `!vault`          an error     encrypted    as for its request
 *     `!unsafe`         text         text         text
 *
 * Ansible is the one host that gets the two tags, as maps of its own.
 */
import { fault } from "../../base/diagnostics/tree-error.js";
import { Opaque, type Value } from "../../base/values/value.js";
import { DecryptError } from "../../secrets/failure.js";
import type { Keyring } from "../../secrets/keyring.js";
import { holdsPgp } from "../../secrets/pgp-text.js";
import { pushText } from "../document/reference-syntax.js";
import {
  AnsibleText,
  type Concealed,
  Expression,
  Interpolation,
  type Part,
  PgpText,
  type PrintedSecret,
  type Sealed,
  type Unresolved,
} from "../document/unresolved.js";
import { AnsibleValue } from "./text.js";

/** As much of a request's mode as secrets depend on. */
export interface Access {
  readonly keys?: Keyring | undefined;
  readonly forReport?: boolean | undefined;
  readonly ansibleTags?: boolean | undefined;
}

/** `result` gets final values. The others get references as written, and `trace` has nothing decrypted for it. */
export type Reader = "result" | "template" | "trace";

/** Expands the references among some parts, and makes them one text that is at least as opaque as `reason`. */
export type Join = (parts: readonly Part[], reason: "secret" | "encrypted" | undefined) => Value;

export class Unsealer {
  /** Whether secrets stay `Opaque`. */
  readonly hidesSecrets: boolean;

  constructor(
    readonly access: Access,
    readonly reader: Reader,
    /** The secrets that this node's templates were given, as far as they could be taken for references. */
    private readonly printable: Set<string> = new Set(),
  ) {
    this.hidesSecrets = access.forReport === true || reader === "template";
  }

  /** For the same node. */
  for(reader: Reader, access: Access = this.access): Unsealer {
    return new Unsealer(access, reader, this.printable);
  }

  /** Throws a `TreeError` for what the reader must have and cannot. */
  unseal(sealed: Sealed, join: Join): Value {
    if (sealed instanceof PgpText) return this.pgp(sealed, join);
    return sealed instanceof AnsibleText ? this.ansible(sealed) : this.concealed(sealed as Concealed);
  }

  asWritten({ written, site }: Expression): Value {
    return site.isSecret && this.hidesSecrets ? new Opaque("secret", written) : written;
  }

  /** The text with its references found, in all of it but the secrets. */
  parsePrinted({ written, site, parse }: PrintedSecret): Unresolved {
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
      return [parsed instanceof Expression ? parsed : text];
    };
    return new Interpolation(written, site, partsOf(written, secrets));
  }

  private concealed(concealed: Concealed): Value {
    const { value } = concealed;
    if (value.reason === "secret") {
      this.notePrintable(value.content);
      return this.hidesSecrets ? value : value.content;
    }
    if (this.access.forReport) return value;
    throw fault("decrypt", "a value is encrypted or unknown, and cannot be served", [concealed.position()]);
  }

  private ansible(tagged: AnsibleText): Value {
    const { tag, written } = tagged;
    const { forReport, ansibleTags } = this.access;
    if (tag === "unsafe") {
      const isTagged = ansibleTags && !forReport && this.reader === "result";
      return isTagged ? new AnsibleValue(tag, written) : this.asWritten(tagged);
    }
    if (forReport) return new Opaque("encrypted", written);
    if (ansibleTags || this.reader === "trace") return new AnsibleValue(tag, written);
    const help = "for Salt, encrypt it with gpg or sops";
    // Anywhere but in Ansible it is an unknown tag, and so it has their code.
    throw fault("yaml-syntax", "only Ansible can open a !vault value", [tagged.position()], help);
  }

  private pgp(text: PgpText, join: Join): Value {
    const { keys, forReport } = this.access;
    if (keys?.decryptsPgp && this.reader !== "trace") {
      try {
        return join(this.decrypted(text, keys), "secret");
      } catch (error) {
        if (!(forReport && error instanceof DecryptError && error.lacksKeys)) throw error;
        return join(text.parts, "encrypted");
      }
    }
    if (forReport && this.reader !== "template") return join(text.parts, "encrypted");
    return this.reader === "result"
      ? join(text.parts, text.site.isSecret ? "secret" : undefined)
      : this.asWritten(text);
  }

  /** As in Salt, only the end of the whole text loses its newlines. */
  private decrypted(text: PgpText, keys: Keyring): Part[] {
    const parts: Part[] = [];
    for (const [index, part] of text.parts.entries()) {
      const isLast = index === text.parts.length - 1;
      if (typeof part !== "string") parts.push(part);
      else if (!holdsPgp(part)) pushText(parts, isLast ? part.replace(/(?<!\n)\n+$/, "") : part);
      else {
        const open = (ciphertext: string): string => keys.pgp(ciphertext, () => text.position());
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
