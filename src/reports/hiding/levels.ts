/**
 * Which values a report hides:
 * - `secrets`: the marked ones, and those that look like secrets;
 * - `marked`: those that are tagged, decrypted, or named by the setting `hide`.
 */
export const HIDINGS = ["secrets", "marked", "all", "none"] as const;
export type Hiding = (typeof HIDINGS)[number];

/** What a report prints in place of a value. */
export const HIDDEN = "(hidden)";

/**
 * Why a value is hidden:
 * - `marked`: it is tagged or decrypted, or was built from such a value;
 * - `setting`: `cause` is the path in the setting `hide` that names it;
 * - `name`: `cause` is the key whose name suggests a secret;
 * - `shape`: its text looks like a secret;
 * - `copy`: it holds a secret, and `cause` is that secret's key or variable;
 * - `all`: the report hides every value.
 */
export interface WhyHidden {
  readonly kind: "marked" | "setting" | "name" | "shape" | "copy" | "all";
  readonly cause: string | null;
}
