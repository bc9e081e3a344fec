// Makes each call that the old manual gives, on the tree in this folder: library-calls.mjs PATH/TO/index.js
const library = await import(process.argv[2]);
const { openTree, extPillar, top, TreeError } = library;
const tree = openTree(".", { strict: false });
const node = tree.resolve("web01.ams", { grains: { num_cpus: 8 }, pillar: {}, opts: {} });

function failure(call) {
  try {
    return call();
  } catch (error) {
    return { name: error.name, isTreeError: error instanceof TreeError, diagnostics: error.diagnostics };
  }
}

const { name, environment, classes, states, pillars, warnings } = node;
const exact = {
  node: { name, environment, classes, states, pillars, warnings },
  yaml: node.format("yaml"),
  json: node.format("json"),
  classes: tree.resolveClasses(["sites.ams", "roles.web"]).pillars,
  nodes: tree.nodes({ glob: "*.ams", classes: ["roles.*"], states: ["nginx"], where: { "site:name": "ams" } }),
  extPillar: extPillar("db01.fra", {}, { path: "." }),
  unknownMinion: extPillar("nobody", {}, { path: "." }),
  top: top("db01.fra", { path: "." }),
};
const mayGrow = {
  exports: Object.fromEntries(Object.entries(library).map(([key, value]) => [key, typeof value])),
  explain: tree.explain("db01.ams", "postgres:port"),
  explainState: tree.explain("db01.fra", "backup"),
  diff: tree.diff("HEAD", undefined, { hide: "none" }),
  check: tree.check({ grainsByNode: { "web01.ams": { num_cpus: 2 } } }),
  graph: tree.graph("db01.ams"),
  missingNode: failure(() => tree.resolve("web01")),
  wrongArgument: failure(() => openTree(1)),
};
console.log(JSON.stringify({ exact, mayGrow }));
