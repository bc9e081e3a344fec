// biome-ignore-all format: one code a line keeps each addition to one line of a diff

/** The node cannot be resolved, whatever the settings say. */
export const ERROR_CODES = [
  "tree-not-found",
  "tree-changing",
  "environment-not-found",
  "invalid-config",
  "node-not-found",
  "key-not-found",
  "duplicate-node",
  "sls-not-found",
  "encoding",
  "unreadable-file",
  "template",
  "salt-function",
  "decrypt",
  "yaml-syntax",
  "duplicate-key",
  "invalid-document",
  "reference-syntax",
  "reference-cycle",
  "reference-type",
  "final-value",
  "type-conflict",
  "schema-violation",
  "limit-exceeded",
  "json-syntax",
  "unsupported-renderer",
  "merge-conflict",
  "invalid-tag",
  "invalid-schema",
  "query-cycle",
  "duplicate-value",
  "duplicate-id",
  "invalid-state",
  "requisite-not-found",
  "requisite-cycle",
  "source-not-found",
  "pillar-key-not-found",
  "file-not-found",
  "unsupported",
  "unsafe-rename",
] as const;

/**
 * The node could be resolved, but would get something that its author did not write. These are reported as warnings,
 * and a dialect's `levels` makes them errors, so that `rules` can lower each one again.
 */
export const SLIP_CODES = [
  "class-not-found",
  "ambiguous-class",
  "class-name-changed",
  "empty-glob",
  "unknown-key",
  "undefined-variable",
  "unresolved-reference",
  "reference-in-key",
  "invalid-query",
  "unknown-export",
  "unindented-text",
] as const;

/** The node gets its pillar, and `check` fails. `strict` makes these errors, and `rules` sets each one. */
export const WARNING_CODES = [
  "class-cycle",
  "state-not-found",
  "empty-pillar",
  "stray-file",
  "unused-node",
  "nothing-checked",
  "pillar-not-visible",
  "renderer-line",
  "empty-mine",
  "invalid-target",
  "ignored-entry",
  "missing-root",
  "unknown-function",
  "misspelt-key",
  "path-in-get",
  "secret-by-grain",
] as const;

/** Only `check` reports these, and they fail no run, unless `rules` raises one to a warning or an error. */
export const NOTE_CODES = [
  "unused-class",
  "type-changed",
  "repeat-dropped",
  "stale-read",
  "unused-target",
  "list-replaced",
  "pillar-overlap",
  "replaced-target",
  "hidden-top",
  "number-text",
  "redundant-override",
  "unread-key",
  "not-tried",
] as const;

export type Code = (typeof ERROR_CODES | typeof SLIP_CODES | typeof WARNING_CODES | typeof NOTE_CODES)[number];
