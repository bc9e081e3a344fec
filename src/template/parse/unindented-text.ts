/**
 * Jinja prints a value of several lines as it is, so only its first line gets the indentation of the tag:
 *
 *     banner: |                banner: |
 *       {{ text }}       →       Welcome
 *                              Contact: the help desk
 *
 * That breaks the YAML, or worse, cuts the value short and adds a key.
 */

import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../jinja/syntax/lexer.js";
import type { Rendering } from "../context.js";
import { blockIndent, indentOf, lineStart } from "./yaml-lines.js";

/** A line so far, in which a value with no quotes has begun or is about to. Its group ends at the key's column. */
const IN_PLAIN_VALUE = /^( *(?:- +)*)[^\s#[{][^#]*?: +(?:[^\s"'[{|>!&#][^#]*)?$/;

/** The cure, if the later lines of what one tag printed leave the value that its first line is in. */
function cureFor(text: string, { start, end }: Span): string | undefined {
  const printed = text.slice(start, end);
  const [first = "", ...later] = printed.split("\n").filter((line) => line.trim() !== "");
  if (later.length === 0) return undefined;
  const least = later.reduce((indent, line) => Math.min(indent, indentOf(line)), Number.POSITIVE_INFINITY);
  const firstAt = start + printed.indexOf(first.trim());
  const beginning = lineStart(text, firstAt);
  const block = blockIndent(text, beginning);
  if (block !== undefined) return least < block ? `add the filter indent(${block}) to it` : undefined;
  const [, beforeKey] = IN_PLAIN_VALUE.exec(text.slice(beginning, firstAt + 1)) ?? [];
  if (beforeKey === undefined || least > beforeKey.length) return undefined;
  return "add the filter tojson to it, or put it in a | block with the filter indent";
}

/** A warning for each tag whose text falls out of its value. */
export function unindentedText(rendering: Rendering): Diagnostic[] {
  return rendering.printedSpans().flatMap((span) => {
    const cure = cureFor(rendering.text, span);
    if (cure === undefined) return [];
    const message = "a printed value has several lines, and only the first is indented";
    return [diagnostic("warning", "unindented-text", message, [rendering.position(span.start)], cure)];
  });
}
