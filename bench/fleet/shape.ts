import { toJson } from "../../src/base/values/json.js";
import { openWorkspace } from "../../src/workspace/workspace.js";
import { templateFor } from "./grains.js";
import { type Data, type Entity, type Fleet, isDataMap } from "./model.js";
import { entityText } from "./write.js";

const REFERENCE = /\$\{([^}]*)\}/g;

/** Each text that a node ends up with, by key path, before references are expanded. */
function writtenTexts(layers: readonly Entity[]): Map<string, string> {
  const texts = new Map<string, string>();
  let entries = 0;
  const visit = (data: Data, path: string): void => {
    if (Array.isArray(data)) for (const item of data) visit(item, `${path}${entries++}:`);
    else if (isDataMap(data)) for (const [key, item] of Object.entries(data)) visit(item, `${path}${key}:`);
    else if (typeof data === "string") texts.set(path.slice(0, -1), data);
  };
  for (const { pillars } of layers) visit(pillars, "");
  return texts;
}

function targetsIn(text: string = ""): string[] {
  return text.includes("$") ? [...text.matchAll(REFERENCE)].map(([, target = ""]) => target) : [];
}

/** Says what the fleet really is, as means. `root` holds its saltclass form. */
export function describeShape({ classes, nodes }: Fleet, root: string): string {
  const request = openWorkspace({ root, strict: true }).request();
  const byName = new Map(classes.map((entity) => [entity.name, entity]));
  const templated = new Set(classes.filter((entity, index) => templateFor(entity, index) !== ""));
  const reached = new Set<Entity>();
  const sums = { classes: 0, templates: 0, bytes: 0, parameters: 0, references: 0, nodeBound: 0 };
  for (const node of nodes) {
    const resolved = request.resolve(node.name);
    const layers = resolved.classes.flatMap((name) => byName.get(name) ?? []);
    const [texts, own] = [writtenTexts([...layers, node]), writtenTexts([node])];
    const reachesNode = (target: string): boolean => own.has(target) || targetsIn(texts.get(target)).some(reachesNode);
    const targets = [...texts.values()].flatMap((text) => targetsIn(text));
    for (const layer of layers) reached.add(layer);
    sums.classes += layers.length;
    sums.templates += layers.filter((layer) => templated.has(layer)).length;
    sums.bytes += toJson(resolved.extPillar()).length;
    sums.parameters += [...texts.keys()].filter((path) => path.startsWith("_param:")).length;
    sums.references += targets.length;
    sums.nodeBound += targets.filter(reachesNode).length;
  }
  const lines = classes.reduce((sum, entity) => sum + entityText(entity, "saltclass").split("\n").length - 1, 0);
  const mean = (sum: number): string => (sum / nodes.length).toFixed(1);
  return [
    `${classes.length} classes of ${(lines / classes.length).toFixed(1)} lines, ${reached.size} of them in use; ${nodes.length} nodes.`,
    `A node has ${mean(sums.classes)} classes, ${mean(sums.bytes / 1000)} KB of compact JSON, ${mean(sums.parameters)} parameters and ${mean(sums.references)} references,`,
    `of which ${((100 * sums.nodeBound) / sums.references).toFixed(1)}% reach a value that the node sets.`,
    `In the templated tree ${templated.size} classes read grains, ${mean(sums.templates)} for a node.`,
  ].join("\n");
}
