import { existsSync } from "node:fs";
import type { Profile } from "../base/diagnostics/profile.js";
import { fault, type TreeError } from "../base/diagnostics/tree-error.js";
import type { Keyring } from "../secrets/keyring.js";
import { ENVIRONMENT_MARK, inEnvironment } from "../sources/environment-mark.js";
import type { Files } from "../sources/files.js";
import type { Engine } from "./engine.js";
import type { InputsOf, Request, RequestOptions } from "./request.js";

/** What a caller knows of the Salt around a tree. */
export interface SiteInputs {
  readonly inputsOf: InputsOf;
  /** Minions that may have no file. */
  readonly ids: readonly string[];
  /** These join the fleet only in a dialect whose nodes have no files. */
  readonly idsWithGrains: readonly string[];
  readonly keys: Keyring;
  readonly profile?: Profile | undefined;
}

/** A tree with its inputs. Every command and library call makes its requests through one. */
export class Site {
  constructor(
    readonly engine: Engine,
    readonly inputs: SiteInputs,
  ) {}

  /** Runs `work` on one state of the tree, and again if a file changed under it. Throws a `TreeError`. */
  read<T>(options: RequestOptions, work: (request: Request) => T): T {
    try {
      return this.engine.consistently(this.withInputs(options), work);
    } finally {
      this.requireWholeRevision();
    }
  }

  /** For work that cannot run again, such as printing. Call `end` after it. Throws a `TreeError`. */
  begin(options: RequestOptions = {}): Request {
    return this.engine.request(this.withInputs(options));
  }

  /** Throws a `TreeError` if the work since `begin` may have seen two states of the tree. */
  end(): void {
    this.requireWholeRevision();
    this.engine.requireUnchanged();
  }

  private withInputs(options: RequestOptions): RequestOptions {
    const { inputsOf, ids, idsWithGrains, keys, profile } = this.inputs;
    const addsGrains = idsWithGrains.length > 0 && this.engine.request().tree.kind === "plain";
    return { inputsOf, keys, profile, ids: addsGrains ? [...ids, ...idsWithGrains] : ids, ...options };
  }

  /** What git could not give is no fault of the nodes that needed it. */
  private requireWholeRevision(): void {
    const files: Files & { readonly failure?: TreeError | undefined } = this.engine.files;
    if (files.failure !== undefined) throw files.failure;
  }
}

/**
 * A root with an environment's name in place of `__env__`. With a revision, the folder need not be on the disk.
 * Throws a `TreeError`.
 */
export function rootIn(root: string, environment: string = "base", revision?: string): string {
  if (!root.includes(ENVIRONMENT_MARK)) return root;
  const folder = inEnvironment(root, environment);
  const staysInside = environment.split("/").every((part) => part !== "" && !part.startsWith("."));
  if (staysInside && (revision !== undefined || existsSync(folder))) return folder;
  throw fault("environment-not-found", `there is no environment "${environment}" in ${root}`, []);
}
