import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import {
  type CompletionList,
  createMessageConnection,
  type Diagnostic,
  type Hover,
  type MarkupContent,
  type MessageConnection,
  type Position,
  type PublishDiagnosticsParams,
  type TextDocumentPositionParams,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { PROJECT } from "./python.js";

/** In a piece of a file's text, this marks the cursor. */
const CURSOR = "‸";

export interface EditorOptions {
  /** An installed `pillarclass`, in place of the built one. */
  readonly program?: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
}

/** Stands for an editor: it starts the built server, and speaks the protocol to it. Paths are from `folder`. */
export class Editor {
  readonly server: ChildProcessWithoutNullStreams;
  readonly connection: MessageConnection;
  /** The last that each file was sent. */
  readonly published: Map<string, PublishDiagnosticsParams> = new Map();
  private readonly chunks: Buffer[] = [];
  private readonly documents = new Map<string, TextDocument>();
  private onPublished: (() => void) | undefined;

  constructor(
    readonly folder: string,
    { program, args = [], env = {} }: EditorOptions = {},
  ) {
    const { NODE_EXTRA_CA_CERTS: _certificates, ...inherited } = process.env;
    const built = program === undefined ? [join(PROJECT, "dist", "cli.js")] : [];
    this.server = spawn(program ?? process.execPath, [...built, "lsp", "--stdio", ...args], {
      cwd: folder,
      env: { ...inherited, ...env },
    });
    for (const stream of [this.server.stdout, this.server.stderr]) {
      stream.on("data", (chunk) => this.chunks.push(chunk));
    }
    this.connection = createMessageConnection(this.server.stdout, this.server.stdin);
    this.connection.onNotification("textDocument/publishDiagnostics", (params: PublishDiagnosticsParams) => {
      this.published.set(this.pathOf(params.uri), params);
      this.onPublished?.();
    });
    this.connection.onClose(() => this.connection.dispose());
    this.connection.listen();
  }

  /** All that the server has written, to either stream. */
  get output(): string {
    return Buffer.concat(this.chunks).toString();
  }

  async start(resourceOperations: readonly string[] = ["rename"]): Promise<this> {
    const capabilities = { workspace: { workspaceEdit: { documentChanges: true, resourceOperations } } };
    await this.connection.sendRequest("initialize", { processId: null, rootUri: this.uriOf("."), capabilities });
    await this.connection.sendNotification("initialized", {});
    return this;
  }

  /** Gives the server's exit status. */
  async stop(): Promise<number | null> {
    if (this.server.exitCode !== null) return this.server.exitCode;
    await this.connection.sendRequest("shutdown");
    void this.connection.sendNotification("exit");
    return (await once(this.server, "exit"))[0];
  }

  uriOf(path: string): string {
    return pathToFileURL(resolve(this.folder, path)).href;
  }

  pathOf(uri: string): string {
    return relative(this.folder, fileURLToPath(uri));
  }

  /** The open file, or else the saved one. */
  document(path: string): TextDocument {
    const saved = (): string => readFileSync(resolve(this.folder, path), "utf8");
    return this.documents.get(path) ?? TextDocument.create(this.uriOf(path), "yaml", 0, saved());
  }

  open(path: string, text: string = this.document(path).getText()): void {
    const uri = this.uriOf(path);
    this.documents.set(path, TextDocument.create(uri, "yaml", 1, text));
    void this.connection.sendNotification("textDocument/didOpen", {
      textDocument: { uri, languageId: "yaml", version: 1, text },
    });
  }

  close(path: string): void {
    this.documents.delete(path);
    void this.connection.sendNotification("textDocument/didClose", { textDocument: { uri: this.uriOf(path) } });
  }

  /** Replaces the first `old` in a file, which is opened if need be. Nothing is saved. */
  replace(path: string, old: string, text: string): void {
    if (!this.documents.has(path)) this.open(path);
    const document = this.document(path);
    const start = document.getText().indexOf(old);
    if (start < 0) throw new Error(`${path} does not hold ${old}`);
    const contentChanges = [
      { range: { start: document.positionAt(start), end: document.positionAt(start + old.length) }, text },
    ];
    const { uri, version } = TextDocument.update(document, contentChanges, document.version + 1);
    void this.connection.sendNotification("textDocument/didChange", { textDocument: { uri, version }, contentChanges });
  }

  settled(): Promise<unknown> {
    return this.connection.sendRequest("pillarclass/settled");
  }

  /** Waits until what a file was last sent passes a test. */
  diagnosed(path: string, isDone: (diagnostics: Diagnostic[]) => boolean = () => true): Promise<Diagnostic[]> {
    return new Promise((done) => {
      this.onPublished = (): void => {
        const last = this.published.get(path);
        const isCurrent = last !== undefined && last.version === this.documents.get(path)?.version;
        if (isCurrent && isDone(last.diagnostics)) done(last.diagnostics);
      };
      this.onPublished();
    });
  }

  /** `near` is a piece of the file's text, with the cursor's mark in it. The file is opened if need be. */
  at(path: string, near: string): TextDocumentPositionParams {
    if (!this.documents.has(path)) this.open(path);
    const document = this.document(path);
    const start = document.getText().indexOf(near.replace(CURSOR, ""));
    if (start < 0 || !near.includes(CURSOR)) throw new Error(`${path} has no place for ${near}`);
    const position: Position = document.positionAt(start + near.indexOf(CURSOR));
    return { textDocument: { uri: document.uri }, position };
  }

  ask<Result>(method: string, path: string, near: string, more: object = {}): Promise<Result> {
    return this.connection.sendRequest(`textDocument/${method}`, { ...this.at(path, near), ...more });
  }

  async hover(path: string, near: string): Promise<string | undefined> {
    const hover = await this.ask<Hover | null>("hover", path, near);
    return (hover?.contents as MarkupContent | undefined)?.value;
  }

  async completions(path: string, near: string): Promise<string[]> {
    const list = await this.ask<CompletionList | null>("completion", path, near);
    return (list?.items ?? []).map(({ label }) => label).sort();
  }
}
