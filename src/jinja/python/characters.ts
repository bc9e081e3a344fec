import { scanned, spend } from "./fuel.js";

const SURROGATE = /[\ud800-\udfff]/;

/** Python's whitespace, which is not JavaScript's. */
export function isSpace(code: number): boolean {
  if (code < 0x85) return (code >= 9 && code <= 13) || (code >= 0x1c && code <= 0x20);
  return (
    (code >= 0x2000 && code <= 0x200a) || [0x85, 0xa0, 0x1680, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000].includes(code)
  );
}

/** Something to index by code point, as Python does. For most text that is the text itself. */
export function codePoints(text: string): string | string[] {
  if (!SURROGATE.test(scanned(text))) return text;
  spend(text.length);
  return Array.from(text);
}

export function textLength(text: string): number {
  return codePoints(text).length;
}

export function sliceText(text: string, start: number, end?: number): string {
  const part = codePoints(text).slice(start, end);
  return typeof part === "string" ? part : part.join("");
}

/** Strips `characters`, or whitespace when that is null. */
export function strip(text: string, characters: string | null, sides: "left" | "right" | "both" = "both"): string {
  const points = codePoints(text);
  spend(characters?.length ?? 0);
  const set = characters === null ? undefined : new Set(characters);
  const goes = (point: string = ""): boolean => (set ? set.has(point) : isSpace(point.charCodeAt(0)));
  let [start, end] = [0, points.length];
  while (sides !== "right" && start < end && goes(points[start])) start++;
  while (sides !== "left" && start < end && goes(points[end - 1])) end--;
  spend(points.length - (end - start));
  return sliceText(text, start, end);
}

export function splitLines(text: string, keepEnds: boolean = false): string[] {
  const lines: string[] = [];
  let start = 0;
  // biome-ignore lint/suspicious/noControlCharactersInRegex: Python ends a line at these
  for (const { index, 0: ending } of scanned(text).matchAll(/\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029]/g)) {
    spend(12);
    lines.push(text.slice(start, keepEnds ? index + ending.length : index));
    start = index + ending.length;
  }
  if (start < text.length) lines.push(text.slice(start));
  return lines;
}

export function lower(text: string): string {
  spend(text.length >> 2);
  return text.toLowerCase();
}

export function upper(text: string): string {
  spend(text.length >> 2);
  return text.toUpperCase();
}

/** The first character in title case, and the rest in lower case. */
export function capitalize(text: string): string {
  const [first = ""] = text;
  const [initial = "", ...expansion] = first.toUpperCase();
  // The digraphs, such as "ǆ", have a title case of their own, and Georgian has none.
  const digraph = ["Ǆǅǆ", "Ǉǈǉ", "Ǌǋǌ", "Ǳǲǳ"].find((forms) => forms.includes(first || "-"))?.[1];
  const title = /[\u10d0-\u10ff]/.test(first) ? first : (digraph ?? initial + expansion.join("").toLowerCase());
  return title + lower(text).slice(first.toLowerCase().length);
}
