/**
 * What `check` finds in the states: each minion's own faults, and then the reads that only the whole fleet can judge.
 *
 * A read with a default that finds nothing is how formulas work, so it is no fault by itself. It is one when no minion
 * has the key, while a key beside it is spelt nearly the same and is read by nothing.
 */

import { distance } from "fastest-levenshtein";
import { type Diagnostic, diagnostic, faultKey, isError, type Position } from "../../base/diagnostics/diagnostic.js";
import { describePosition } from "../../base/diagnostics/render.js";
import { joinPath } from "../../base/values/path.js";
import { compareText, pythonStr } from "../../base/values/python.js";
import { isMap, type Key, Opaque, type ValueMap } from "../../base/values/value.js";
import type { TrackedRead } from "../../jinja/runtime/read-log.js";
import { missIn, setHere } from "../../states/missing-key.js";
import { highstateOf, stateTreeOf, whereKeyIs } from "../../workspace/highstate.js";
import type { Attempt, Request } from "../../workspace/request.js";
import { referrersAmong } from "../find/written-uses.js";
import { KeyPattern } from "../key-pattern.js";
import { visitsOf } from "../visits.js";
import { KeyUsage } from "./key-usage.js";

export interface StateFaults {
  readonly diagnostics: readonly Diagnostic[];
  /** With any, the minion's states were checked only in part. */
  readonly gaps: readonly Diagnostic[];
}

export interface FleetFinding {
  readonly diagnostic: Diagnostic;
  readonly ids: readonly string[];
}

/** A line that looked for a key, and the minions on which it found nothing. */
interface MissedRead {
  readonly path: readonly Key[];
  readonly position: Position;
  readonly ids: string[];
}

/** Salt reads these keys itself, and so do its modules any that is written as `mysql.user`. */
const READ_BY_SALT =
  /^(?:mine_functions|mine_interval|schedule|beacons|engines|reactor|master|proxy|providers|ext_job_cache|resources)$|\./;

const ANY_KEY = new KeyPattern("*");

/** Stricter than a suggestion, since this alone decides that there is a fault: `port` and `host` are not near. */
export function isMisspelling(one: string, other: string): boolean {
  const [left = "", right = ""] = [one, other].map((key) => key.toLowerCase().replace(/[-_]/g, ""));
  if (left === right) return true;
  const shortest = Math.min(left.length, right.length);
  // Numbered keys, such as `ipv4` and `ipv6`, come in sets.
  if (shortest < 4 || left.replace(/\d/g, "") === right.replace(/\d/g, "")) return false;
  const edits = distance(left, right);
  return edits === 1 || (edits === 2 && [...left].sort().join() === [...right].sort().join());
}

export class StateReview {
  private readonly usage = new KeyUsage();
  private readonly ids: string[] = [];
  private readonly missed = new Map<string, MissedRead>();
  /** Minions that render a file alike share its reads, which are then counted once. */
  private readonly counted = new WeakMap<TrackedRead, MissedRead | null>();
  private readonly searched = new WeakSet<object>();
  /** Where a read has been reported as an error already. */
  private readonly failed = new Set<string>();
  /** False once some states have not been rendered in full, and so may read more than we saw. */
  private isComplete = true;

  constructor(
    private readonly request: Request,
    private readonly options: { readonly unread?: boolean | undefined } = {},
  ) {}

  /** `pillar` takes the place of the minion's own, for a caller that has marked more of it as secret. */
  add(attempt: Attempt, pillar?: ValueMap): StateFaults {
    if (attempt.node === undefined) {
      this.isComplete = false;
      return { diagnostics: [], gaps: [] };
    }
    const { diagnostics, gaps, reads } = highstateOf(this.request, attempt, { tracksReads: true, pillar });
    const errors = diagnostics.filter(isError);
    this.ids.push(attempt.id);
    this.isComplete &&= errors.length + gaps.length === 0;
    this.usage.addPillar(this.request.minionPillar(attempt));
    this.addReferences(attempt);
    for (const { positions } of errors) for (const position of positions) this.failed.add(describePosition(position));
    for (const read of reads) {
      const ids = this.count(read)?.ids;
      if (ids !== undefined && ids.at(-1) !== attempt.id) ids.push(attempt.id);
    }
    return { diagnostics, gaps };
  }

  /** The setting `rules` has not been applied to these. */
  finish(): FleetFinding[] {
    // Of the lines that miss one key, the first tells it for all.
    const byMessage = new Map<string, FleetFinding>();
    for (const read of this.missed.values()) {
      const finding = this.failed.has(describePosition(read.position)) ? undefined : this.judge(read);
      if (finding === undefined) continue;
      const { code, message } = finding.diagnostic;
      const key = code === "misspelt-key" ? message : faultKey(finding.diagnostic);
      const first = byMessage.get(key) ?? finding;
      byMessage.set(key, { ...first, ids: [...new Set([...first.ids, ...finding.ids])].sort(compareText) });
    }
    return [...byMessage.values(), ...(this.options.unread ? this.unreadKeys() : [])];
  }

  /** A key that a reference copies elsewhere is read, though no state names it. */
  private addReferences({ resolution }: Attempt): void {
    for (const { pillars, exports } of visitsOf(resolution?.hierarchy)) {
      for (const data of [pillars, exports]) {
        if (data === undefined || this.searched.has(data)) continue;
        this.searched.add(data);
        for (const { path } of referrersAmong(data.values(), ANY_KEY)) {
          const computed = path.findIndex((key) => String(key).includes("*"));
          this.usage.addRead({
            path: computed < 0 ? path : path.slice(0, computed),
            use: computed < 0 ? "whole" : "loop",
          });
        }
      }
    }
  }

  private count(read: TrackedRead): MissedRead | null {
    let missed = this.counted.get(read);
    if (missed !== undefined) return missed;
    const { path, position, value } = read;
    missed = null;
    this.usage.addRead(read);
    if (value === undefined && !path.some((key) => key instanceof Opaque)) {
      const key = `${describePosition(position)} ${joinPath(path)}`;
      missed = this.missed.get(key) ?? { path, position, ids: [] };
      this.missed.set(key, missed);
    }
    this.counted.set(read, missed);
    return missed;
  }

  private judge(read: MissedRead): FleetFinding | undefined {
    const usages = this.usage.along(read.path);
    const [parent = this.usage, key] = [usages.at(-1), read.path[usages.length - 1]];
    if (typeof key !== "string") return undefined;
    const parentPath = read.path.slice(0, usages.length - 1);
    const [, first] = /^([\w.-]+)(?::[\w.-]+)+$/.exec(key) ?? [];
    if (first !== undefined && (parent === this.usage || parent.children.get(first)?.exists)) {
      const message = `"${key}" is taken for one key here, and no minion has such a key`;
      const help = `only Salt's function follows a path: salt['pillar.get']('${[...parentPath, key].join(":")}')`;
      return { diagnostic: diagnostic("warning", "path-in-get", message, [read.position], help), ids: read.ids };
    }
    if (parent.use === "loop" || usages.some(({ use }) => use === "whole")) return undefined;
    for (const [name, { exists, use }] of parent.children) {
      if (!exists || use !== undefined || !isMisspelling(key, name) || this.mayBeRead(name)) continue;
      const finding = this.misspelt(read, [...parentPath, key], [...parentPath, name]);
      if (finding !== undefined) return finding;
    }
    return undefined;
  }

  /** Undefined if none of the minions that miss the key has the other one. */
  private misspelt(
    { position, ids }: MissedRead,
    wanted: readonly Key[],
    written: readonly Key[],
  ): FleetFinding | undefined {
    const { request } = this;
    const holders = ids.filter((id) => missIn(request.minionPillar(request.attempt(id)), written) === undefined);
    if (holders[0] === undefined) return undefined;
    const positions = [position, ...setHere(whereKeyIs(request, request.attempt(holders[0]), written), written)];
    const message = `no minion has the key "${joinPath(wanted)}", and no state reads "${joinPath(written)}"`;
    const help = "the read gets its default; if the two are meant to be one key, spell them alike";
    return { diagnostic: diagnostic("warning", "misspelt-key", message, positions, help), ids: holders };
  }

  /** What we could not render, a site's own Python included, may read a key if it holds the word. */
  private mayBeRead(name: string): boolean {
    if (this.isComplete) return false;
    const word = new RegExp(`(?<![\\w-])${name.replace(/\W/g, "[^\\w]")}(?![\\w-])`);
    return stateTreeOf(this.request)
      .sources()
      .some(({ text }) => word.test(text));
  }

  /** Each key that nothing reads, with all that it holds. */
  private unreadKeys(): FleetFinding[] {
    const { request } = this;
    const byPath = new Map<string, FleetFinding & { readonly ids: string[] }>();
    for (const id of this.ids) {
      const attempt = request.attempt(id);
      for (const path of this.unreadIn(request.minionPillar(attempt), this.usage, [])) {
        const name = joinPath(path);
        const positions = (): Position[] => [whereKeyIs(request, attempt, path) ?? []].flat();
        const finding = byPath.get(name) ?? {
          diagnostic: diagnostic("note", "unread-key", `no state reads the key "${name}"`, positions()),
          ids: [],
        };
        byPath.set(name, finding);
        finding.ids.push(id);
      }
    }
    return [...byPath.values()];
  }

  private *unreadIn(map: ValueMap, usage: KeyUsage, path: readonly Key[]): Generator<Key[]> {
    for (const [key, value] of usage.use === "whole" ? [] : map) {
      const name = pythonStr(key);
      const child = usage.children.get(name);
      const isSalts =
        path.length === 0 &&
        (READ_BY_SALT.test(name) || name === this.request.settings.metadata?.key || name === "_reclass_");
      if (child === undefined || isSalts) continue;
      if (child.use === undefined && usage.use !== "loop") yield [...path, key];
      else if (isMap(value)) yield* this.unreadIn(value, child, [...path, key]);
    }
  }
}
