/** Jinja2's options for the white space around tags. */
export interface Whitespace {
  readonly trimBlocks: boolean;
  readonly lstripBlocks: boolean;
  readonly keepTrailingNewline: boolean;
}

export const DEFAULT_WHITESPACE: Whitespace = { trimBlocks: false, lstripBlocks: false, keepTrailingNewline: false };
