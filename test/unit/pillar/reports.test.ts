import { describe, expect, test } from "vitest";
import { pythonRepr } from "../../../src/base/values/python.js";
import type { Statement } from "../../../src/model/trace.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { plainTree } from "../../support/trees.js";
import { brief, top } from "./support.js";

const place = ({ position }: Statement<unknown>) => `${position?.file}:${position?.line}`;

/** Each key under `path`, with the line that set it and then those that it overrode. */
function originsOf(files: Record<string, string>, ...path: string[]) {
  const trace = openWorkspace({ root: plainTree(files) })
    .request({ forReport: true })
    .attempt("n")
    .resolution?.trace(path);
  const origins = trace?.origins.map(({ key, setBy, overrides }) =>
    [key, ...[setBy, ...overrides].map(place)].join(" "),
  );
  const dropped = trace?.dropped.map(({ entry, because }) => `${place(entry)} repeats ${place(because)}`);
  return [...(origins ?? []), ...(dropped ?? [])];
}

/** What `check` finds, over the minions and then in the rest of the tree. */
function findingsOf(files: Record<string, string>, ids: string[]) {
  const request = openWorkspace({ root: plainTree(files) }).request({ forReport: true, keepsNotes: true });
  const review = request.tree.startReview?.();
  const found = ids.flatMap((id) => {
    const { diagnostics, resolution } = request.attempt(id);
    if (resolution?.hierarchy) review?.add(resolution.hierarchy);
    return diagnostics;
  });
  return [...found, ...(review?.finish() ?? [])].map(brief);
}

describe("where a value came from", () => {
  test("through includes, templates and JSON, with no line overriding itself", () => {
    const files = {
      "top.sls": top("a", "b"),
      "a.sls": '#!json\n{"m": {\n"v": 1,\n"w": 1}}',
      "b.sls": "{% set v = 3 %}\ninclude: [c]\nm:\n  v: {{ v }}\n",
      "c.sls": "m: {v: 2}\n",
    };
    expect(originsOf(files)).toEqual(["m:v b.sls:4 c.sls:1 a.sls:3", "m:w a.sls:4"]);
  });

  test("under an include's key, and over a value of another type", () => {
    const files = {
      "top.sls": top("a", "b"),
      "a.sls": "k: 1\n",
      "b.sls": "include:\n  - c:\n      key: k\n",
      "c.sls": "v: 1\n",
    };
    expect(originsOf(files, "k", "v")).toEqual(["k:v c.sls:1", "k b.sls:3 a.sls:1"]);
  });

  test("through an alias that a later file changed", () => {
    const files = { "top.sls": top("a", "b"), "a.sls": "x: &x {v: 1}\ny: *x\n", "b.sls": "x: {v: 2}\n" };
    expect(originsOf(files, "y")).toEqual(["y:v b.sls:1 a.sls:1"]);
  });

  test("under the overwrite strategy", () => {
    const files = { "top.sls": top("a", "b"), "a.sls": "m: {x: 1}\n", "b.sls": "m:\n  y: 2\n" };
    const settings = { "pillarclass.yml": "pillar_source_merging_strategy: overwrite" };
    expect(originsOf({ ...files, ...settings })).toEqual(["m b.sls:1 a.sls:1", "m:y b.sls:2"]);
  });

  test("in a joined list", () => {
    const files = { "top.sls": top("a", "b"), "a.sls": "l: [x]\n", "b.sls": "l:\n  - x\n  - y\n" };
    const settings = { "pillarclass.yml": "pillar_merge_lists: true" };
    expect(originsOf({ ...files, ...settings })).toEqual(["l:0 a.sls:1", "l:1 b.sls:3", "b.sls:2 repeats a.sls:1"]);
  });
});

test("a report goes on past a Salt call with no answer, and a real request does not", () => {
  const files = {
    "top.sls": top("a", "b"),
    "a.sls": "v: {{ salt['mine.get']() }}\nw: 1\n",
    "b.sls": "{{ salt['x.y']() }}\n",
  };
  const workspace = openWorkspace({ root: plainTree(files) });
  const { node, resolution } = workspace.request({ forReport: true }).attempt("n");
  expect(node && pythonRepr(node.pillars)).toBe("{'v': (unknown), 'w': 1}");
  expect(resolution?.hierarchy?.gaps.map(brief)).toEqual([
    "error salt-function a.sls:1",
    "error salt-function b.sls:1",
  ]);
  expect(() => workspace.request().resolve("n")).toThrow(/salt-function/);
});

describe("check", () => {
  const files = {
    "top.sls": "base:\n  '*': [a, b]\n  db*: [db]\n  '{{ grains.id }}': []\n",
    "a.sls": "{% import_yaml 'data.sls' as data %}\nl: [1]\nempty: []\nsame: [1]\n",
    "b.sls": "l: [2]\nempty: [1]\nsame: [1]\n",
    "data.sls": "- not a dictionary\n",
    "db.sls": "db: 1\n",
  };

  test("notes a replaced list, and the targets and files that no minion gets", () => {
    expect(findingsOf(files, ["n"])).toEqual([
      "note list-replaced b.sls:1",
      "note unused-target top.sls:3",
      "note unused-class db.sls:1",
    ]);
    expect(findingsOf({ ...files, "b.sls": "b: 1\n" }, ["n", "db1"])).toEqual([]);
  });

  test("finds faults that no known minion meets, even with no minion at all", () => {
    const broken = {
      ...files,
      "top.sls": "base:\n  db*: [db, gone]\n",
      "db.sls": "include: [lost]\n",
      "b.sls": "{% if %}\n",
    };
    expect(findingsOf(broken, [])).toEqual([
      "error sls-not-found top.sls:2",
      "error template b.sls:1",
      "error sls-not-found db.sls:1",
    ]);
  });

  test("does not call a file unused that a broken or partly known one may include", () => {
    const partial = {
      "top.sls": top("a"),
      "a.sls": "{% if salt['x.y']() %}\ninclude: [b]\n{% endif %}\n",
      "b.sls": "",
      "c.sls": "",
    };
    expect(findingsOf(partial, ["n"])).toEqual(["note unused-class c.sls:1"]);
  });

  test("takes only the very file that a template imports for one that is no SLS", () => {
    const text = "{% if false %}{% import_yaml 'x/init.sls' as x %}{% endif %}\na: 1\n";
    const importing = { "top.sls": top("a"), "a.sls": text, "x/init.sls": "- 1\n", "y/init.sls": "y: 1\n" };
    expect(findingsOf(importing, ["n"])).toEqual(["note unused-class y/init.sls:1"]);
  });

  test("notes a target that an included top takes the place of", () => {
    const twice = { "top.sls": `${top("a")}include: [more]\n`, "more.sls": top("b"), "a.sls": "", "b.sls": "b: 1\n" };
    expect(findingsOf(twice, ["n"])).toEqual(["note replaced-target top.sls:2", "note unused-class a.sls:1"]);
  });
});
