import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../support/seeded.js";
import { ask } from "./ask.js";
import { ourOutcome, outcome } from "./reclass-outcome.js";
import { attempt, plant } from "./trees.js";

const CLASSES = ["a", "b.one", "b.two", "b", "c.${pick}"];
const PATHS = ["a", "b/one", "b/two", "b/init", "c/x"];

const sometimes = (usual, rare, odds) => fc.oneof({ weight: odds, arbitrary: usual }, rare);
const reference = (...paths) => fc.constantFrom(...paths).map((path) => `'\${${path}}'`);
const flowMap = (entries) => `{${entries.map(([key, value]) => `"${key}": ${value}`).join(", ")}}`;

const plain = fc.constantFrom("text", "1", "2.5", "true", "null", "''", "'\\${s}'", "'$s }'");
const oddity = fc.oneof(
  reference("nope", "m:nope", "l:0", "s:x", "m:${pick}", "m:m:s", "t", "m:t"),
  fc.constantFrom("'\\\\${s}'", "'$${s}'", "'${s'", "'${}'", "'a ${l}'", "'${s}${s}'", "[]", "{}", "null", "0"),
);
const scalar = sometimes(plain, fc.oneof(reference("s", "pick"), fc.constant("'<${s}>'")), 2);
const list = sometimes(
  fc.array(scalar, { maxLength: 2 }).map((items) => `[${items.join(", ")}]`),
  reference("base:l"),
  4,
);

/** Each key keeps to one type, mostly, so that most inventories resolve. */
function map(depth) {
  const inner = depth === 0 ? [] : [["m", sometimes(map(depth - 1), reference("base:m"), 4)]];
  const prefix = sometimes(fc.constant(""), fc.constantFrom("~", "~", "="), 10);
  const entries = [["t", scalar], ["x", scalar], ["l", list], ...inner].map(([key, value]) =>
    fc.tuple(
      prefix.map((mark) => mark + key),
      sometimes(value, oddity, 25),
    ),
  );
  return fc
    .tuple(...entries)
    .chain((all) => fc.subarray(all))
    .map(flowMap);
}

const file = (parents) =>
  fc.record({
    classes: sometimes(
      fc.shuffledSubarray(parents, { maxLength: Math.min(2, parents.length) }),
      fc.constant(["absent"]),
      40,
    ),
    applications: fc.shuffledSubarray(["ssh", "ntp", "~ssh", "web"], { maxLength: 2 }),
    parameters: map(2),
  });

const inventory = fc.record({
  options: fc.record(
    { ignore_class_notfound: fc.boolean(), ignore_overwritten_missing_references: fc.boolean() },
    { requiredKeys: [] },
  ),
  classes: fc.tuple(
    file([]),
    file(["a"]),
    file(["a", ".one", "..a"]),
    file(["b.one", "b.two", ".a"]),
    file(["a", "b"]),
  ),
  node: file(CLASSES),
});

const BASE = "parameters: {pick: x, s: word, base: {l: [b], m: {t: b, l: [b], m: {s: deep}}}}\n";

function filesOf({ options, classes, node }) {
  const text = (model, first = []) =>
    `classes: ${JSON.stringify([...first, ...model.classes])}\napplications: ${JSON.stringify(model.applications)}\nparameters: ${model.parameters}\n`;
  return {
    "reclass-config.yml": JSON.stringify({ allow_none_override: true, ...options }),
    "classes/base.yml": BASE,
    "nodes/n.yml": text(node, ["base"]),
    ...Object.fromEntries(classes.map((model, index) => [`classes/${PATHS[index]}.yml`, text(model)])),
  };
}

test("generated inventories resolve, or fail, wherever kapicorp-reclass and reclass-rs agree", () => {
  const models = fc.sample(inventory, seeded(500));
  const fileSets = models.map(filesOf);
  const roots = plant(fileSets);
  const questions = roots.map((root, index) => ({ root, id: "n", options: models[index].options }));
  const [python, rust] = ["python_reclass", "reclass_rs"].map((tool) => ask(tool, questions));
  const agreed = roots.map((_, index) => index).filter((index) => outcome(python[index]) === outcome(rust[index]));
  const failing = agreed.filter((index) => "error" in python[index]);
  expect(agreed.length - failing.length).toBeGreaterThan(roots.length / 3);
  expect(failing.length).toBeGreaterThan(roots.length / 20);
  const differing = agreed.filter((index) => ourOutcome(roots[index], "n") !== outcome(python[index]));
  const reports = differing.map((index) =>
    JSON.stringify([fileSets[index], python[index], attempt(roots[index], "n").diagnostics]),
  );
  expect(reports.sort((one, other) => one.length - other.length).slice(0, 4), `${differing.length} differ`).toEqual([]);
});

const TESTS = [
  "exports:site == self:site",
  "exports:site != ams",
  "exports:n == 1",
  "exports:n == 1.0",
  "self:site == exports:site",
  "exports:on == True",
  "exports:deep:k == v",
];
const condition = fc
  .array(fc.tuple(fc.constantFrom("and", "or", "AND"), fc.constantFrom(...TESTS)), { minLength: 1, maxLength: 3 })
  .map((tests) => `if ${tests.flat().slice(1).join(" ")}`);
const collected = fc.constantFrom("exports:ip", "exports:deep", "exports:deep:k", "exports:nope");
const query = fc
  .tuple(
    fc.subarray(["+AllEnvs", "+IgnoreErrors"]),
    fc.oneof(
      collected,
      condition,
      fc.tuple(collected, condition).map((parts) => parts.join(" ")),
    ),
  )
  .map(([options, question]) => `$[ ${[...options, question].join(" ")} ]`);
const exporter = fc.record({
  environment: fc.constantFrom("base", "base", "dev"),
  site: fc.constantFrom("ams", "fra"),
  exports: fc.subarray(['ip: "${site}-ip"', 'site: "${site}"', "n: 1", '"on": true', "deep: {k: v}"]),
  broken: sometimes(fc.constant(false), fc.constant(true), 8),
});

// reclass-rs has no queries, so Python's is the one reference here.
test("generated queries answer as kapicorp-reclass does", () => {
  const fileSets = fc
    .sample(fc.tuple(query, fc.array(exporter, { minLength: 3, maxLength: 3 })), seeded(200))
    .map(([question, nodes]) => ({
      "reclass-config.yml": "{}",
      ...Object.fromEntries(
        nodes.map(({ environment, site, exports, broken }, index) => [
          `nodes/n${index}.yml`,
          `environment: ${environment}\nexports: {${exports.join(", ").replace("}-ip", broken && index > 0 ? "x}" : "$&")}}\n` +
            `parameters:\n  site: ${site}\n${index === 0 ? `  answer: ${question}\n` : ""}`,
        ]),
      ),
    }));
  const roots = plant(fileSets);
  const python = ask(
    "python_reclass",
    roots.map((root) => ({ root, id: "n0", options: {} })),
  );
  // Python lists nodes in the file system's order.
  const sorted = (text) => text.replace(/\["list",\[("n\d"(?:,"n\d")*)\]\]/g, (_, ids) => ids.split(",").sort().join());
  for (const [index, root] of roots.entries()) {
    expect(sorted(ourOutcome(root, "n0")), JSON.stringify([fileSets[index], python[index]])).toBe(
      sorted(outcome(python[index])),
    );
  }
});
