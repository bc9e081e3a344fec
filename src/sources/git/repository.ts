import { spawnSync } from "node:child_process";
import { fault } from "../../diagnostics/tree-error.js";
import { LIMITS } from "../../values/limits.js";

export interface GitEntry {
  /** From the top of the repository. */
  readonly path: string;
  readonly kind: "file" | "folder" | "link" | "submodule";
  readonly object: string;
}

export interface Blob {
  readonly size: number;
  /** Empty for one that is too large to be used. */
  readonly bytes: Buffer;
}

const KINDS: Readonly<Record<string, GitEntry["kind"]>> = {
  "040000": "folder",
  "120000": "link",
  "160000": "submodule",
};

interface Answer {
  /** Undefined when git failed. */
  readonly output: Buffer | undefined;
  readonly complaint: string;
}

function git(folder: string, args: readonly string[], input: string = ""): Answer {
  // Hooks set these, and they would make git take any folder for the top of the checkout.
  const { GIT_DIR: _dir, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, ...env } = process.env;
  const { error, status, stdout, stderr } = spawnSync("git", ["-C", folder, ...args], {
    env,
    input,
    maxBuffer: 2 ** 31,
  });
  if (stderr === null) return { output: undefined, complaint: `git cannot be run: ${error?.message}` };
  return { output: status === 0 ? stdout : undefined, complaint: stderr.toString().split("\n")[0] ?? "" };
}

/** A git checkout, of which only the objects are read: never the index or the working tree. */
export class Repository {
  /** `top` is a real path. */
  constructor(readonly top: string) {}

  /** The repository that holds a folder, or git's reason that there is none. */
  static around(folder: string): Repository | string {
    const { output, complaint } = git(folder, ["rev-parse", "--show-toplevel"]);
    return output === undefined ? complaint : new Repository(output.toString().replace(/\n$/, ""));
  }

  /** The id of the commit that a revision names, if it names one. */
  commit(revision: string): string | undefined {
    const verify = (name: string): string | undefined =>
      git(this.top, ["rev-parse", "--verify", "--quiet", "--end-of-options", name])
        .output?.toString()
        .match(/^[\da-f]+(?=\n$)/)?.[0];
    // In two steps, since a suffix would become part of the pattern in `:/text`.
    const object = /^-|\0/.test(revision) ? undefined : verify(revision);
    return object && verify(`${object}^{commit}`);
  }

  /** Everything in a commit, each folder before what it holds. Throws a `TreeError`. */
  entries(commit: string): GitEntry[] {
    const lines = this.ask(["ls-tree", "-r", "-t", "-z", "--full-tree", commit]).toString().split("\0");
    return lines.slice(0, -1).map((line) => {
      const tab = line.indexOf("\t");
      const [mode = "", , object = ""] = line.slice(0, tab).split(" ");
      return { path: line.slice(tab + 1), kind: KINDS[mode] ?? "file", object };
    });
  }

  /** Any number of files in two calls. Throws a `TreeError`. */
  blobs(objects: readonly string[]): Map<string, Blob> {
    const blobs = new Map<string, Blob>();
    const sizes = this.ask(["cat-file", "--buffer", "--batch-check=%(objectsize)"], objects).toString().split("\n");
    const wanted: [object: string, size: number][] = [];
    for (const [index, object] of objects.entries()) {
      const size = Number(sizes[index]);
      if (Number.isNaN(size))
        throw fault("unreadable-file", `the repository ${this.top} lacks the object ${object}`, []);
      if (size > LIMITS.fileBytes) blobs.set(object, { size, bytes: Buffer.alloc(0) });
      else wanted.push([object, size]);
    }
    const output = this.ask(
      ["cat-file", "--buffer", "--batch"],
      wanted.map(([object]) => object),
    );
    let offset = 0;
    for (const [object, size] of wanted) {
      const start = output.indexOf("\n", offset) + 1;
      blobs.set(object, { size, bytes: output.subarray(start, start + size) });
      offset = start + size + 1;
    }
    return blobs;
  }

  private ask(args: readonly string[], lines: readonly string[] = []): Buffer {
    const { output, complaint } = git(this.top, args, lines.map((line) => `${line}\n`).join(""));
    if (output === undefined) throw fault("unreadable-file", `git cannot read ${this.top}`, [], complaint);
    return output;
  }
}
