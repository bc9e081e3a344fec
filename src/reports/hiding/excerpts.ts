import type { Code } from "../../base/diagnostics/codes.js";
import type { Diagnostic, Position } from "../../base/diagnostics/diagnostic.js";
import { withoutNames } from "../../base/diagnostics/secret-tag.js";
import { SECRET_TAG } from "../../base/diagnostics/source.js";
import type { FileCache } from "../../sources/file-cache.js";
import type { Hider } from "./hider.js";
import { keysAround, onlyRefers, withoutReferences } from "./source-lines.js";

/** The help of these holds names and advice, and never a value. */
const HELP_WITHOUT_VALUES: readonly Code[] = [
  "tree-not-found",
  "tree-changing",
  "environment-not-found",
  "node-not-found",
  "key-not-found",
  "class-not-found",
  "sls-not-found",
  "state-not-found",
  "empty-glob",
  "stray-file",
  "unused-class",
  "decrypt",
];

/** In the password `ab${cd}ef` or `ab{% cd`, these take `cd` for a name, and their message quotes it. */
const NAMES_FROM_VALUES: readonly Code[] = ["unresolved-reference", "template", "undefined-variable", "yaml-syntax"];

interface SavedFile {
  readonly lines: readonly string[];
  /** A broken file cannot say where a tag's reach ends, so none of one that has the tag is quoted. */
  readonly hasMark: boolean;
}

export function withoutExcerpt({ excerpt: _excerpt, ...position }: Position): Position {
  return position;
}

/** A diagnostic with nothing that could hold a value. */
export function withoutSource<Found extends Diagnostic>(found: Found): Found {
  const bare = { ...found, positions: found.positions.map(withoutExcerpt) };
  return HELP_WITHOUT_VALUES.includes(found.code) ? bare : withoutHelp(bare);
}

function withoutHelp<Found extends Diagnostic>({ help: _help, ...found }: Found): Found {
  return found as Found;
}

/** Takes out of diagnostics the lines and the help that could show what a hider hides. */
export class Excerpts {
  private readonly files = new Map<string, SavedFile>();

  /** Without the tree's files, each line is judged by itself. */
  constructor(
    private readonly hider: Hider,
    private readonly cache?: FileCache,
  ) {}

  diagnostic<Found extends Diagnostic>(given: Found): Found {
    const found = { ...given, message: this.message(given) };
    const { hiding } = this.hider;
    if (hiding === "all") return withoutSource(found);
    const shown = { ...found, positions: found.positions.map((position) => this.position(position)) };
    if (hiding === "none" || found.help === undefined || HELP_WITHOUT_VALUES.includes(found.code)) return shown;
    const isRisky = found.positions.some((position) => this.mustHide(position)) || this.hider.holdsSecret(found.help);
    return isRisky ? withoutHelp(shown) : shown;
  }

  position(position: Position): Position {
    if (this.hider.hiding !== "none") return this.mustHide(position) ? withoutExcerpt(position) : position;
    // A position in a file with a mark is made with no excerpt.
    const { lines, hasMark } = this.saved(position.file);
    return hasMark ? { ...position, excerpt: lines[position.line - 1] ?? "" } : position;
  }

  private message({ code, message, positions: [culprit] }: Diagnostic): string {
    const mayQuoteValue = this.hider.hiding !== "none" && NAMES_FROM_VALUES.includes(code) && culprit !== undefined;
    return mayQuoteValue && this.holdsHiddenValue(culprit) ? withoutNames(message) : message;
  }

  private mustHide(position: Position): boolean {
    return this.hider.hiding === "all" || this.saved(position.file).hasMark || this.holdsHiddenValue(position);
  }

  private holdsHiddenValue({ file, line, excerpt }: Position): boolean {
    const { hider } = this;
    const { lines } = this.saved(file);
    const text = excerpt ?? lines[line - 1] ?? "";
    if (onlyRefers(text)) return false;
    if (hider.hiding === "all" || hider.holdsSecret(withoutReferences(text))) return true;
    const isFromTree = lines[line - 1] === text;
    return hider.hidesUnder(isFromTree ? keysAround(lines, line - 1) : keysAround([text], 0));
  }

  private saved(file: string): SavedFile {
    let saved = this.files.get(file);
    if (saved === undefined) {
      const text = this.cache?.textOf(file) ?? "";
      saved = { lines: text.split("\n"), hasMark: text.includes(SECRET_TAG) };
      this.files.set(file, saved);
    }
    return saved;
  }
}
