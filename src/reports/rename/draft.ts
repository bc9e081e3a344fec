import { type Diagnostic, diagnostic, isError, type Position } from "../../base/diagnostics/diagnostic.js";
import { SourceFile, startOf } from "../../base/diagnostics/source.js";
import { TreeError } from "../../base/diagnostics/tree-error.js";
import { compareText } from "../../base/values/python.js";
import type { FileCache } from "../../sources/file-cache.js";
import { isSopsFile } from "../../template/sops-file.js";
import type { Request } from "../../workspace/request.js";
import { isVendored } from "../check/vendored.js";
import { Tally } from "../tally.js";
import { placeOf, type WordPlace } from "../written/words.js";
import type { FileMove, TextEdit } from "./plan.js";

/** A rename while it is being worked out: its edits, and what speaks against it. */
export class RenameDraft {
  readonly moves: FileMove[] = [];
  /** By real path and offset, since a file that two links lead to must be edited only once. */
  private readonly byPlace = new Map<string, TextEdit>();
  private readonly findings = new Tally();
  private readonly cache: FileCache;

  constructor(private readonly request: Request) {
    this.cache = request.tree.cache;
  }

  replace(place: WordPlace, text: string): void {
    const { source, start, end } = place;
    const { file } = source;
    const position = placeOf(place);
    if (isSopsFile(source.text)) {
      const help = "SOPS ties each value to its keys: decrypt the file, rename, and encrypt it again";
      this.refuse("an encrypted file would have to change", [position], help);
    }
    this.requireOwn(position);
    const edit = { file, start, end, text, old: source.text.slice(start, end), position };
    this.byPlace.set(`${this.cache.files.realPath(file)}\0${start}`, edit);
  }

  move(from: string, to: string): void {
    this.requireOwn(startOf(from));
    this.moves.push({ from, to });
  }

  refuse(message: string, positions: readonly Position[], help?: string): void {
    this.findings.add(diagnostic("error", "unsafe-rename", message, positions, help));
  }

  warn(message: string, positions: readonly Position[], help?: string): void {
    this.findings.add(diagnostic("warning", "unsafe-rename", message, positions, help));
  }

  /** For what may be wrong, and cannot be told. */
  doubt(message: string, positions: readonly Position[], help: string): void {
    if (this.request.settings.allowUnknown) this.warn(message, positions);
    else
      this.refuse(message, positions, `${help}; --allow-unknown, or the setting allow_unknown, goes on all the same`);
  }

  /** Throws a `TreeError` if anything has been refused. Gives the warnings. */
  settle(): Diagnostic[] {
    const diagnostics = this.findings.diagnostics();
    if (diagnostics.some(isError)) throw new TreeError(diagnostics.filter(isError));
    return diagnostics;
  }

  edits(): TextEdit[] {
    return [...this.byPlace.values()].sort(
      (one, other) => compareText(one.file, other.file) || one.start - other.start,
    );
  }

  /** The new text of each file that is edited. */
  texts(): Map<string, string> {
    const texts = new Map<string, string>();
    for (const { file, start, end, text } of this.edits().reverse()) {
      const old = texts.get(file) ?? this.cache.textOf(file);
      texts.set(file, old.slice(0, start) + text + old.slice(end));
    }
    return texts;
  }

  /** A place in the renamed tree, as the tree has it now. */
  positionBefore(after: Position): Position {
    const file = this.moves.find(({ to }) => to === after.file)?.from ?? after.file;
    const edits = this.edits().filter((edit) => edit.file === file);
    const back = (offset: number): number =>
      edits.reduce(
        (at, { start, old, text }) => (at > start ? Math.max(start, at + old.length - text.length) : at),
        offset,
      );
    if (after.start === undefined || edits.length === 0) return { ...after, file };
    return new SourceFile(file, this.cache.textOf(file)).position(back(after.start), back(after.end ?? after.start));
  }

  private requireOwn(position: Position): void {
    if (isVendored(this.request.settings, position.file))
      this.refuse("a vendored file would have to change", [position]);
  }
}
