/** With the answers withheld, `diff` never calls a node unchanged that changes with them. */

import { describe, expect, test } from "vitest";
import { openTree } from "../../../../src/index.js";
import { plainTree } from "../../../support/trees.js";

const ASK = "salt['site.ask']()";
const SAID = `{{ ${ASK} }}`;
const ifAsked = (text) => `{% if ${ASK} == 'a' %}\n${text}\n{% endif %}`;

/** The files that a template can reach in any dialect. The number in each is what an edit changes. */
const TEMPLATES = {
  "data/a.yml": "v: 1",
  "data/b.yml": "v: 1",
  "data/.a.yml": "v: 1",
  "data/a.jinja": "{% set v = 1 %}{% macro show() %}1{% endmacro %}",
  "data/a.txt": "1",
  "data/via.jinja": "{% macro show() %}{% include 'data/a.txt' %}{% endmacro %}",
  "data/asks.jinja": `{% set name = ${ASK} %}`,
};

/** Ways for an answer to choose a file. Each sets `v`, or writes it. */
const BY_TEMPLATE = {
  "an import's name": `{% import_yaml 'data/' ~ ${ASK} ~ '.yml' as d %}{% set v = d.v %}`,
  "a dot file's name": `{% import_yaml 'data/.' ~ ${ASK} ~ '.yml' as d %}{% set v = d.v %}`,
  "a module's name": `{% from 'data/' ~ ${ASK} ~ '.jinja' import v %}`,
  "an include's name": `{% set v %}{% include 'data/' ~ ${ASK} ~ '.txt' ignore missing %}{% endset %}`,
  "a list of includes": `{% set v %}{% include ['data/' ~ ${ASK} ~ '.txt', 'data/b.yml'] %}{% endset %}`,
  "a name in a variable": `{% set name = 'data/a.yml' if ${ASK} == 'a' else 'data/b.yml' %}{% import_yaml name as d %}{% set v = d.v %}`,
  "a name from a table": `{% import_yaml {'a': 'data/a.yml'}.get(${ASK}, 'data/b.yml') as d %}{% set v = d.v %}`,
  "a name that an import asks for": `{% from 'data/asks.jinja' import name %}{% import_yaml 'data/' ~ name ~ '.yml' as d %}{% set v = d.v %}`,
  "a branch with an import": `{% set v = 0 %}{% if ${ASK} == 'a' %}{% from 'data/a.jinja' import v %}{% endif %}`,
  "a loop with an include": `{% set v %}0{% for each in ${ASK} %}{% include 'data/a.txt' %}{% endfor %}{% endset %}`,
  "a macro that may be called": `{% from 'data/via.jinja' import show %}{% set v = show() if ${ASK} == 'a' else 0 %}`,
  "a macro after 'and'": `{% from 'data/via.jinja' import show %}{% set v = ${ASK} == 'a' and show() %}`,
  "a macro that is chosen": `{% import 'data/via.jinja' as via %}{% set v = {'a': via.show}[${ASK}]() %}`,
  "a loop that may end early": `{% set v %}0{% for each in [1] %}{% if ${ASK} != 'a' %}{% break %}{% endif %}{% include 'data/a.txt' %}{% endfor %}{% endset %}`,
};

function classTree(settings, section) {
  const sets = (text) => `${section}:\n  v: ${text}`;
  const files = {
    ...TEMPLATES,
    ...settings,
    "classes/a.yml": sets(1),
    "classes/deep/a.yml": "classes: [a]",
    "classes/asks.yml": `${section}:\n  said: ${SAID}`,
    "classes/lists.yml": ifAsked("classes: [a]"),
    "nodes/peer.yml": "exports:\n  a: 1",
  };
  const nodes = {
    ...Object.fromEntries(Object.entries(BY_TEMPLATE).map(([way, text]) => [way, `${text}\n${sets("'{{ v }}'")}`])),
    "a class's name": `classes:\n  - ${SAID}`,
    "a part of a class's name": `classes:\n  - deep.${SAID}`,
    "the list of classes": `classes: {{ [${ASK}] }}`,
    "a branch with a class": `classes:\n${ifAsked("  - a")}`,
    "a branch with the section": ifAsked("classes: [deep.a]"),
    "a class's own branch": "classes: [lists]",
    "a whole line": `{{ 'classes: [%s]' % ${ASK} }}`,
    "a reference in a class's name": "classes: [asks, 'deep.${said}']",
    "a later template that reads it": "classes: [asks, reads]",
    "a query in a branch": `${section}:\n  w: 0\n${ifAsked("  v: $[ exports:a ]")}`,
    "a query's export": sets(`$[ exports:${SAID} ]`),
    "a query as the value": sets(`{{ '$[ exports:%s ]' % ${ASK} }}`),
    "the environment of a query": `environment: {{ 'base' if ${ASK} == 'a' else 'dev' }}\n${sets("$[ exports:a ]")}`,
  };
  files["classes/reads.yml"] = "{% if pillar.said == 'a' %}\nclasses: [a]\n{% endif %}";
  const ways = Object.entries(nodes).map(([way, text]) => [way, { "nodes/n.yml": text }]);
  const peerAsks = {
    "nodes/n.yml": sets("$[ exports:v ]"),
    "nodes/peer.yml": `classes: [lists]\nexports:\n  v: \${v}`,
  };
  return { files, ways: [...ways, ["a class of a node that it queries", peerAsks]] };
}

function plainPillar() {
  const top = (entries) => ({ "top.sls": `base:\n${entries}` });
  const own = (text) => ({ ...top("  '*': [own]"), "own.sls": text });
  const files = { ...TEMPLATES, "a.sls": "v: 1", "deep/a.sls": "include: [a]" };
  const ways = {
    ...Object.fromEntries(Object.entries(BY_TEMPLATE).map(([way, text]) => [way, own(`${text}\nv: '{{ v }}'`)])),
    "a name in the top": top(`  '*':\n    - ${SAID}`),
    "a part of a name in the top": top(`  '*':\n    - deep.${SAID}`),
    "a branch of the top": top(ifAsked("  '*': [a]")),
    "a target": top(`  '{{ '*' if ${ASK} == 'a' else 'other' }}': [a]`),
    "an environment of the top": { "top.sls": `{{ 'base' if ${ASK} == 'a' else 'other' }}:\n  '*': [a]` },
    "an include of the top": { "top.sls": `include:\n  - top_${SAID}`, "top_a.sls": "base: {'*': [a]}" },
    "an SLS file's include": own(`include:\n  - ${SAID}`),
    "the list of includes": own(`include: {{ [${ASK}] }}`),
    "a branch with the includes": own(ifAsked("include: [deep.a]")),
    "a whole line": own(`{{ 'include: [%s]' % ${ASK} }}`),
    "the key of the includes": own(`{{ 'include' if ${ASK} == 'a' else 'other' }}: [a]`),
    "an include's defaults": {
      ...own(`include:\n  - inner:\n      defaults:\n        name: ${SAID}`),
      "inner.sls": "{% import_yaml 'data/' ~ name ~ '.yml' as d %}\nv: {{ d.v }}",
    },
    "a look at the tree": own(`v: {{ salt['pillar.file_exists']('data/' ~ ${ASK} ~ '.txt') }}`),
  };
  return { files, ways: Object.entries(ways) };
}

function besideHostPillar() {
  const { files, ways } = plainPillar();
  const inFolder = (some) => Object.fromEntries(Object.entries(some).map(([path, text]) => [`pillar/${path}`, text]));
  const own = { "pillarclass.yml": "host_pillar: pillar", "classes/none.yml": "", "nodes/n.yml": "" };
  const some = ways.filter((_, index) => index % 3 === 0);
  return { files: { ...inFolder(files), ...own }, ways: some.map(([way, more]) => [way, inFolder(more)]) };
}

function withStates() {
  const state = (text) => `one:\n  test.nop:\n    - v: ${text}`;
  const files = {
    "pillarclass.yml": "file_roots: {base: [salt]}",
    "classes/none.yml": "",
    "nodes/n.yml": "states: [own]",
    "salt/a.sls": state(1),
    "salt/data/a.yml": "v: 1",
  };
  const ways = {
    "a node's state": { "nodes/n.yml": `states:\n  - ${SAID}` },
    "the state top": { "nodes/n.yml": "", "salt/top.sls": `base:\n  '*':\n    - ${SAID}` },
    "a state's include": { "salt/own.sls": `include:\n  - ${SAID}` },
    "a state's import": { "salt/own.sls": `${BY_TEMPLATE["an import's name"]}\n${state("{{ v }}")}` },
    "a file's source": { "salt/own.sls": `/etc/x:\n  file.managed:\n    - source: salt://data/${SAID}.yml` },
    "a pillar that a state reads": {
      "nodes/n.yml": `states: [own]\npillars:\n  said: ${SAID}`,
      "salt/own.sls": "include:\n  - {{ pillar.said }}",
    },
  };
  return { files, ways: Object.entries(ways) };
}

/** Each file that holds a 1, with a 2 in its place or gone. */
function editsOf(files) {
  const edited = Object.entries(files).filter(([, text]) => /\b1\b(?!\])/.test(text));
  const without = (path) => Object.fromEntries(Object.entries(files).filter(([other]) => other !== path));
  return edited.flatMap(([path, text]) => [
    [`${path} is edited`, { ...files, [path]: text.replace(/\b1\b/g, "2") }],
    ...(/\.txt$|peer/.test(path) ? [[`${path} is deleted`, without(path)]] : []),
  ]);
}

describe.each([
  ["saltclass", classTree({}, "pillars")],
  ["reclass", classTree({ "pillarclass.yml": "dialect: reclass\njinja: true" }, "parameters")],
  ["a plain pillar", plainPillar()],
  ["a host's pillar", besideHostPillar()],
  ["states", withStates()],
])("in %s, where an answer chooses", (_, { files, ways }) => {
  test.each(ways)("%s", (_, more) => {
    const start = { ...files, ...more };
    const before = plainTree(start);
    const caught = [];
    for (const [edit, edited] of editsOf(start)) {
      const tree = openTree(plainTree(edited));
      const isListed = (answers) => {
        const { nodes } = tree.diff(before, undefined, { ids: ["n"], merged: true, answers });
        return Object.values(nodes).flat().includes("n");
      };
      if (!["a", "b"].some((returns) => isListed({ "site.ask": [{ returns }] }))) continue;
      expect(isListed({}), edit).toBe(true);
      caught.push(edit);
    }
    expect(caught).not.toEqual([]);
  });
});
