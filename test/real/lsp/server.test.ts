import { once } from "node:events";
import { chmodSync, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Editor } from "../../support/editor.js";
import { plainTree, run, writeFiles } from "../../support/trees.js";
import { editorOn, fixed, marks, opened, PILLAR, places, SALTCLASS } from "./support.js";

const [BASE, WEB] = ["classes/base.yml", "classes/roles/web.yml"];

/** It uses up all the steps that a template is allowed, and again for each node. */
const RUNAWAY = "{% for a in range(9999) %}{% for b in range(9999) %}{% set c = minion_id %}{% endfor %}{% endfor %}";

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

test("it ends when it is told to, and when its editor goes", async () => {
  expect(await (await opened(await new Editor(plainTree(SALTCLASS)).start(), BASE)).stop()).toBe(0);
  const { server } = await opened(await editorOn(SALTCLASS), BASE);
  server.stdin.end();
  expect(await once(server, "exit")).toEqual([1, null]);
});

test("it refuses the options that would run a program", () => {
  for (const option of ["--rev", "--gpg-keydir", "--sops-age-key-file"]) {
    const { status, stderr } = run(plainTree({}), ["lsp", option, "x"]);
    expect([status, stderr.split("\n")[0]]).toEqual([2, `error: the language server does not take ${option}`]);
  }
});

test("a file that is changed, made, moved or deleted on the disk shows with no word from the editor", async () => {
  const editor = await opened(await editorOn(SALTCLASS), WEB);
  const codes = (wanted) =>
    editor.diagnosed(WEB, (found) => found.some(({ code }) => code === "class-not-found") === wanted);
  renameSync(join(editor.folder, BASE), join(editor.folder, "classes/core.yml"));
  await codes(true);
  writeFiles(editor.folder, {
    "classes/base/init.yml": "pillars: {app: {port: 1, name: x}}",
    "nodes/new/three.yml": "classes: [base]",
  });
  await codes(false);
  rmSync(join(editor.folder, "nodes/two.yml"));
  await editor.settled();
  expect(await editor.hover(WEB, "app:po‸rt")).toContain(
    "`1` on 2 nodes: `one`, `three`\n\nMissing on 1 node: `bare`\n\nSet",
  );
});

test("a class that has never been saved counts", async () => {
  const editor = await opened(await editorOn(SALTCLASS), WEB);
  editor.open("classes/new/local.yml", "pillars: {a: '${b}'}");
  await editor.settled();
  expect(await editor.hover("classes/new/local.yml", "{‸a")).toContain("No node reads this file.");
  editor.replace(WEB, "- base", "- base\n  - new.local");
  expect(await marks(editor)).toEqual(["classes/new/local.yml unresolved-reference: ${b}"]);
});

test("a file that the command line names is read again when it changes", async () => {
  const editor = await opened(await editorOn(PILLAR, { args: ["--ids", "ids.txt"] }), "pillar/base.sls");
  writeFiles(editor.folder, { "ids.txt": "two\n" });
  await editor.settled();
  expect(await editor.hover("pillar/base.sls", "po‸rt")).toMatch(/^\S+\n\n`8080` on 1 node: `two`\n\nOverridden/);
  rmSync(join(editor.folder, "ids.txt"));
  await editor.settled();
  expect(await editor.hover("pillar/base.sls", "po‸rt")).toContain("ids.txt cannot be read");
});

test("several trees share a window, and other files get nothing", async () => {
  const other = { ...SALTCLASS, [BASE]: SALTCLASS[BASE].replace("80", "90") };
  const editor = await editorOn({
    ...under("a", SALTCLASS),
    ...under("b", other),
    "ci.yml": "pillars: [",
    "salt/top.sls": "x: [",
  });
  await opened(editor, `a/${BASE}`, `b/${BASE}`, "ci.yml", "salt/top.sls");
  await editor.connection.sendNotification("textDocument/didOpen", {
    textDocument: { uri: "untitled:1", languageId: "yaml", version: 1, text: "[" },
  });
  expect(await editor.hover(`a/${BASE}`, "po‸rt")).toContain("`80` on");
  expect(await editor.hover(`b/${BASE}`, "po‸rt")).toContain("`90` on");
  expect(await editor.hover("ci.yml", "pi‸llars")).toBeUndefined();
  editor.replace(`b/${WEB}`, "- web", "- gone");
  expect(await marks(editor)).toEqual([`b/${WEB} state-not-found: gone`]);
});

test("Salt's own layout needs no settings: salt/ holds the states of pillar/", async () => {
  const files = {
    "pillar/top.sls": "base: {'*': [app]}",
    "pillar/app.sls": "app: {port: 80}",
    "salt/top.sls": "base: {'*': [web]}",
    "salt/web.sls": "a: {test.nop: [{name: 'x{{ pillar.app.port }}'}]}",
    "ids.txt": "one",
  };
  const editor = await opened(await editorOn(files, { args: ["--ids", "ids.txt"] }), "pillar/app.sls");
  await opened(editor, "salt/web.sls");
  expect(await marks(editor)).toEqual([]);
  expect(await places(editor, "definition", "salt/web.sls", "app.po‸rt")).toEqual(["pillar/app.sls:1 port"]);
});

test("broken settings are named, and the server recovers once they are mended", async () => {
  const editor = await opened(await editorOn({ ...SALTCLASS, "pillarclass.yml": "lists: [\n" }), BASE);
  expect((await marks(editor)).join()).toMatch(/^pillarclass.yml yaml-syntax/);
  expect(await editor.hover(BASE, "po‸rt")).toMatch(/^The tree cannot be read:\n\n.*pillarclass.yml:\d/);
  expect(await editor.completions(BASE, "po‸rt")).toEqual([]);
  await expect(places(editor, "references", BASE, "po‸rt")).rejects.toThrow("pillarclass.yml");
  for (const settings of [
    "classes_dir: gone",
    "file_roots: {base: [gone]}",
    "answers: gone",
    "recorded: gone",
    "- a",
  ]) {
    editor.replace("pillarclass.yml", editor.document("pillarclass.yml").getText(), settings);
    expect((await marks(editor)).join(), settings).toContain("pillarclass.yml");
  }
  editor.replace("pillarclass.yml", "- a", "");
  expect(await marks(editor)).toEqual([]);
  expect(await editor.hover(BASE, "po‸rt")).toContain("`80` on");
});

test("no text and no position makes a question fail", async () => {
  const editor = await opened(await editorOn({ ...SALTCLASS, "classes/binary.yml": Buffer.from([0xff, 0, 1]) }));
  const scraps = [
    "",
    "\0\x1f\x18\x02",
    "{{ pillar[",
    "{% if %}${a:$<\n- - [{: ?",
    "a: |\n\t'\n]}: *x &",
    "classes: ['..', '*[', '../..', '\0']",
  ];
  const texts = [
    ...scraps,
    "include: ['....', '[', {a: b}]\nx: salt://../\0?saltenv=.",
    "[".repeat(5000),
    "{{".repeat(50_000),
  ];
  for (const path of [WEB, "states/web/init.sls", "states/top.sls"]) {
    editor.open(path);
    for (const text of texts) {
      editor.replace(path, editor.document(path).getText(), text);
      const textDocument = { uri: editor.uriOf(path) };
      const offsets = text.length > 100 ? [0, text.length] : Array.from({ length: text.length + 1 }, (_, at) => at);
      const positions = [
        ...offsets.map((offset) => editor.document(path).positionAt(offset)),
        { line: 99, character: 99 },
      ];
      const asked = positions.flatMap((position) =>
        ["hover", "definition", "completion"].map((method) =>
          editor.connection.sendRequest(`textDocument/${method}`, { textDocument, position }),
        ),
      );
      await expect(Promise.all(asked), text.slice(0, 50)).resolves.toHaveLength(3 * positions.length);
      await editor.settled();
    }
    editor.close(path);
  }
  expect(await marks(editor)).toEqual(["classes/binary.yml encoding: ", "classes/binary.yml unused-class: "]);
  expect(editor.output).not.toContain("window/showMessage");
});

test("a runaway template holds up no hover, is reported, and is dropped by the next edit", async () => {
  // To render it for all of these would take far longer than a test may.
  const nodes = Object.fromEntries(Array.from({ length: 1000 }, (_, id) => [`nodes/n${id}.yml`, "classes: [base]"]));
  const editor = await opened(await editorOn({ ...SALTCLASS, ...nodes }), BASE);
  editor.replace(BASE, "shop", RUNAWAY);
  expect(await editor.hover(BASE, "po‸rt")).toMatch(/`80` on \d+ nodes[\s\S]*still being resolved/);
  const [{ code, message }] = await editor.diagnosed(BASE, (found) => found.length > 0);
  expect([code, message]).toEqual(["limit-exceeded", expect.stringContaining("on at least")]);
  const overtaken = expect(places(editor, "references", BASE, "po‸rt")).rejects.toMatchObject({ code: -32801 });
  expect(await editor.completions(BASE, "‸name")).toEqual(["name", "port"]);
  editor.replace(BASE, RUNAWAY, "shop");
  await overtaken;
  expect(await marks(editor)).toEqual([]);
  expect(await editor.hover(BASE, "po‸rt")).toMatch(/`80` on 1001 nodes(?![\s\S]*still being)/);
});

test("it runs no program, whatever the repository holds", async () => {
  const programs = ["gpg", "gpg2", "sops", "git", "salt-call", "python3", "sh"];
  const folder = plainTree({
    ...SALTCLASS,
    "classes/sealed.yml":
      "pillars:\n  a: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]\nsops: {mac: x, version: 3.9.0, age: []}\n",
    "classes/armoured.yml":
      "pillars:\n  b: |\n    -----BEGIN PGP MESSAGE-----\n\n    hQEMA\n    -----END PGP MESSAGE-----\n",
    "classes/calls.yml": "pillars:\n  c: {{ salt['cmd.run']('gpg') }}\n",
    "nodes/bare.yml": "classes: [sealed, armoured, calls]",
    ".git/HEAD": "ref: refs/heads/main\n",
    ".git/config": "[core]\nfsmonitor = gpg\n",
    ...Object.fromEntries(programs.map((name) => [`bin/${name}`, '#!/bin/sh\n: > "$RAN"\nexit 1\n'])),
  });
  for (const name of programs) chmodSync(join(folder, "bin", name), 0o755);
  const env = { PATH: join(folder, "bin"), RAN: join(folder, "ran"), SOPS_AGE_KEY: "key" };
  const editor = await opened(await editorOn(folder, { env }), "classes/sealed.yml", "classes/armoured.yml");
  expect(await editor.hover("classes/sealed.yml", "‸a: ENC")).toContain("`(encrypted)` on 1 node");
  await places(editor, "references", "classes/armoured.yml", "‸b: |");
  await editor.ask("rename", BASE, "po‸rt", { newName: "listen" }).catch(String);
  expect(existsSync(env.RAN)).toBe(false);
  // A command does try to open these files, so the programs would have told.
  run(folder, ["check"], env);
  expect(existsSync(env.RAN)).toBe(true);
});

test("no answer shows what a report hides", async () => {
  const secrets = ["marked-3141", "guessed-2718", "hidden-1618", "copied-1414"];
  const editor = await editorOn({
    ...SALTCLASS,
    "pillarclass.yml": "file_roots: {base: [states]}\nhide: [db:licence]\n",
    "classes/db.yml": `{% set password = '${secrets[3]}' %}
pillars:
  db: {word: !secret ${secrets[0]}, password: ${secrets[1]}, licence: ${secrets[2]}, host: db1}
  by_name: {"{{ password }}": 1}
  urls: ["\${db:word}", "x://\${db:password}@a", "\${db:licence}", "{{ password }}"]
`,
    "nodes/bare.yml": "classes: [db]\npillars:\n  x: ${db:host} ${urls:0}\n  y: ${by_name}\n",
  });
  const node = "nodes/bare.yml";
  await opened(editor, node);
  expect(await editor.hover(node, "${d‸b")).toContain(
    "host: db1\nlicence: (hidden)\npassword: (hidden)\nword: (hidden)",
  );
  for (const near of ["${u‸rls", "${b‸y_name", "‸x:", "‸y:"])
    expect(await editor.hover(node, near)).toContain("(hidden)");
  expect(await editor.completions(node, "${db:‸")).toEqual(["host", "licence", "password", "word"]);
  editor.replace(node, "${by_name}", "${by_name:copied-1415}");
  await fixed(editor, node);
  expect(await editor.completions(node, "${by_name:‸")).toEqual([]);
  await editor.ask("rename", node, "db:h‸ost", { newName: "password" }).catch(String);
  writeFiles(editor.folder, { "classes/db.yml": `pillars:\n  password: "${secrets[1]}\\q \${${secrets[2]}}\n` });
  expect((await marks(editor)).join()).toContain("classes/db.yml yaml-syntax");
  expect(secrets.filter((secret) => editor.output.includes(secret))).toEqual([]);
});

test("a tree's text stays text in a hover", async () => {
  const editor = await editorOn({
    "classes/a.yml": 'pillars:\n  a: "` ![x](x.png) ``"\n  b: ["```\\n![x](x.png)"]\n',
    "nodes/![y](y.png).yml": "classes: [a]",
  });
  await opened(editor, "classes/a.yml");
  expect(await editor.hover("classes/a.yml", "‸a:")).toBe(
    "**`a`**\n\n``` '` ![x](x.png) ``' ``` on 1 node: `![y](y.png)`",
  );
  expect(await editor.hover("classes/a.yml", "‸b:")).toMatch(/\n````yaml\n[\s\S]*\n````$/);
});
