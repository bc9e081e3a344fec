import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Graphviz } from "@hpcc-js/wasm-graphviz";
import { expect, test } from "vitest";
import { openTree } from "../../../src/index.js";
import { PROJECT } from "../../support/python.js";
import { makeTree, run } from "../../support/trees.js";

const FILES = {
  "classes/base.yml": "classes: [lib.*]",
  "classes/lib/a.yml": "",
  "classes/web.yml": "classes: [base, gone]",
  "classes/spare.yml": "classes: [base]",
  "nodes/db.yml": "classes: [base]",
  "nodes/web1.yml": "classes: [web]",
  "nodes/web2.yml": "classes: [web]",
};
const ODD = 'a"];x->y;\\N &amp; <b>`#1;';

/** As a real XML parser reads them. */
function textsIn(svg: string) {
  const script = `import sys, xml.etree.ElementTree as xml
for text in xml.parse(sys.stdin).iter("{http://www.w3.org/2000/svg}text"): print(text.text)`;
  return execFileSync(process.env.PYTHON ?? "python3", ["-c", script], { input: svg, encoding: "utf8" })
    .trimEnd()
    .split("\n");
}

test("the text tree groups nodes, opens a class once, and marks what is missing or unused", () => {
  expect(run(makeTree(FILES), ["graph"]).stdout).toBe(`db
└── base
    └── lib.a

web1, web2
└── web
    ├── base (see above)
    └── gone (missing)

spare (no node includes it)
└── base (see above)
`);
});

test("one node's graph holds its classes alone, those from patterns first", () => {
  const root = makeTree({ ...FILES, "pillarclass.yml": "node_patterns: {'d*': [lib.a]}" });
  expect(openTree(root).graph("db")).toEqual({
    nodes: [{ name: "db", file: "nodes/db.yml", includes: ["lib.a", "base"] }],
    classes: [
      { name: "base", file: "classes/base.yml", includes: ["lib.a"] },
      { name: "lib.a", file: "classes/lib/a.yml", includes: [] },
    ],
    diagnostics: [],
  });
  expect(() => openTree(root).graph("web")).toThrow("node-not-found");
});

test("a cycle ends, even one that nothing leads to", () => {
  const root = makeTree({ "classes/a.yml": "classes: [b]", "classes/b.yml": "classes: [a]" });
  expect(run(root, ["graph"]).stdout).toBe("a (no node includes it)\n└── b\n    └── a (see above)\n");
});

test("a broken file is reported, and the rest is drawn", () => {
  const { status, stdout, stderr } = run(makeTree({ ...FILES, "classes/web.yml": "[" }), ["graph", "web1"]);
  expect([status, stdout]).toEqual([1, "web1\n└── web\n"]);
  expect(stderr).toContain("error[yaml-syntax]");
});

test("Graphviz reads the DOT as these boxes and arrows, with every name as text", async () => {
  const root = makeTree({ [`nodes/${ODD}\x1b\\.yml`]: "classes: [a]", "classes/a.yml": "" });
  const svg = (await Graphviz.load()).dot(run(root, ["graph", "-o", "dot"]).stdout);
  expect(textsIn(svg)).toEqual([`${ODD}\\u001b\\`, "a"]);
  expect(svg.match(/class="edge"/g)).toHaveLength(1);
});

test("the SVG is well-formed XML, with every name as text", () => {
  const svg = run(makeTree({ [`nodes/${ODD}.yml`]: "" }), ["graph", "-o", "svg"]).stdout;
  expect(textsIn(svg)).toEqual([ODD]);
});

test("Mermaid gets markup only as entities", () => {
  const root = makeTree({ 'nodes/"]<b>`#_x_.yml': "classes: [end_a]", "classes/end_a.yml": "" });
  expect(run(root, ["graph", "-o", "mermaid"]).stdout).toContain(
    '  n0["#34;#93;#60;b#62;#96;#35;#95;x#95;"]:::nodes\n  c0("end_a")\n  n0 --> c0\n',
  );
});

test("a picture that nobody could read is refused", () => {
  const names = Array.from({ length: 1001 }, (_, index) => `c${index}`);
  const root = makeTree({ "nodes/web.yml": `classes: [${names}]`, "pillarclass.yml": "rules: {class-not-found: off}" });
  expect(run(root, ["graph", "-o", "svg"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("1001 arrows"),
  });
});

test("docs/fleet.svg is what `pillarclass graph --output svg` prints", () => {
  expect(readFileSync(join(PROJECT, "docs/fleet.svg"), "utf8")).toBe(run(PROJECT, ["graph", "-o", "svg"]).stdout);
});
