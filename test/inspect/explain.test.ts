import { expect, test } from "vitest";
import { makeTree, run } from "../support/trees.js";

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
  const root = makeTree({ "nodes/n.yml": 'pillars: {a: {k: "${b:k}"}, b: "${a}"}' });
  expect(run(root, ["explain", "n", "a:k"]).stdout).toMatch(/^a:k = \$\{b:k\}\n/);
});
