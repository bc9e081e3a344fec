import { diagnostic } from "../../base/diagnostics/diagnostic.js";
import { withoutSecretWords } from "../../base/diagnostics/secret-tag.js";
import type { SourceFile } from "../../base/diagnostics/source.js";
import { fault, TreeError } from "../../base/diagnostics/tree-error.js";
import { LIMITS } from "../../base/values/limits.js";
import { rangeAt } from "./extent.js";

export const RAW_ADVICE = "put it between {% raw %} and {% endraw %}";

/** The tool that the tag at `tag` looks to be written for, if it is not Jinja. */
function otherTool(text: string, tag: number): string | undefined {
  const opening = text.slice(tag, tag + 200).split(/\}\}|%\}/)[0] ?? "";
  if (text[tag - 1] === "$") return opening.startsWith("{{") ? "GitHub Actions" : "the shell";
  if (/^\{\{.*\$(?:labels|value|externalLabels)\b/.test(opening)) return "Prometheus";
  if (/^\{\{.*(?<![\w)\]])\.(?:Values|Release|Chart)\b/.test(opening)) return "Helm";
  const go = /^\{\{-?\s*(?:[.$]|\/\*|(?:range|if|with|template|define|include|printf|index)\s+["$.\w])/;
  return go.test(opening) ? "a Go template" : undefined;
}

/** A fault at `at`, inside the tag that opens at `tag`. */
export function syntaxFault(source: SourceFile, tag: number, at: number, message: string, help?: string): TreeError {
  const tool = otherTool(source.text, tag);
  const advice =
    tool === undefined
      ? (help ?? `if this "${source.text.slice(tag, tag + 2)}" is meant for another tool, ${RAW_ADVICE}`)
      : `this looks meant for ${tool}, but Jinja reads it first, even in quotes or a comment: ${RAW_ADVICE}`;
  const error = diagnostic("error", "template", message, [rangeAt(source, at)], advice);
  return new TreeError([withoutSecretWords(error, source, tag)]);
}

export function nestingFault(source: SourceFile, at: number): TreeError {
  return fault("limit-exceeded", `the template is nested more than ${LIMITS.nesting} deep`, [source.position(at)]);
}
