/** Hides the secrets in the text of a configuration file, of whatever format, and keeps each line in its place. */

import { isHarmless, namedValueIn, spellsSecret } from "./guess.js";
import type { KeyRules } from "./key-trail.js";
import { HIDDEN } from "./levels.js";
import { LONGEST_LINE } from "./source-lines.js";

const KEY_BEGINS = /-----BEGIN [A-Z ]*PRIVATE KEY/;
const KEY_ENDS = /-----END [A-Z ]*PRIVATE KEY/;

function indentOf(line: string): number {
  return line.search(/\S/);
}

function blank(line: string): string {
  return line.trim() === "" ? line : line.slice(0, indentOf(line)) + HIDDEN;
}

function withoutNamedValues(line: string, rules: KeyRules): string {
  const start = namedValueIn(line, (name) => rules.hidesUnder([name]));
  return start === undefined ? line : line.slice(0, start) + HIDDEN;
}

/** `withoutKnown` blanks the secrets whose text is known. */
export function hideInLines(
  lines: readonly string[],
  rules: KeyRules,
  withoutKnown: (line: string) => string,
): string[] {
  if (rules.hiding === "all") return lines.map(blank);
  let isInKey = false;
  /** The indent of the line that opened a block under a secret's name, as `password: |` does. */
  let blockIndent: number | undefined;
  return lines.map((real) => {
    if (real.trim() === "") return real;
    isInKey ||= rules.guesses && KEY_BEGINS.test(real);
    if (blockIndent !== undefined && indentOf(real) <= blockIndent) blockIndent = undefined;
    const isInSecret = isInKey || (blockIndent !== undefined && !isHarmless(real));
    if (KEY_ENDS.test(real)) isInKey = false;
    if (isInSecret) return blank(real);
    const [, opened] =
      /^\s*["']?([\w.-]+)["']?[ \t]*[:=][ \t]*(?:[|>{[][-+]?)?\s*$/.exec(real.slice(0, LONGEST_LINE)) ?? [];
    if (opened !== undefined && rules.hidesUnder([opened])) {
      blockIndent = indentOf(real);
      return real;
    }
    const line = withoutNamedValues(withoutKnown(real), rules);
    const rest = line.replace(/[^\s@]*[ \t]*["']?\(hidden\)["']?/g, "");
    return rules.guesses && spellsSecret(rest) ? blank(line) : line;
  });
}
