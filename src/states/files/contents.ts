/** The text that `file.managed` makes from `contents`, `contents_pillar` or `contents_grains`. */

import { fault, TreeError } from "../../base/diagnostics/tree-error.js";
import { isUnknowable, opacityOf } from "../../base/values/opacity.js";
import { childAt } from "../../base/values/path.js";
import { isTruthy } from "../../base/values/python.js";
import { isList, isMap, type Key, Opaque, revealed, type Value } from "../../base/values/value.js";
import type { OpaqueSpan } from "../../jinja/runtime/output.js";
import { holdsBytes } from "../../yaml/binary.js";
import { type LowChunk, realText } from "../chunks.js";
import type { MarkedText } from "../highstate.js";
import type { MinionView } from "../minion-view.js";
import { keyNotFound } from "../missing-key.js";
import { quoted, textOf } from "../written.js";

export const CONTENT_ARGUMENTS: readonly string[] = ["contents", "contents_pillar", "contents_grains"];

/** What Python's `splitlines` takes for the end of a line. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python ends a line at these separators too
const LINE_END = /\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]/g;

const UNKNOWN = new Opaque("unknown");

/** Salt's walk along a path. In a list, a segment is first looked for in each map that the list holds. */
function lookUp(root: Value, segments: readonly string[]): { path: Key[]; value: Value | undefined } {
  const path: Key[] = [];
  let value: Value | undefined = root;
  for (const segment of segments) {
    if (isUnknowable(value)) break;
    const index: number = isList(value)
      ? value.findIndex((entry) => isMap(entry) && childAt(entry, segment) !== undefined)
      : -1;
    if (index >= 0) path.push(index);
    path.push(isList(value) && index < 0 && /^\d+$/.test(segment) ? Number(segment) : segment);
    value = childAt(index >= 0 ? childAt(value, String(index)) : value, segment);
  }
  return { path, value };
}

/** Throws a `TreeError` if there is nothing at the path. */
function valueNamed(name: Value, argument: string, chunk: LowChunk, view: MinionView): Value {
  if (isUnknowable(name)) return UNKNOWN;
  const segments = realText(name).split(textOf(chunk.value("contents_delimiter")) ?? ":");
  const { path, value } = lookUp(argument === "contents_pillar" ? view.pillar : view.grains.all(), segments);
  const positions = chunk.positions(argument);
  if (argument === "contents_grains") {
    if (value !== undefined) return value;
    throw fault("invalid-state", `the minion has no grain ${quoted(name)}`, positions, "give its grains with --grains");
  }
  const shownPath = name instanceof Opaque ? [name] : path;
  view.reads.add(positions.map((position) => ({ path: shownPath, value, position, use: "whole" })));
  if (value !== undefined) return value;
  if (view.minion.isPillarPartial) return UNKNOWN;
  throw new TreeError([keyNotFound(view.minion, shownPath, positions)]);
}

/** Each part is made of whole lines, whatever ended them before. */
function joinLines(parts: readonly Value[]): MarkedText {
  let text = "";
  const spans: OpaqueSpan[] = [];
  for (const part of parts) {
    const opacity = opacityOf(part);
    const start = text.length;
    const real = opacity === "clear" || opacity === "secret" ? realText(part) : String(UNKNOWN);
    // Bytes that are not UTF-8 are written as they are.
    text += holdsBytes(real) ? real : real.replace(LINE_END, "\n").replace(/(?<=[^\n])$/, "\n");
    const end = text.endsWith("\n") ? text.length - 1 : text.length;
    if (opacity !== "clear" && end > start)
      spans.push({ start, end, opacity: opacity === "secret" ? "secret" : "unknown" });
  }
  return { text, spans };
}

/** `argument` is the one of `CONTENT_ARGUMENTS` that the state gives. Throws a `TreeError`. */
export function contentsOf(chunk: LowChunk, argument: string, view: MinionView): MarkedText | undefined {
  const written = chunk.value(argument) ?? null;
  const refuse = (problem: string): TreeError =>
    fault("invalid-state", `"${argument}" of the state ${quoted(chunk.id)} ${problem}`, chunk.positions(argument));
  let contents = written;
  if (argument !== "contents" && isList(written)) {
    const values = written.map((name) => valueNamed(name, argument, chunk, view));
    if (values.some((value) => textOf(value) === undefined && !isUnknowable(value)))
      throw refuse("lists a value that is not text");
    // Salt joins them with line breaks, so one that ends in a break is followed by an empty line.
    const followed = (value: Value): Value[] => (/(?:^|\n)$/.test(textOf(value) ?? "?") ? [value, "\n"] : [value]);
    contents = [...values.slice(0, -1).flatMap(followed), ...values.slice(-1)];
  } else if (argument !== "contents") contents = valueNamed(written, argument, chunk, view);
  if (contents === null) return undefined;
  if (isList(contents) && contents.length === 0) throw refuse("is an empty list");
  if (revealed(chunk.value("allow_empty")) === false && !isTruthy(revealed(contents)))
    throw refuse("is empty, and allow_empty is false");
  const { text, spans } = joinLines(isList(contents) ? contents : [contents]);
  if (isTruthy(revealed(chunk.given.get("contents_newline")?.value ?? true)) || holdsBytes(text))
    return { text, spans };
  const trimmed = text.slice(0, text.search(/(?<!\n)\n*$/));
  return {
    text: trimmed,
    spans: spans
      .map((span) => ({ ...span, end: Math.min(span.end, trimmed.length) }))
      .filter(({ start, end }) => start < end),
  };
}
