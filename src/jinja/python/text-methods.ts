import { PYTHON_SPACE } from "../../base/values/regex.js";
import { braceFormat } from "./brace-format.js";
import type { Definitions } from "./builtins.js";
import { capitalize, isSpace, lower, sliceText, splitLines, strip, textLength, upper } from "./characters.js";
import { checkListLength, fail, joinText, repeatText, replaceEach, scanned, spend } from "./fuel.js";
import { asInteger } from "./numbers.js";
import { type PyValue, Tuple, truthy } from "./objects.js";
import { asDict, iterate } from "./sequences.js";
import { asText, asTextOrNone } from "./text.js";
import { holds, unicode } from "./unicode.js";

function asSeparator(value: PyValue): string {
  return asText(value) || fail("a separator cannot be empty");
}

/** Splits at most `limit` times, or with a negative limit, everywhere. */
function splitLeft(text: string, separator: string, limit: number): string[] {
  const parts: string[] = [];
  let start = 0;
  for (let at = text.indexOf(separator); at >= 0 && parts.length !== limit; at = text.indexOf(separator, start)) {
    spend(4);
    checkListLength(parts.push(text.slice(start, at)));
    start = at + separator.length;
  }
  parts.push(text.slice(start));
  return parts;
}

function splitWords(text: string, limit: number): string[] {
  const words: string[] = [];
  for (let at = 0; ; ) {
    while (isSpace(text.charCodeAt(at))) at++;
    if (at === text.length) return words;
    const start = at;
    while (at < text.length && (words.length === limit || !isSpace(text.charCodeAt(at)))) at++;
    spend(4);
    checkListLength(words.push(text.slice(start, at)));
  }
}

export function split(text: string, separator: PyValue, limit: PyValue): string[] {
  spend(text.length >> 2);
  return separator === null
    ? splitWords(text, asInteger(limit))
    : splitLeft(text, asSeparator(separator), asInteger(limit));
}

function mirrored(text: string): string {
  spend(text.length);
  return text.split("").reverse().join("");
}

export function replace(text: string, old: string, replacement: string, count: number): string {
  if (old !== "") return joinText(splitLeft(scanned(text), old, count), replacement, String);
  let done = 0;
  return replaceEach(text, /(?:)/gu, () => (count < 0 || done++ < count ? replacement : ""));
}

function padded(text: string, width: PyValue, fill: PyValue, before: (room: number) => number): string {
  const character = asText(fill);
  if (textLength(character) !== 1) fail("the fill must be one character");
  const room = Math.max(0, asInteger(width) - textLength(text));
  return repeatText(character, before(room)) + text + repeatText(character, room - before(room));
}

export function center(text: string, width: PyValue, fill: PyValue = " "): string {
  return padded(text, width, fill, (room) => Math.floor(room / 2) + (room & asInteger(width) & 1));
}

/** The part that `start` and `end` pick and where it begins, or nothing if they cross. */
function region(text: string, start: PyValue = null, end: PyValue = null): [string, number] | undefined {
  const length = textLength(text);
  const index = (bound: PyValue): number =>
    asInteger(bound) < 0 ? Math.max(0, asInteger(bound) + length) : asInteger(bound);
  const from = start === null ? 0 : index(start);
  const to = end === null ? length : Math.min(length, index(end));
  return from > to ? undefined : [sliceText(text, from, to), from];
}

function find(
  method: "indexOf" | "lastIndexOf",
  text: string,
  wanted: PyValue,
  start?: PyValue,
  end?: PyValue,
): number {
  const [part, offset = 0] = region(text, start, end) ?? [];
  const needle = asText(wanted);
  // A search from the right is naive in V8.
  if (method === "lastIndexOf") spend(Math.floor((text.length * needle.length) / 256));
  const at = part?.[method](needle) ?? -1;
  return at < 0 || part === undefined ? -1 : offset + textLength(part.slice(0, at));
}

function found(index: number): number {
  return index < 0 ? fail("the text to find is not there", 'test with "in" first, or use find()') : index;
}

function hasEnd(
  method: "startsWith" | "endsWith",
  text: string,
  wanted: PyValue,
  start?: PyValue,
  end?: PyValue,
): boolean {
  const [part] = region(text, start, end) ?? [];
  return (wanted instanceof Tuple ? wanted.entries : [wanted]).some((affix) => {
    const needle = scanned(asText(affix));
    spend(1);
    return part?.[method](needle);
  });
}

function partition(text: string, separator: string, at: number): Tuple | undefined {
  return at < 0 ? undefined : new Tuple([text.slice(0, at), separator, text.slice(at + separator.length)]);
}

function expandTabs(text: string, size: number): string {
  let column = 0;
  return replaceEach(text, /[\t\n\r]|[^\t\n\r]+/g, ([piece]) => {
    const written = piece === "\t" ? repeatText(" ", size > 0 ? size - (column % size) : 0) : piece;
    column = piece === "\n" || piece === "\r" ? 0 : column + textLength(written);
    return written;
  });
}

/** Whether the text is not empty and has no character outside the class. */
function consistsOf(text: string, members: string): boolean {
  spend(8 + (text.length >> 2));
  return text !== "" && !holds(text, `[^${members}]`);
}

function title(text: string): string {
  return replaceEach(text, unicode("\\p{Cased}+"), ([word]) => capitalize(word));
}

export function isLower(text: string): boolean {
  return holds(text, "\\p{Lowercase}") && consistsOf(text, "\\P{Cased}\\p{Lowercase}");
}

export function isUpper(text: string): boolean {
  return holds(text, "\\p{Uppercase}") && consistsOf(text, "\\P{Cased}\\p{Uppercase}");
}

export const TEXT_METHODS: Definitions<string> = {
  "capitalize()": capitalize,
  "casefold()": (text) =>
    replaceEach(text, /[^ı]/gu, ([character]) => character.toLowerCase().toUpperCase().toLowerCase()),
  "center(width, fillchar?)": center,
  "count(sub, start?, end?)": (text, wanted, start, end) => {
    const needle = asText(wanted);
    const [part] = region(text, start, end) ?? [];
    if (part === undefined) return 0;
    return needle === "" ? textLength(part) + 1 : splitLeft(part, needle, -1).length - 1;
  },
  "endswith(suffix, start?, end?)": (text, suffix, start, end) => hasEnd("endsWith", text, suffix, start, end),
  "expandtabs(tabsize?)": (text, size = 8) => expandTabs(text, asInteger(size)),
  "find(sub, start?, end?)": (text, wanted, start, end) => find("indexOf", text, wanted, start, end),
  format: { variadic: braceFormat },
  "format_map(mapping)": (text, mapping) => braceFormat(text, [], asDict(mapping)),
  "index(sub, start?, end?)": (text, wanted, start, end) => found(find("indexOf", text, wanted, start, end)),
  "isalnum()": (text) => consistsOf(text, "\\p{L}\\p{N}"),
  "isalpha()": (text) => consistsOf(text, "\\p{L}"),
  "isascii()": (text) => text === "" || consistsOf(text, "\\p{ASCII}"),
  "isdecimal()": (text) => consistsOf(text, "\\p{Nd}"),
  "isdigit()": (text) => consistsOf(text, "\\p{Nd}²³¹⁰⁴-⁹₀-₉①-⑨"),
  "isidentifier()": (text) => holds(text, "^[_\\p{XIDS}]") && consistsOf(text, "\\p{XIDC}"),
  "islower()": isLower,
  "isnumeric()": (text) => consistsOf(text, "\\p{N}"),
  "isspace()": (text) => consistsOf(text, PYTHON_SPACE),
  "istitle()": (text) => holds(text, "\\p{Cased}") && title(text) === text,
  "isupper()": isUpper,
  "join(iterable)": (text, items) => joinText(iterate(items), text, asText),
  "ljust(width, fillchar?)": (text, width, fill = " ") => padded(text, width, fill, () => 0),
  "lower()": lower,
  "lstrip(chars?)": (text, characters = null) => strip(text, asTextOrNone(characters), "left"),
  "partition(sep)": (text, separator) =>
    partition(text, asSeparator(separator), scanned(text).indexOf(asText(separator))) ?? new Tuple([text, "", ""]),
  "removeprefix(prefix)": (text, prefix) =>
    hasEnd("startsWith", text, asText(prefix)) ? text.slice(asText(prefix).length) : text,
  "removesuffix(suffix)": (text, suffix) =>
    hasEnd("endsWith", text, asText(suffix)) ? text.slice(0, text.length - asText(suffix).length) : text,
  "replace(old, new, count?)": (text, old, replacement, count = -1) =>
    replace(text, asText(old), asText(replacement), asInteger(count)),
  "rfind(sub, start?, end?)": (text, wanted, start, end) => find("lastIndexOf", text, wanted, start, end),
  "rindex(sub, start?, end?)": (text, wanted, start, end) => found(find("lastIndexOf", text, wanted, start, end)),
  "rjust(width, fillchar?)": (text, width, fill = " ") => padded(text, width, fill, (room) => room),
  "rpartition(sep)": (text, separator) => {
    const at = find("lastIndexOf", text, asSeparator(separator));
    return partition(text, asText(separator), at < 0 ? at : sliceText(text, 0, at).length) ?? new Tuple(["", "", text]);
  },
  "rsplit(sep?, maxsplit?)": (text, separator = null, limit = -1) =>
    split(mirrored(text), separator === null ? null : mirrored(asText(separator)), limit)
      .map(mirrored)
      .reverse(),
  "rstrip(chars?)": (text, characters = null) => strip(text, asTextOrNone(characters), "right"),
  "split(sep?, maxsplit?)": (text, separator = null, limit = -1) => split(text, separator, limit),
  "splitlines(keepends?)": (text, keepEnds = false) => splitLines(text, truthy(keepEnds)),
  "startswith(prefix, start?, end?)": (text, prefix, start, end) => hasEnd("startsWith", text, prefix, start, end),
  "strip(chars?)": (text, characters = null) => strip(text, asTextOrNone(characters)),
  "swapcase()": (text) =>
    replaceEach(text, unicode("(\\p{Uppercase}+)|\\p{Lowercase}+"), ([run, capitals]) =>
      capitals ? lower(run) : upper(run),
    ),
  "title()": title,
  "upper()": upper,
  "zfill(width)": (text, width) => {
    const [sign = ""] = /^[-+]?/.exec(text) ?? [];
    return sign + repeatText("0", asInteger(width) - textLength(text)) + text.slice(sign.length);
  },
};
