import { expect, test } from "vitest";
import { ask } from "./ask.js";
import { ourOutcome, outcome } from "./reclass-outcome.js";
import { plant } from "./trees.js";

/** A node's parameters over each class's. */
function layered(own, classes = [], options = {}) {
  const files = Object.fromEntries(
    classes.map((parameters, index) => [`classes/c${index}.yml`, `parameters: ${parameters}`]),
  );
  return tree(`classes: [${classes.map((_, index) => `c${index}`)}]\nparameters: ${own}`, files, options);
}

function tree(node, files = {}, options = {}, id = "n") {
  const config = JSON.stringify({ allow_none_override: true, ...options });
  return { id, options, files: { "reclass-config.yml": config, "nodes/n.yml": node, ...files } };
}

const ALONE = [
  ...[
    '{l: [a], k: "${l:0}"}',
    '{l: [{a: 1}], k: "${l:0:a}"}',
    '{k: "${k}"}',
    '{80: a, k: "${80}"}',
    "{s: 1, k: '${ s }'}",
  ],
  ...[
    '{k: "${k::1}"}',
    '{k: "${a::}"}',
    '{k: "${a::[1, 2]}"}',
    '{k: "${a::yes}"}',
    '{b: 2, k: "${a::x${b}}"}',
    '{k: "${a::${z::3}}"}',
  ],
  ...['{a: null, k: "${a::1}"}', '{a: null, k: "${a:b::1}"}', '{a: 1, k: "${a:b::1}"}'],
  ...['{a: null, b: true, c: 1.0, d: {e: [f]}, k: "${a} ${b} ${c} ${d}"}'],
  ...[
    "{k: 'a\\\\}'}",
    "{s: 1, k: '${s}\\\\}'}",
    "{s: 1, k: '${s}a\\\\}'}",
    "{s: 1, k: '${s}\\}'}",
    "{k: '\\$[x]'}",
    "{'a}': 1, k: '${a\\}}'}",
  ],
  ...[
    "{l: [{80: a, ~x: 1}]}",
    "{~m: {80: a}}",
    "{k: 1, ~k: 2}",
    "{k: [1], =k: [2]}",
    "{~k: [1], k: [2]}",
    "{=k: 1, k: 2}",
    "{k: 0o17, j: 1e3, y: yes}",
  ],
];

const CORNERS = [
  ...ALONE.map((parameters) => layered(parameters)),
  ...['"${nope}"', '"x${nope}"', '"${m}", m: {a: 1}', '"${k}"'].flatMap((earlier) =>
    ["{k: 1}", "{k: {a: 1}}", "{~k: {a: 1}}"].map((own) => layered(own, [`{k: ${earlier}}`])),
  ),
  ...["{k: 1}", "{~k: 1}"].map((own) => layered(own, ["{=k: 1}"])),
  ...["{m: {b: 1}}", "{~m: {b: 1}}", "{m: null}"].map((own) => layered(own, ["{m: {=a: 1}}"])),
  layered("{~k: 1}", ["{k: [1]}", "{k: {a: 1}}"]),
  layered("{m: {80: b}}", ["{~m: {80: a}}"]),
  layered('{m: "${d}", d: {~l: [2]}}', ["{m: {l: [1]}}"]),
  layered("{k: 2}", ["{=k: 1}"], { strict_constant_parameters: false }),
  layered("{k: [2]}", ["{k: 1}"], { allow_list_over_scalar: true }),
  layered("{k: {a: 1}}", ["{k: 1}"], { allow_dict_over_scalar: true }),
  layered("{k: 2}", ["{k: [1]}"], { allow_scalar_over_list: true }),
  layered("{k: 2}", ["{k: {a: 1}}"], { allow_scalar_over_dict: true }),
  ...["a.init", "a/b", "a.b"].map((name) =>
    tree(`classes: [${name}]`, { "classes/a/init.yml": "", "classes/a/b.yml": "classes: [.]" }),
  ),
  tree(
    'parameters: {k: "${_reclass_:name:full}"}',
    { "classes/a.yml": "parameters: {_reclass_: {name: {full: x}}}" },
    { class_mappings: ["* a"] },
  ),
  tree('applications: [a, "~a", a, "${x}"]'),
  tree("classes: [a, b]", { "classes/a.yml": "applications: [x, y]", "classes/b.yml": 'applications: ["~x"]' }),
  tree("classes: [a]", { "classes/a.yml": "", "classes/a/init.yml": "" }),
  tree("classes: [a]", { "classes/a.yml": "classes: [...b]", "classes/b.yml": "" }),
  tree('classes: [a, "${x}"]\nparameters: {x: c}', {
    "classes/a.yml": "parameters: {x: b}",
    "classes/b.yml": "parameters: {k: b}",
    "classes/c.yml": "",
  }),
  ...["\\* a", "/^(n)$/ a \\\\1x", '/n/ "a"', "m* a"].map((mapping) =>
    tree(
      "parameters: {l: [n]}",
      { "classes/a.yml": "parameters: {l: [a]}", "classes/nx.yml": "parameters: {z: 1}" },
      { class_mappings: [mapping] },
    ),
  ),
  tree(
    "",
    { "nodes/s/m.yml": "", "classes/a.yml": "parameters: {k: 1}" },
    { class_mappings: ["s/* a"], class_mappings_match_path: true },
    "m",
  ),
  ...["s.m", "m", "_t.m"].map((id) =>
    tree(
      "",
      { "nodes/s/m.yml": "parameters: {k: s}", "nodes/_t/m.yml": "parameters: {k: t}" },
      { compose_node_name: true },
      id,
    ),
  ),
];

test("corners come out as in Python's reclass, or as in reclass-rs where that fails", () => {
  const roots = plant(CORNERS.map(({ files }) => files));
  const questions = CORNERS.map(({ id, options }, index) => ({ root: roots[index], id, options }));
  const [python, rust] = ["python_reclass", "reclass_rs"].map((tool) => ask(tool, questions));
  for (const [index, { id, files }] of CORNERS.entries()) {
    const reference = "value" in python[index] ? python[index] : rust[index];
    expect.soft(ourOutcome(roots[index], id), JSON.stringify(files)).toBe(outcome(reference));
  }
});
