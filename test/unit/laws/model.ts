import fc from "fast-check";

// A tree as data: the generator's view, and the naive fold's.
// Values under `v` hold no references, and references point only there, so that a plain fold can expand them.

const scalar = fc.constantFrom("a", "b", "c", "1", 1, 2, true, null, 1.5).map((value) => ({ kind: "scalar", value }));
const reference = fc.record({
  kind: fc.constant("reference"),
  key: fc.constantFrom("s", "x", "y"),
  angle: fc.boolean(),
});
const text = fc.record({ kind: fc.constant("text"), angle: fc.boolean() });
const rarely = (...marks) =>
  fc.oneof({ weight: 5, arbitrary: fc.constant(undefined) }, fc.constantFrom(undefined, ...marks));

function value(leaves, marked, depth) {
  const leaf = fc.oneof(...leaves);
  if (depth === 0) return leaf;
  const plain = value(leaves.slice(0, 1), false, depth - 1);
  // Likely to meet its like under `list_keys`.
  const named = fc
    .tuple(fc.constantFrom("a", "b"), fc.constantFrom("l", "__proto__"), plain)
    .map(([name, key, item]) => ({
      kind: "map",
      entries: [
        ["k", { kind: "scalar", value: name }],
        [key, item],
      ],
    }));
  const entry = fc.oneof(leaf, leaf, leaf, plain, named, named);
  const list = fc.record({
    kind: fc.constant("list"),
    items: fc.array(entry, { maxLength: 3 }),
    mark: marked ? rarely("^", "!replace", "!append") : fc.constant(undefined),
    removals: fc.array(scalar, { maxLength: marked ? 1 : 0 }),
  });
  const inner = map(leaves, marked, depth - 1);
  return fc.oneof(leaf, list, list, inner, inner);
}

function map(leaves, marked, depth) {
  const child = value(leaves, marked, depth);
  const item = marked ? fc.oneof({ weight: 12, arbitrary: child }, fc.constant({ kind: "remove" })) : child;
  return fc.record({
    kind: fc.constant("map"),
    entries: fc.uniqueArray(fc.tuple(fc.constantFrom("k", "l", "__proto__"), item), { selector: ([key]) => key }),
    mark: marked ? rarely("!replace") : fc.constant(undefined),
  });
}

const CLASSES = ["g.a", "g.b", "g.c", "h.a", "h.b", "top"];
const NODES = ["n1", "n2", "n3"];

const file = fc.record({
  classes: fc.array(fc.constantFrom(...CLASSES, "g.*", "*.a"), { maxLength: 3 }),
  states: fc.array(fc.constantFrom("s1", "s2", "s3", "~s1"), { maxLength: 3 }),
  targets: fc.record({ s: scalar, x: value([scalar], true, 2), y: value([scalar], true, 1) }, { requiredKeys: [] }),
  anchored: value([scalar, reference], false, 2),
  pillars: map([scalar, scalar, reference, text, fc.constant({ kind: "alias" })], true, 2),
});

const filesFor = (names, one) => fc.record(Object.fromEntries(names.map((name) => [name, one])));

export const treeModel = fc.record({
  lists: fc.constantFrom("unique", "append", "replace"),
  listKeys: fc.subarray(["l", "k:*", "*:l", "v:x", "*:*:l"]),
  classes: filesFor(CLASSES, file),
  nodes: filesFor(NODES, file),
});

export const nodeId = fc.constantFrom(...NODES);

export const spell = (key, angle) => (angle ? `$<v:${key}>` : `\${v:${key}}`);

/** In block style, so that each value has a line of its own. */
function yamlOf(node, margin) {
  const tag = node.mark?.startsWith("!") ? ` ${node.mark}` : "";
  const below = `\n${margin}`;
  switch (node.kind) {
    case "scalar":
      return ` ${JSON.stringify(node.value)}`;
    case "reference":
      return ` ${spell(node.key, node.angle)}`;
    case "text":
      return ` t-${spell("s", node.angle)}`;
    case "alias":
      return " *anchored";
    case "remove":
      return " !remove";
    case "list": {
      const entries = [
        ...(node.mark === "^" ? [" ^"] : []),
        ...node.items.map((item) => yamlOf(item, `${margin}  `)),
        ...node.removals.map((item) => ` !remove${yamlOf(item, "")}`),
      ];
      return tag + (entries.map((entry) => `${below}-${entry}`).join("") || " []");
    }
    default:
      return (
        tag + (node.entries.map(([key, item]) => `${below}${key}:${yamlOf(item, `${margin}  `)}`).join("") || " {}")
      );
  }
}

export function pillarsOf({ targets, pillars }) {
  return { kind: "map", entries: [["v", { kind: "map", entries: Object.entries(targets) }], ...pillars.entries] };
}

export function fileText(model) {
  return [
    `_anchors:\n  one: &anchored${yamlOf(model.anchored, "    ")}`,
    `classes: ${JSON.stringify(model.classes)}`,
    `states: ${JSON.stringify(model.states)}`,
    `pillars:${yamlOf(pillarsOf(model), "  ")}\n`,
  ].join("\n");
}

/** A model may refer to what it lacks, and the naive fold then leaves the reference as written. */
const RULES = "rules: {unresolved-reference: warning}";

export function filesOf({ lists, listKeys, classes, nodes }, text = fileText) {
  return Object.fromEntries([
    [
      "pillarclass.yml",
      `${RULES}\nlists: ${lists}\nlist_keys: {${listKeys.map((path) => `"${path}": k`).join(", ")}}\n`,
    ],
    ...Object.entries(classes).map(([name, model]) => [`classes/${name.replace(".", "/")}.yml`, text(model, name)]),
    ...Object.entries(nodes).map(([id, model]) => [`nodes/${id}.yml`, text(model, id)]),
  ]);
}
