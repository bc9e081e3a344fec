import type { Profile } from "../base/diagnostics/profile.js";
import type { Suspect } from "../jinja/runtime/suspects.js";
import type { Keyring } from "../secrets/keyring.js";

export type { Suspect };

/** Whoever hides the secrets that nobody marked. It is told of each suspect whenever a template is loaded for a node. */
export interface SecretGuess {
  namesSecret(name: string): boolean;
  learn(id: string, suspect: Suspect): void;
}

/** What holds for every node of a request. */
export interface RequestMode {
  /** Without one, nothing is decrypted. */
  readonly keys?: Keyring | undefined;
  /** For a report: secrets stay `Opaque`, and so does what cannot be known, which is otherwise an error. */
  readonly forReport?: boolean | undefined;
  /** For Ansible: `!vault` and `!unsafe` values become its `__ansible_vault` and `__ansible_unsafe` maps. */
  readonly ansibleTags?: boolean | undefined;
  /** For a host after which nothing decrypts: a PGP message that is not opened is the error `decrypt`. */
  readonly refusesCiphertext?: boolean | undefined;
  /** Key paths below which the host decrypts PGP messages itself, as Salt's `decrypt_pillar` does. */
  readonly hostDecrypts?: readonly (readonly string[])[] | undefined;
  readonly profile?: Profile | undefined;
  /** A report sets this once its request has begun. */
  guess?: SecretGuess | undefined;
}
