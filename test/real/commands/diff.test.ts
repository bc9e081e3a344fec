import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { equal } from "../../../src/base/values/equality.js";
import { openTree } from "../../../src/index.js";
import { Comparer } from "../../../src/reports/diff/compare.js";
import { seeded } from "../../support/seeded.js";
import { makeTree, run, tempFolder } from "../../support/trees.js";
import { anyValue } from "../../support/values.js";
import { fleet, twoTrees } from "./support.js";

function diff([before, after]: string[], options = {}) {
  return openTree(after).diff(before, undefined, options);
}

function edits(before: string, after: string, options = {}) {
  return diff(twoTrees(before, after), options).changes.map(({ section, hidden, nodes, path, ...edit }) => ({
    key: path.join(":"),
    ...edit,
  }));
}

describe("changes", () => {
  test.each([
    ["{a: {b: 1}}", "{a: {b: 2}}", [{ key: "a:b", kind: "changed", before: 1, after: 2 }]],
    ["{a: 1}", "{a: 1.0}", [{ key: "a", kind: "changed", before: 1, after: 1 }]],
    ["{a: 1}", "{a: '1'}", [{ key: "a", kind: "changed", before: 1, after: "1" }]],
    ["{a: []}", "{a: {}}", [{ key: "a", kind: "changed", before: [], after: {} }]],
    ["{a: 1}", "{a: 1, b: null}", [{ key: "b", kind: "added", after: null }]],
    ["{a: 1, b: null}", "{a: 1}", [{ key: "b", kind: "removed", before: null }]],
    ["{a: 1, b: 2.5}", "{b: 2.5, a: 1}", []],
    ["{a: [x]}", "{a: [x, x]}", [{ key: "a", kind: "entries", gained: ["x"], lost: [] }]],
    ["{a: [p, q, p]}", "{a: [q, p]}", [{ key: "a", kind: "entries", gained: [], lost: ["p"] }]],
    ["{a: [{h: u, p: 1}]}", "{a: [{h: v, p: 1}]}", [{ key: "a:0:h", kind: "changed", before: "u", after: "v" }]],
    ["{a: [1]}", "{a: [1.0]}", [{ key: "a", kind: "entries", gained: [1], lost: [1] }]],
    ["{a: [0, 1, 2]}", "{a: [0, 2, 1]}", [{ key: "a", kind: "reordered", before: [1, 2], after: [2, 1] }]],
    [
      "{a: [0, {name: u, shell: sh}]}",
      "{a: [0, {name: u, shell: zsh}]}",
      [{ key: "a:1:shell", kind: "changed", before: "sh", after: "zsh" }],
    ],
    [
      "{a: [{name: u}]}",
      "{a: [{name: v}]}",
      [{ key: "a", kind: "entries", gained: [{ name: "v" }], lost: [{ name: "u" }] }],
    ],
  ])("from %s to %s", (before, after, expected) => {
    expect(edits(before, after)).toEqual(expected);
  });

  test("a map that a reference shares changes under each of its keys", () => {
    const keys = edits("{a: {x: 1}, b: '${a}'}", "{a: {x: 2}, b: '${a}'}").map(({ key }) => key);
    expect(keys).toEqual(["a:x", "b:x"]);
  });

  test("there is a change exactly when the values differ", () => {
    const small = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(0, 1, null),
        fc.array(tie("value"), { maxLength: 4 }),
        fc.array(fc.tuple(fc.constantFrom("a", "b"), tie("value")), { maxLength: 2 }).map((pairs) => new Map(pairs)),
      ),
    })).value;
    const shuffled = fc
      .array(fc.oneof(small, anyValue))
      .chain((list) => fc.tuple(fc.constant(list), fc.shuffledSubarray(list, { minLength: list.length })));
    const comparer = new Comparer();
    const law = ([before, after]) =>
      (comparer.changesIn("pillars", before, after).length === 0) === equal(before, after);
    fc.assert(fc.property(fc.oneof(fc.tuple(small, small), shuffled), law), seeded(2000));
  });

  test("nodes that gain the same entry are one group, whatever else their lists hold", () => {
    const own = { "nodes/two.yml": "classes: [a]\npillars: {ntp: {servers: [own]}}\n" };
    const trees = ["[a]", "[a, b]"].map((list) => makeTree(fleet(`{ntp: {servers: ${list}}}`, own)));
    expect(run(tempFolder(), ["diff", ...trees]).stdout).toContain(
      "ntp:servers gains one entry on 2 nodes: one, two\n  + b\n",
    );
  });

  test.each([
    ["saltclass", "states"],
    ["reclass", "applications"],
  ])("states, classes and the environment count in %s", (dialect, states) => {
    const files = { "pillarclass.yml": `dialect: ${dialect}`, "classes/a.yml": `${states}: [s]`, "nodes/n1.yml": "" };
    const after = makeTree({ ...files, "nodes/n1.yml": "classes: [a]\nenvironment: dev" });
    expect(diff([makeTree(files), after]).changes.filter(({ section }) => section !== "pillars")).toMatchObject([
      { section: "environment", before: "base", after: "dev" },
      { section: "classes", gained: ["a"] },
      { section: "states", gained: ["s"] },
    ]);
  });
});

describe("nodes", () => {
  const node = (files) => Object.fromEntries(Object.entries(files).map(([id, text]) => [`nodes/${id}.yml`, text]));

  test("each has one fate", () => {
    const before = node({ same: "", gone: "", breaks: "", mends: "[", stays: "[", edit: "" });
    const after = node({ same: "", fresh: "", born: "[", breaks: "[", mends: "", stays: "[", edit: "states: [s]" });
    const found = diff([makeTree(before), makeTree(after)]);
    expect(found.nodes).toEqual({
      changed: ["edit"],
      added: ["fresh"],
      removed: ["gone"],
      broken: ["born", "breaks"],
      mended: ["mends"],
      notCompared: [],
    });
    expect(found.unchanged).toBe(2);
    expect(found.findings.flatMap(({ nodes }) => nodes)).toEqual(["born", "breaks"]);
  });

  test("one that loses its file but matches a pattern is changed, not removed", () => {
    const files = { "pillarclass.yml": "node_patterns: {'*': [a]}", "classes/a.yml": "" };
    const found = diff([makeTree({ ...files, ...node({ web: "states: [s]" }) }), makeTree(files)]);
    expect(found.nodes).toMatchObject({ changed: ["web"], removed: [] });
    expect(found.caveats).toEqual([expect.stringContaining("node_patterns")]);
  });

  test("two trees whose settings lead to the same classes are said to", () => {
    const shared = makeTree(fleet("{}"));
    const trees = ["{x: 1}", "{x: 2}"].map((pillars) =>
      makeTree(fleet(pillars, { "pillarclass.yml": `classes_dir: ${shared}/classes` })),
    );
    expect(diff(trees).caveats).toEqual([expect.stringContaining("both sides read the same folder")]);
  });

  test("only new warnings are shown, though the old ones move", () => {
    const trees = ["classes: [old]", "\nclasses: [old, new]"].map((web) =>
      makeTree({ ...node({ web }), "pillarclass.yml": "rules: {class-not-found: warning}" }),
    );
    expect(diff(trees).findings.map(({ message }) => message)).toEqual(['there is no class "new"']);
  });

  test.each([
    ["", "", 0, 0],
    ["", "states: [s]", 0, 1],
    ["", "[", 1, 1],
    ["[", "[", 0, 0],
  ])("from %j to %j the exit status is %i, and %i with --exit-code", (before, after, plain, asked) => {
    const trees = [before, after].map((web) => makeTree(node({ web })));
    const statuses = [[], ["--exit-code"]].map((flags) => run(tempFolder(), ["diff", ...trees, ...flags]).status);
    expect(statuses).toEqual([plain, asked]);
  });
});

describe("secrets", () => {
  test.each([
    "{password: S}",
    "{db: {rootPassword: S}}",
    "{secrets: {a: {b: [S]}}}",
    "{API_KEY: S}",
    "{smtppass: S}",
    "{consul: {encrypt: S}}",
    "{private-config: {a: S}}",
    "{users: [{token: S}]}",
    "{env: [{name: DB_PASSWORD, value: S}]}",
    "{env: [DB_PASSWORD=S]}",
    "{url: 'pg://app:S@db'}",
    "{token: S, copy: '${token}', text: 'x${token}y', list: [{a: '${token}'}]}",
    "{plain: S, password: '${plain}'}",
  ])("%s is hidden when it is added, changed or removed", (shape) => {
    const [first, second] = ["hunter2", "swordfish"].map((secret) => shape.replace(/\bS\b/, secret));
    for (const [before, after] of [
      ["{}", first],
      [first, second],
      [first, "{}"],
    ]) {
      const trees = twoTrees(before, after);
      const { changes } = diff(trees);
      expect(changes.length).toBeGreaterThan(0);
      expect(JSON.stringify(changes)).not.toMatch(/hunter2|swordfish/);
      expect(changes.every(({ hidden }) => hidden)).toBe(true);
      expect(JSON.stringify(diff(trees, { hide: "none" }))).toContain("hunter2");
    }
  });

  test("a short or numeric secret that a reference copied is hidden", () => {
    const after = "{pin: 123, pw: ab, a: 'x ${pin}', b: '${pw}', c: table}";
    expect(edits("{}", after).map(({ after }) => after)).toEqual([
      "(hidden)",
      "(hidden)",
      "table",
      "(hidden)",
      "(hidden)",
    ]);
  });

  test("one that a template took from the host's pillar is hidden", () => {
    const found = edits("{}", "\n  a: x{{ pillar.token }}", { pillar: { token: "hunter2" } });
    expect(found).toEqual([{ key: "a", kind: "added", after: "(hidden)" }]);
  });

  test("what is about a secret, and what lies beside one, is shown", () => {
    const shown = {
      PasswordAuthentication: false,
      token_ttl: 60,
      public_key: "abc",
      keyboard: "us",
      private_ip: "x",
      bypass: "x",
    };
    const after = JSON.stringify({ a: { ...shown, password: "hunter2" } });
    expect(edits("{}", after)[0].after).toEqual({ ...shown, password: "(hidden)" });
  });

  test("hidden changes are one group, so that it does not show who shares a password", () => {
    const { changes } = diff(twoTrees("{password: a}", "\n  password: {{ minion_id }}"));
    expect(changes.map(({ nodes }) => nodes)).toEqual([["one", "two"]]);
  });

  test.each(["text", "json", "markdown"])(
    "%s quotes no value with --hide all, and no broken line by default",
    (format) => {
      const print = (trees, ...flags) => run(tempFolder(), ["diff", ...trees, "-o", format, ...flags]).stdout;
      expect(print(twoTrees("{a: [], port: 1}", "{a: [hunter2], port: {hunter2: 1}}"), "--hide", "all")).toMatch(
        /^(?!.*hunter2).*port/s,
      );
      const broken = twoTrees("{}", "\n  password: hunter2: x");
      expect(print(broken)).toMatch(/^(?!.*hunter2).*yaml-syntax/s);
      expect(print(broken, "--hide", "none")).toContain("hunter2");
    },
  );
});

describe("formats", () => {
  const print = (trees, ...flags) => run(tempFolder(), ["diff", ...trees, ...flags]).stdout;

  test("a change of type shows in text and in JSON", () => {
    const trees = twoTrees("{a: 1, b: 1}", "{a: 1.0, b: '1'}");
    expect(print(trees)).toMatch(/- 1\n {2}\+ 1\.0\n.*- 1\n {2}\+ '1'\n/s);
    expect(print(trees, "-o", "json")).toMatch(/"before": 1,\s+"after": 1\.0,/);
  });

  test("long text shows only the lines that change", () => {
    expect(print(twoTrees('{a: "x\\nold\\nz"}', '{a: "x\\nnew\\nz"}'))).toContain("one, two\n  - old\n  + new\n\n");
  });

  test("a new order shows only the entries that moved", () => {
    expect(print(twoTrees("{a: [0, 1, 2, 3, 4, 5]}", "{a: [0, 2, 3, 4, 5, 1]}"))).toContain(
      "a changes its order on 2 nodes: one, two\n  - 1\n    2\n    ...\n    5\n  + 1\n",
    );
  });

  test("a key that changes differently on each node does not fill the page", () => {
    const nodes = Object.fromEntries(Array.from({ length: 18 }, (_, index) => [`nodes/n${index}.yml`, "classes: [a]"]));
    const text = print(["{a: 1}", "\n  a: {{ minion_id }}"].map((pillars) => makeTree(fleet(pillars, nodes))));
    expect(text.match(/^a changes on 1 node/gm)).toHaveLength(4);
    expect(text).toContain("a changes in 16 more ways on 16 nodes");
  });

  test("keys and values cannot steer a terminal, or leave their code in Markdown", () => {
    const trees = twoTrees("{}", '{"`<b>\\e[2J\\n# @team": "x\\n```\\n@team", b: "\\e[2J"}');
    expect(print(trees)).not.toContain("\x1b");
    expect(print(trees, "-o", "markdown")).toContain(
      "- `` `<b>\\u001b[2J\\n# @team `` is added on 2 nodes: `one`, `two`\n\n  ````diff\n",
    );
  });

  test("Markdown fits a comment, and says what it left out", () => {
    const many = Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`k${index}`, index]));
    const markdown = print(twoTrees("{}", JSON.stringify(many)), "-o", "markdown");
    expect(markdown.length).toBeLessThan(65536);
    expect(markdown).toMatch(/Left out for length: \d+ items/);
  });
});
