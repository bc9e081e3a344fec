import { openEngine } from "../engine/engine.js";
import type { Request } from "../engine/request.js";
import { findRoot, rootOf } from "../engine/root.js";
import type { Overrides } from "../hierarchy/settings.js";
import type { TreeOptions } from "./options.js";

export function overridesFrom({ strict, dialect, classesDir, nodesDir }: TreeOptions): Overrides {
  return { strict, dialect, classesDir, nodesDir };
}

/** Throws a `TreeError`. */
export function rootFrom(options: TreeOptions): string {
  const named = options.root ?? (process.env.PILLARCLASS_ROOT || undefined);
  return named === undefined ? findRoot(process.cwd(), overridesFrom(options)) : rootOf(named, overridesFrom(options));
}

export function openRequest(options: TreeOptions): Request {
  return openEngine(rootFrom(options), overridesFrom(options)).request();
}
