import { type Diagnostic, diagnostic, type Severity } from "../base/diagnostics/diagnostic.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { isGlob } from "../base/values/glob.js";
import type { Name } from "../model/hierarchy.js";
import type { Environment } from "./environment.js";
import type { Environments } from "./roots.js";

/** Why no file has the name, and what may have been meant. */
export function helpFor(name: string, environment: Environment): string {
  const { found } = environment.all();
  const names = found.map((file) => file.name);
  const dotted = found.find((file) => file.name === name);
  if (dotted !== undefined)
    return `Salt reads each dot as a folder, so it cannot find ${dotted.path}; or that is a broken link`;
  const bare = name.replace(/\.sls$/, "");
  if (names.includes(bare)) return `leave out the ending: "${bare}"`;
  if (isGlob(name)) return "a glob that matches nothing is an error too, unless the top says ignore_missing";
  const stem = name.replaceAll(".", "/");
  return didYouMean(name, names) ?? `there is no ${stem}.sls or ${stem}/init.sls`;
}

export function slsNotFound(
  name: string,
  via: Name,
  environment: Environment,
  severity: Severity = "error",
): Diagnostic {
  const message = `there is no SLS "${name}" in the environment "${environment.name}"`;
  const help =
    environment.folders.length === 0 ? "pillar_roots gives that environment no folder" : helpFor(name, environment);
  return diagnostic(severity, "sls-not-found", message, via.positions(), help);
}

export function environmentNotFound(environment: Name, { byName }: Environments): Diagnostic {
  const message = `the environment "${environment.written}" is not in pillar_roots`;
  const help =
    didYouMean(environment.written, byName.keys()) ??
    "set pillar_roots in pillarclass.yml, as in the master's configuration";
  return diagnostic("error", "environment-not-found", message, environment.positions(), help);
}
