import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { describeType, type Value } from "../../base/values/value.js";
import { type Expression, Reference } from "../document/unresolved.js";
import type { Missing } from "./locate.js";
import { AnsibleValue } from "./text.js";

/** A suggestion is costly, so there is one only with `missing`. */
export function unresolvedReference(reference: Reference, missing: Missing | undefined): Diagnostic {
  // A path that other references have built may hold their values.
  const isShown = !reference.site.isSecret && reference.segments !== undefined;
  const suggestion = isShown ? missing?.help() : undefined;
  const help = suggestion ?? `if it is meant for another tool, write \\${reference.shown}`;
  const path = reference.segments === undefined ? reference.shown : reference.shownPath;
  return diagnostic("warning", "unresolved-reference", `nothing is found at "${path}"`, [reference.position()], help);
}

export function cannotBeText(part: Expression, value: Value): Diagnostic {
  const name = part instanceof Reference ? part.shown : "a query's answer";
  const isVault = value instanceof AnsibleValue;
  const message = `${name} is ${isVault ? "a !vault value" : describeType(value)}, which cannot stand inside text`;
  const help = isVault
    ? 'give it a key of its own, and let Ansible put it in: "{{ that_key }}"'
    : "refer to one of its entries, or make the reference the whole value";
  return diagnostic("error", "reference-type", message, [part.position()], help);
}
