import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { grainsOf, templateFor } from "./grains.js";
import type { Entity, Fleet } from "./model.js";

/** `templated` is the saltclass dialect with Jinja that reads grains. `pillar` is a plain pillar with the same Jinja. */
export const TREE_KINDS = ["saltclass", "templated", "reclass", "pillar"] as const;
export type TreeKind = (typeof TREE_KINDS)[number];

export const GRAINS_FILE = "grains.json";

type FileTexts = Record<string, string>;

function yamlOf(data: object): string {
  return stringify(data, { compat: "yaml-1.1", indentSeq: false, lineWidth: 0, aliasDuplicateObjects: false });
}

function ifAny(names: readonly string[]): readonly string[] | undefined {
  return names.length > 0 ? names : undefined;
}

export function entityText({ classes, states, environment, pillars }: Entity, kind: TreeKind): string {
  const [statesKey, pillarsKey] = kind === "reclass" ? ["applications", "parameters"] : ["states", "pillars"];
  return yamlOf({ environment, classes: ifAny(classes), [statesKey]: ifAny(states), [pillarsKey]: pillars });
}

function classTree({ classes, nodes }: Fleet, kind: TreeKind): FileTexts {
  const files: FileTexts = {};
  for (const [index, entity] of classes.entries()) {
    files[entity.path] = entityText(entity, kind) + (kind === "templated" ? templateFor(entity, index) : "");
  }
  for (const entity of nodes) files[entity.path] = entityText(entity, kind);
  // reclass has no flag for this, and indented JSON would cost it Python's C encoder.
  if (kind === "reclass") files["reclass-config.yml"] = "pretty_print: false\n";
  return files;
}

/** Each class is an SLS file, with words in the place of its references. The top picks sites and roles by a grain. */
function plainPillar({ classes }: Fleet): FileTexts {
  const files: FileTexts = {};
  for (const [index, entity] of classes.entries()) {
    const data = yamlOf({ include: ifAny(entity.classes), ...entity.pillars }).replace(/\$\{[^}]*:(\w+)\}/g, "$1");
    const template = templateFor(entity, index).replace(/^ {2}/gm, "").replaceAll("__grains__", "grains");
    files[entity.path.replace(/^classes\/(.*)\.yml$/, "$1.sls")] = data + template;
  }
  const groups = classes.filter(({ name }) => /^cluster\.(site|env|role)\./.test(name));
  const targets = groups.map(({ name }) => [`groups:${name}`, [{ match: "grain" }, name]]);
  files["top.sls"] = yamlOf({ base: Object.fromEntries(targets) });
  return files;
}

export function writeFiles(root: string, files: Readonly<FileTexts>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

/** Writes a tree, with the nodes' grains beside it. */
export function writeFleet(root: string, fleet: Fleet, kind: TreeKind): void {
  const grains = Object.fromEntries(fleet.nodes.map((node, index) => [node.name, grainsOf(node, index)]));
  writeFiles(root, kind === "pillar" ? plainPillar(fleet) : classTree(fleet, kind));
  writeFiles(root, { [GRAINS_FILE]: JSON.stringify(grains) });
}

/** Adds a class to a written tree, and gives it to every node. */
export function addToEveryNode(root: string, name: string, text: string): void {
  const common = "classes/cluster/common.yml";
  writeFiles(root, {
    [`classes/${name}.yml`]: text,
    [common]: readFileSync(join(root, common), "utf8").replace("classes:\n", `classes:\n- ${name}\n`),
  });
}
