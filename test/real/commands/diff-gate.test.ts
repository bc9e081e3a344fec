import { rmSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { toJson } from "../../../src/base/values/json.js";
import { recordValue } from "../../../src/base/values/record.js";
import { openTree } from "../../../src/index.js";
import { diffSides } from "../../../src/reports/diff/diff.js";
import { seeded } from "../../support/seeded.js";
import { makeTree, plainTree, run, tempFolder, writeFiles } from "../../support/trees.js";
import { commit, repository, workspacesOf } from "./support.js";

const CALL = "{{ salt['mine.get']('*', 'address') | length }}";
const UNKNOWN_IF = "{% if salt['mine.get']('*', 'address') %}";

/** `edits` has null for a file to delete. */
function trees(files, edits, make = makeTree) {
  const after = Object.entries({ ...files, ...edits }).filter(([, text]) => text !== null);
  return [make(files), make(Object.fromEntries(after))];
}

function diff(files, edits, options = {}, make = makeTree) {
  const [before, after] = trees(files, edits, make);
  return openTree(after).diff(before, undefined, options);
}

function fates(...args) {
  return Object.fromEntries(Object.entries(diff(...args).nodes).filter(([, ids]) => ids.length > 0));
}

/** `onNode` is told of each walk of a node, on either side. */
function diffRoots(roots, options, onNode) {
  const workspaces = workspacesOf(roots, onNode);
  const sides = workspaces.map(({ files }) => ({ name: "side", files }));
  return diffSides(workspaces[1], sides, { hide: "none", ...options });
}

const keysOf = ({ changes }) => changes.map(({ section, path }) => path.join(":") || section);

test("an edit that only unknown grains could bring in is pointed out", () => {
  const files = { "top.sls": "base: {'*': [a], 'G@os:Debian': [b]}", "a.sls": "a: 1", "b.sls": "b: 1" };
  const caveats = (edits, options) => diff(files, edits, { ids: ["n"], ...options }, plainTree).caveats;
  expect(caveats({ "b.sls": "b: 2" })).toEqual([expect.stringMatching(/edit to b.sls.*--grains-by-node/)]);
  expect(caveats({ "a.sls": "a: 2" })).toEqual([]);
  expect(caveats({ "b.sls": "b: 2" }, { grains: { os: "Suse" } })).toEqual([]);
});

describe("a node that cannot be resolved in full", () => {
  const files = {
    "pillarclass.yml": "answers: answers.yml",
    "answers.yml": "test.ping: [{returns: true}]",
    "classes/a.yml": "{% import 'map.jinja' as map %}\nclasses: [!optional extra.*]\npillars: {port: {{ map.port }} }",
    "classes/other.yml": "pillars: {x: 1}",
    "map.jinja": "{% set port = 80 %}",
    "nodes/n.yml": `classes: [a]\npillars: {peers: ${CALL} }`,
  };

  test.each([
    ["its own file", { "nodes/n.yml": `${files["nodes/n.yml"]}\n# a comment` }],
    ["a class", { "classes/a.yml": "pillars: {port: 80}" }],
    ["an import", { "map.jinja": "{% set port = 81 %}" }],
    ["what a glob finds", { "classes/extra/new.yml": "" }],
    ["the settings", { "pillarclass.yml": "answers: answers.yml\nlists: replace" }],
    ["the answers", { "answers.yml": "{}" }],
  ])("is not compared after an edit to %s", (_, edits) => {
    expect(fates(files, edits)).toEqual({ notCompared: ["n"] });
  });

  test("is unchanged by an edit that it cannot read", () => {
    const edits = { "classes/other.yml": "pillars: {x: 2}", "classes/new.yml": "", "nodes/m.yml": "" };
    expect(fates(files, edits)).toEqual({ added: ["m"] });
  });

  test("fails the run, with the call's line and what is known to change", () => {
    const { status, stdout } = run(tempFolder(), ["diff", ...trees(files, { "map.jinja": "{% set port = 81 %}" })]);
    expect(status).toBe(1);
    expect(stdout).toMatch(/port changes on 1 node.*1 node not compared: n\n.*mine\.get.*nodes\/n\.yml:2/s);
  });

  test("is compared once the call has an answer", () => {
    const answered = { ...files, "answers.yml": "mine.get: [{returns: {}}]" };
    expect(fates(answered, { "map.jinja": "{% set port = 81 %}" })).toEqual({ changed: ["n"] });
  });

  test.each([
    ["a class", `classes:\n${UNKNOWN_IF}\n- maybe\n{% endif %}`],
    ["an include", `${UNKNOWN_IF}{% include 'classes/deep.yml' %}{% endif %}`],
    ["a name", "classes: [\"de{{ salt['cmd.run']('x') }}\"]"],
  ])("may read %s that depends on the call", (_, node) => {
    const tree = { "classes/maybe.yml": "classes: [deep]", "classes/deep.yml": "", "nodes/n.yml": node };
    expect(fates(tree, { "classes/deep.yml": "pillars: {x: 1}" })).toEqual({ notCompared: ["n"] });
    expect(fates(tree, {})).toEqual({});
  });

  test("a broken one is not compared where a file of its changed", () => {
    const broken = { "classes/a.yml": "", "classes/bad.yml": "[", "nodes/n.yml": "classes: [a, bad]" };
    expect(fates(broken, { "classes/a.yml": "pillars: {x: 1}" })).toEqual({ notCompared: ["n"] });
    expect(fates(broken, { "classes/b.yml": "" })).toEqual({});
  });

  test("a new one, and one that starts to call Salt, do not pass", () => {
    const calling = `pillars: {peers: ${CALL} }`;
    const found = diff({ "nodes/a.yml": "" }, { "nodes/a.yml": calling, "nodes/b.yml": calling });
    expect(found).toMatchObject({ nodes: { notCompared: ["a", "b"] }, changes: [] });
  });
});

describe("queries", () => {
  const files = {
    "nodes/web.yml": "exports: {address: 192.0.2.1}",
    "nodes/lb1.yml": "pillars:\n  backends: $[ exports:address ]",
    "nodes/lb2.yml": "pillars:\n  backends: $[ exports:address ]",
  };

  test("every node that asks changes with an export", () => {
    const { changes } = diff(files, { "nodes/web.yml": "exports: {address: 192.0.2.2}" });
    expect(changes).toMatchObject([{ path: ["backends", "web"], after: "192.0.2.2", nodes: ["lb1", "lb2"] }]);
    expect(fates(files, { "nodes/web.yml": null })).toEqual({ changed: ["lb1", "lb2"], removed: ["web"] });
  });

  test("and is not compared where that export is unknown", () => {
    const [before, after] = ["1", "2"].map((last) => `exports: {address: "${CALL}.${last}" }`);
    const found = fates({ ...files, "nodes/web.yml": before }, { "nodes/web.yml": after });
    expect(found).toEqual({ notCompared: ["lb1", "lb2", "web"] });
  });
});

describe("--ignore", () => {
  const node = (pillars) => ({ "nodes/n.yml": `pillars: ${pillars}` });

  test.each([
    ["{a: {b: 1, c: 1}}", "{a: {b: 2, c: 2}}", ["a:b"], ["a:c"]],
    ["{a: {x: {v: 1}, y: {v: 1}}}", "{a: {x: {v: 2}, y: {v: 2}}}", ["a:*:v"], []],
    ["{u: [{name: a, uid: 1}]}", "{u: [{name: a, uid: 2}]}", ["u:*:uid"], []],
    ["{}", "{a: {b: {c: 1}}}", ["a:b:c"], []],
    ["{}", "{a: {b: 1, c: 1}}", ["a:b"], ["a"]],
    ["{a: 1}", "{a: {b: 1}}", ["a:b"], ["a"]],
    ["{ab: 1}", "{ab: 2}", ["a"], ["ab"]],
    ["{classes: 1}", "{classes: 2}", ["classes"], ["classes"]],
    ["{classes: 1}", "{classes: 2}", ["pillars:classes"], []],
  ])("from %s to %s, less %j", (before, after, ignore, left) => {
    expect(keysOf(diff(node(before), node(after), { ignore }))).toEqual(left);
  });

  test("a renamed class passes --exit-code", () => {
    const files = {
      "classes/a.yml": "pillars: {x: 1}",
      "classes/b.yml": "pillars: {x: 1}",
      "nodes/n.yml": "classes: [a]",
    };
    const sides = trees(files, { "nodes/n.yml": "classes: [b]" });
    const status = (...flags) => run(tempFolder(), ["diff", ...sides, "--exit-code", ...flags]).status;
    expect([status(), status("--ignore", "classes", "--ignore", "x")]).toEqual([1, 0]);
  });
});

test("ids bring in the minions that only a pattern matches", () => {
  const files = { "pillarclass.yml": "node_patterns: {'web*': [web]}", "classes/web.yml": "" };
  const found = diff(files, { "classes/web.yml": "pillars: {x: 1}" }, { ids: ["web1", "stray"] });
  expect(found).toMatchObject({ nodes: { changed: ["web1"], removed: [] }, caveats: [] });
  expect(found.findings).toMatchObject([{ code: "node-not-found", nodes: ["stray"] }]);
});

test("--rev names the new side", () => {
  const root = repository({ "classes/a.yml": "", "nodes/n.yml": "pillars: {x: 1}" });
  commit(root, { "nodes/n.yml": "pillars: {x: 2}" });
  writeFiles(root, { "nodes/n.yml": "pillars: {x: 3}" });
  expect(run(root, ["diff", "HEAD~1", "--rev", "HEAD"]).stdout).toMatch(/- 1\n {2}\+ 2\n.*From HEAD~1 to HEAD/s);
});

test("a side that changes under the comparison is read again", () => {
  const files = { "nodes/a.yml": "pillars: {x: 1}", "nodes/b.yml": "pillars: {x: 1}" };
  const [before, after] = trees(files, {});
  let isDeployed = false;
  const progress = (done) => {
    if (done !== 1 || isDeployed) return;
    writeFiles(after, { "nodes/a.yml": "pillars: {x: 22}", "nodes/b.yml": "pillars: {x: 22}" });
    isDeployed = true;
  };
  expect(diffRoots([before, after], { progress }).nodes.changed).toEqual(["a", "b"]);
});

describe("a plain pillar", () => {
  const files = { "top.sls": "base:\n  'web*': [web]\n  db1: [db]", "web.sls": "port: 80", "db.sls": "port: 5432" };
  const ids = ["web1", "db1"];

  test("its SLS files count as classes", () => {
    const edits = { "web.sls": "include: [more]\nport: 81", "more.sls": "a: 1" };
    const found = diff(files, edits, { ids }, plainTree);
    expect([found.nodes.changed, keysOf(found)]).toEqual([["web1"], ["classes", "a", "port"]]);
  });

  test("with no ids it fails, as nothing would be compared", () => {
    expect(() => diff(files, {}, {}, plainTree)).toThrow(/which minions/);
  });

  test("a file behind an unknown condition is not passed", () => {
    const top = { ...files, "top.sls": `base:\n  web1:\n  - web\n${UNKNOWN_IF}\n  - db\n{% endif %}` };
    expect(fates(top, { "db.sls": "port: 1" }, { ids: ["web1"] }, plainTree)).toEqual({ notCompared: ["web1"] });
  });

  test("beside a class tree, it counts with --merged", () => {
    const site = {
      "pillarclass.yml": "host_pillar: pillar",
      "pillar/top.sls": "base: {'*': [common]}",
      "pillar/common.sls": "a: 1\nb: 1",
      "nodes/n.yml": "pillars: {b: 0}",
    };
    const edits = { "pillar/common.sls": "a: 2\nb: 2" };
    expect([false, true].map((merged) => keysOf(diff(site, edits, { merged })))).toEqual([[], ["a"]]);
    expect(diff(site, edits).caveats).toEqual([expect.stringContaining("--merged")]);
  });
});

describe("under --merged, a minion that moves between Salt's own pillar and a node", () => {
  const plain = {
    "pillarclass.yml": "host_pillar: pillar",
    "pillar/top.sls": "base: {'m*': [app]}",
    "pillar/app.sls": "port: 80",
  };
  const moved = { ...plain, "pillar/top.sls": "base: {m2: [app]}", "nodes/m1.yml": "pillars: {port: 9999}" };
  const compare = (before, after, options) =>
    openTree(makeTree(after)).diff(makeTree(before), undefined, { merged: true, ...options });

  test.each([[["m1", "m2"]], [undefined]])("is compared, with the ids %j", (ids) => {
    expect(compare(plain, moved, { ids })).toMatchObject({
      nodes: { changed: ["m1"], added: [] },
      changes: [{ before: 80, after: 9999 }],
    });
    expect(compare(moved, plain, { ids })).toMatchObject({
      nodes: { changed: ["m1"], removed: [] },
      changes: [{ before: 9999, after: 80 }],
    });
  });

  test("is unchanged if it gets the same, and so is told from one that is new", () => {
    const same = { ...moved, "nodes/m1.yml": "pillars: {port: 80}", "nodes/fresh.yml": "" };
    expect(compare(plain, same)).toMatchObject({ nodes: { changed: [], added: ["fresh"] }, unchanged: 1 });
  });

  test("and one that has no node on either side is compared too", () => {
    expect(compare(plain, { ...plain, "pillar/app.sls": "port: 81" }, { ids: ["m2"] }).nodes.changed).toEqual(["m2"]);
  });
});

test("a revision of a plain pillar with no settings takes the working tree's, and the report says so", () => {
  const root = repository({ "top.sls": "base: {'*': [a, b]}", "a.sls": "admins: [ann]", "b.sls": "admins: [bob]" });
  commit(root, { "a.sls": "admins: [ann, eve]" });
  writeFiles(root, { "pillarclass.yml": "pillar_merge_lists: true" });
  expect(openTree(root).diff("HEAD~1", "HEAD", { ids: ["m"] })).toMatchObject({
    changes: [{ gained: ["eve"] }],
    caveats: [expect.stringContaining("the working tree's")],
  });
});

describe("skipping the nodes that an edit cannot reach", () => {
  /** Each file's possible texts. null is no file. */
  const CHOICES = {
    "pillarclass.yml": [
      "answers: answers.yml\nhost_pillar: pillar\nuse_host_pillar: true\nclasses_dir: [own, classes]\nfile_roots: {base: [salt]}",
      "answers: answers.yml\nhost_pillar: pillar\nlists: replace\nnode_patterns: {'*': [base]}\nfile_roots: {base: [salt]}",
    ],
    "answers.yml": ["test.echo: [{returns: 1}]", "test.echo: [{returns: 2}]", "{}"],
    "map.jinja": ["{% set port = 1 %}", "{% set port = 2 %}", null],
    "optional.yml": [null, "states: [optional]"],
    "pillar/top.sls": ["base: {host: [one]}", "base: {host: [one, 'more.*']}"],
    "pillar/one.sls": ["outer: 1", "outer: 2"],
    "pillar/more/two.sls": [null, "outer: 3"],
    "own/keep.yml": [""],
    "own/base.yml": [null, "pillars: {list: [own]}"],
    "classes/base.yml": ["pillars: {list: [a]}", "pillars: {list: [b]}", "[", null],
    "classes/base/init.yml": [null, "pillars: {list: [init]}"],
    "classes/extra/one.yml": [null, "pillars: {one: 1}"],
    "classes/extra/two/init.yml": [null, "pillars: {two: 2}"],
    "classes/schema.yml": ["", "schema: {required: [nothing]}"],
    "classes/importer.yml": ["{% import 'map.jinja' as map %}\npillars: {port: {{ map.port }} }"],
    "nodes/plain.yml": ["classes: [base, schema]\npillars: {list: [n]}", "classes: [base]", null],
    "nodes/sub/plain.yml": [null, ""],
    "nodes/globber.yml": ["classes: [!optional extra.*]"],
    "nodes/importer1.yml": ["classes: [importer]"],
    "nodes/importer2.yml": ["classes: [importer]"],
    "nodes/includer.yml": ["{% include 'optional.yml' ignore missing %}"],
    "nodes/caller.yml": ["pillars: {said: {{ salt['test.echo']('x') }} }"],
    "nodes/host.yml": ["pillars: {copy: '${outer}'}"],
    "nodes/asker1.yml": ["pillars:\n  all: $[ +IgnoreErrors exports:x ]"],
    "nodes/asker2.yml": ["pillars:\n  all: $[ +IgnoreErrors exports:x ]"],
    "nodes/server.yml": ["states: [app]\npillars: {port: 1}", "states: [app]\npillars: {port: 2}"],
    "salt/optional.sls": ["one: test.nop", "two: test.nop"],
    "salt/app.sls": [
      "/etc/app: {file.managed: [source: salt://app.conf, template: jinja]}\n/etc/app.d: {file.recurse: [source: salt://d]}",
    ],
    "salt/app.conf": ["{{ pillar.port }}\n", "port {{ pillar.port }}\n", "{{ pillar.prot }}\n"],
    "salt/d/keep": [""],
    "salt/d/.dot": ["a\n", "a\r\n", null],
    "nodes/exporter.yml": ["exports: {x: 1}", "exports: {x: 2}", null],
  };
  const paths = Object.keys(CHOICES).filter((path) => CHOICES[path].length > 1);
  const choice = fc
    .constantFrom(...paths)
    .chain((path) => fc.constantFrom(...CHOICES[path]).map((text) => [path, text]));
  const usual = Object.entries(CHOICES).map(([path, [text]]) => [path, text]);
  const treeOf = (entries) => {
    const files = Object.entries(Object.fromEntries(entries)).filter(([, text]) => text !== null);
    return makeTree(Object.fromEntries(files));
  };

  const compare = (roots, exhaustive) => toJson(recordValue(diffRoots(roots, { exhaustive })));

  /** What `resolve` and `highstate` give each node, by ways that share nothing with `diff`. */
  function inventoryOf(root) {
    const tree = openTree(root);
    const outcomeOf = (id) => {
      try {
        const { environment, classes, states, pillars } = tree.resolve(id);
        const files = states.includes("app")
          ? ["/etc/app", "/etc/app.d/.dot"].map((file) => textOf(tree, id, file))
          : [];
        return { environment, classes, states, pillars, files, low: tree.highstate(id, { low: true }) };
      } catch (error) {
        if (error.diagnostics === undefined) throw error;
        return undefined;
      }
    };
    return new Map(tree.nodes().map((id) => [id, outcomeOf(id)]));
  }

  function textOf(tree, id, file) {
    try {
      return tree.highstate(id, { file });
    } catch (error) {
      if (error.diagnostics?.[0].code !== "file-not-found") throw error;
    }
  }

  function expectFatesOfInventories(roots) {
    const [before, after] = roots.map(inventoryOf);
    const { nodes } = diffRoots(roots, {});
    for (const id of new Set([...before.keys(), ...after.keys()])) {
      const fate = Object.keys(nodes).find((name) => nodes[name].includes(id));
      const [old, now] = [before.get(id), after.get(id)];
      if (!after.has(id)) expect(fate, id).toBe("removed");
      else if (old && now) expect(fate, id).toBe(isDeepStrictEqual(old, now) ? undefined : "changed");
      else if (old || now || !before.has(id)) expect(fate, id).toBeDefined();
    }
  }

  test("gives the same report as comparing them all, and the fates that two whole inventories give", () => {
    const edits = fc.array(choice, { minLength: 1, maxLength: 2 });
    const law = (start, edit) => {
      const roots = [treeOf([...usual, ...start]), treeOf([...usual, ...start, ...edit])];
      expect(compare(roots, false)).toBe(compare(roots, true));
      expectFatesOfInventories(roots);
      for (const root of roots) rmSync(root, { recursive: true });
    };
    fc.assert(fc.property(fc.array(choice, { maxLength: 3 }), edits, law), seeded(80));
  }, 120_000);

  test("walks them on one side only, and resolves them on neither", () => {
    const files = { "classes/a.yml": "", "nodes/near.yml": "classes: [a]", "nodes/far.yml": "" };
    const walked = [];
    diffRoots(trees(files, { "classes/a.yml": "states: [s]", "nodes/new.yml": "" }), {}, (id) => walked.push(id));
    expect(walked.filter((id) => id === "far")).toHaveLength(1);
  });
});
