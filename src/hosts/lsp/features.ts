/** The answers to the protocol's questions about one open file. */

import { resolve } from "node:path";
import type {
  CodeAction,
  CompletionItemKind,
  CompletionList,
  Position as EditorPosition,
  Hover,
  Location,
  Range,
  TextDocumentEdit,
  WorkspaceEdit,
} from "vscode-languageserver";
import { printable, summarize } from "../../base/diagnostics/render.js";
import { diagnosticsOf, TreeError } from "../../base/diagnostics/tree-error.js";
import { library } from "../../base/libraries/library.js";
import { joinPath } from "../../base/values/path.js";
import { type Choice, completeAt } from "../../reports/editor/completion.js";
import { betterFileName, fixesFor } from "../../reports/editor/fixes.js";
import type { OpenFile } from "../../reports/editor/open-file.js";
import { type EditorSubject, subjectAt } from "../../reports/editor/subject.js";
import { screened } from "../../reports/hiding/hider.js";
import type { Rename } from "../../reports/rename/plan.js";
import { classHover, code, fileHover, keyHover, scalarText } from "./hover-text.js";
import type { JobOutcome } from "./job-thread.js";
import type { OpenDocument, OpenDocuments } from "./open-documents.js";
import type { Publisher } from "./publisher.js";
import type { ServedTree } from "./served-tree.js";

/** How long an answer waits for the nodes. A hover and a completion wait only where they would else be empty. */
const PATIENCE_MS = 1000;

const BEHIND = "*The nodes are still being resolved, so this may be incomplete or out of date.*";
const NO_NODES =
  "No node is known. Name the minions with the setting `recorded`, or with `--ids` or `--grains-by-node`.";

/** The protocol's class, module, keyword, operator and field. */
const ITEM_KINDS: Readonly<Record<Choice["kind"], CompletionItemKind>> = {
  class: 7,
  state: 9,
  section: 14,
  tag: 24,
  key: 5,
};

const FILE_START: Range = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };

export function refusal(message: string): Error {
  const { ResponseError, LSPErrorCodes } = library("lsp");
  return new ResponseError(LSPErrorCodes.RequestFailed, message);
}

function valueOfJob<Value>(outcome: JobOutcome<Value>, signal: AbortSignal): Value {
  if ("value" in outcome) return outcome.value;
  if ("faults" in outcome) {
    throw refusal(
      outcome.faults.map((fault) => [summarize(fault), fault.help ?? []].flat().map(printable).join(": ")).join("\n"),
    );
  }
  if ("crash" in outcome) throw refusal("pillarclass failed; its log says more");
  const { ResponseError, LSPErrorCodes } = library("lsp");
  throw new ResponseError(signal.aborted ? LSPErrorCodes.RequestCancelled : LSPErrorCodes.ContentModified, "cancelled");
}

/** Each method but `hover` and `fixes` throws a `TreeError` where the settings are broken. */
export class Features {
  constructor(
    private readonly tree: ServedTree,
    private readonly document: OpenDocument,
    private readonly documents: OpenDocuments,
  ) {}

  async hover(position: EditorPosition): Promise<Hover | null> {
    const markdown = (paragraphs: readonly string[]): Hover["contents"] => ({
      kind: "markdown",
      value: paragraphs.join("\n\n"),
    });
    try {
      const { file, subject } = this.at(position);
      const paragraphs = subject === undefined ? [] : await this.describe(subject, file);
      if (subject === undefined || paragraphs.length === 0) return null;
      return { contents: markdown(paragraphs), range: this.document.text.rangeOf(subject) };
    } catch (error) {
      const faults = diagnosticsOf(error).map((fault) => code(summarize(screened(fault))));
      return { contents: markdown(["The tree cannot be read:", ...faults]) };
    }
  }

  async definition(position: EditorPosition): Promise<Location[]> {
    const { file, subject } = this.at(position);
    if (subject === undefined) return [];
    if (subject.kind !== "key") return pathsOf(subject, file).map((path) => this.locationOf(path, FILE_START));
    await this.tree.digested(PATIENCE_MS);
    return this.tree.view.setters(subject.path).map(({ file: path, line, column, endColumn }) => {
      const range = {
        start: { line: line - 1, character: column - 1 },
        end: { line: line - 1, character: endColumn - 1 },
      };
      return this.locationOf(path, range);
    });
  }

  /** Where nothing stands at the position, it is about the class that the file is. */
  async references(position: EditorPosition, withSetters: boolean, signal: AbortSignal): Promise<Location[]> {
    const { file, subject } = this.at(position);
    const className =
      subject === undefined ? file.classAt(file.path) : subject.kind === "name" && classNameOf(subject, file);
    const name = subject?.kind === "key" ? joinPath(subject.path) : className;
    if (!name) return [];
    const uses = valueOfJob(
      await this.tree.ask(signal, "find", subject?.kind === "key" ? "key" : "class", name),
      signal,
    );
    return uses.filter(({ kind }) => withSetters || kind !== "sets").map((use) => this.documents.locationOf(use));
  }

  async completion(position: EditorPosition): Promise<CompletionList> {
    const { tree, document } = this;
    if (tree.view.size === 0) await tree.digested(PATIENCE_MS);
    const end = document.text.offsetAt(position);
    const { start = end, choices = [] } =
      completeAt(document.text.source.text, end, tree.fileAt(document.file), tree.view) ?? {};
    const range = document.text.rangeOf({ start, end });
    const items = choices.map(({ kind, name, text = name, path, value }) => ({
      label: printable(name),
      kind: ITEM_KINDS[kind],
      detail: path ?? (value && scalarText(value)),
      textEdit: { range, newText: text },
    }));
    return { isIncomplete: !tree.isDigested, items };
  }

  fixes(range: Range, publisher: Publisher): CodeAction[] {
    const { file, uri, text } = this.document;
    return this.tree.findings.flatMap((finding): CodeAction[] => {
      const [place] = finding.places;
      if (place?.file !== file) return [];
      if (place.range.end.line < range.start.line || place.range.start.line > range.end.line) return [];
      const action = { kind: "quickfix", diagnostics: [publisher.diagnosticOf(finding, place)] };
      const name = betterFileName(finding, file);
      if (name !== undefined) {
        const move = { kind: "rename", oldUri: uri, newUri: this.documents.uriOf(resolve(file, "..", name)) } as const;
        return [{ ...action, title: printable(`Rename the file to ${name}`), edit: { documentChanges: [move] } }];
      }
      return fixesFor(finding, text.source.text, text.spanOf(place.range)).map((fix) => ({
        title: printable(fix.title),
        ...action,
        edit: { changes: { [uri]: [{ range: text.rangeOf(fix), newText: fix.text }] } },
      }));
    });
  }

  prepareRename(position: EditorPosition): { range: Range; placeholder: string } {
    const { subject, kind, from } = this.renamed(position);
    return {
      range: this.document.text.rangeOf(subject),
      placeholder: subject.kind === "key" && kind === "key" ? joinPath(subject.path.slice(-1)) : from,
    };
  }

  async rename(
    position: EditorPosition,
    to: string,
    signal: AbortSignal,
  ): Promise<{ edit: WorkspaceEdit; warnings: readonly string[] }> {
    const { kind, from } = this.renamed(position);
    const { documents } = this;
    const { edits, moves, warnings } = valueOfJob(await this.tree.ask(signal, "rename", { kind, from, to }), signal);
    const byFile = new Map<string, TextDocumentEdit>();
    for (const edit of edits) {
      const { uri, range } = documents.locationOf(edit);
      const changes = byFile.get(uri) ?? {
        textDocument: { uri, version: documents.get(edit.file)?.version ?? null },
        edits: [],
      };
      byFile.set(uri, changes);
      changes.edits.push({ range, newText: edit.text });
    }
    const moved = moves.map(({ from, to }) => ({
      kind: "rename" as const,
      oldUri: documents.uriOf(from),
      newUri: documents.uriOf(to),
    }));
    return { edit: { documentChanges: [...byFile.values(), ...moved] }, warnings };
  }

  private at(position: EditorPosition): { readonly file: OpenFile; readonly subject: EditorSubject | undefined } {
    const { tree, document } = this;
    const file = tree.fileAt(document.file);
    const [written, offset] = [file.written(document.text.source.text), document.text.offsetAt(position)];
    return { file, subject: subjectAt(written, offset, tree.view.nestingOf(file.path), tree.reads.get(document.file)) };
  }

  private renamed(position: EditorPosition): Omit<Rename, "to"> & { readonly subject: EditorSubject } {
    const { file, subject } = this.at(position);
    if (subject?.kind === "key") {
      if (subject.path.at(-1)?.includes("*")) throw refusal("this key is computed, so it cannot be renamed");
      return { subject, kind: "key", from: joinPath(subject.path) };
    }
    const from = subject?.kind === "name" ? classNameOf(subject, file) : undefined;
    if (subject === undefined || from === undefined) throw refusal("only a class or a key can be renamed");
    return { subject, kind: "class", from };
  }

  private async describe(subject: EditorSubject, file: OpenFile): Promise<string[]> {
    const { tree } = this;
    const classes = subject.kind === "name" && subject.of === "class" ? file.filesNamed(subject) : [];
    if (subject.kind !== "key" && classes.length === 0) return fileHover(pathsOf(subject, file));
    if (tree.view.size === 0) await tree.digested(PATIENCE_MS);
    if (tree.faults.length > 0) throw new TreeError(tree.faults);
    const paragraphs =
      subject.kind === "key" ? keyHover(subject, file.path, tree.view) : classHover(classes, tree.view);
    return [...paragraphs, ...(!tree.isDigested ? [BEHIND] : tree.view.size === 0 ? [NO_NODES] : [])];
  }

  private locationOf(path: string, range: Range): Location {
    return this.documents.locationOf({ file: resolve(this.tree.options.root, path), range });
  }
}

function pathsOf(subject: EditorSubject, file: OpenFile): string[] {
  if (subject.kind === "name") return file.filesNamed(subject).map(({ path }) => path);
  return subject.kind === "file" ? [file.fileUsed(subject) ?? []].flat() : [];
}

/** The name that reports know a class by. A glob stays as it is written. */
function classNameOf(subject: EditorSubject & { readonly kind: "name" }, file: OpenFile): string | undefined {
  if (subject.of !== "class") return undefined;
  const [only, other] = file.filesNamed(subject);
  return only === undefined || other !== undefined ? subject.text : (file.classAt(only.path) ?? only.name);
}
