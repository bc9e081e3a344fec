import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Plain, PlainObject } from "../base/values/plain.js";
import type { Overrides } from "../model/settings.js";
import type { Files } from "../sources/files.js";
import { DIALECT_NAMES, type DialectName } from "./dialects.js";

/** The path of a YAML or JSON file, or the data that such a file would hold. */
export type FileOrData = string | object;

/** What stands in for Salt. Each option beats the setting that says the same. None of the data is changed. */
export interface InputOptions {
  /** The grains of every node. */
  readonly grains?: FileOrData | undefined;
  /** Grains by id, laid over `grains`. */
  readonly grainsByNode?: FileOrData | undefined;
  /** Salt's own pillar, for every node. */
  readonly pillar?: FileOrData | undefined;
  /** Pillars by id, laid over `pillar`. */
  readonly pillarByNode?: FileOrData | undefined;
  readonly opts?: object | undefined;
  /** What Salt's functions would return. */
  readonly answers?: FileOrData | undefined;
  /** Answers a template's call of a Salt function, at once, where `answers` does not. */
  readonly salt?: ((name: string, args: Plain[], kwargs: PlainObject) => unknown) | undefined;
  /** The fleet's minions, which may have no file. */
  readonly ids?: string | readonly string[] | undefined;
  /** The one node that `grains` and `pillar` describe. The nodes that its queries read do not get them. */
  readonly only?: string | undefined;
}

/**
 * How every host opens a tree. The command line's flags and the library's options are these very fields. Paths are from
 * the current directory, except `classesDir` and `nodesDir`, which are from the root.
 */
export interface WorkspaceOptions extends InputOptions, Omit<Overrides, "environment" | "dialect"> {
  /** The tree. By default it is the nearest one at or above the current directory. */
  readonly root?: string | undefined;
  /** A git revision to read in place of the files on the disk. */
  readonly rev?: string | undefined;
  /** The tree's files, where the host has found them itself. They replace `root` and `rev`. */
  readonly files?: Files | undefined;
  /** An editor's texts that are not saved, by their paths from the root. The map is read again at each request. */
  readonly unsaved?: ReadonlyMap<string, string> | undefined;
  /** The request's environment, which also replaces `__env__` in the root. */
  readonly env?: string | undefined;
  readonly dialect?: DialectName | undefined;
  /** The folder that `salt record` wrote. */
  readonly recorded?: string | undefined;
  /** With false, no request has keys, so that neither gpg nor sops is ever run. */
  readonly decrypts?: boolean | undefined;
  readonly gpgKeydir?: string | undefined;
  readonly sopsAgeKeyFile?: string | undefined;
  /** Whether the workspace's `profile` notes where the time goes. */
  readonly profile?: boolean | undefined;
}

export function absolute(path: string | undefined): string | undefined {
  return path === undefined ? undefined : resolve(path);
}

export function isFolder(path: unknown): path is string {
  try {
    return typeof path === "string" && statSync(path).isDirectory();
  } catch {
    // Whoever then reads it as a file says what is wrong with it.
    return false;
  }
}

/** The options that take the place of settings. A `pillar` that is a folder holds a plain pillar. */
export function overridesOf(options: WorkspaceOptions): Overrides {
  const { strict, dialect, classesDir, nodesDir, confined, reclass, master, allowUnknown } = options;
  if (dialect !== undefined && !DIALECT_NAMES.includes(dialect)) {
    throw new TypeError(`dialect must be ${DIALECT_NAMES.join(" or ")}`);
  }
  return {
    ...{ strict, dialect, classesDir, nodesDir, confined, reclass, master, allowUnknown },
    environment: options.env,
    hostPillar: absolute(isFolder(options.pillar) ? options.pillar : options.hostPillar),
    states: options.states?.map((folder) => resolve(folder)),
  };
}
