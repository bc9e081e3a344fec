import { describe, expect, test } from "vitest";
import { openTree } from "../../../src/index.js";
import { makeTree, run, tempFolder, writeFiles } from "../../support/trees.js";

const TREE = {
  "classes/a.yml": [
    "states: [ssh, telnet]",
    "pillars:",
    "  defaults: {host: pg}",
    "  db: ${defaults}",
    "  ports: [22, 23]",
    "  gone: 1",
    "  url: ${db:host}:$<db:port ?? 5432>/${HOME}",
  ].join("\n"),
  "classes/b.yml": "classes: [a]\nstates: [~telnet]",
  "nodes/n.yml": "classes: [b]\npillars:\n  db: {user: shop}\n  ports: [22, !remove 23]\n  gone: !remove",
};

test.each([
  ["db:host", ["db:host = pg", "set by classes/a.yml:4 ${defaults}", "from classes/a.yml:3 pg"]],
  [
    "url",
    [
      "set by classes/a.yml:7",
      "${db:host} = ${defaults}",
      "default classes/a.yml:7 5432",
      "missing classes/a.yml:7 ${HOME}",
    ],
  ],
  [
    "ports",
    [
      "ports = - 22 ports:0 = 22",
      "a removed entry written at classes/a.yml:5 23",
      "a repeat written at nodes/n.yml:4 22 repeats classes/a.yml:5",
    ],
  ],
  ["gone", ["gone is removed removed by nodes/n.yml:5 !remove overrides classes/a.yml:6 1"]],
  ["a", ["class a named by classes/b.yml:1 a through nodes/n.yml:1 b"]],
  ["telnet", ["state telnet is taken back removed by classes/b.yml:2 ~telnet", "also at classes/a.yml:1"]],
  ["__saltclass__:states:0", ["= ssh state ssh named by classes/a.yml:1"]],
])("explain %s", (key, phrases) => {
  const text = run(makeTree(TREE), ["explain", "n", key]).stdout.replace(/\s+/g, " ");
  for (const phrase of phrases) expect(text).toContain(phrase);
});

test("a key that is not there is an error with a suggestion", () => {
  expect(run(makeTree(TREE), ["explain", "n", "db:hots"])).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining('"db:host"'),
  });
});

test("a reference that reaches its own key through another is missing here too, as in resolve", () => {
  const root = makeTree({
    "pillarclass.yml": "rules: {unresolved-reference: warning}",
    "nodes/n.yml": 'pillars: {a: {k: "${b:k}"}, b: "${a}"}',
  });
  expect(run(root, ["explain", "n", "a:k"]).stdout).toMatch(/^a:k = \$\{b:k\}\n/);
});

function explained(files, ...args) {
  const { status, stdout, stderr } = run(makeTree(files), ["explain", ...args]);
  return { status, text: (stdout + stderr).replace(/\s+/g, " ") };
}

test("a class shows the files that it shadows, also for a key that it sets", () => {
  const files = {
    "pillarclass.yml": "classes_dir: [classes, library]",
    "classes/ntp.yml": "pillars: {server: own}",
    "library/ntp.yml": "pillars: {server: pool}",
    "nodes/n.yml": "classes: [ntp]",
  };
  for (const key of ["ntp", "server"]) expect(explained(files, "n", key).text).toContain("shadows library/ntp.yml");
});

test("a query names the exporting lines", () => {
  const files = { "nodes/web.yml": "exports:\n  port: 80", "nodes/lb.yml": "pillars:\n  ports: $[ exports:port ]" };
  expect(explained(files, "lb", "ports").text).toContain("export nodes/web.yml:2 web = 80");
});

test("a call with no answer fails the run, and the rest is still explained", () => {
  const files = { "nodes/n.yml": "pillars:\n  port: 80\n  peer: {{ salt['mine.get']('a', 'b') }}" };
  const { status, text } = explained(files, "n");
  expect(status).toBe(1);
  expect(text).toMatch(/port = 80 .*peer = \(unknown\) .*error\[salt-function\].*nodes\/n.yml:3/);
  expect(() => openTree(makeTree(files)).explain("n", "port")).toThrow(/mine\.get/);
});

describe("a plain pillar", () => {
  const plain = {
    "top.sls": "base:\n  '*': [common]\n  'web*':\n  - web",
    "common.sls": "port: 80\nzone: a",
    "web.sls": "include: [tls]",
    "tls.sls": "port: 443",
  };

  test("gives the line, what it overrode, and the top's target", () => {
    const root = tempFolder();
    writeFiles(root, plain);
    expect(run(root, ["explain", "web1", "port"]).stdout.replace(/\s+/g, " ")).toBe(
      "port = 443 set by tls.sls:1 443 overrides common.sls:1 80 " +
        "SLS tls named by web.sls:1 tls through top.sls:4 web target top.sls:3 web* ",
    );
    expect(run(root, ["explain", "web1", "environment"]).stderr).toContain("key-not-found");
  });

  test("beside a class tree, is explained with --merged", () => {
    const files = {
      ...Object.fromEntries(Object.entries(plain).map(([path, text]) => [`pillar/${path}`, text])),
      "pillarclass.yml": "host_pillar: pillar",
      "nodes/web1.yml": "pillars: {port: 8443}",
    };
    expect(explained(files, "web1", "port", "--merged").text).toContain("8443 overrides pillar/tls.sls:1 443");
    expect(explained(files, "web1", "zone", "--merged").text).toMatch(/pillar\/common.sls:2.*target pillar\/top.sls:2/);
    expect(explained(files, "web1", "zone").status).toBe(1);
  });
});

describe("hiding", () => {
  const files = {
    "pillarclass.yml": "hide: [licence]",
    "classes/a.yml": "pillars:\n  word: earlier\n  password: guessed\n  licence: named\n  port: 8080",
    "nodes/n.yml": "classes: [a]\npillars:\n  word: !secret tagged\n  url: x${word}y\n  more: $<gone ?? fallback>",
  };
  const VALUES = ["tagged", "earlier", "named", "guessed", "8080", "fallback"];

  test.each([
    [undefined, ["8080", "fallback"]],
    ["marked", ["guessed", "8080", "fallback"]],
    ["all", []],
    ["none", VALUES],
  ])("%s shows %j", (hide, shown) => {
    const json = JSON.stringify(openTree(makeTree(files)).explain("n", undefined, { hide }));
    expect(VALUES.filter((value) => json.includes(value))).toEqual(shown);
  });

  test("what is built from a secret still says how", () => {
    expect(explained(files, "n", "url").text).toBe(
      "url = (hidden) set by nodes/n.yml:4 x${word}y from nodes/n.yml:3 (hidden) hidden as it is tagged !secret or was decrypted, or is built from such a value ",
    );
  });

  test("each hidden value says why", () => {
    const more = "pillars: {dsn: 'app/${password}', line: 'login --password x'}\nclasses: [a]";
    const { origins } = openTree(makeTree({ ...files, "nodes/n.yml": more })).explain("n");
    expect(Object.fromEntries(origins.map(({ key, hidden }) => [key, hidden]))).toEqual({
      word: null,
      password: { kind: "name", cause: "password" },
      licence: { kind: "setting", cause: "licence" },
      port: null,
      dsn: { kind: "copy", cause: "password" },
      line: { kind: "shape", cause: null },
    });
  });
});
