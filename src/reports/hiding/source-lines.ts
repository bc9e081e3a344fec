/** Reads the keys around a line from the text alone, since a file with a fault may not parse. */

/** What stands before a colon: `a`, `"a"` and each key of `{a: {b: 1}}`. Also a variable that a template sets. */
const KEY = /([^\s"'{}[\],:#=~]+)["']?[ \t]*[:=]/g;

/** A reference with no default holds names and nothing else. */
const BARE_REFERENCE = /\$\{[\w.-]+(?::\w[\w.-]*)*\}|\$<[\w.-]+(?::\w[\w.-]*)*>/g;

const PRINTED_VARIABLE = /\{\{ +[A-Za-z_][\w.]* +\}\}/;

/** Past this, a line is data and not layout. */
const LONGEST_LINE = 2000;

function indentOf(line: string): number {
  return /^[ \t]*(?:- +)?/.exec(line)?.[0].length ?? 0;
}

function keysOn(line: string): string[] {
  const text = withoutReferences(line.slice(0, LONGEST_LINE));
  return Array.from(text.matchAll(KEY), ([, key = ""]) => key);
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

/** The keys on a line and on each line that it is nested in. Beside a `value`, the `name` counts as its key. */
export function keysAround(lines: readonly string[], index: number): string[] {
  const own = lines[index] ?? "";
  const keys = keysOn(own);
  let indent = indentOf(own);
  for (let at = index - 1; at >= 0 && indent > 0; at--) {
    const line = lines[at] ?? "";
    if (/^\s*(?:#|\{[%#]|$)/.test(line) || indentOf(line) >= indent) continue;
    indent = indentOf(line);
    keys.push(...keysOn(line));
  }
  if (!keys.includes("value")) return keys;
  const near = lines.slice(Math.max(0, index - 2), index + 3).join("\n");
  return [...keys, ...Array.from(near.matchAll(/\bname["']?: *["']?([\w.-]+)/g), ([, name = ""]) => name)];
}
