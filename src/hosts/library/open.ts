import type { Caches } from "../../base/caches.js";
import { revisionFiles } from "../../sources/git/checkout.js";
import { Engine, openEngine } from "../../workspace/engine.js";
import { rootOf } from "../../workspace/root.js";
import { rootIn } from "../../workspace/site.js";
import { overridesOf, type TreeOptions } from "./inputs.js";

/** Throws a `TreeError` for an environment or a revision that is not there. */
export function engineOf(root: string, options: TreeOptions, caches: Caches): Engine {
  const overrides = overridesOf(options);
  const folder = rootIn(root, options.env, options.rev);
  if (options.rev === undefined) return openEngine(folder, overrides, caches);
  return new Engine(revisionFiles(rootOf(folder, overrides), options.rev, caches), overrides, caches);
}
