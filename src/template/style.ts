import type { Position } from "../base/diagnostics/diagnostic.js";
import { fault } from "../base/diagnostics/tree-error.js";
import type { Value, ValueMap } from "../base/values/value.js";
import { DEFAULT_WHITESPACE, type Whitespace } from "../jinja/syntax/whitespace.js";

/** Whose way of rendering to follow: SaltClass's plain Jinja2, or Salt's `jinja` renderer on a master or a minion. */
export interface TemplateStyle {
  readonly name: "saltclass" | "pillar" | "state";
  readonly whitespace: Whitespace;
  /** Whether printing, testing or looping over an undefined value is an error. */
  readonly strictUndefined: boolean;
}

export const SALTCLASS_STYLE: TemplateStyle = {
  name: "saltclass",
  whitespace: DEFAULT_WHITESPACE,
  strictUndefined: false,
};

const WHITESPACE_OPTIONS: ReadonlyMap<string, keyof Whitespace> = new Map([
  ["trim_blocks", "trimBlocks"],
  ["lstrip_blocks", "lstripBlocks"],
  ["keep_trailing_newline", "keepTrailingNewline"],
]);

/** Salt's sample configuration spells these out, so each is accepted at Jinja2's default. */
const FIXED_OPTIONS: ReadonlyMap<string, Value> = new Map([
  ["block_start_string", "{%"],
  ["block_end_string", "%}"],
  ["variable_start_string", "{{"],
  ["variable_end_string", "}}"],
  ["comment_start_string", "{#"],
  ["comment_end_string", "#}"],
  ["line_statement_prefix", null],
  ["line_comment_prefix", null],
  ["newline_sequence", "\n"],
]);

/** `style` with the options of a `jinja_env` dictionary. Throws a `TreeError` at `position` for one that we lack. */
export function withOptions(style: TemplateStyle, options: ValueMap, position: Position): TemplateStyle {
  const whitespace = { ...style.whitespace };
  for (const [key, value] of options) {
    const name = String(key).toLowerCase();
    const field = WHITESPACE_OPTIONS.get(name);
    if (field !== undefined) {
      if (typeof value !== "boolean") {
        throw fault("template", `the Jinja option "${name}" must be true or false`, [position]);
      }
      whitespace[field] = value;
    } else if (FIXED_OPTIONS.get(name) !== value) {
      const help = `only ${[...WHITESPACE_OPTIONS.keys()].join(", ")} can be changed`;
      throw fault("template", `the Jinja option "${name}" is not supported`, [position], help);
    }
  }
  return { ...style, whitespace };
}

/** Salt's `jinja` renderer with no options. */
export const SALT_STYLE: TemplateStyle = { name: "pillar", whitespace: DEFAULT_WHITESPACE, strictUndefined: true };
