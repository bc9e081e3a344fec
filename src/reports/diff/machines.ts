/** What a change does on the machines: to their states, to the files that those write, and to whatever watches them. */

import { fingerprint } from "../../base/values/equality.js";
import { compareText, pythonStr } from "../../base/values/python.js";
import { isScalar, type Key, Opaque, revealed, type Value, type ValueMap } from "../../base/values/value.js";
import type { Chunk, FileContent, Highstate, ManagedFile } from "../../states/highstate.js";
import { HIDDEN, type Hiding } from "../hiding/levels.js";
import type { NodeHider } from "../hiding/node-hider.js";
import { hiddenText } from "../states/hidden-text.js";
import { hit } from "../tally.js";
import { Comparer, changeKey } from "./compare.js";
import type { Edit, FileChangeOf, MachinesOf, StateChangeOf, StateName, TriggeredOf } from "./difference.js";
import { type ShownText, unifiedDiff } from "./file-diff.js";
import { setOff } from "./set-off.js";

const NO_TEXT: FileContent = { kind: "text", text: "", spans: [] };

/** The chunks of both sides, in pairs. A state that keeps its ID and changes its name is still the same state. */
function pairsOf(before: readonly Chunk[], after: readonly Chunk[]): [Chunk | undefined, Chunk | undefined][] {
  const left = new Map(before.map((chunk) => [chunk.identity, chunk]));
  const identities = new Set(after.map(({ identity }) => identity));
  const declarationOf = ({ module, id }: Chunk): string => fingerprint([module, id]);
  const renamed = new Map<string, Chunk | undefined>();
  // Under `names`, one declaration gives many chunks, and those come and go instead.
  for (const chunks of [before, after]) {
    const seen = new Set<string>();
    for (const chunk of chunks) {
      const declaration = declarationOf(chunk);
      if (seen.has(declaration)) renamed.delete(declaration);
      else if (chunks === before && !identities.has(chunk.identity)) renamed.set(declaration, chunk);
      seen.add(declaration);
    }
  }
  const pairs = after.map((chunk): [Chunk | undefined, Chunk] => {
    const old = left.get(chunk.identity) ?? renamed.get(declarationOf(chunk));
    if (old !== undefined) left.delete(old.identity);
    return [old, chunk];
  });
  return [...pairs, ...Array.from(left.values(), (old): [Chunk, undefined] => [old, undefined])];
}

/** Of several states that write one path, the last to run has its way. */
function filesByPath({ files }: Highstate): Map<string, ManagedFile> {
  return new Map(files.map((file) => [pythonStr(revealed(file.path)), file]));
}

function realText(content: FileContent): string | undefined {
  if (content.kind !== "text") return undefined;
  if (!content.spans.some(({ opacity }) => opacity === "unknown")) return content.text;
  return hiddenText(content)
    .map(({ real }) => real)
    .join("\n");
}

/** Where neither side's text is known, only the state's arguments can tell of a change. */
function areSame(one: FileContent, other: FileContent): boolean {
  if (one.kind === "binary" && other.kind === "binary") return one.digest === other.digest;
  return one === other || (one.kind === other.kind && realText(one) === realText(other));
}

function holdsHidden(value: Value): boolean {
  return isScalar(value) ? typeof value === "string" && value.includes(HIDDEN) : [...value.values()].some(holdsHidden);
}

function byPopularity<Change extends { readonly nodes: string[] }>(
  changes: ReadonlyMap<string, Change>,
  nameOf: (change: Change) => Value,
): Change[] {
  return [...changes.values()].sort(
    (one, other) =>
      compareText(pythonStr(nameOf(one)), pythonStr(nameOf(other))) || other.nodes.length - one.nodes.length,
  );
}

/** Each change is hidden as it is found, so nodes are grouped by what is shown, and no group tells who shares a secret. */
export class MachineChanges {
  private readonly states = new Map<string, StateChangeOf<Value>>();
  private readonly files = new Map<string, FileChangeOf<Value>>();
  private readonly triggered = new Map<string, TriggeredOf<Value>>();

  constructor(private readonly hiding: Hiding) {}

  /** Whether the node has any. */
  add(id: string, before: Highstate, after: Highstate, shown: NodeHider): boolean {
    let isChanged = false;
    const note = <Change extends { readonly nodes: string[] }>(
      all: Map<string, Change>,
      key: string,
      change: Change,
    ): void => {
      const known = all.get(key) ?? change;
      all.set(key, known);
      hit(known, id);
      isChanged = true;
    };
    const [oldFiles, files] = [filesByPath(before), filesByPath(after)];
    const rewritten = new Set<string>();
    for (const path of new Set([...files.keys(), ...oldFiles.keys()])) {
      const change = this.fileChange(oldFiles.get(path), files.get(path), shown);
      if (change === undefined) continue;
      rewritten.add(path);
      // The lines around a change often hold the node's own name, and would put each node in a group by itself.
      const edited = change.lines?.filter((line) => /^[-+\\]/.test(line)) ?? null;
      note(this.files, fingerprint([change.kind, change.path, edited]), change);
    }
    for (const [old, now] of pairsOf(before.chunks, after.chunks)) {
      for (const change of stateChanges(old, now, shown)) {
        note(this.states, changeKey(fingerprint(Object.values(change.state)), change.path, change), change);
      }
    }
    if (!isChanged) return false;
    const rewriting = after.files.filter(({ path }) => rewritten.has(pythonStr(revealed(path))));
    for (const [chunk, triggers] of setOff(
      before,
      after,
      rewriting.map((file) => file.chunk),
    )) {
      const state = nameOf(chunk, shown);
      const causes = triggers.map(({ requisite, chunk }) => ({ requisite, state: nameOf(chunk, shown) }));
      const key = fingerprint([state, ...causes.map((cause) => cause.state)].flatMap(Object.values));
      note(this.triggered, key, { state, causes, nodes: [] });
    }
    return true;
  }

  all(): MachinesOf<Value> {
    return {
      states: byPopularity(this.states, ({ state, path }) => [state.id, ...path]),
      files: byPopularity(this.files, ({ path }) => path),
      triggered: byPopularity(this.triggered, ({ state }) => state.id),
    };
  }

  private fileChange(
    old: ManagedFile | undefined,
    now: ManagedFile | undefined,
    shown: NodeHider,
  ): FileChangeOf<Value> | undefined {
    if (old !== undefined && now !== undefined && areSame(old.content, now.content)) return undefined;
    const path = shown.data((now ?? old)?.path ?? null);
    if (now === undefined) return { path, kind: "removed", lines: null, hidden: false, nodes: [] };
    const [from, to] = [old?.content ?? NO_TEXT, now.content].map((content) => this.shownText(content, shown));
    const lines = from && to ? unifiedDiff(from, to) : null;
    return { path, kind: old ? "changed" : "added", lines, hidden: holdsHidden(lines), nodes: [] };
  }

  private shownText(content: FileContent, shown: NodeHider): ShownText | undefined {
    if (content.kind !== "text") return undefined;
    const lines = hiddenText(content);
    const real = lines.map((line) => line.real);
    return {
      real: real.join("\n"),
      shown: this.hiding === "none" ? real : shown.lines(lines.map((line) => line.shown)),
    };
  }
}

function nameOf({ id, module, fun, name }: Chunk, shown: NodeHider): StateName<Value> {
  return { id: shown.data(id), function: `${module}.${fun}`, name: shown.data(name) };
}

/** The diff of the file shows its `contents`. Beside its other version, its function and name are arguments too. */
function argumentsOf(chunk: Chunk, other?: Chunk): ValueMap {
  const { module, fun, name, args } = chunk;
  const hasText = module === "file" && fun === "managed";
  const own: [Key, Value][] =
    other === undefined
      ? []
      : [
          ["fun", fun],
          ["name", name],
        ];
  return new Map([...own, ...args].filter(([key]) => !(hasText && key === "contents")));
}

/** The value that a secret replaces is most likely one too. */
function hiddenEdit(edit: Edit<Value>, hide: (value: Value) => Value): Edit<Value> {
  switch (edit.kind) {
    case "added":
      return { kind: "added", after: hide(edit.after) };
    case "removed":
      return { kind: "removed", before: hide(edit.before) };
    case "entries":
      return { kind: "entries", gained: edit.gained.map(hide), lost: edit.lost.map(hide) };
    default: {
      const [before, after] = [hide(edit.before), hide(edit.after)];
      const isSecret = before === HIDDEN || after === HIDDEN;
      return { kind: edit.kind, before: isSecret ? HIDDEN : before, after: isSecret ? HIDDEN : after };
    }
  }
}

function stateChanges(old: Chunk | undefined, now: Chunk | undefined, shown: NodeHider): StateChangeOf<Value>[] {
  let edits: readonly (Edit<Value> & { readonly path: readonly Value[] })[] = [];
  if (old && now) edits = new Comparer().changesIn("states", argumentsOf(old, now), argumentsOf(now, old));
  else if (now) edits = [{ kind: "added", after: argumentsOf(now), path: [] }];
  else if (old) edits = [{ kind: "removed", before: argumentsOf(old), path: [] }];
  return edits.map(({ path, ...real }) => {
    const edit = hiddenEdit(real, (value) => shown.data(value, path as Key[]));
    const state = nameOf((now ?? old) as Chunk, shown);
    const keys = path.map((key) => (key instanceof Opaque ? shown.data(key) : key));
    return { state, path: keys, ...edit, hidden: holdsHidden(Object.values(edit)), nodes: [] };
  });
}
