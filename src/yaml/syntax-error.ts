import type { YAMLError } from "yaml";
import { type Diagnostic, diagnostic } from "../diagnostics/diagnostic.js";
import type { Source } from "../diagnostics/source.js";

type Description = readonly [message: string, help?: string];

const INDENT_HELP = "close it, and indent each of its lines further than its key";

const NEITHER_KEY_NOR_ENTRY: Description = [
  'a line is neither "key: value" nor "- entry"',
  'is the space after ":" or "-" missing?',
];
export const NO_BREAK_SPACE: Description = [
  "a no-break space (U+00A0) stands where YAML needs an ordinary one",
  "it comes from pasted text: type the space again, or quote the text if it is meant",
];

/** Ours, because some of `yaml`'s messages quote the source, and a message may reach a minion. */
function describe({ code, message }: YAMLError, line: string): Description {
  if (line.startsWith("```")) return ["a Markdown fence is not YAML", "delete the lines of backticks"];
  if (line.includes("\u00a0")) return NO_BREAK_SPACE;
  if (code === "TAB_AS_INDENT" || /^ *\t/.test(line)) return ["a tab cannot indent a line", "indent with spaces"];
  if (/[[{][^'"]*\$\{/.test(line)) {
    return ["a ${reference} inside [ ] or { } must be quoted", 'write ["${a}"], or use the other form: [$<a>]'];
  }
  if (/Missing closing .quote/.test(message)) return ["quoted text is not closed, or not indented", INDENT_HELP];
  if (/^Flow (sequence|map) .*end with a/.test(message))
    return ["a [ ] or { } is not closed, or not indented", INDENT_HELP];
  if (message.includes("more-indented leading empty lines")) {
    return ["a block's first line is not indented as far as the blank line above it", "delete the spaces on that line"];
  }
  if (message.startsWith("Implicit map keys need")) return NEITHER_KEY_NOR_ENTRY;
  switch (code) {
    case "BLOCK_AS_IMPLICIT_KEY":
      return /:\s.*:(\s|$)/.test(line)
        ? ['a value cannot hold ": " unless it is quoted']
        : ["a key is indented under a line that already has a value", "check the indentation of the next line"];
    case "MULTILINE_IMPLICIT_KEY":
      return NEITHER_KEY_NOR_ENTRY;
    case "BAD_INDENT":
      return ["a line is not indented like its neighbours", message];
    case "BAD_DQ_ESCAPE":
      return ["a backslash in double quotes starts an unknown escape", "use single quotes, or double the backslash"];
    case "BAD_SCALAR_START":
      return ["a value that starts with this character must be quoted"];
    default:
      return ["this is not valid YAML", message];
  }
}

/** The line that git leaves in a file whose merge was not finished. */
export function conflictMarker(source: Source): Diagnostic | undefined {
  const marker = /^<{7}(?: |$)(?=[\s\S]*^={7}$)/m.exec(source.text);
  if (marker === null) return undefined;
  const help = "finish the merge: keep one side, and delete the marker lines";
  return diagnostic(
    "error",
    "yaml-syntax",
    "the file holds merge-conflict markers",
    [source.position(marker.index)],
    help,
  );
}

export function syntaxError(error: YAMLError, source: Source): Diagnostic {
  const position = source.position(error.pos[0]);
  const [message, help] = describe(error, position.excerpt ?? "");
  return diagnostic("error", "yaml-syntax", message, [position], help);
}
