import { onTestFinished } from "vitest";
import { TextDocument } from "vscode-languageserver-textdocument";
import { Editor, type EditorOptions } from "../../support/editor.js";
import { type FileSet, plainTree } from "../../support/trees.js";

/** A server on a folder of these files, which lasts until the test ends. */
export async function editorOn(
  files: FileSet | string,
  options: EditorOptions & { resourceOperations?: string[] } = {},
) {
  const editor = new Editor(typeof files === "string" ? files : plainTree(files), options);
  onTestFinished(async () => void (await editor.stop()));
  return editor.start(options.resourceOperations);
}

/** Opens files, and waits until all is known of them. */
export async function opened(editor: Editor, ...paths: string[]) {
  for (const path of paths) editor.open(path);
  await editor.settled();
  return editor;
}

/** Each diagnostic as "file code: the text that it marks". */
export async function marks(editor: Editor) {
  await editor.settled();
  return [...editor.published]
    .flatMap(([path, { diagnostics }]) =>
      diagnostics.map(({ code, range }) => `${path} ${code}: ${editor.document(path).getText(range)}`),
    )
    .sort();
}

/** Each location as "file:line the text that it marks". */
export async function places(editor: Editor, method: string, path: string, near: string, includeDeclaration = true) {
  const found = await editor.ask(method, path, near, { context: { includeDeclaration } });
  return found.map(({ uri, range }) => {
    const file = editor.pathOf(uri);
    return `${file}:${range.start.line + 1} ${editor.document(file).getText(range)}`.trim();
  });
}

/** The file's text after each quick fix that is offered in it, by the fix's title. */
export async function fixed(editor: Editor, path: string) {
  await editor.settled();
  const document = editor.document(path);
  const range = { start: document.positionAt(0), end: document.positionAt(1e9) };
  const params = { textDocument: { uri: document.uri }, range, context: { diagnostics: [] } };
  const actions = await editor.connection.sendRequest("textDocument/codeAction", params);
  const after = ({ changes, documentChanges }) =>
    changes ? TextDocument.applyEdits(document, changes[document.uri]) : editor.pathOf(documentChanges[0].newUri);
  return Object.fromEntries(actions.map(({ title, edit }) => [title, after(edit)]));
}

/** The new text of each file that a rename edits, and then the new path of each that it moves. */
export async function renamed(editor: Editor, path: string, near: string, newName: string) {
  const { documentChanges } = await editor.ask("rename", path, near, { newName });
  return documentChanges.map(({ textDocument, edits, newUri }) =>
    newUri ? editor.pathOf(newUri) : TextDocument.applyEdits(editor.document(editor.pathOf(textDocument.uri)), edits),
  );
}

export const STATES: FileSet = {
  "states/top.sls": "base:\n  '*':\n    - common\n",
  "states/common.sls": "common:\n  test.nop: []\n",
  "states/web/map.jinja": "{% set web = salt['pillar.get']('app', {}) %}\n",
  "states/web/init.sls": `{% from tpldir ~ '/map.jinja' import web with context %}
include:
  - .extra
  - common
/etc/web.conf:
  file.managed:
    - source: salt://web/web.conf
    - template: jinja
    - context:
        web: {{ web | json }}
    - require:
      - sls: common
/etc/motd:
  file.managed:
    - contents_pillar: app:name
    - user: {{ web.name }}
`,
  "states/web/extra.sls": "extra:\n  test.nop:\n    - name: x{{ pillar['app']['port'] }}\n",
  "states/web/web.conf": "listen {{ salt['pillar.get']('app:port', 1) }};\nname {{ web.name }};\n",
};

export const SALTCLASS: FileSet = {
  ...STATES,
  "pillarclass.yml": "file_roots: {base: [states]}\n",
  "classes/base.yml": "pillars:\n  app:\n    port: 80\n    name: shop\n",
  "classes/roles/web.yml": "classes:\n  - base\nstates:\n  - web\npillars:\n  url: http://x:${app:port}/$<app:name>\n",
  "nodes/one.yml": "classes: [roles.web]\n",
  "nodes/two.yml": "classes: [roles.web]\npillars:\n  app: {port: 8080}\n",
  "nodes/bare.yml": "pillars: {}\n",
};

export const RECLASS: FileSet = {
  ...STATES,
  "pillarclass.yml": "file_roots: {base: [states]}\n",
  "reclass-config.yml": "{}\n",
  "classes/base.yml": "parameters:\n  app:\n    port: 80\n    name: shop\n",
  "classes/roles/web.yml":
    "classes:\n  - base\napplications:\n  - web\nparameters:\n  url: http://x:${app:port}/${app:name}\n",
  "nodes/one.yml": "classes: [roles.web]\n",
  "nodes/two.yml": "classes: [roles.web]\nparameters:\n  app: {~port: 8080}\n",
  "nodes/bare.yml": "parameters: {}\n",
};

/** The server needs `--ids ids.txt` for it. */
export const PILLAR: FileSet = {
  ...STATES,
  "ids.txt": "one\ntwo\nbare\n",
  "states/top.sls": "base:\n  'one or two':\n    - web\n",
  "pillar/pillarclass.yml": "file_roots: {base: [../states]}\nrules: {empty-pillar: off}\n",
  "pillar/top.sls": "base:\n  'one or two':\n    - roles.web\n  two:\n    - two\n",
  "pillar/base.sls": "app:\n  port: 80\n  name: shop\n",
  "pillar/roles/web.sls": "include:\n  - base\nurl: http://x\n",
  "pillar/two.sls": "app: {port: 8080}\n",
};
