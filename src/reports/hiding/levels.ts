/**
 * Which values a report hides:
 * - `secrets`: the marked ones, and those that look like secrets;
 * - `marked`: those that are tagged, decrypted, or named by the setting `hide`.
 */
export const HIDINGS = ["secrets", "marked", "all", "none"] as const;
export type Hiding = (typeof HIDINGS)[number];

/** What a report prints in place of a value. */
export const HIDDEN = "(hidden)";
