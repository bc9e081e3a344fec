import { join } from "node:path";
import { expect, test } from "vitest";
import { makeTree, tempFolder } from "../../support/trees.js";
import { compareWithSalt } from "./oracle.js";

const TOP = "base:\n  '*': [a]\n";

/** What the generator never writes. A string is the file `a.sls`. */
const CORNERS = [
  // A YAML alias is one list in Salt, which it then changes in place.
  "a:\n  test.nop: &x [k: 1]\nb:\n  cmd.run: *x\n",
  "a: &x\n  test.nop: []\nb: *x\n",
  "z: test.nop\ny: test.nop\na:\n  test.nop: [require: &r [z]]\nb:\n  test.nop: [require: *r]\nc:\n  test.nop: [require_in: [test: a]]\n",
  // Forms of a state.
  "a:\n  test: [k: 1]\n  test.nop: [j: 2]\n",
  "a:\n  test.nop: [j: 2]\n  test: [nop, k: 1]\n",
  "a: test.nop.extra\nb:\n  test.nop.extra: []\n",
  "a:\n  test.nop:\n    - context:\n      beside: 1\n    -\n    - 5\n    - state: x\n    - fun: y\n    - name: [1]\n",
  "a:\n  __env__: other\n  __note: [x]\n  test.nop: []\n__hidden: test.nop\n",
  "a:\n  test.nop: [{}]\n",
  "a:\n  test.nop: {k: 1}\n",
  "a: {}\n",
  "a:\n",
  "a:\n  test.nop: [names: []]\nb:\n  test.nop: [names: [x, {y: [name: z, order: 3]}], order: -2]\n",
  "a:\n  test.nop: [names: [{x: {k: 1}}]]\n",
  "a:\n  test.nop: [order: true]\nb:\n  test.nop: [order: 0]\nc:\n  test.nop: [order: null]\n",
  // Requisites.
  "a:\n  test.nop: [require: [test: null]]\n",
  "'1': test.nop\na:\n  test.nop: [require: [test: 1]]\n",
  "z: test.nop\na:\n  test.nop: [require: [id: z], onfail_all: [z], onchanges_any: ['z*']]\n",
  "z: test.nop\na:\n  test.nop: [require_in: {test: z}, watch_in: z, onfail_in: null]\n",
  "z: test.nop\na:\n  test.nop: [require_in: [id: z]]\n",
  "z:\n  test.nop: [names: [x]]\na:\n  test.nop: [require_in: [test: x]]\n",
  "z:\n  test.nop: [user: x]\na:\n  test.nop: [require_in: [test: x]]\n",
  "z: test.nop\na:\n  test.nop: [require_in: [test: z, pkg: z]]\n",
  "z:\n  test.nop: [name: n]\na:\n  test.nop: [require_in: [n]]\nexclude: [id: none]\n",
  "z:\n  module.run: [watch: [a]]\ny:\n  file.absent: [watch_any: [a], require_any: [z]]\na: test.nop\n",
  { "a.sls": "include: [b]\na:\n  test.nop: [require: [sls: b]]\n", "b.sls": "{# empty #}" },
  // extend, exclude and include.
  "z:\n  test.nop: [names: [x, y]]\nextend:\n  z:\n    test: [name: w]\n    pkg.installed: []\n",
  "z: test.nop\nextend:\n  z: {}\n",
  "z: test.nop\nextend:\n  z:\n    test:\n",
  "z: test.nop\nextend:\n  z:\n    test.nop:\n",
  "z: test.nop\nextend:\n",
  "z: test.nop\nexclude: z\n",
  "z: test.nop\nexclude: [{id: z, sls: a}]\n",
  { "a.sls": "include: [b]\nz: test.nop\nexclude: [b]\n", "b.sls": "extend:\n  z:\n    test: [k: 1]\n" },
  {
    "a.sls": "include: [b/c]\n",
    "b/c.sls": "include: [.d]\nc: {test.nop: [k: '{{ sls }} {{ tpldir }}']}",
    "d.sls": "d: test.nop",
  },
  { "a/init.sls": "include: [.]\n" },
  "include: [5]\n",
  "include: ['none.*']\n",
  // The top.
  { "top.sls": "base:\n  '*':\n    - subfilter: {'n': [a]}\n", "a.sls": "a: test.nop" },
  { "top.sls": "base:\n  '*':\n    - {subfilter: {'n': a, 'm': gone}, match: glob}\n", "a.sls": "a: test.nop" },
  { "top.sls": "base:\n" },
  { "top.sls": "base: {}\ndev:\n  m: [a]\n" },
  { "top.sls": "dev:\n  n: [a]\n" },
  { "top.sls": "include: [gone]\nbase:\n  n: [a, a]\n", "a.sls": "a: test.nop" },
  // What templates see.
  "a:\n  test.nop: [k: {{ [opts.id, opts.saltenv, opts.test, salt['cp.list_master'](), salt['cp.list_states']()] | json }}]\n",
  {
    "a.sls": `{% for prefix in ['', 'd', '/d/', 'd/e', 'd/e/f', 'd//e', './d', '../salt', 'x/y'] %}
a{{ loop.index }}:
  test.nop: [k: {{ [salt['cp.list_master_dirs'](prefix=prefix), salt['cp.list_master']('base', prefix)] | json }}]
{% endfor %}`,
    "d/ee": "",
    "d/e/f": "",
    dd: "",
  },
  {
    "a.sls": "/f: {file.managed: [source: salt://f, template: jinja, mode: keep, context: {sls: a.b}]}",
    f: "{{ slspath }}",
  },
  {
    "a.sls": "/f: {file.managed: [source: salt://f, template: jinja, context: {pillar: 1}]}",
    f: "#!/bin/sh\r\n{{ pillar }}\r\n\n",
  },
];

test("corners give what Salt gives, or fail where it fails", { timeout: 300_000 }, () => {
  const folder = tempFolder();
  const sites = CORNERS.map((corner, index) => {
    const states = { "top.sls": TOP, ...(typeof corner === "string" ? { "a.sls": corner } : corner) };
    const files = Object.fromEntries(Object.entries(states).map(([path, text]) => [`salt/${path}`, text]));
    const root = makeTree(
      { ...files, "pillarclass.yml": "file_roots: {base: [salt]}", "nodes/n.yml": "" },
      join(folder, String(index)),
    );
    return { root, id: "n", grains: {} };
  });
  for (const [index, outcomes] of compareWithSalt(sites).entries()) {
    for (const { what, ours, salt } of outcomes) {
      const story = `${what} of ${JSON.stringify(CORNERS[index])}\nSalt: ${salt.error}\nours: ${ours.error}`;
      expect.soft(ours.value, story).toEqual(salt.value);
    }
  }
});
