import { describe, expect, test } from "vitest";
import { editorOn, fixed, marks, opened, PILLAR, places, RECLASS, renamed, SALTCLASS } from "./support.js";

const PORT = "**`app:port`**\n\n`80` on 1 node: `one`\n\n`8080` on 1 node: `two`\n\nMissing on 1 node: `bare`";

const IN_CLASSES = { args: [], base: "classes/base.yml", web: "classes/roles/web.yml", two: "nodes/two.yml:3" };
const IN_PILLAR = {
  args: ["--ids", "ids.txt"],
  base: "pillar/base.sls",
  web: "pillar/roles/web.sls",
  two: "pillar/two.sls:1",
};

describe.each([
  { dialect: "saltclass", files: SALTCLASS, ...IN_CLASSES },
  { dialect: "reclass", files: RECLASS, ...IN_CLASSES },
  { dialect: "pillar", files: PILLAR, ...IN_PILLAR },
])("in the $dialect dialect", ({ dialect, files, args, base, web, two }) => {
  const start = async (...paths) => opened(await editorOn(files, { args }), ...paths);
  const inTree = (path) => path.replace("pillar/", "");
  const setters = [`${base}:${dialect === "pillar" ? 2 : 3} port`, `${two} ${dialect === "reclass" ? "~" : ""}port`];

  test("a key and a class have their hovers, definitions and references", async () => {
    const editor = await start(base, web);
    expect(await marks(editor)).toEqual([]);
    expect(await editor.hover(base, "po‸rt")).toBe(`${PORT}\n\nOverridden by\n- \`${inTree(two)}\` on 1 node: \`two\``);
    expect(await editor.hover(base, "a‸pp")).toContain("On 1 node: `two`\n```yaml\nname: shop\nport: 8080\n```");
    expect(await editor.hover(base, "8‸0")).toBeUndefined();
    expect(await editor.hover(web, "- ba‸se")).toBe(
      `**\`base\`** in \`${inTree(base)}\`\n\nOn 2 nodes: \`one\`, \`two\``,
    );
    expect(await places(editor, "definition", web, "- ba‸se")).toEqual([`${base}:1`]);
    expect(await places(editor, "references", web, "- ba‸se")).toEqual([`${web}:2 base`]);
    const uses = await places(editor, "references", base, "po‸rt");
    expect(uses.slice(0, 2)).toEqual(setters);
    expect(uses.join("\n")).toMatch(/states\/web\/extra.sls:3 .*\n(.*\n)*states\/web\/web.conf:1 /);
    expect(await places(editor, "references", base, "po‸rt", false)).toEqual(uses.slice(2));
  });

  test("a state and a file template find the tree, and lead to its keys and files", async () => {
    const [sls, conf, extra] = ["states/web/init.sls", "states/web/web.conf", "states/web/extra.sls"];
    const editor = await start(conf, sls, extra);
    expect(await editor.hover(conf, "app:p‸ort")).toContain(`${PORT}\n\nSet by\n- \`${inTree(base)}:`);
    expect(await editor.hover(extra, "['po‸rt']")).toContain(PORT);
    expect(await editor.hover(extra, "['a‸pp']")).toMatch(/^\*\*`app`/);
    for (const [file, near] of [
      [conf, "web.na‸me"],
      [sls, "web.na‸me"],
      [sls, "app:na‸me"],
    ]) {
      expect(await editor.hover(file, near)).toContain("**`app:name`**\n\n`shop` on 2 nodes");
    }
    expect(await places(editor, "definition", conf, "app:p‸ort")).toEqual(setters);
    for (const [file, near, target] of [
      [sls, "/ma‸p.jinja", "web/map.jinja"],
      [sls, ".ex‸tra", "web/extra.sls"],
      [sls, "- co‸mmon", "common.sls"],
      [sls, "sls: co‸mmon", "common.sls"],
      [sls, "salt://web/w‸eb", "web/web.conf"],
      dialect === "pillar" ? ["states/top.sls", "- w‸eb", "web/init.sls"] : [web, "- w‸eb", "web/init.sls"],
    ]) {
      expect(await places(editor, "definition", file, near), near).toEqual([`states/${target}:1`]);
    }
  });

  test("completion works while the line is broken", async () => {
    const editor = await start(web, "states/web/web.conf");
    const typing = async (path, old, typed) => {
      editor.replace(path, old, typed);
      await editor.settled();
      const labels = await editor.completions(path, `${typed}‸`);
      editor.replace(path, typed, old);
      return labels;
    };
    expect(await typing(web, "- base", '- "ba')).toContain("base");
    expect(await typing("states/web/web.conf", "web.name }};", "salt['pillar.get']('app:")).toEqual(["name", "port"]);
    expect(await typing("states/web/web.conf", "web.name }};", "pillar.app.n")).toEqual(["name", "port"]);
    expect(await typing("states/web/web.conf", "web.name }};", "pillar.get('")).toEqual(
      expect.arrayContaining(["app", "url"]),
    );
    expect(await typing("states/web/init.sls", "- .extra", "- we")).toEqual(["common", "web.extra"]);
    expect(await typing(base, "name: shop", "na")).toEqual(["name", "port"]);
    if (dialect === "pillar")
      return expect(await typing("pillar/top.sls", "- two", "- t")).toEqual(["base", "roles.web", "two"]);
    expect(await typing(web, "url: http", 'url: ["${app:')).toEqual(["name", "port"]);
    expect(await typing(web, "url: http", "url: $<app:")).toEqual(dialect === "reclass" ? [] : ["name", "port"]);
    expect(await typing(web, "- web", "- w")).toEqual(["common", "web", "web.extra"]);
    expect(await typing(web, "- base", "- !")).toEqual(["!optional"]);
    expect(await typing(web, "url: http", "url: !re")).toEqual(expect.arrayContaining(["!replace", "!secret"]));
    expect(await typing(web, "classes:\n  - base", "cla")).toContain(dialect === "reclass" ? "parameters" : "pillars");
  });

  test("an edit that is not saved marks the files that it breaks, until it is closed", async () => {
    const editor = await start(base);
    editor.replace(base, "name:", "title:");
    const broken = dialect === "pillar" ? "states/web/init.sls" : web;
    expect((await marks(editor)).join()).toContain(broken);
    expect(editor.published.get(broken).diagnostics[0].message).toContain("\non 2 nodes: one, two");
    editor.close(base);
    expect(await marks(editor)).toEqual([]);
  });

  test("a rename gives edits for every file, and moves a class", async () => {
    const editor = await start(base, web);
    expect(await editor.ask("prepareRename", base, "po‸rt")).toMatchObject({ placeholder: "port" });
    expect(await renamed(editor, web, "- ba‸se", "core")).toEqual([
      files[web].replace("base", "core"),
      base.replace("base", "core"),
    ]);
    const texts = await renamed(editor, base, "po‸rt", "listen");
    expect(texts).toContain(files[base].replace("port", "listen"));
    expect(texts).toContain(files["states/web/web.conf"].replace("port", "listen"));
    await expect(renamed(editor, base, "po‸rt", "name")).rejects.toThrow(`${inTree(base)}:`);
    await expect(editor.ask("prepareRename", base, "8‸0")).rejects.toThrow("only a class or a key");
  });
});

test("a reference is about the part that the cursor is on", async () => {
  const web = "classes/roles/web.yml";
  const editor = await opened(await editorOn(SALTCLASS), web);
  editor.replace(web, "url:", "x: ${app:${key}} \\${app:name} $<gone ?? 1>\n  key: port\n  url:");
  await editor.settled();
  const heading = async (near) => /`(.*?)`/.exec((await editor.hover(web, near)) ?? "")?.[1];
  const nears = [
    "‸${app:port}",
    "${a‸pp:port}",
    "${app:port‸}",
    "$<app:n‸ame>",
    "${k‸ey}",
    "‸${app:${",
    "\\${app:n‸ame",
    "$<g‸one",
  ];
  expect(await Promise.all(nears.map(heading))).toEqual([
    "app:port",
    "app",
    "app:port",
    "app:name",
    "key",
    "app:*",
    undefined,
    "gone",
  ]);
  expect(await places(editor, "definition", web, "${app:po‸rt}")).toEqual([
    "classes/base.yml:3 port",
    "nodes/two.yml:3 port",
  ]);
});

test("a diagnostic names the other lines that are involved", async () => {
  const editor = await opened(await editorOn(SALTCLASS));
  editor.replace("classes/base.yml", "80", "!final 80");
  await editor.settled();
  const [{ code, relatedInformation }] = editor.published.get("nodes/two.yml").diagnostics;
  expect([code, relatedInformation.map(({ location }) => editor.pathOf(location.uri))]).toEqual([
    "final-value",
    ["classes/base.yml"],
  ]);
});

test("a plain pillar with no minions still has its faults, keys and lines", async () => {
  const editor = await opened(await editorOn(PILLAR), "states/web/web.conf");
  expect(await editor.hover("states/web/web.conf", "app:p‸ort")).toMatch(/base.sls:2[\s\S]*No node is known/);
  expect(await editor.completions("states/web/web.conf", "app:‸")).toEqual(["name", "port"]);
  editor.replace("pillar/base.sls", "80", "[80");
  expect((await marks(editor)).join()).toMatch(/base.sls yaml-syntax.*pillarclass.yml nothing-checked/);
});

test("quick fixes follow each piece of advice", async () => {
  const editor = await editorOn(SALTCLASS);
  const [web, sls] = ["classes/roles/web.yml", "states/web/init.sls"];
  // Each row has what is right, the slip, and the suggestion that must undo it.
  for (const [path, right, wrong, meant] of [
    [web, "- base", "- bsae", "base"],
    [web, "- base", "- base.yml", "base"],
    [web, "- web", "- wbe", "web"],
    [web, "states:", "sates:", "states"],
    [web, "${app:port}", "${app:prot}", "app:port"],
    [web, "${app:port}", "${app.port}", "app:port"],
    [web, "$<app:name>", "$<ap:name>", "app:name"],
    ["nodes/one.yml", "roles.web", "role.web", "roles.web"],
    ["pillarclass.yml", "file_roots", "file_root", "file_roots"],
    [sls, "web/web.conf", "web/web.cnf", "web/web.conf"],
    [sls, "| json", "| jsno", "json"],
    [sls, "{{ web |", "{{ wbe |", "web"],
    [sls, ".extra", ".extar", "web.extra"],
    [sls, "file.managed", "file.manged", "file.managed"],
    [sls, "app:name", "app:nmae", "app:name"],
    ["states/web/extra.sls", "['port']", "['prot']", "port"],
  ]) {
    editor.replace(path, right, wrong);
    const fixes = Object.entries(await fixed(editor, path));
    expect
      .soft(fixes.find(([title]) => title.endsWith(`${meant}"`))?.[1], `${wrong} ${fixes.map(([title]) => title)}`)
      .toBe(SALTCLASS[path]);
    editor.replace(path, wrong, right);
  }
  for (const [path, right, wrong, title, mended] of [
    [web, "- base", "- base\n  - 'local'", "Mark it !optional", "- !optional 'local'"],
    [web, "url:", "sh: echo ${home}\n  url:", "Escape it, to keep it as text", "echo \\${home}"],
    [web, "url:", 'sh: "echo ${home}"\n  url:', "Escape it, to keep it as text", "echo \\\\${home}"],
    [
      "pillarclass.yml",
      "file_",
      "node_patterns: {'*': [base, local]}\nfile_",
      "Mark it !optional",
      "[base, !optional local]",
    ],
  ]) {
    editor.replace(path, right, wrong);
    const text = (await fixed(editor, path))[title];
    expect(text, wrong).toContain(mended);
    editor.replace(path, editor.document(path).getText(), text);
    expect(await marks(editor)).toEqual([]);
    editor.replace(path, text, SALTCLASS[path]);
  }
});

test("a node's file that misspells its minion can be renamed", async () => {
  const files = { "classes/a.yml": "", "nodes/web01.yml": "classes: [a]", "ids.txt": "web01.ams\n" };
  const editor = await opened(await editorOn(files, { args: ["--ids", "ids.txt"] }), "nodes/web01.yml");
  expect(await fixed(editor, "nodes/web01.yml")).toEqual({ "Rename the file to web01.ams.yml": "nodes/web01.ams.yml" });
});

test.each([
  ["CRLF", "", "\r\n"],
  ["a BOM", "\ufeff", "\n"],
])("positions are right with %s, and past characters outside the BMP", async (_, bom, ending) => {
  const text = `${bom}pillars: {😀: "𝒳\${prot}", port: 1,${ending}  b: "😀😀\${port}", 𝒳: "\${pot}"}${ending}`;
  const editor = await editorOn({ "classes/a.yml": text, "nodes/n.yml": "classes: [a]" });
  await opened(editor, "classes/a.yml");
  expect(await marks(editor)).toEqual([
    "classes/a.yml unresolved-reference: ${pot}",
    "classes/a.yml unresolved-reference: ${prot}",
  ]);
  editor.replace("classes/a.yml", "${pot}", "x");
  expect((await fixed(editor, "classes/a.yml"))['Change to "port"']).toBe(
    text.replace("prot", "port").replace("${pot}", "x"),
  );
  editor.replace("classes/a.yml", "prot", "port");
  expect(await places(editor, "definition", "classes/a.yml", "😀${po‸rt}")).toEqual(["classes/a.yml:1 port"]);
  expect(await places(editor, "references", "classes/a.yml", "po‸rt: 1", false)).toEqual([
    "classes/a.yml:1 ${port}",
    "classes/a.yml:2 ${port}",
  ]);
  const { range } = await editor.ask("hover", "classes/a.yml", "‸😀:");
  expect(editor.document("classes/a.yml").getText(range)).toBe("😀");
});

test("a file that is included under a key has its keys there", async () => {
  const files = {
    "ids.txt": "one",
    "top.sls": "base: {'*': [site]}",
    "site.sls": "include:\n  - db: {key: 'apps:db'}\n",
    "db.sls": "port: 5432\nhost: db1\n",
  };
  const editor = await opened(await editorOn(files, { args: ["--ids", "ids.txt"] }), "db.sls");
  expect(await editor.hover("db.sls", "po‸rt")).toBe("**`apps:db:port`**\n\n`5432` on 1 node: `one`");
  expect(await editor.completions("db.sls", "h‸ost")).toEqual(["host", "port"]);
  for (const method of ["definition", "references"])
    expect(await places(editor, method, "db.sls", "po‸rt")).toEqual(["db.sls:1 port"]);
  expect(await renamed(editor, "db.sls", "po‸rt", "listen")).toEqual(["listen: 5432\nhost: db1\n"]);
});

test("a key is known in a loop, a schema and a target, and can be renamed from each", async () => {
  const files = {
    "pillarclass.yml": "file_roots: {base: [states]}\n",
    "classes/a.yml": "pillars:\n  tier: web\n  users: {ann: {shell: sh}}\nschema: {required: [tier]}\n",
    "nodes/n.yml": "classes: [a]",
    "states/top.sls": "base:\n  'I@tier:web': [users]\n",
    "states/users.sls":
      "{% for name, user in pillar.users.items() %}\n{{ name }}: {user.present: [shell: {{ user.shell }}]}\n{% endfor %}",
  };
  const editor = await opened(await editorOn(files), "states/users.sls");
  expect(await editor.hover("states/users.sls", "user.sh‸ell")).toContain("`users:ann:shell` = `sh` on 1 node");
  expect(await renamed(editor, "states/users.sls", "user.sh‸ell", "login")).toEqual([
    files["classes/a.yml"].replace("shell", "login"),
    files["states/users.sls"].replace("user.shell", "user.login"),
  ]);
  for (const [path, near] of [
    ["classes/a.yml", "[ti‸er]"],
    ["states/top.sls", "I@ti‸er"],
  ]) {
    expect(await editor.hover(path, near)).toContain("`web` on 1 node");
    expect(await renamed(editor, path, near, "role")).toEqual(
      ["classes/a.yml", "states/top.sls"].map((file) => files[file].replaceAll("tier", "role")),
    );
  }
});

test("a rename works on text that is not saved, and an editor that cannot move a file is told so", async () => {
  const editor = await editorOn(SALTCLASS, { resourceOperations: [] });
  editor.replace("nodes/bare.yml", "pillars: {}\n", "# 😀\r\npillars: {😀: 1, app: {port: 1}}\r\n");
  expect(await renamed(editor, "nodes/bare.yml", "po‸rt", "listen")).toContain(
    "# 😀\r\npillars: {😀: 1, app: {listen: 1}}\r\n",
  );
  await expect(renamed(editor, "nodes/one.yml", "roles.w‸eb", "web")).rejects.toThrow("cannot move a file");
});
