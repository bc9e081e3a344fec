import type { Caches, Reservation } from "../../base/caches.js";
import { sizeOf } from "../../base/values/size.js";
import { isScalar } from "../../base/values/value.js";
import { placesOf } from "../../yaml/places.js";
import { entriesOf, isPending, type Unresolved, type UnresolvedMap } from "../document/unresolved.js";

const BYTES_A_BRANCH = 250;
const BYTES_AN_ENTRY = 100;

interface Branch {
  next: WeakMap<object, Branch> | undefined;
  merged: Unresolved | undefined;
}

function newBranch(): Branch {
  return { next: undefined, merged: undefined };
}

/**
 * The merge of each sequence of maps, by their identities. It holds the maps weakly, so a merge goes when the file or
 * the render of any of them goes, and only the merges themselves are charged for.
 */
export class MergeMemo {
  private root = newBranch();
  private readonly reservation: Reservation;

  constructor(private readonly caches: Caches) {
    this.reservation = caches.reserve("merges", () => {
      this.root = newBranch();
    });
  }

  /** `scope` is anything else that the merge depends on. */
  get(maps: readonly UnresolvedMap[], scope: object | undefined): Unresolved | undefined {
    let branch = scope === undefined ? this.root : this.root.next?.get(scope);
    for (let index = 0; branch !== undefined && index < maps.length; index++) {
      branch = branch.next?.get(maps[index] as UnresolvedMap);
    }
    if (branch?.merged === undefined) this.reservation.counts.misses++;
    else this.reservation.hit();
    return branch?.merged;
  }

  set(maps: readonly UnresolvedMap[], scope: object | undefined, merged: Unresolved): void {
    // A map that no file holds was made for one request.
    if (maps.some((map) => placesOf(map) === undefined)) return;
    let bytes = weightOf(merged);
    let branch = this.root;
    for (const step of scope === undefined ? maps : [scope, ...maps]) {
      branch.next ??= new WeakMap();
      let next = branch.next.get(step);
      if (next === undefined) {
        next = newBranch();
        branch.next.set(step, next);
        bytes += BYTES_A_BRANCH;
      }
      branch = next;
    }
    branch.merged = merged;
    this.caches.charge(this.reservation, bytes);
  }
}

function weightOf(merged: Unresolved): number {
  let bytes = 0;
  entriesOf(merged)?.forEach((value) => {
    bytes += BYTES_AN_ENTRY;
    if (typeof value === "string") bytes += value.length;
    else if (!isScalar(value) && !isPending(value)) {
      const size = sizeOf(value);
      bytes += size.bytes + 8 * size.values;
    }
  });
  return bytes;
}
