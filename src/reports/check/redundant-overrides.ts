/**
 * Finds the lines that set a key to what it already was, on every node that reads them.
 *
 * Tracing every key of every node would take several times as long as the rest of a check. So suspects are found in the
 * files as written, and only those are put to the real merge. A line is cleared by the first node on which it does
 * something, and is never looked at again, so a class costs next to nothing after its first few nodes.
 */

import { diagnostic, type Position } from "../../base/diagnostics/diagnostic.js";
import { equal } from "../../base/values/equality.js";
import { joinPath } from "../../base/values/path.js";
import { pythonStr } from "../../base/values/python.js";
import { isScalar, type Key, type Scalar } from "../../base/values/value.js";
import type { Hierarchy, Visit, WrittenMap } from "../../model/hierarchy.js";
import type { Resolution } from "../../model/resolution.js";
import { hasTemplateSyntax } from "../../template/language.js";
import type { Attempt } from "../../workspace/request.js";
import type { Finding } from "../tally.js";

/** What one file does to one key, over all the nodes so far. A template's outputs share it. */
interface Setting {
  isCleared: boolean;
  /** The line itself, and then each line that it repeats. */
  readonly positions: Position[];
  readonly repeatedFiles: Set<string>;
  readonly nodes: string[];
}

interface Override {
  readonly path: readonly Key[];
  readonly value: Scalar;
  readonly setting: Setting;
}

/** What a file has at a path, or on the way to it where that is no plain map. */
function writtenAt(root: WrittenMap | undefined, path: readonly Key[]): unknown {
  let value: unknown = root;
  for (const key of path) {
    if (!(value instanceof Map)) return value === undefined ? undefined : [value];
    value = value.get(key);
  }
  return value;
}

/** A class name or a template can read the node's own value before the class that repeats it has been read. */
function isReadEarly({ visits }: Hierarchy, path: readonly Key[]): boolean {
  const key = joinPath(path);
  return visits.some(
    ({ via, rendering }) =>
      via?.written.includes(`${key}}`) ||
      via?.written.includes(`${key}>`) ||
      rendering?.pillarReads.some((read) => `${key}:`.startsWith(`${joinPath(read.path)}:`)),
  );
}

export class RedundantOverrides {
  private readonly byFile = new Map<string, Map<string, Setting>>();
  /** The leaves of each file's data that no node has cleared yet. */
  private readonly suspects = new WeakMap<WrittenMap, readonly Override[]>();
  /** Such a node may need any line, and its faults matter more. */
  private hasBrokenNode = false;

  add({ id, node, resolution }: Attempt): void {
    const hierarchy = resolution?.hierarchy;
    this.hasBrokenNode ||= node === undefined;
    if (this.hasBrokenNode || resolution === undefined || hierarchy === undefined) return;
    for (const [index, { file, pillars }] of hierarchy.visits.entries()) {
      const leaves = pillars && (this.suspects.get(pillars) ?? this.leavesOf(file, pillars));
      if (pillars === undefined || !leaves?.length) continue;
      const left = leaves.filter((leaf) => {
        const { setting } = leaf;
        setting.isCleared ||= !hierarchy.complete || !this.repeats(leaf, index, hierarchy, resolution);
        if (!setting.isCleared) setting.nodes.push(id);
        return !setting.isCleared;
      });
      this.suspects.set(pillars, left);
    }
  }

  finish(): Finding[] {
    if (this.hasBrokenNode) return [];
    const settings = [...this.byFile.values()].flatMap((byKey) => [...byKey]);
    return settings.flatMap(([key, { isCleared, positions, nodes }]) => {
      if (isCleared || nodes.length === 0) return [];
      const message = `"${key}" is set to the value that it already has`;
      return { ...diagnostic("note", "redundant-override", message, positions), nodes };
    });
  }

  private leavesOf(file: string, map: WrittenMap, above: readonly Key[] = []): Override[] {
    const byKey = this.byFile.get(file) ?? new Map<string, Setting>();
    this.byFile.set(file, byKey);
    return [...map].flatMap(([key, value]): Override | Override[] => {
      const path = [...above, key];
      if (value instanceof Map) return this.leavesOf(file, value, path);
      const setting = byKey.get(joinPath(path)) ?? {
        isCleared: false,
        positions: [],
        repeatedFiles: new Set(),
        nodes: [],
      };
      byKey.set(joinPath(path), setting);
      if (isScalar(value)) return { path, value, setting };
      setting.isCleared = true;
      return [];
    });
  }

  private repeats(
    { path, value, setting }: Override,
    index: number,
    hierarchy: Hierarchy,
    resolution: Resolution,
  ): boolean {
    const { visits } = hierarchy;
    const earlier = visits.findLast(({ pillars }, at) => at < index && writtenAt(pillars, path) !== undefined);
    const inherited = writtenAt(earlier?.pillars, path);
    if (earlier === undefined || !isScalar(inherited) || !equal(inherited, value)) return false;
    if (isReadEarly(hierarchy, path)) return false;
    if (setting.repeatedFiles.has(earlier.file)) return true;
    const [own, repeated] = linesInMerge(resolution, path, visits[index] as Visit, earlier);
    if (own === undefined || repeated === undefined) return false;
    if (setting.positions.length === 0) setting.positions.push(own);
    setting.positions.push({ ...repeated, label: "this sets the same" });
    setting.repeatedFiles.add(earlier.file);
    return true;
  }
}

/** The two files' lines, if the real merge lays one straight over the other, and no template fills either in. */
function linesInMerge(resolution: Resolution, path: readonly Key[], later: Visit, earlier: Visit): Position[] {
  const key = joinPath(path);
  const origin = resolution.trace(path.map(pythonStr)).origins.find((each) => each.key === key);
  const lines = origin === undefined ? [] : [origin.setBy, ...origin.overrides].map(({ position }) => position);
  const at = lines.findIndex((line) => line?.file === later.file);
  const [own, repeated] = [lines[at], lines[at + 1]];
  if (!own || repeated?.file !== earlier.file) return [];
  return [own, repeated].some(({ excerpt = "" }) => hasTemplateSyntax(excerpt)) ? [] : [own, repeated];
}
