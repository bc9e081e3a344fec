import { type Diagnostic, isError } from "../../diagnostics/diagnostic.js";
import type { Attempt } from "../../engine/request.js";
import { isWithin } from "../../sources/files.js";
import { joinPath } from "../../values/path.js";
import { compareText } from "../../values/python.js";
import type { Key, Value } from "../../values/value.js";
import type { InputsOf } from "../select.js";
import { hit, type Progress, Tally } from "../tally.js";
import { type Change, Comparer } from "./compare.js";
import type { DifferenceOf, Fate, Hiding, Section } from "./difference.js";
import { hideSource, hideValues } from "./hiding.js";
import { Secrets } from "./secrets.js";
import { faultsIn, type Side } from "./sides.js";

const SECTIONS: readonly Section[] = ["environment", "classes", "states", "pillars"];

function isAbsent({ diagnostics }: Attempt): boolean {
  return diagnostics[0]?.code === "node-not-found";
}

/** Undefined for a node that resolves on both sides. */
function fateOf(before: Attempt, after: Attempt): Fate | undefined {
  if (isAbsent(after)) return "removed";
  if (after.node === undefined) return before.node === undefined && !isAbsent(before) ? "stillBroken" : "broken";
  if (isAbsent(before)) return "added";
  return before.node === undefined ? "mended" : undefined;
}

/** Lines move, so they do not count. */
function gist({ code, message, positions }: Diagnostic): string {
  return `${code} ${message} ${positions[0]?.file}`;
}

function caveatsOf(before: Side, after: Side): string[] {
  const [old, now] = [before.request.settings, after.request.settings];
  const outside = [...new Set([before, after].flatMap(({ revision }) => [...(revision?.outside ?? [])]))].sort();
  const outermost: string[] = [];
  for (const path of outside) if (!outermost.some((folder) => isWithin(path, folder))) outermost.push(path);
  const caveats = outermost.map((path) => `${path} is outside the repository, and was read as it is now`);
  // Absolute paths in the settings, or links, can lead two folders to the same files.
  if (!before.revision && !after.revision) {
    const [ones = [], others = []] = [before, after].map(({ request: { tree, settings } }) =>
      [...settings.classesDirs, settings.nodesDir ?? []].flat().map((folder) => tree.cache.files.realPath(folder)),
    );
    for (const one of ones) {
      if (one !== undefined && others.includes(one)) caveats.push(`both sides read the same folder, ${one}`);
    }
  }
  if (old.dialect !== now.dialect) caveats.push(`the dialect changes from ${old.dialect} to ${now.dialect}`);
  if (old.nodePatterns.length + now.nodePatterns.length > 0)
    caveats.push("minions that match node_patterns and have no file are not known, and were not compared");
  return caveats;
}

function inOrder(changes: readonly Change[]): Change[] {
  return changes
    .map((change) => ({ change, place: `${SECTIONS.indexOf(change.section)}${joinPath(change.path as Key[])}` }))
    .sort((one, other) => compareText(one.place, other.place) || other.change.nodes.length - one.change.nodes.length)
    .map(({ change }) => change);
}

/** Resolves every node on both sides. Throws a `TreeError` when a side cannot be read. */
export function diffSides(
  [before, after]: readonly [Side, Side],
  inputsOf: InputsOf,
  hiding: Hiding,
  progress?: Progress,
): DifferenceOf<Value> {
  const ids = [...new Set([...before.request.nodeIds(), ...after.request.nodeIds()])].sort(compareText);
  const nodes: Record<Fate, string[]> = {
    changed: [],
    added: [],
    removed: [],
    broken: [],
    mended: [],
    stillBroken: [],
  };
  const [comparer, secrets, tally] = [new Comparer(), new Secrets(), new Tally()];
  for (const [index, id] of ids.entries()) {
    progress?.(index, ids.length);
    const inputs = inputsOf(id);
    const [old, now] = [before.request.attempt(id, inputs), after.request.attempt(id, inputs)];
    const known = new Set(old.diagnostics.map(gist));
    for (const found of isAbsent(now) ? [] : now.diagnostics)
      if (isError(found) || !known.has(gist(found))) tally.add(found, id);
    const [from, to] = [old.node, now.node];
    const changes = from && to ? SECTIONS.flatMap((name) => comparer.changesIn(name, from[name], to[name])) : [];
    for (const change of changes) hit(change, id);
    const fate = changes.length > 0 ? "changed" : fateOf(old, now);
    if (fate !== undefined) nodes[fate].push(id);
    if (changes.length > 0 && hiding === "secrets")
      for (const data of [from?.pillars, to?.pillars, inputs.pillar?.all(), inputs.grains?.all()])
        secrets.learn(data ?? null);
  }
  progress?.(ids.length, ids.length);
  for (const { name, revision } of [before, after])
    if (revision?.failure) throw faultsIn(name, revision.failure.diagnostics);
  return {
    old: before.name,
    new: after.name,
    nodes,
    unchanged: ids.length - Object.values(nodes).flat().length,
    changes: inOrder(hideValues([...comparer.changes.values()], hiding, secrets)),
    findings: tally.findings().map((finding) => hideSource(finding, hiding)),
    caveats: caveatsOf(before, after),
  };
}
