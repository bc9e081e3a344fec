/** reclass's checks on a value that overrides another. Without them, the later value always wins. */
export interface Overriding {
  readonly allowed: Readonly<Record<string, boolean>>;
  readonly missingReferences: "error" | "ignore";
  readonly finalValues: "error" | "ignore";
}

/** The lists at `path`, where `*` is any key, merge their entries that have the same value in `field`. */
export interface ListKey {
  readonly path: readonly string[];
  readonly field: string;
}

/** How a tree's values merge and expand. It is plain data, so that trees with equal rules can share their merges. */
export interface MergeRules {
  readonly lists: "unique" | "append" | "replace";
  readonly listKeys: readonly ListKey[];
  readonly overriding: Overriding | undefined;
  readonly keysBecomeText: boolean;
  readonly containersInText: boolean;
  /** `keys`: a path cannot end in a list index, and a default stands in only for a key that a map lacks. */
  readonly paths: "any" | "keys";
}
