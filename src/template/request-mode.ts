import type { Position } from "../base/diagnostics/diagnostic.js";
import type { Profile } from "../base/diagnostics/profile.js";
import type { Value } from "../base/values/value.js";
import type { Keyring } from "../secrets/keyring.js";

/** A value that a template held under a name that suggests a secret, or that it built from such a value. */
export interface Suspect {
  readonly name: string;
  readonly value: Value;
  readonly position: Position;
  /** True for the text that a `{{ }}` wrote. The position is then that of the tag. */
  readonly isPrinted: boolean;
}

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
  readonly profile?: Profile | undefined;
  /** A report sets this once its request has begun. */
  guess?: SecretGuess | undefined;
}
