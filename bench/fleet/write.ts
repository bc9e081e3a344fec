import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { grainsOf, templateFor } from "./grains.js";
import type { Entity, Fleet } from "./model.js";

export const FORMS = ["saltclass", "templated", "reclass"] as const;
export type MapSkeleton = (typeof FORMS)[number];

export function entityText({ classes, states, environment, pillars }: Entity, form: MapSkeleton): string {
  const [statesKey, pillarsKey] = form === "reclass" ? ["applications", "parameters"] : ["states", "pillars"];
  const sections = {
    environment,
    classes: classes.length > 0 ? classes : undefined,
    [statesKey]: states.length > 0 ? states : undefined,
    [pillarsKey]: pillars,
  };
  return stringify(sections, { compat: "yaml-1.1", indentSeq: false, lineWidth: 0, aliasDuplicateObjects: false });
}

/** Writes a tree, with the nodes' grains beside it in `grains.json`. */
export function writeFleet(root: string, { classes, nodes }: Fleet, form: MapSkeleton): void {
  const write = (path: string, text: string): void => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  for (const [index, entity] of classes.entries()) {
    write(entity.path, entityText(entity, form) + (form === "templated" ? templateFor(entity, index) : ""));
  }
  for (const entity of nodes) write(entity.path, entityText(entity, form));
  write(
    "grains.json",
    JSON.stringify(Object.fromEntries(nodes.map((node, index) => [node.name, grainsOf(node, index)]))),
  );
  // reclass has no flag for this, and indented JSON would cost it Python's C encoder.
  if (form === "reclass") write("reclass-config.yml", "pretty_print: false\n");
}
