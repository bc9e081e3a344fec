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
  "invalid-query",
  "final-value",
  "type-conflict",
  "schema-violation",
  "limit-exceeded",
] as const;

/** What Salt lets pass. `strict` makes these errors, and `rules` sets each one. */
export const WARNING_CODES = [
  "class-not-found",
  "ambiguous-class",
  "class-cycle",
  "class-name-changed",
  "unknown-key",
  "unresolved-reference",
  "undefined-variable",
  "state-not-found",
  "empty-pillar",
] as const;

/** Reported by `check` alone, and they fail no run, unless `rules` raises one to a warning or an error. */
export const NOTE_CODES = [
  "unused-class",
  "type-changed",
  "repeat-dropped",
  "empty-glob",
  "reference-in-key",
  "stale-read",
  "stray-file",
  "unused-target",
  "list-replaced",
  "pillar-overlap",
] as const;

export type Code = (typeof ERROR_CODES)[number] | (typeof WARNING_CODES)[number] | (typeof NOTE_CODES)[number];
