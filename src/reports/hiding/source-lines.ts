/** Reads the keys around a line from the text alone, since a file with a fault may not parse. */

import type { Position } from "../../base/diagnostics/diagnostic.js";

/** What stands before a colon: `a`, `"a"` and each key of `{a: {b: 1}}`. Also a variable that a template sets. */
const KEY = /([^\s"'{}[\],:#=~]+)["']?[ \t]*[:=]/g;

const KEY_WITH_SPACES = /^[\s-]*["']?(\w[\w.-]*(?: [\w.-]+)+)["']?:/;

/** A comment, or a template's tag that ends on its own line. */
const NO_LAYOUT = /^\s*(?:#|\{#|\{%.*%\}|$)/;

/** A reference with no default holds names and nothing else. */
const BARE_REFERENCE = /\$\{[\w.-]+(?::\w[\w.-]*)*\}|\$<[\w.-]+(?::\w[\w.-]*)*>/g;

const PRINTED_VARIABLE = /\{\{-? +[A-Za-z_][\w.]*(?:\[["'][\w.-]+["']\])* +(?:\| *\w+ +)?-?\}\}/;

/** A reference, a query, or a template's expression or statement. */
const COMPUTED = /\$\{[^}]*\}|\$<[^>]*>|\$\[[^\]]*\]|\{\{.*?\}\}|\{%.*?%\}/gs;

/** Past this, a line is data and not layout. */
export const LONGEST_LINE = 2000;

function indentOf(line: string): number {
  return /^[ \t]*(?:- +)?/.exec(line)?.[0].length ?? 0;
}

export function keysOn(line: string): string[] {
  const text = withoutReferences(line.slice(0, LONGEST_LINE));
  return [...Array.from(text.matchAll(KEY), ([, key = ""]) => key), ...(KEY_WITH_SPACES.exec(text)?.slice(1) ?? [])];
}

export function withoutReferences(line: string): string {
  return line.replace(BARE_REFERENCE, "");
}

export function isBareReference(text: string): boolean {
  return text !== "" && withoutReferences(text) === "";
}

/** True for `password: ${vault:db}` and `password: {{ vault.db }}`, which say where a secret is and not what. */
export function onlyRefers(line: string): boolean {
  const rest = withoutReferences(line).replace(PRINTED_VARIABLE, "");
  return rest !== line && /^\s*(?:- +)?(?:[\w.-]+: +)?["']*\s*$/.test(rest);
}

/** What a text says by itself, less what its references and templates compute. */
export function literalPart(text: string): string {
  return text.replace(COMPUTED, " ");
}

/** The keys and variables that a text's references and templates name. */
export function namesReadIn(text: string): string[] {
  return (text.match(COMPUTED) ?? []).flatMap((computed) => computed.match(/[\w-]+/g) ?? []);
}

/**
 * The keys of each line that a line is nested in. Beside a `value`, the `name` counts as its key. A line with no key, or
 * with a tab before it, may have slipped out of its place, and so counts as a part of the last entry above it.
 */
export function keysAbove(lines: readonly string[], index: number): string[] {
  const own = lines[index] ?? "";
  const keys: string[] = [];
  const mayHaveSlipped = /^ *\t/.test(own) || !/^\s*(?:["']?\w[^:]*:(?:\s|$)|- |\{[%#]|#)/.test(own);
  let indent = mayHaveSlipped ? Number.POSITIVE_INFINITY : indentOf(own);
  for (let at = index - 1; at >= 0 && indent > 0; at--) {
    const line = lines[at] ?? "";
    const theirs = NO_LAYOUT.test(line) || indentOf(line) >= indent ? [] : keysOn(line);
    if (theirs.length > 0) indent = indentOf(line);
    keys.push(...theirs);
  }
  if (![...keys, ...keysOn(own)].includes("value")) return keys;
  const near = lines.slice(Math.max(0, index - 2), index + 3).join("\n");
  return [...keys, ...Array.from(near.matchAll(/\b(?:name|key)["']?: *["']?([\w.-]+)/g), ([, name = ""]) => name)];
}

/** Quoted text and what is computed, which hide their brackets and commas; or else one bracket or comma. */
const FLOW_TOKEN = new RegExp(`(?<=[\\s[{,])(?:"[^"]*"|'[^']*')|${COMPUTED.source}|[[\\]{},]`, "gs");

/**
 * The entry of a line that `offset` falls in, with the keys that lead to it on that line. In `a: {b: 1, c: 2}`, the
 * entry at the 2 is `c: 2`, and its keys are `a` and `c`. On a line with no brackets the entry is the whole line.
 */
export function entryAt(line: string, offset: number): { readonly text: string; readonly keys: string[] } {
  const openings: string[] = [];
  let start = 0;
  let end = line.length;
  for (const { 0: token, index } of line.matchAll(FLOW_TOKEN)) {
    const before = line.slice(start, index);
    // In the password `ab[cd,ef`, the bracket opens nothing.
    const opens = (token === "[" || token === "{") && /^[\s-]*$|:\s*(?:[!&]\S+\s+)*$/.test(before);
    const closes = openings.length > 0 && /^[\]},]$/.test(token);
    if (!opens && !closes) continue;
    if (index >= offset) {
      if (closes) end = index;
      break;
    }
    if (opens) openings.push(before);
    else if (token !== ",") openings.pop();
    start = index + 1;
  }
  const text = line.slice(start, end);
  return { text, keys: [...openings, text].flatMap(keysOn) };
}

/** An entry less its own key. */
export function withoutOwnKey(entry: string): string {
  return entry.replace(/^\s*(?:- +)*["']?[\w.-]+["']?: /, "");
}

/** The text of the value that starts at a position, or of the entry whose key does, with the lines below it if it goes on there. */
export function stretchAt(lines: readonly string[], { line, column, endColumn }: Position): string {
  const own = lines[line - 1] ?? "";
  const next = endColumn === undefined ? undefined : own[endColumn - 1];
  if (next !== undefined && next !== ":") return own.slice(column - 1, (endColumn ?? 0) - 1);
  const { text } = entryAt(own, column - 1);
  if (next === ":" && text !== own) return text;
  let end = line;
  const goesOn = (below: string): boolean => below.trim() === "" || below.search(/\S/) > own.search(/\S/);
  while (end < lines.length && goesOn(lines[end] ?? "")) end++;
  return [own.slice(column - 1), ...lines.slice(line, end)].join("\n");
}
