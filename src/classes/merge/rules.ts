export type Shape = "map" | "list" | "scalar" | "null";

/** The later value's shape comes first. */
export type TypeChange = `${Shape} over ${Shape}`;

/** What may happen when one value takes the place of another. */
export interface OverrideRules {
  /** Each of these is the error `type-conflict`. */
  readonly refusedTypeChanges: readonly TypeChange[];
  /** Whether a list over a scalar keeps the scalar, as its first entry. */
  readonly listsTakeInScalars: boolean;
  /** What is asked of a reference that a later value overrides. One that is `skipped` is never looked up. */
  readonly overriddenReferences: "skipped" | "may be missing" | "must resolve";
  /** What becomes of a value that follows a final one. */
  readonly afterFinal: "error" | "ignored";
  /** Whether it is an error to replace or remove a map that holds a final value. */
  readonly guardsMapsAboveFinals: boolean;
}

export const LATER_VALUE_WINS: OverrideRules = {
  refusedTypeChanges: [],
  listsTakeInScalars: false,
  overriddenReferences: "skipped",
  afterFinal: "error",
  guardsMapsAboveFinals: true,
};

/** The lists at `path`, where `*` is any key, merge their entries that have the same value in `field`. */
export interface ListKey {
  readonly path: readonly string[];
  readonly field: string;
}

/** How a tree's values merge and expand. It is plain data, so that trees with equal rules can share their merges. */
export interface MergeRules extends OverrideRules {
  /** What a later list adds: its new entries or all of them. Or it takes the earlier one's place. */
  readonly lists: "unique" | "append" | "replace";
  readonly listKeys: readonly ListKey[];
  /** Whether `80` and `"80"` are one key, once two maps merge. */
  readonly keysBecomeText: boolean;
  /** Whether a reference inside text may give a map or a list, as Python prints it. */
  readonly containersInText: boolean;
  /** `keys`: a path cannot end in a list index, and a default stands in only for a key that a map lacks. */
  readonly paths: "any" | "keys";
}
