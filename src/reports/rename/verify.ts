/** Resolves each node before and after a rename, and refuses it for any difference but the name itself. */

import { type Diagnostic, isError, type Position } from "../../base/diagnostics/diagnostic.js";
import { startOf } from "../../base/diagnostics/source.js";
import { equal } from "../../base/values/equality.js";
import { joinPath, splitPath } from "../../base/values/path.js";
import { isList, isMap, isScalar, type Key, Opaque, type Value, type ValueMap } from "../../base/values/value.js";
import type { Chunk, FileContent, Highstate } from "../../states/highstate.js";
import type { Attempt, Request } from "../../workspace/request.js";
import { areIdentical, compileStates } from "../diff/compile-states.js";
import type { Hider } from "../hiding/hider.js";
import { hiddenText } from "../states/hidden-text.js";
import { visitsOf } from "../visits.js";
import { PILLAR_ARGUMENTS } from "../written/data-paths.js";
import type { RenameDraft } from "./draft.js";
import type { KeyChange } from "./key-edits.js";

export interface RenameSide {
  readonly request: Request;
  readonly hider: Hider;
}

/** What is meant to change. */
export interface Expected {
  readonly key?: KeyChange | undefined;
  /** A class's old and new name. */
  readonly names?: readonly [string, string] | undefined;
  readonly comparesStates: boolean;
  /** The lines of states that take in the key with what lies around it. They are the likely cause of a change. */
  readonly wholeReads: readonly Position[];
  /** The lines of states that read the key itself. */
  readonly keyReads: readonly Position[];
}

const MOST_POSITIONS = 5;
const COMPUTED_HELP = "a name that is computed, or that comes from outside the tree, cannot be renamed";

/** A value with the key under another name, or without it. */
function withKey(value: Value, change: KeyChange, name: string | undefined, depth: number = 0): Value {
  const { pattern } = change;
  if (isScalar(value)) return value;
  const inner = (key: Key, item: Value): Value =>
    depth < change.depth && pattern.accepts(depth, key) ? withKey(item, change, name, depth + 1) : item;
  if (isList(value)) return value.map((item, index) => inner(index, item));
  const entries = [...value].flatMap(([key, item]): [Key, Value][] => {
    if (depth < change.depth || !pattern.accepts(depth, key)) return [[key, inner(key, item)]];
    return name === undefined ? [] : [[name, item]];
  });
  return new Map(entries);
}

/** The first path at which two values differ, whatever the order of their keys. */
function firstDifference(one: Value | undefined, other: Value | undefined): Key[] | undefined {
  if (one === other) return undefined;
  if (!isMap(one) || !isMap(other))
    return one !== undefined && other !== undefined && equal(one, other) ? undefined : [];
  if (one.size === other.size && [...one.keys()].some((key) => typeof key === "object") && equal(one, other))
    return undefined;
  for (const key of new Set([...one.keys(), ...other.keys()])) {
    const below = firstDifference(one.get(key), other.get(key));
    if (below !== undefined) return [key, ...below];
  }
  return undefined;
}

function textOf(content: FileContent): string {
  if (content.kind !== "text") return content.kind === "binary" ? content.digest : content.reason;
  return content.spans.length === 0 ? content.text : JSON.stringify(hiddenText(content).map(({ real }) => real));
}

export class Verifier {
  private readonly told = new Set<string>();

  constructor(
    private readonly before: RenameSide,
    private readonly after: RenameSide,
    private readonly expected: Expected,
    private readonly draft: RenameDraft,
  ) {}

  /** For a node that resolves before the rename. */
  verify(id: string): void {
    const { before, after } = this;
    const [old, now] = [before.request.attempt(id), after.request.attempt(id)];
    if (this.refusesNew(old, old.diagnostics, now.diagnostics) || now.node === undefined) return;
    const [was, is] = [before.request.minionPillar(old), after.request.minionPillar(now)];
    if (this.haveSameClasses(old, now) && this.haveSamePillar(old, was, is) && this.expected.comparesStates) {
      this.compareStates(old, now, was, is);
    }
  }

  /** Each fault is told once, with the first node that has it. */
  private refuse(old: Attempt, message: string, positions: readonly Position[], help?: string): void {
    const fault = `${message} ${positions[0]?.file} ${positions[0]?.line}`;
    if (this.told.has(fault)) return;
    this.told.add(fault);
    this.before.hider.learn(old);
    this.draft.refuse(`for ${old.id}, ${message}`, positions.slice(0, MOST_POSITIONS), help);
  }

  private refusesNew(old: Attempt, known: readonly Diagnostic[], found: readonly Diagnostic[]): boolean {
    const keyOf = ({ code, positions }: Diagnostic): string => `${code} ${positions[0]?.line}`;
    const fresh = found.filter((each) => !known.some((other) => keyOf(other) === keyOf(each)));
    for (const each of fresh) {
      const { message, positions } = this.after.hider.diagnostic(each);
      const places = positions.slice(0, 1).map((position) => this.draft.positionBefore(position));
      this.refuse(old, `the rename would cause a fault: ${message}`, places, COMPUTED_HELP);
    }
    return fresh.length > 0;
  }

  private renamedClass(name: string): string {
    const [from, to] = this.expected.names ?? [];
    return name === from ? (to ?? name) : name;
  }

  private haveSameClasses(old: Attempt, now: Attempt): boolean {
    const [was = [], is = []] = [old, now].map(({ resolution }) =>
      visitsOf(resolution?.hierarchy).flatMap(({ className, via }) => (className ? [{ className, via }] : [])),
    );
    const [wanted, names] = [
      was.map(({ className }) => this.renamedClass(className)),
      is.map(({ className }) => className),
    ];
    const lost = was.find((_, index) => !names.includes(wanted[index] ?? ""));
    const gained = is.find(({ className }) => !wanted.includes(className));
    if (lost !== undefined) {
      this.refuse(
        old,
        `the rename would drop the class "${lost.className}"`,
        lost.via?.positions() ?? [],
        COMPUTED_HELP,
      );
    } else if (gained !== undefined) {
      const positions = gained.via?.positions().map((position) => this.draft.positionBefore(position)) ?? [];
      this.refuse(old, `the rename would add the class "${gained.className}"`, positions);
    } else if (!equal(wanted, names)) {
      const globs = was.find(({ className }) => className === this.expected.names?.[0])?.via?.positions() ?? [];
      this.draft.warn("the classes that this names would merge in another order", globs);
    }
    return lost === undefined && gained === undefined;
  }

  private haveSamePillar(old: Attempt, was: ValueMap, is: ValueMap): boolean {
    const { key, names } = this.expected;
    const { metadata } = this.before.request.settings;
    // The classes have been compared, by their full names.
    const withoutClasses = (pillar: ValueMap): ValueMap => {
      const facts = pillar.get(metadata?.key ?? null);
      if (metadata === undefined || !isMap(facts)) return pillar;
      return new Map(pillar).set(metadata.key, new Map(facts).set("classes", null));
    };
    const wanted = withoutClasses(key ? (withKey(was, key, key.name) as ValueMap) : was);
    const path = firstDifference(wanted, withoutClasses(is));
    if (path === undefined) return true;
    const { request, hider } = this.before;
    hider.learn(old);
    const oldPath = path.map((each, depth) => (key?.depth === depth && each === key.name ? key.old : each));
    const setter = oldPath
      .map((_, cut) => oldPath.slice(0, oldPath.length - cut))
      .reduce<Position | undefined>((found, keys) => found ?? request.whereSet(old, keys), undefined);
    const secret = path.findIndex((each) => each instanceof Opaque);
    const name = joinPath(secret < 0 ? oldPath : oldPath.slice(0, secret));
    const help = names
      ? "a glob takes classes in the order of their names"
      : "a reference or a template may copy the key, or Salt's own pillar may set it too";
    this.refuse(
      old,
      `the rename would change "${setter ? hider.name(name, setter) : name}"`,
      setter ? [setter] : [],
      help,
    );
    return false;
  }

  private compareStates(old: Attempt, now: Attempt, was: ValueMap, is: ValueMap): void {
    const { before, after, expected } = this;
    const compile = (oldPillar: ValueMap, newPillar: ValueMap): [Highstate, Highstate] => [
      compileStates(before.request, old, before.hider, oldPillar),
      compileStates(after.request, now, after.hider, newPillar),
    ];
    const [from, to] = compile(was, is);
    refuseUnchecked(this.draft, old.id, from.diagnostics, from.gaps);
    if (this.refusesNew(old, from.diagnostics, to.diagnostics)) return;
    const changed = this.changedState(from, to);
    if (changed !== undefined) {
      const positions = [
        ...changed,
        ...expected.wholeReads.map((read) => ({ ...read, label: "this reads all the keys there" })),
      ];
      this.refuse(old, "the rename would change a state, or the file that it writes", positions);
      return;
    }
    const { key, keyReads } = expected;
    if (key === undefined || keyReads.length === 0 || key.pattern.matchesIn(was).length === 0) return;
    // A default that kept the old name shows only on a minion that lacks the key, and there may be none yet.
    const bare = withKey(was, key, undefined) as ValueMap;
    const [defaulted, later] = compile(bare, bare);
    if (defaulted.diagnostics.length === later.diagnostics.length && !this.changedState(defaulted, later)) return;
    const help = "rename it in the file that holds the defaults too, and check the outcome with pillarclass diff";
    this.draft.refuse(
      `the states have a default for "${key.pattern.written}" that cannot be renamed`,
      keyReads.slice(0, MOST_POSITIONS),
      help,
    );
  }

  /** Where the first state that differs was written. */
  private changedState(from: Highstate, to: Highstate): Position[] | undefined {
    for (const [index, file] of from.files.entries()) {
      const other = to.files[index];
      if (other !== undefined && equal(file.path, other.path) && textOf(file.content) === textOf(other.content))
        continue;
      return [...file.chunk.positions().slice(0, 1), ...(file.source === undefined ? [] : [startOf(file.source)])];
    }
    const rendered = new Set(
      from.files.flatMap(({ chunk, content }) => (content.kind === "text" ? chunk.identity : [])),
    );
    for (const [index, chunk] of from.chunks.entries()) {
      const other = to.chunks[index];
      const isSame =
        other?.identity === chunk.identity &&
        areIdentical(this.callOf(chunk, rendered, true), this.callOf(other, rendered, false));
      if (!isSame) return chunk.positions().slice(0, 1);
    }
    return to.chunks[from.chunks.length]
      ?.positions()
      .slice(0, 1)
      .map((position) => this.draft.positionBefore(position));
  }

  /** A template's variables may hold the key, and count only for the text that they give. */
  private callOf({ identity, fun, args }: Chunk, rendered: ReadonlySet<string>, isOld: boolean): Value {
    const { key } = this.expected;
    const renamed = (path: Value): Value => {
      if (isList(path)) return path.map(renamed);
      const keys = typeof path === "string" ? splitPath(path) : [];
      if (key === undefined || keys.length <= key.depth || !key.pattern.overlaps(keys)) return path;
      return keys.map((each, depth) => (depth === key.depth ? key.name : each)).join(":");
    };
    const kept = [...args].filter(([name]) => !(rendered.has(identity) && (name === "context" || name === "defaults")));
    return [
      fun,
      ...kept.map(([name, value]) => [name, isOld && PILLAR_ARGUMENTS.includes(String(name)) ? renamed(value) : value]),
    ];
  }
}

/** Of a node that fails, or that is only partly known, nobody can say that it stays the same. */
export function refuseUnchecked(
  draft: RenameDraft,
  id: string,
  diagnostics: readonly Diagnostic[],
  gaps: readonly Diagnostic[],
): void {
  for (const { message, positions } of diagnostics.filter(isError)) {
    draft.refuse(`the rename cannot be checked: ${message}`, positions, `mend that first; it fails ${id}`);
  }
  for (const { message, positions } of gaps) {
    draft.doubt(
      `the rename can be checked only in part: ${message}`,
      positions,
      "give the answers or the keys, as for check",
    );
  }
}
