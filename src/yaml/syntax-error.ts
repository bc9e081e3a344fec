import type { Document, YAMLError } from "yaml";
import { type Diagnostic, diagnostic } from "../base/diagnostics/diagnostic.js";
import type { Source } from "../base/diagnostics/source.js";
import { type Culprit, culpritOf, pastBlanks } from "./culprit.js";

interface Description {
  readonly message: string;
  readonly help?: string;
}

const LONGEST_LINE = 2000;

const TAB_AS_INDENT: Description = { message: "a tab cannot indent a line", help: "indent with spaces" };

const BAD_INDENT: Description = { message: "a line is not indented like its neighbours" };

const NEITHER_KEY_NOR_ENTRY: Description = {
  message: 'a line is neither "key: value" nor "- entry"',
  help: 'is the space after ":" or "-" missing?',
};

export const NO_BREAK_SPACE: Description = {
  message: "a no-break space (U+00A0) stands where YAML needs an ordinary one",
  help: "it comes from pasted text: type the space again, or quote the text if it is meant",
};

/** Slips that show in the line itself, whatever `yaml` made of them. */
const BY_LINE: readonly (readonly [RegExp, Description])[] = [
  [/^```/, { message: "a Markdown fence is not YAML", help: "delete the lines of backticks" }],
  [/\u00a0/, NO_BREAK_SPACE],
  [
    /[\x85\u2028\u2029]/,
    {
      message: "an invisible line separator breaks this line",
      help: "delete U+2028, U+2029 or U+0085, or quote the text",
    },
  ],
  [/^ *\t/, TAB_AS_INDENT],
  [
    /[[{][^'"]*\$\{/,
    {
      message: "a ${reference} inside [ ] or { } must be quoted",
      help: 'write ["${a}"]',
    },
  ],
];

const BY_CULPRIT: Readonly<Record<Culprit["kind"], Description>> = {
  "open quote": {
    message: "quoted text is not closed",
    help: "the quote that opens here runs on into the lines below",
  },
  "open bracket": { message: "a [ ] or { } is not closed" },
  "block scalar": {
    message: "a block's first line is not indented as far as the blank line above it",
    help: "delete the spaces on that line",
  },
  "lone key": NEITHER_KEY_NOR_ENTRY,
  "stray entry": BAD_INDENT,
  "indented start": { ...BAD_INDENT, help: "the first key starts further in than the later ones" },
  "stray key": { ...BAD_INDENT, help: 'if it is more text of the value above, quote that value, since it holds ":"' },
};

function byCode({ code, message }: YAMLError, line: string): Description {
  switch (code) {
    case "TAB_AS_INDENT":
      return TAB_AS_INDENT;
    case "BLOCK_AS_IMPLICIT_KEY":
      if (/:\s.*:(\s|$)/.test(line)) return { message: 'a value cannot hold ": " unless it is quoted' };
      return {
        message: "a key is indented under a line that already has a value",
        help: "check the indentation of the next line",
      };
    case "MULTILINE_IMPLICIT_KEY":
      return NEITHER_KEY_NOR_ENTRY;
    case "BAD_INDENT":
      return { ...BAD_INDENT, help: message };
    case "BAD_DQ_ESCAPE":
      return {
        message: "a backslash in double quotes starts an unknown escape",
        help: "use single quotes, or double the backslash",
      };
    case "BAD_SCALAR_START":
      return { message: "a value that starts with this character must be quoted" };
    default:
      return { message: "this is not valid YAML", help: message };
  }
}

/** For a file that marks a secret, whose positions have no excerpt. The line only chooses among fixed messages. */
function lineAround(text: string, offset: number): string {
  const start = text.slice(0, offset).lastIndexOf("\n") + 1;
  return text.slice(start).split("\n", 1)[0] ?? "";
}

function rangeOf({ code, pos: [start, end] }: YAMLError, culprit: Culprit | undefined, text: string): [number, number] {
  if (culprit?.offset !== undefined) return [culprit.offset, culprit.offset + 1];
  const from = code === "BAD_INDENT" ? pastBlanks(text, start) : start;
  return [from, Math.max(from, Math.min(end, text.length))];
}

/** In our own words, because some of `yaml`'s messages quote the source, and a message may reach a minion. */
export function syntaxError(error: YAMLError, document: Document.Parsed, source: Source): Diagnostic {
  const culprit = culpritOf(error, document, source.text);
  const [start, end] = rangeOf(error, culprit, source.text);
  const position = source.position(start, end);
  // Some of the patterns are quadratic, and a line can be megabytes long.
  const line = (position.excerpt ?? lineAround(source.text, start)).slice(0, LONGEST_LINE);
  const { message, help } =
    BY_LINE.find(([slip]) => slip.test(line))?.[1] ?? (culprit ? BY_CULPRIT[culprit.kind] : byCode(error, line));
  return diagnostic("error", "yaml-syntax", message, [position], help);
}

/** The line that git leaves in a file whose merge was not finished. */
export function conflictMarker(source: Source): Diagnostic | undefined {
  const marker = /^<{7}(?: |$)/m.exec(source.text);
  if (marker === null || !/^={7}$/m.test(source.text.slice(marker.index))) return undefined;
  const position = source.position(marker.index, marker.index + marker[0].trimEnd().length);
  const help = "finish the merge: keep one side, and delete the marker lines";
  return diagnostic("error", "yaml-syntax", "the file holds merge-conflict markers", [position], help);
}
