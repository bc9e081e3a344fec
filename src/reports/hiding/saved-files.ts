import { posix } from "node:path";
import type { Position } from "../../base/diagnostics/diagnostic.js";
import { SECRET_TAG, SourceFile } from "../../base/diagnostics/source.js";
import type { FileCache } from "../../sources/file-cache.js";
import { stretchAt } from "./source-lines.js";

export interface SavedFile {
  readonly text: string;
  readonly lines: readonly string[];
  /** A broken file cannot say where a tag's reach ends, so no line of one that has the tag is quoted. */
  readonly hasMark: boolean;
}

/** The lines of the files that positions name. `diff` has two states of each. */
export class SavedFiles {
  private readonly byPath = new Map<string, readonly SavedFile[]>();

  constructor(private readonly caches: readonly FileCache[]) {}

  /** Whether one of some files has this text in it as saved, so that no template had to make it. */
  spell(paths: readonly string[], text: string): boolean {
    return paths.some((path) => this.caches.some((cache) => cache.textOf(path).includes(text)));
  }

  /** Where a value that an import gave is written. The render knows only the import's own tag. */
  importedAt(tag: Position, text: string): Position | undefined {
    const statement = this.at(tag)[0]?.lines[tag.line - 1] ?? "";
    if (!statement.includes("import")) return undefined;
    // All PGP messages and private keys begin alike, so it is the longest line that tells one from another.
    const longest = text.split("\n").reduce((one, other) => (other.length > one.length ? other : one));
    for (const cache of this.caches) {
      const paths = cache.reads.checked
        .map(({ path }) => path)
        .filter((path) => statement.includes(posix.basename(path)));
      for (const source of paths.map((path) => new SourceFile(path, cache.textOf(path)))) {
        const offset = source.text.indexOf(longest);
        if (offset < 0) continue;
        const isBlock = longest !== text && /(?:^|\n) *$/.test(source.text.slice(0, offset));
        const opening = isBlock ? source.text.lastIndexOf("|", offset) : -1;
        return opening < 0 ? source.position(offset, offset + longest.length) : source.position(opening);
      }
    }
    return undefined;
  }

  /** The text of the value that starts at a position. It is empty where that is in no file of the tree. */
  stretchAt(position: Position | undefined): string {
    const [saved] = position === undefined ? [] : this.at(position);
    return position === undefined || saved === undefined ? "" : stretchAt(saved.lines, position);
  }

  /** Each state of the file that the position can be from. There is none for a file that is not the tree's. */
  at({ file, line, excerpt }: Position): SavedFile[] {
    let states = this.byPath.get(file);
    if (states === undefined) {
      const texts = new Set(this.caches.map((cache) => cache.textOf(file)).filter((text) => text !== ""));
      states = Array.from(texts, (text) => ({ text, lines: text.split("\n"), hasMark: text.includes(SECRET_TAG) }));
      this.byPath.set(file, states);
    }
    return states.filter(({ lines }) => (excerpt === undefined ? line <= lines.length : lines[line - 1] === excerpt));
  }
}
