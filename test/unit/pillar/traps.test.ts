import { expect, test } from "vitest";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { plainTree } from "../../support/trees.js";
import { diagnosticsFor, top } from "./support.js";

const lines = ({ code, positions }) => [code, ...positions.map(({ file, line }) => `${file}:${line}`)].join(" ");

function checked(files) {
  const request = openWorkspace({ root: plainTree(files) }).request({ forReport: true, keepsNotes: true });
  const { diagnostics, resolution } = request.attempt("n");
  const review = request.tree.startReview();
  review.add(resolution.hierarchy);
  return [...diagnostics, ...review.finish()].filter(({ code }) => !code.startsWith("unused-")).map(lines);
}

const withFile = (text) => ({ "top.sls": top("site", "a"), "site.sls": "x: 1\napp: {tier: live}\n", "a.sls": text });

test.each([
  ["v: {{ salt['pillar.get']('app:tier', 'test') }}", ["pillar-not-visible a.sls:1 site.sls:2"]],
  ["v: {{ pillar.get('x', 0) }}", ["pillar-not-visible a.sls:1 site.sls:1"]],
  ["{% if 'x' in pillar %}v: 1{% endif %}", ["pillar-not-visible a.sls:1 site.sls:1"]],
  ["x: {{ pillar.get('x', 2) }}", ["pillar-not-visible a.sls:1 site.sls:1"]],
  ["own: {{ pillar.get('own', 2) }}", []],
  ["v: {{ pillar.get('nobody', 2) }}", []],
  ["app: {own: {{ salt['pillar.get']('app:own', 2) }} }", []],
  ["v: {{ salt['pillar.get']('app:nobody', 2) }}", []],
  ["# Logins\n\n#!yaml|gpg\nv: 1", ["renderer-line a.sls:3 a.sls:1"]],
  ["\n#!jinja | yaml | gpg\nv: 1", ["renderer-line a.sls:2 a.sls:1"]],
  [" #!yaml|gpg\nv: 1", ["renderer-line a.sls:1"]],
  ["# vim: ft=yaml\n#!jinja|yaml\nv: 1", []],
  ["#!yaml|gpg\nv: |\n  #!py\n  #!/bin/sh", []],
  ["v: 2.10\nw:\n  - 007\n  - 22:22\n1.50: y", [1, 3, 4, 5].map((line) => `number-text a.sls:${line}`)],
  ["v: [1.0, 2.1, 10, 0, 0.5, 0x10, 1_000, '2.10', 2.10.0]", []],
])("check of %j gives %j", (text, expected) => {
  expect(checked(withFile(text))).toEqual(expected);
  expect(diagnosticsFor(withFile(text))).toEqual([]);
});

test("a read that fails names the file that sets the key, and advises no default", () => {
  const [error, ...others] = diagnosticsFor(withFile("v: {{ pillar['app'].tier }}\n"));
  expect([lines(error), others]).toEqual(["template a.sls:1 site.sls:2", []]);
  expect(error.help).toContain("import_yaml");
  expect(diagnosticsFor(withFile("v: {{ pillar['nobody'] }}\n")).map(lines)).toEqual(["template a.sls:1"]);
});

test.each([
  ["I@app:tier:live", ["pillar-not-visible top.sls:3 site.sls:2"]],
  ["n and not I@x:1", ["pillar-not-visible top.sls:3 site.sls:1"]],
  ["I@nobody:1", []],
])("check of the target %s gives %j", (target, expected) => {
  expect(checked({ ...withFile("v: 1"), "top.sls": `base:\n  '*': [site]\n  '${target}': [a]\n` })).toEqual(expected);
});

test("a top file is hidden only if no environment reads it", () => {
  const files = { "one/top.sls": top("a"), "one/a.sls": "v: 1", "two/top.sls": "{}" };
  const under = (roots) => checked({ ...files, "pillarclass.yml": `pillar_roots: ${roots}` });
  expect(under("{base: [one, two]}")).toEqual(["hidden-top two/top.sls:1 one/top.sls:1"]);
  expect(under("{base: [one], dev: [two, one]}")).toEqual([]);
});

test("under ext_pillar_first, check warns where a top's own template reads what the classes set", () => {
  const warningsOf = (topText) => {
    const root = plainTree({
      "pillarclass.yml": "dialect: saltclass\nhost_pillar: plain\n",
      "classes/unused.yml": "",
      "nodes/n.yml": "pillars: {duty: cache}\n",
      "plain/pillarclass.yml": "ext_pillar_first: true\n",
      "plain/top.sls": topText,
      "plain/cache.sls": "seen: {{ pillar.duty }}\n",
    });
    const { node, diagnostics } = openWorkspace({ root }).request({ keepsNotes: true, merged: true }).attempt("n");
    expect(node.pillars.get("seen")).toBe("cache");
    return diagnostics.map(lines);
  };
  expect(warningsOf("base:\n  'I@duty:cache': [cache]\n")).toEqual([]);
  expect(warningsOf("base:\n  '*':\n    - {{ pillar.duty }}\n")).toEqual(["pillar-not-visible plain/top.sls:3"]);
});
