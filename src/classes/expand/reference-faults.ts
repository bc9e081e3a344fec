import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { joinPath } from "../../base/values/path.js";
import { describeType, Opaque, type Value } from "../../base/values/value.js";
import { type Expression, Reference } from "../document/unresolved.js";
import type { Missing } from "./locate.js";

/** Whether a path of the node's pillars exists. */
export type Exists = (segments: readonly string[]) => boolean;

/** Other tools write a path as `a.b`, `a/b`, `a::b` or `a[0]`. */
function withColons({ fixedPath = "" }: Reference, exists: Exists): string | undefined {
  const segments = fixedPath.split(/[\s.:/,;[\]'"]+/).filter((segment) => segment !== "");
  const path = joinPath(segments);
  return path !== fixedPath && segments.length > 0 && exists(segments) ? `did you mean "${path}"?` : undefined;
}

/** `${a:-1}` is the shell's default, and `${a::1}` is that of reclass-rs. */
function withDefault({ fixedPath = "", mayBeForeign }: Reference): string | undefined {
  const path = /^([\w.:-]+?) *(?::-|::|\?\?)/.exec(fixedPath)?.[1];
  return mayBeForeign && path !== undefined ? `a default is written $<${path} ?? value>` : undefined;
}

/** In the password `ab${cd}ef`, `cd` is no name. A message goes to minions and logs, so it must not quote that. */
function mayBePassword({ scalar, written }: Reference, missing: Missing | undefined): boolean {
  if (scalar.role === "name" || scalar.text === written || /[\s/]/.test(scalar.text)) return false;
  const isNearlyAKey = written.length > 7 && missing?.nearPath() !== undefined;
  return !isNearlyAKey && (missing?.reached ?? 0) === 0;
}

/** A suggestion is costly, so there is one only with `missing`. */
export function unresolvedReference(reference: Reference, missing: Missing | undefined, exists: Exists): Diagnostic {
  const { scalar, segments, shown } = reference;
  const positions = [reference.position()];
  // A path that other references have built may hold their values.
  const maySuggest = missing !== undefined && !scalar.isSecret && segments !== undefined;
  const cure = maySuggest
    ? (withColons(reference, exists) ?? withDefault(reference) ?? missing.explanation())
    : undefined;
  const canBeText = scalar.role !== "name" && reference.written.startsWith("$");
  const quoted = scalar.isSecret || reference.shownPath.endsWith("...") ? shown.slice(0, 2) : shown;
  // A script has many such names, and may come from a file that is only imported.
  const inScript = scalar.text.trim().includes("\n") ? ", or tag the whole value !unsafe" : "";
  const asText = `if it is text for another tool, write ${scalar.escaped(quoted)}${inScript}`;
  const help = canBeText ? `${cure ?? "set that key"}${cure?.endsWith("?") ? " Or" : "; or"} ${asText}` : cure;
  const message = mayBePassword(reference, missing)
    ? "a reference inside this text finds nothing"
    : `nothing is found at "${segments === undefined ? shown : reference.shownPath}"`;
  return diagnostic("warning", "unresolved-reference", message, positions, help);
}

export function notClosed(reference: Expression): Diagnostic {
  const whole = reference.written.startsWith("$<") ? "$<a:b>, with no spaces" : "${a:b}, on one line";
  const help = `write it as ${whole}; if it is text for another tool, tag the value !unsafe`;
  return diagnostic("warning", "unresolved-reference", "a reference is not closed", [reference.position()], help);
}

/** `value` is a map, a list, or Ansible's ciphertext. */
export function cannotBeText(part: Expression, value: Value): Diagnostic {
  const name = part instanceof Reference ? `"${part.shown}"` : "a query's answer";
  const isVault = value instanceof Opaque;
  const message = `${name} is ${isVault ? "a !vault value" : describeType(value)}, which cannot stand inside text`;
  const help = isVault
    ? 'give it a key of its own, and let Ansible put it in: "{{ that_key }}"'
    : "refer to one of its entries, or make the reference the whole value";
  return diagnostic("error", "reference-type", message, [part.position()], help);
}
