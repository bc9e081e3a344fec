import { posix } from "node:path";
import type { TreeError } from "../../base/diagnostics/tree-error.js";
import type { Entry, Files, Stamp } from "../../sources/files.js";

/** A tree's files, less those that have moved away. */
export class WithoutMoved implements Files {
  constructor(
    private readonly files: Files,
    private readonly gone: ReadonlySet<string>,
  ) {}

  get root(): string {
    return this.files.root;
  }

  get failure(): TreeError | undefined {
    return this.files.failure;
  }

  /** The request on the tree as it is has begun them, and both must see one state. */
  begin(): void {}

  stamp(path: string): Stamp | undefined {
    return this.gone.has(path) ? undefined : this.files.stamp(path);
  }

  list(folder: string, withDotNames?: boolean): Entry[] {
    return this.files.list(folder, withDotNames).filter(({ name }) => !this.gone.has(posix.join(folder, name)));
  }

  read(file: string): Uint8Array {
    return this.files.read(file);
  }

  realPath(path: string): string | undefined {
    return this.gone.has(path) ? undefined : this.files.realPath(path);
  }
}
