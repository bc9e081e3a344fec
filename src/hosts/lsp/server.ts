/** The language server: it ties the protocol's messages to the open documents and their trees. */

import { setFlagsFromString } from "node:v8";
import type {
  CancellationToken,
  ClientCapabilities,
  ServerCapabilities,
  TextDocumentIdentifier,
} from "vscode-languageserver";
import manifest from "../../../package.json" with { type: "json" };
import { summarize } from "../../base/diagnostics/render.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { library } from "../../base/libraries/library.js";
import { screened } from "../../reports/hiding/hider.js";
import type { WorkspaceOptions } from "../../workspace/options.js";
import { Features, refusal } from "./features.js";
import { OpenDocuments, pathOf } from "./open-documents.js";
import { Publisher } from "./publisher.js";
import { ServedTrees } from "./served-trees.js";

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: 2, save: true },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  completionProvider: { triggerCharacters: ["{", "<", ":", ".", "'", '"', "!"] },
  codeActionProvider: { codeActionKinds: ["quickfix"] },
  renameProvider: { prepareProvider: true },
};

/** A request of our own, for scripts. Its answer comes once the diagnostics and hovers are those of the present files. */
const SETTLED = "pillarclass/settled";

function signalOf(token: CancellationToken): AbortSignal {
  const controller = new AbortController();
  token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}

/** Serves on the standard input and output, until the editor ends the process or closes the input. */
export function serve(options: WorkspaceOptions): void {
  const { createConnection, MessageType, ShowMessageNotification, TextDocument, TextDocuments } = library("lsp");
  const connection = createConnection(process.stdin, process.stdout);
  const synced = new TextDocuments(TextDocument);
  const documents = new OpenDocuments();
  const publisher = new Publisher(connection, documents);
  const say = (type: 1 | 2, message: string): void =>
    void connection.sendNotification(ShowMessageNotification.type, { type, message: `pillarclass: ${message}` });
  const trees: ServedTrees = new ServedTrees(options, documents, {
    onFindings: () => publisher.publish(trees.all()),
    onCrash: ({ name, stack = "" }) => {
      // An error's message may quote a value, so only its frames are logged.
      connection.console.error([name, ...stack.split("\n").filter((line) => /^\s+at /.test(line))].join("\n"));
      say(
        MessageType.Error,
        "the tree could not be checked, because of a bug or a lack of memory; the next edit tries again",
      );
    },
  });
  let client: ClientCapabilities = {};

  /** With `otherwise`, a tree that cannot be read is no error, since the editor asks without being told to. */
  async function answer<Result>(
    { uri }: TextDocumentIdentifier,
    ask: (features: Features) => Result | Promise<Result>,
    otherwise?: null,
  ): Promise<Result | null> {
    const document = documents.get(pathOf(uri));
    const tree = document && trees.treeOf(document.file);
    try {
      return document && tree ? await ask(new Features(tree, document, documents)) : null;
    } catch (error) {
      const faults = diagnosticsOf(error).map((fault) => summarize(screened(fault)));
      if (otherwise === undefined) throw refusal(faults.join("\n"));
      return otherwise;
    }
  }

  connection.onInitialize(({ capabilities, workspaceFolders, rootUri }) => {
    // Left alone, V8 lets a heap grow to several times what is in use.
    setFlagsFromString("--heap-growing-percent=25");
    client = capabilities;
    trees.projects = [rootUri, ...(workspaceFolders ?? []).map(({ uri }) => uri)].flatMap(
      (uri) => pathOf(uri ?? "") ?? [],
    );
    return { capabilities: CAPABILITIES, serverInfo: { name: "pillarclass", version: manifest.version } };
  });

  synced.onDidChangeContent(({ document }) => {
    const file = pathOf(document.uri);
    if (file === undefined) return;
    const before = documents.drafts.get(file);
    documents.set(file, document.uri, document.version, document.getText());
    trees.update(file, before);
  });
  synced.onDidClose(({ document }) => {
    const closed = documents.get(pathOf(document.uri));
    if (closed === undefined) return;
    documents.delete(closed.file);
    trees.close(closed.file, closed.text.source.text);
  });
  synced.onDidSave(() => trees.lookAtDisk());
  connection.onDidChangeWatchedFiles(() => trees.lookAtDisk());

  connection.onHover(({ textDocument, position }) => answer(textDocument, (file) => file.hover(position)));
  connection.onDefinition(({ textDocument, position }) =>
    answer(textDocument, (file) => file.definition(position), null),
  );
  connection.onCompletion(({ textDocument, position }) =>
    answer(textDocument, (file) => file.completion(position), null),
  );
  connection.onCodeAction(({ textDocument, range }) => answer(textDocument, (file) => file.fixes(range, publisher)));
  connection.onReferences(({ textDocument, position, context }, token) =>
    answer(textDocument, (file) => file.references(position, context.includeDeclaration, signalOf(token))),
  );
  connection.onPrepareRename(({ textDocument, position }) =>
    answer(textDocument, (file) => file.prepareRename(position)),
  );
  connection.onRenameRequest(({ textDocument, position, newName }, token) =>
    answer(textDocument, async (file) => {
      const { edit, warnings } = await file.rename(position, newName, signalOf(token));
      const movesFiles = edit.documentChanges?.some((change) => "kind" in change);
      if (movesFiles && !client.workspace?.workspaceEdit?.resourceOperations?.includes("rename")) {
        throw refusal("this editor cannot move a file; run `pillarclass rename` in a shell");
      }
      for (const warning of warnings) say(MessageType.Warning, warning);
      return edit;
    }),
  );
  connection.onRequest(SETTLED, async () => {
    await Promise.all(trees.all().map((tree) => tree.settled()));
    publisher.publish(trees.all());
    return null;
  });

  synced.listen(connection);
  connection.listen();
}
