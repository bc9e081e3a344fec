import { openEngine, type Snapshot } from "../resolve/engine.js";
import { findRoot, rootOf } from "../tree/root.js";
import type { Overrides } from "../tree/settings.js";
import type { TreeOptions } from "./options.js";

export function overridesFrom({ strict, dialect, classesDir, nodesDir }: TreeOptions): Overrides {
  return { strict, dialect, classesDir, nodesDir };
}

/** Throws a `TreeError`. */
export function rootFrom(options: TreeOptions): string {
  const named = options.root ?? (process.env.PILLARCLASS_ROOT || undefined);
  return named === undefined ? findRoot(process.cwd(), overridesFrom(options)) : rootOf(named, overridesFrom(options));
}

export function openSnapshot(options: TreeOptions): Snapshot {
  return openEngine(rootFrom(options), overridesFrom(options)).snapshot();
}
