/** Turns the advice in a diagnostic's help into edits, so that an editor offers just what `check` says. */

import { posix } from "node:path";
import { distance } from "fastest-levenshtein";
import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import { OPTIONAL_TAG } from "../../classes/document/compile.js";
import type { Span } from "../../jinja/syntax/lexer.js";
import { lineAround } from "./subject.js";

export interface Fix extends Span {
  readonly title: string;
  readonly text: string;
}

const SUGGESTED = /(?:did you mean|leave out the ending:) "([^"]+)"/;
const ESCAPED = /write (\\+)\$/;
const WORD = /[\p{L}\d_-]+/gu;

/** A fault may be blamed on a key, while its name is in the list under that key. */
const FARTHEST_NAME = 2000;

/** The first place where a name stands as a whole. */
function spanOfName(name: string, text: string, { start, end }: Span): Span | undefined {
  const isPartOfName = (at: number): boolean => /[\p{L}\d_-]/u.test(text[at] ?? "");
  for (let at = text.indexOf(name, start); at >= 0 && at + name.length <= end; at = text.indexOf(name, at + 1)) {
    if (!isPartOfName(at - 1) && !isPartOfName(at + name.length)) return { start: at, end: at + name.length };
  }
  return undefined;
}

function nearestTo<Item>(meant: string, items: readonly Item[], textOf: (item: Item) => string): Item | undefined {
  const edits = (item: Item): number => distance(textOf(item).toLowerCase(), meant.toLowerCase());
  const [best] = items.filter((item) => textOf(item) !== meant).sort((one, other) => edits(one) - edits(other));
  return best !== undefined && edits(best) < Math.max(meant.length, textOf(best).length) ? best : undefined;
}

/**
 * A suggestion is a whole name or path, and the file may spell it otherwise: `a:b` as `pillar['a'].b`, and `a.b` as
 * `.b`. So where the wrong name does not stand whole, only the one word that differs is replaced.
 */
function respelling(
  meant: string,
  { message }: Diagnostic,
  text: string,
  culprit: Span,
): Omit<Fix, "title"> | undefined {
  const reference = /^\$[{<]([^$]*?)(?: *\?\?.*)?[}>]$/.exec(text.slice(culprit.start, culprit.end))?.[1];
  if (reference !== undefined)
    return { start: culprit.start + 2, end: culprit.start + 2 + reference.length, text: meant };
  const names = Array.from(message.matchAll(/"(?:salt:\/\/)?([^"]+)"/g), ([, name = ""]) => name);
  const wrong = nearestTo(meant, names, String);
  const line = { start: lineAround(text, culprit.start).start, end: lineAround(text, culprit.end).end };
  const wanted: readonly string[] = meant.match(WORD) ?? [];
  for (const span of [culprit, line]) {
    const whole = wrong === undefined ? undefined : spanOfName(wrong, text, span);
    if (whole !== undefined && !text.startsWith(meant, whole.start)) return { ...whole, text: meant };
    const words = [...text.slice(span.start, span.end).matchAll(WORD)];
    const wrongWords: readonly string[] | undefined = wrong?.match(WORD) ?? undefined;
    const missing = wanted.findLast((word) => !(wrongWords ?? words.map(([each]) => each)).includes(word));
    const suspects = words.filter(([word]) => !wanted.includes(word) && (wrongWords?.includes(word) ?? true));
    const slip = missing === undefined ? undefined : nearestTo(missing, suspects, ([word]) => word);
    if (slip !== undefined && missing !== undefined) {
      return { start: span.start + slip.index, end: span.start + slip.index + slip[0].length, text: missing };
    }
  }
  const below = wrong && spanOfName(wrong, text, { start: culprit.start, end: culprit.end + FARTHEST_NAME });
  return below ? { ...below, text: meant } : undefined;
}

/** In the settings, the culprit is the pattern that the class is listed under. */
function optionalAt({ message }: Diagnostic, text: string, culprit: Span): number | undefined {
  if (!/^["']?\s*:/.test(text.slice(culprit.end, culprit.end + 20))) return culprit.start;
  const name = /"([^"]+)"/.exec(message)?.[1] ?? "";
  const at = spanOfName(name, text, { start: culprit.end, end: culprit.end + FARTHEST_NAME })?.start;
  return at !== undefined && /["']/.test(text[at - 1] ?? "") ? at - 1 : at;
}

/** A node's id is its file's name, so that is what a suggested id mends. */
export function betterFileName({ code, help = "" }: Diagnostic, file: string): string | undefined {
  const id = code === "unused-node" ? SUGGESTED.exec(help)?.[1] : undefined;
  return id === undefined || /[/\\]/.test(id) ? undefined : id + posix.extname(file);
}

/** `culprit` is where the diagnostic's first position lies in `text`. */
export function fixesFor(diagnostic: Diagnostic, text: string, culprit: Span): Fix[] {
  const { code, help = "" } = diagnostic;
  const fixes: Fix[] = [];
  const insert = (title: string, at: number, inserted: string): number =>
    fixes.push({ title, start: at, end: at, text: inserted });
  const meant = SUGGESTED.exec(help)?.[1];
  const respelt = meant && meant !== "(hidden)" && respelling(meant, diagnostic, text, culprit);
  if (respelt) fixes.push({ title: `Change to "${meant}"`, ...respelt });
  const backslashes = ESCAPED.exec(help)?.[1];
  const dollar = text.slice(culprit.start, culprit.end).search(code === "invalid-query" ? /\$\[/ : /\$[{<[]/);
  if (backslashes !== undefined && dollar >= 0)
    insert("Escape it, to keep it as text", culprit.start + dollar, backslashes);
  const optional =
    code === "class-not-found" || code === "empty-glob" ? optionalAt(diagnostic, text, culprit) : undefined;
  if (optional !== undefined) insert(`Mark it ${OPTIONAL_TAG}`, optional, `${OPTIONAL_TAG} `);
  return fixes;
}
