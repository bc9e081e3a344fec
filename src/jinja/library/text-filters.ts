import { PYTHON_SPACE } from "../../base/values/regex.js";
import type { Definitions } from "../python/builtins.js";
import { capitalize, lower, sliceText, splitLines, strip, textLength, upper } from "../python/characters.js";
import { sortedBy } from "../python/comparison.js";
import { fail, joinText, repeatText, replaceEach, scanned, spend, unsupported, visit } from "../python/fuel.js";
import { htmlSafeJson } from "../python/json.js";
import { asInteger } from "../python/numbers.js";
import { Markup, type PyValue, Tuple, truthy, unmarked } from "../python/objects.js";
import { percentFormat } from "../python/percent-format.js";
import { asDict, itemsOf, iterate, lengthOf, unpack } from "../python/sequences.js";
import { asText, asTextOrNone, escapeHtml, markedLike, repr, str } from "../python/text.js";
import { center, replace } from "../python/text-methods.js";
import { Undefined } from "../python/undefined.js";
import { holds, unicode } from "../python/unicode.js";
import { wrapLine } from "./word-wrap.js";

const PPRINT_WIDTH = 80;

function indent(text: string, margin: string, first: boolean, blank: boolean): string {
  return joinText(splitLines(`${text}\n`).entries(), "\n", ([index, line]) => {
    const isIndented = index === 0 ? first : blank || line !== "";
    return isIndented ? margin + line : line;
  });
}

function truncate(
  value: PyValue,
  length: PyValue = 255,
  cutWords: PyValue = false,
  end: PyValue = "...",
  leeway: PyValue = null,
): PyValue {
  const room = asInteger(length) - textLength(asText(end));
  const slack = asInteger(leeway ?? 5);
  if (room < 0 || slack < 0) fail('"truncate" needs a length that holds its ending, and a leeway that is not negative');
  if ((lengthOf(value) ?? Infinity) <= asInteger(length) + slack) return value;
  const kept = sliceText(asText(value), 0, room);
  const whole = truthy(cutWords) || !kept.includes(" ") ? kept : kept.slice(0, kept.lastIndexOf(" "));
  return markedLike(value, whole + (value instanceof Markup ? escapeHtml(end) : asText(end)));
}

function urlQuote(value: PyValue, inQuery: boolean): string {
  const text = str(value);
  spend(4 + 2 * text.length);
  if (holds(text, "\\p{Cs}")) fail("text with half a character cannot be put in a URL");
  const quoted = encodeURIComponent(text).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return inQuery ? quoted.replaceAll("%20", "+") : quoted.replaceAll("%2F", "/");
}

function urlEncode(value: PyValue): string {
  if (typeof unmarked(value) === "string" || itemsOf(value) === undefined) return urlQuote(value, false);
  const pairs: Iterable<PyValue> = value instanceof Map ? value : iterate(value);
  return joinText(pairs, "&", (pair) => joinText(unpack(pair, 2), "=", (part) => urlQuote(part, true)));
}

function withSortedKeys(value: PyValue, depth: number): PyValue {
  visit(depth);
  const inner = (item: PyValue = null): PyValue => withSortedKeys(item, depth + 1);
  if (Array.isArray(value)) return value.map(inner);
  if (value instanceof Tuple) return new Tuple(value.entries.map(inner));
  if (!(value instanceof Map)) return value;
  spend(8);
  const keys = sortedBy([...value.keys()], (key) => key);
  return new Map(keys.map((key) => [key, inner(value.get(key))]));
}

/** Unlike Python's `title`, this starts a word only after white space, a hyphen or an opening bracket. */
function titleCase(value: PyValue): string {
  const letter = `[^-({[<${PYTHON_SPACE}]`;
  const word = new RegExp(`(${letter})(${letter}*)`, "gu");
  return replaceEach(str(value), word, ([, first = "", rest = ""]) => upper(first) + lower(rest));
}

function countWords(value: PyValue): number {
  let count = 0;
  for (const _word of scanned(str(value)).matchAll(unicode("[\\p{L}\\p{N}_]+"))) {
    spend(16);
    count++;
  }
  return count;
}

function wrapText(
  value: PyValue,
  width: PyValue = 79,
  breakLongWords: PyValue = true,
  ending: PyValue = null,
  breakOnHyphens: PyValue = true,
): string {
  const newline = asText(ending ?? "\n");
  return joinText(splitLines(asText(value)), newline, (line) => {
    const wrapped = wrapLine(line, asInteger(width), truthy(breakLongWords), truthy(breakOnHyphens));
    return joinText(wrapped, newline, String);
  });
}

function xmlAttributes(value: PyValue, leadingSpace: PyValue = true): string {
  spend(asDict(value).size);
  const given = Array.from(asDict(value)).filter(([, item]) => item !== null && !(item instanceof Undefined));
  const text = joinText(given, " ", ([key, item]) => {
    if (/[ \t-\r/>=]/.test(asText(key))) fail("an attribute's name is invalid");
    return `${escapeHtml(key)}="${escapeHtml(item)}"`;
  });
  return text && truthy(leadingSpace) ? ` ${text}` : text;
}

export function prettyPrint(value: PyValue): string {
  const text = repr(withSortedKeys(value, 0));
  return textLength(text) <= PPRINT_WIDTH ? text : unsupported('"pprint" of more than one line', 'use "tojson"');
}

export const TEXT_FILTERS: Definitions<PyValue> = {
  "capitalize()": (value) => markedLike(value, capitalize(str(value))),
  "center(width?)": (value, width = 80) => markedLike(value, center(str(value), width)),
  "e|escape()": (value) => new Markup(escapeHtml(value)),
  "forceescape()": (value) => new Markup(escapeHtml(str(value))),
  format: {
    variadic: (value, args, named) => {
      if (args.length > 0 && named.size > 0) fail('"format" takes positional or named arguments, not both');
      const values = named.size > 0 ? new Map<PyValue, PyValue>(named) : new Tuple(args);
      return markedLike(value, percentFormat(str(value), values, value instanceof Markup));
    },
  },
  "indent(width?, first?, blank?)": (value, width = 4, first = false, blank = false) => {
    const margin = typeof width === "string" ? width : repeatText(" ", asInteger(width));
    return markedLike(value, indent(asText(value), margin, truthy(first), truthy(blank)));
  },
  "lower()": (value) => markedLike(value, lower(str(value))),
  "pprint()": (value) => prettyPrint(value),
  "replace(old, new, count?)": (value, old, replacement, count = null) =>
    replace(str(value), str(old), str(replacement), asInteger(count ?? -1)),
  "safe()": (value) => new Markup(str(value)),
  "string()": (value) => markedLike(value, str(value)),
  "title()": titleCase,
  "tojson(indent?)": (value, width = null) => new Markup(htmlSafeJson(value, width)),
  "trim(chars?)": (value, characters = null) => markedLike(value, strip(str(value), asTextOrNone(characters))),
  "truncate(length?, killwords?, end?, leeway?)": truncate,
  "upper()": (value) => markedLike(value, upper(str(value))),
  "urlencode()": urlEncode,
  "wordcount()": countWords,
  "wordwrap(width?, break_long_words?, wrapstring?, break_on_hyphens?)": wrapText,
  "xmlattr(autospace?)": xmlAttributes,
};
