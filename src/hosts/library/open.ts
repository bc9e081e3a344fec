import type { Caches } from "../../cache/caches.js";
import { Engine, openEngine } from "../../engine/engine.js";
import { rootOf } from "../../engine/root.js";
import { rootIn } from "../../inspect/site.js";
import { revisionFiles } from "../../sources/git/checkout.js";
import { overridesOf, type TreeOptions } from "./inputs.js";

/** Throws a `TreeError` for an environment or a revision that is not there. */
export function engineOf(root: string, options: TreeOptions, caches: Caches): Engine {
  const overrides = overridesOf(options);
  const folder = rootIn(root, options.env, options.rev);
  if (options.rev === undefined) return openEngine(folder, overrides, caches);
  return new Engine(revisionFiles(rootOf(folder, overrides), options.rev, caches), overrides, caches);
}
