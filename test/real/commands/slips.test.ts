import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CLI, makeTree, run, tempFolder } from "../../support/trees.js";

const node = (text) => ({ "nodes/n.yml": text });
const CLEAN = "classes:\n  - a\npillars:\n  text: |\n    é\n  port: 80\n";
const resolve = (root, ...args) => run(root, ["resolve", "n", "--output", "json", ...args]);

test.each([
  ["a BOM and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["CR alone", CLEAN.replaceAll("\n", "\r")],
  ["no last newline", CLEAN.trimEnd()],
  ["document markers", `%YAML 1.1\n---\n${CLEAN}...\n`],
  ["trailing spaces and tabs", CLEAN.replace("80", "80 \t").replace("- a", "- a  ")],
  ["a list that is not indented", CLEAN.replace("  - a", "- a")],
  ["brackets that go on at the margin", CLEAN.replace("\n  - a", " [\na\n]")],
  ["JSON", '{"classes": ["a"], "pillars": {"text": "\\u00e9\\n", "port": 80}}'],
])("a file saved with %s gives the clean result", (_, text) => {
  const { stdout, stderr } = resolve(makeTree({ ...node(text), "classes/a.yml": "pillars: {a: 1}" }));
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toMatchObject({ a: 1, text: "é\n", port: 80 });
});

test.each([
  ["Helm's braces", node('pillars:\n  a: "{{ .Values.x }}"\n'), "nodes/n.yml:2", "{% raw %}"],
  ["the shell's ${#", node("pillars:\n  a: ${#list[@]}\n"), "nodes/n.yml:2", "the shell"],
  ["a bare reference in brackets", node("pillars:\n  a: [${b}]\n"), "nodes/n.yml:2", "must be quoted"],
  ["a tab", node("pillars:\n\ta: 1\n"), "nodes/n.yml:2", "a tab"],
  ["a pasted indent", node("pillars:\n  a:\n  \u00a0\u00a0b: 1\n"), "nodes/n.yml:3", "no-break space"],
  ["a pasted space after a key", node("pillars:\n  a:\n    port:\u00a0 80\n"), "nodes/n.yml:3", "no-break space"],
  ["no space after a key", node("pillars:\n  a: 1\n  b:2\n"), "nodes/n.yml:3", 'space after ":"'],
  ["a Markdown fence", node("```yaml\npillars: {}\n```\n"), "nodes/n.yml:1", "Markdown"],
  [
    "conflict markers",
    node("pillars:\n<<<<<<< HEAD\n  a: 1\n=======\n  a: 2\n>>>>>>> topic\n"),
    "nodes/n.yml:2",
    "merge-conflict",
  ],
  ["a quote that is not closed", node("pillars:\n  a: 'x\n"), "nodes/n.yml:2", "quoted text is not closed"],
  ["a brace that is not closed", node("{pillars: {a: 1}\n"), "nodes/n.yml:1", "{ } is not closed"],
  ["spaces above a block's text", node("pillars:\n  a: |\n       \n    x\n"), "nodes/n.yml:4", "delete the spaces"],
  ["a word alone on the last line", node("pillars:\n  a: 1\n  b\n"), "nodes/n.yml:3", 'neither "key: value"'],
  ["a second document", node("pillars: {}\n---\nstates: []\n"), "nodes/n.yml:2", "second YAML document"],
  ["UTF-16", node(Buffer.from("\ufeffpillars: {}", "utf16le")), "nodes/n.yml:1", "UTF-8"],
  ["UTF-16 with no BOM", node(Buffer.from("pillars: {}", "utf16le")), "nodes/n.yml:1", "UTF-8"],
  ["Latin-1", node(Buffer.from("pillars:\n  a: Zürich", "latin1")), "nodes/n.yml:2", "UTF-8"],
  ["a node ending in .YML", { "nodes/n.YML": "" }, "nodes/n.YML", "must end in .yml"],
  [
    "a class ending in .sls",
    { ...node("classes: [a]"), "classes/a.sls": "" },
    "nodes/n.yml:1",
    "classes/a.sls is not read",
  ],
  [
    "a class in the wrong case",
    { ...node("classes: [Roles.Web]"), "classes/roles/web.yml": "" },
    "nodes/n.yml:1",
    '"roles.web"',
  ],
  [
    "swapped letters",
    { ...node("classes: [r.wbe]"), "classes/r/web.yml": "", "classes/r/db.yml": "" },
    "nodes/n.yml:1",
    '"r.web"',
  ],
  [
    "a class with its ending",
    { ...node("classes: [a.yml]"), "classes/a.yml": "" },
    "nodes/n.yml:1",
    "leave out the ending",
  ],
  ["reclass's sections", node("parameters: {a: 1}"), "nodes/n.yml:1", "--dialect reclass"],
  [
    "settings ending in .yaml",
    { ...node(""), "pillarclass.yaml": "strict: true" },
    "pillarclass.yaml:1",
    "name it pillarclass.yml",
  ],
  [
    "a setting in the wrong case",
    { ...node(""), "pillarclass.yml": "\nlists: Append" },
    "pillarclass.yml:2",
    "unique or append",
  ],
  [
    "an option of reclass that we lack",
    { ...node(""), "reclass-config.yml": "storage_type: yaml_git" },
    "reclass-config.yml:1",
    "storage_type",
  ],
  [
    "a malformed query",
    { ...node("parameters:\n  a: $[ exports:a when ]"), "reclass-config.yml": "" },
    "nodes/n.yml:2",
    '"when"',
  ],
  [
    "a pattern that never finishes",
    { "pillarclass.yml": "node_patterns:\n  '/(|)(|)((|)+){40}x/': [a]" },
    "pillarclass.yml:2",
    "pattern",
  ],
  ["a misspelt schema keyword", node("schema: {tpye: object}"), "nodes/n.yml:1", "tpye"],
])("%s is named, with its place", (_, files, place, cause) => {
  const { status, stdout, stderr } = resolve(makeTree(files));
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toContain(place);
  expect(stderr).toContain(cause);
});

test.each([
  ["grains.json", '\ufeff{\r\n\t"n": 1e3\r\n}\r\n', "1000.0"],
  ["grains.yml", "\ufeffn: 16.0\r\n", "16.0"],
  ["grains.txt", '{"n": 12345678901234567890}', "12345678901234567890"],
])("grains are read from %s with their types", (name, text, printed) => {
  const root = makeTree({ ...node("pillars:\n  n: {{ grains.n }}"), [name]: text });
  expect(resolve(root, "--grains", name, "--key", "n").stdout).toBe(`${printed}\n`);
});

test.each([
  ['{\n"a": 1,\n}', "g.json:3", "comma"],
  ['{\n// why\n"a": 1}', "g.json:2", "comments"],
  ["[1]", "g.json:1", "must be a map"],
])("the grains %j are refused by name", (text, place, cause) => {
  const { status, stderr } = resolve(makeTree({ ...node(""), "g.json": text }), "--grains", "g.json");
  expect([status, stderr.includes(place), stderr.includes(cause)], stderr).toEqual([1, true, true]);
});

test.each(["classes/a.yml", "classes/a", "nodes/n.yml", "pillarclass.yml"])(
  "a dangling link at %s is an error",
  (link) => {
    const root = makeTree(link === "nodes/n.yml" ? {} : node("classes: [a]"));
    symlinkSync("gone", join(root, link));
    const { status, stderr } = resolve(root);
    expect(status).toBe(1);
    expect(stderr).toContain(`error[unreadable-file]: ${link} is a link to nothing`);
  },
);

test.each(["classes/a/b.yml", "classes/a", "nodes/site"])(
  "an unreadable %s is an error, never a missing class or node",
  (path) => {
    const root = makeTree({ "nodes/site/n.yml": "classes: [a.b]", "classes/a/b.yml": "" });
    // Nothing is unreadable to root, and the checkout may be closed to others, so a copy runs as nobody.
    const copy = tempFolder();
    cpSync(dirname(CLI), join(copy, "dist"), { recursive: true });
    cpSync(join(dirname(CLI), "../package.json"), join(copy, "package.json"));
    for (const folder of [root, copy]) chmodSync(folder, 0o755);
    chmodSync(join(root, path), 0);
    const script = `if (process.getuid() === 0) process.setuid(65534);
    const { extPillar } = await import("./dist/index.js");
    try { extPillar("n", {}, { path: process.argv[1] }); } catch (error) { console.log(error.message); }`;
    const { stdout } = spawnSync(process.execPath, ["--input-type=module", "--eval", script, root], {
      cwd: copy,
      encoding: "utf8",
    });
    chmodSync(join(root, path), 0o700);
    expect(stdout).toContain(`error[unreadable-file]: ${path} cannot be read: permission is denied`);
  },
);
