import { expect, test } from "vitest";
import { makeTree, run } from "../../support/trees.js";

const MEBIBYTE = 1024 * 1024;
const times = (count, line) => Array.from({ length: count }, (_, index) => line(index));
const pillars = (lines) => ({ "nodes/n.yml": `pillars:\n${lines.map((line) => `  ${line}\n`).join("")}` });

const classChain = (length) => ({
  "nodes/n.yml": "classes: [c0]\n",
  ...Object.fromEntries(
    times(length, (at) => [
      `classes/c${at}.yml`,
      `classes: [${at + 1 < length ? `c${at + 1}` : ""}]\npillars: {m: {l: [${at}]}, k0: end}\n`,
    ]),
  ),
});
const chain = (length, hop = (next) => `\${${next}}`) => [
  ...times(length, (at) => `k${at}: ${hop(`k${at + 1}`)}`),
  `k${length}: end`,
];
const nested = (depth) => [`k0: ${"[".repeat(depth - 1)}end${"]".repeat(depth - 1)}`];
const multiplied = (first, line, levels = 40) => [first, ...times(levels, (at) => line(at + 1, at))];

function resolve(files, ...args) {
  return run(makeTree(files), ["resolve", "n", "--output", "json", ...args], {
    NODE_OPTIONS: "--max-old-space-size=1024",
  });
}

test.each([
  ["a file's size", { "nodes/n.yml": `# ${"x".repeat(8 * MEBIBYTE)}\n` }],
  ["a template's output", { "nodes/n.yml": "{% for _ in range(99999) %}# {{ 'x' * 100 }}\n{% endfor %}" }],
  ["nesting in brackets", pillars(nested(201))],
  ["nesting, by a million brackets", pillars([`k: ${"[".repeat(MEBIBYTE)}`])],
  ["nesting by indentation", pillars(times(300, (at) => `${" ".repeat(at)}k:`))],
  ["nesting by dashes", pillars(["k:", `${"- ".repeat(100_000)}x`])],
  ["nesting through aliases", pillars(multiplied("a0: &a0 [x]", (at, before) => `a${at}: &a${at} [*a${before}]`, 300))],
  ["nesting through references", pillars(chain(300, (next) => `[$<${next}>]`))],
  ["nesting through references, met from the far end", pillars(chain(300, (next) => `[$<${next}>]`).reverse())],
  ["references inside references", pillars([`k: ${"${".repeat(5000)}x${"}".repeat(5000)}`])],
  ["a chain of classes", classChain(2001)],
  ["a chain of references", pillars(chain(2001))],
  ["a chain of references, met from the far end", pillars(chain(2001).reverse())],
  ["values written out", pillars([`k: [${"1,".repeat(2_100_000)}]`])],
  [
    "values through aliases",
    pillars(multiplied("a0: &a0 [x]", (at, before) => `a${at}: &a${at} [*a${before}, *a${before}]`)),
  ],
  [
    "values through merge keys",
    pillars(multiplied("a0: &a0 {k: x}", (at, before) => `a${at}: &a${at} {<<: *a${before}, k${at}: *a${before}}`)),
  ],
  [
    "values through references",
    pillars(multiplied("a0: [x]", (at, before) => `a${at}: [$<a${before}>, $<a${before}>]`)),
  ],
  ["bytes through aliases", pillars([`a: &a ${"x".repeat(MEBIBYTE)}`, `b: [${"*a, ".repeat(70)}]`])],
  [
    "bytes through aliases of text with references",
    pillars(["s: x", `a: &a ${"$<s>".repeat(100_000)}`, `b: [${"*a, ".repeat(1000)}]`]),
  ],
  ["bytes through text", pillars(multiplied("a0: x", (at, before) => `a${at}: $<a${before}>$<a${before}>`))],
  [
    "lists that double by merging",
    {
      "pillarclass.yml": "lists: append\n",
      "classes/a.yml": `pillars: {${times(40, (at) => `a${at + 1}: $<a${at}>`).join(", ")}}\n`,
      "nodes/n.yml": `classes: [a]\npillars: {a0: [x], ${times(40, (at) => `a${at + 1}: $<a${at}>`).join(", ")}}\n`,
    },
  ],
  [
    "a template's steps",
    { "nodes/n.yml": "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}" },
  ],
])("past the limit on %s, the error is limit-exceeded, with a position", (_, files) => {
  const { status, stdout, stderr } = resolve(files);
  expect(stderr).toMatch(/^error\[limit-exceeded\].*\n *--> (nodes|classes)\/\w+\.yml:\d+/);
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
});

test.each([
  ["2,000 classes deep", classChain(2000)],
  ["a chain of 2,000 references", pillars(chain(2000))],
  [
    "a chain of 2,000 references in text",
    pillars(chain(2000, (next) => `\${${next}}$<none ?? ''>`).map((line) => line.replace(/^k1999.*/, "k1999: end"))),
  ],
  [
    "a chain of 1,000 paths through references",
    pillars([...chain(1000).slice(1, -1), "k1000: {end: end}", "k0: ${k1:end}"]),
  ],
  ["nesting of 200", pillars(nested(200))],
  ["a file just under 8 MiB", pillars(["k0: end", `k1: ${"x".repeat(8 * MEBIBYTE - 100)}`])],
  ["100,000 keys", pillars(times(100_000, (at) => `k${at}: end`))],
  ["a line full of openers that never close", pillars(["k0: end", `k1: "${"$<a ${b\\n".repeat(100_000)}"`])],
])("within the limits, %s resolves", (_, files) => {
  const { stdout, stderr } = resolve(files);
  expect(stderr).toBe("");
  expect([JSON.parse(stdout).k0].flat(200)).toEqual(["end"]);
});

test("a chain of 1,000 merged references resolves, in YAML and under explain too", () => {
  const files = {
    ...pillars(times(1000, (at) => `k${at}: {own: ${at}}`)),
    "classes/a.yml": pillars([...chain(1000).slice(0, -1), "k1000: {deep: end}"])["nodes/n.yml"],
  };
  const root = makeTree({ ...files, "nodes/n.yml": `classes: [a]\n${files["nodes/n.yml"]}` });
  expect(run(root, ["resolve", "n", "--key", "k0"]).stdout).toBe("deep: end\nown: 0\n");
  expect(run(root, ["explain", "n", "k0:deep"]).stdout).toMatch(/^k0:deep = end\n/);
});

test("a cycle of 1,000 references is reported as one", () => {
  const { stderr } = resolve(pillars([...chain(1000).slice(0, -1), "k1000: ${k0}"]));
  expect(stderr.match(/^error\[.*?\]/gm)).toEqual(["error[reference-cycle]"]);
});
