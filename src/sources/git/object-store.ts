import { fault, type TreeError } from "../../base/diagnostics/tree-error.js";
import { type GitOptions, git, records } from "./git.js";

export type ItemKind = "file" | "folder" | "link" | "submodule";

export interface GitEntry {
  /** From the top of what was listed. */
  readonly path: string;
  readonly kind: ItemKind;
  readonly object: string;
}

const KINDS: Readonly<Record<string, ItemKind>> = { "040000": "folder", "120000": "link", "160000": "submodule" };

export interface ObjectStoreOptions extends GitOptions {
  /** Names it in messages. */
  readonly name: string;
  /** True for a clone that fetches each file when it is first needed. */
  readonly isPartial?: boolean;
  /** Tries to mend the repository after a read has failed. The read is then tried once more. */
  readonly repair?: () => void;
}

/** The objects of a git repository. Every method but `commit` throws a `TreeError` when git fails. */
export class ObjectStore {
  constructor(readonly options: ObjectStoreOptions) {}

  /** The id of the commit that a revision names, if it names one. */
  commit(revision: string): string | undefined {
    if (/^-|\0/.test(revision)) return undefined;
    // In two steps, since a suffix would become part of the pattern in `:/text`.
    const object = this.objectNamed(revision);
    return object && this.objectNamed(`${object}^{commit}`);
  }

  /** What a commit or a tree holds, each folder before its contents. Unless it is `deep`, only the top's own entries. */
  entries(object: string, deep: boolean): GitEntry[] {
    return this.listed([...(deep ? ["-r", "-t"] : []), object]);
  }

  /** The entries at just these paths. */
  entriesAt(commit: string, paths: readonly string[]): GitEntry[] {
    // git refuses a path that leads out of the commit.
    const inside = paths.filter((path) => path.split("/").every((name) => name !== "" && name !== ".."));
    return inside.length === 0 ? [] : this.listed([commit, "--", ...inside]);
  }

  /** The files of the index that a sparse checkout leaves out of the working tree. */
  skippedEntries(): GitEntry[] {
    const output = this.ask(["ls-files", "-t", "--stage", "-z"]);
    return records(output, "\0").flatMap((record) => {
      const [[status, mode = "", object = ""], path] = fieldsAndPath(record);
      return status === "S" ? [{ path, kind: KINDS[mode] ?? "file", object }] : [];
    });
  }

  /** The size of each blob, in one call. */
  sizes(objects: readonly string[]): number[] {
    // cat-file would fetch what is missing one blob at a time. pack-objects asks for it all at once.
    if (this.options.isPartial) this.ask(["pack-objects", "--stdout", "--quiet", "--window=0"], objects);
    return this.mending(() => {
      const sizes = records(this.ask(["cat-file", "--buffer", "--batch-check=%(objectsize)"], objects)).map(Number);
      const missing = objects.find((_, index) => !Number.isInteger(sizes[index]));
      if (missing !== undefined) throw this.lacks(missing);
      return sizes;
    });
  }

  /** The bytes of each blob, in one call. */
  blobs(objects: readonly string[]): Uint8Array[] {
    return this.mending(() => {
      const output = this.ask(["cat-file", "--buffer", "--batch=%(objectsize)"], objects);
      let offset = 0;
      return objects.map((object) => {
        const start = output.indexOf("\n", offset) + 1;
        const end = start + Number(output.toString("latin1", offset, start));
        if (start === 0 || output[end] !== "\n".charCodeAt(0)) throw this.lacks(object);
        offset = end + 1;
        // A copy, so that one blob does not keep all the output alive.
        return new Uint8Array(output.subarray(start, end));
      });
    });
  }

  private listed(args: readonly string[]): GitEntry[] {
    const output = this.mending(() => this.ask(["--literal-pathspecs", "ls-tree", "-z", "--full-tree", ...args]));
    return records(output, "\0").map((record) => {
      const [[mode = "", , object = ""], path] = fieldsAndPath(record);
      return { path, kind: KINDS[mode] ?? "file", object };
    });
  }

  private objectNamed(name: string): string | undefined {
    const answer = git(this.options, ["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
    return answer.ok ? /^[\da-f]+(?=\n$)/.exec(answer.output.toString())?.[0] : undefined;
  }

  private mending<T>(read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (this.options.repair === undefined) throw error;
      this.options.repair();
      return read();
    }
  }

  private lacks(object: string): TreeError {
    return fault("unreadable-file", `the repository ${this.options.name} lacks the object ${object}`, []);
  }

  private ask(args: readonly string[], lines: readonly string[] = []): Buffer {
    const answer = git(this.options, args, lines);
    if (!answer.ok) throw fault("unreadable-file", `git cannot read ${this.options.name}`, [], answer.complaint);
    return answer.output;
  }
}

function fieldsAndPath(record: string): [fields: string[], path: string] {
  const tab = record.indexOf("\t");
  return [record.slice(0, tab).split(" "), record.slice(tab + 1)];
}
