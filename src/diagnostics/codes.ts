export const ERROR_CODES = [
  "tree-not-found",
  "invalid-config",
  "node-not-found",
  "key-not-found",
  "duplicate-node",
  "encoding",
  "unreadable-file",
  "template",
  "salt-function",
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
] as const;

/** Reported by `check` alone. They never fail a run. */
export const NOTE_CODES = ["unused-class", "type-changed", "repeat-dropped"] as const;

export type Code = (typeof ERROR_CODES)[number] | (typeof WARNING_CODES)[number] | (typeof NOTE_CODES)[number];
