import type { Diagnostic } from "./diagnostic.js";
import { SECRET_TAG, type SourceFile } from "./source.js";

function indentOf(line: string): number {
  return line.search(/\S|$/);
}

/** Whether the tag is before `offset` on its line, or on a line that it is nested in. It needs no valid YAML. */
function isUnderSecretTag(text: string, offset: number): boolean {
  if (!text.includes(SECRET_TAG)) return false;
  let indent = Number.POSITIVE_INFINITY;
  for (const line of text
    .slice(0, offset + 1)
    .split("\n")
    .reverse()) {
    // A list's entries may be indented just as far as their key.
    const own = indentOf(line) + (/^\s*- /.test(line) ? 1 : 0);
    if (line.trim() === "" || own >= indent) continue;
    if (line.includes(SECRET_TAG)) return true;
    indent = own;
  }
  return false;
}

/** A message less the names that it quotes. Quoted punctuation stays. */
export function withoutNames(message: string): string {
  return message.replace(/"[^"]*"/g, (quoted) => (/[\p{L}\d]/u.test(quoted) ? '"(hidden)"' : quoted));
}

/** A password may hold `{%` or `{{`. What a template's fault then quotes as a name is a part of the password. */
export function withoutSecretWords(reported: Diagnostic, { text }: SourceFile, offset: number): Diagnostic {
  if (!isUnderSecretTag(text, offset)) return reported;
  const message = withoutNames(reported.message);
  return { ...reported, message, help: "if this is part of a secret, put it between {% raw %} and {% endraw %}" };
}
