import type { Position } from "../../base/diagnostics/diagnostic.js";
import { keyIn } from "../../base/values/keys.js";
import type { Lookup } from "../../base/values/lookup.js";
import { isList, isMap, type Key, type Value } from "../../base/values/value.js";
import type { Place } from "../python/fuel.js";
import type { PyValue } from "../python/objects.js";
import { rangeAt } from "../syntax/extent.js";

export interface TrackedRead {
  /** The keys, and the indexes of lists, from the top. */
  readonly path: readonly Key[];
  /** As the context gave it, so a secret is still `Opaque`. Undefined if the last key was not there. */
  readonly value: Value | undefined;
  readonly position: Position;
}

interface Entry {
  readonly path: readonly Key[];
  readonly value: Value | undefined;
  readonly place: Place;
  /** A `step` was only on the way to a deeper key, as `db` is in `pillar.db.port`. */
  use: "unseen" | "step" | "whole";
}

/** The key paths that a template reads from one dict, also by way of variables. */
export class ReadLog {
  private root: { readonly dict: PyValue; readonly lookup: Lookup } | undefined;
  /** By place and path, so that a loop lists a read once. */
  private readonly entries = new Map<string, Entry>();
  /** The read that last gave each list or dict. */
  private readonly origins = new Map<PyValue, Entry>();

  /** `dict` is the template's view of `lookup`. */
  track(dict: PyValue, lookup: Lookup): void {
    this.root = { dict, lookup };
  }

  /** The template asked `owner` for `key`, and got `found`. */
  note(owner: PyValue, key: string | number, found: PyValue | undefined, place: Place): void {
    const read = this.readOf(owner, key);
    if (read === undefined) return;
    const identity = JSON.stringify([place.source.file, place.at, read.path]);
    const entry: Entry = this.entries.get(identity) ?? { ...read, place, use: "unseen" };
    this.entries.set(identity, entry);
    if (Array.isArray(found) || found instanceof Map) this.origins.set(found, entry);
  }

  usedWhole(container: PyValue): void {
    const entry = this.origins.get(container);
    if (entry !== undefined) entry.use = "whole";
  }

  reads(): TrackedRead[] {
    return Array.from(this.entries.values())
      .filter(({ use }) => use !== "step")
      .map(({ path, value, place }) => ({ path, value, position: rangeAt(place.source, place.at) }));
  }

  private readOf(owner: PyValue, key: string | number): Pick<Entry, "path" | "value"> | undefined {
    if (owner === this.root?.dict) return { path: [key], value: this.root.lookup.get(key) };
    const parent = this.origins.get(owner);
    if (parent === undefined) return undefined;
    if (parent.use === "unseen") parent.use = "step";
    const { path, value } = parent;
    if (isMap(value)) return { path: [...path, key], value: value.get(keyIn(value, key)) };
    if (!isList(value) || typeof key !== "number") return undefined;
    if (key >= 0) return { path: [...path, key], value: value[key] };
    // What an index from the end finds depends on the whole list.
    parent.use = "whole";
    return undefined;
  }
}
