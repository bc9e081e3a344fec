/** Answers an editor's questions about the fleet from its digests. Nothing here reads a file or renders a template. */

import { joinPath } from "../../base/values/path.js";
import { compareText } from "../../base/values/python.js";
import type { WordPath } from "../written/words.js";
import { type DigestedFleet, type FileDigest, keepOnly, type NodeDigest } from "./digest.js";
import { type KeyLine, KeyLineSearch } from "./file-keys.js";
import { eachKey, isPackedScalar, type Packed, PackedSearch } from "./packed.js";

/** Completion lists the keys of this many pillars at most, since a thousand would take a tenth of a second. */
const MOST_OPENED = 60;

/** At most this many of some nodes, from all over their list, since nodes with like names are alike. */
export function spread<Node>(nodes: readonly Node[], most: number): Node[] {
  const step = Math.ceil(nodes.length / most);
  return nodes.filter((_, index) => index % step === 0);
}

export interface PackedGroup {
  readonly key: string;
  readonly value: Packed;
  readonly nodes: string[];
}

/** As `values` gives it. */
export interface PackedValues {
  readonly groups: readonly PackedGroup[];
  readonly lacking: readonly string[];
  readonly failed: readonly string[];
}

export interface Setter extends KeyLine {
  readonly nodes: string[];
}

export interface KeyChoice {
  readonly name: string;
  /** The scalar that it is on every node that has it, if there is one and the nodes are few. */
  readonly value: Packed | undefined;
}

interface ViewedNode extends NodeDigest {
  /** A half-typed line fails every node that reads it, and that is when completion needs their keys. */
  readonly lastPillar: Packed | undefined;
}

/** Whether the nodes have a scalar at a key, so that a later line replaces it and adds nothing to it. */
export function areScalars({ groups }: PackedValues): boolean {
  return groups.every(({ value }) => isPackedScalar(value));
}

export class FleetView {
  private nodes = new Map<string, ViewedNode>();
  private readonly loneFiles = new Map<string, FileDigest>();
  /** Digests arrive as copies, and each is kept once. */
  private files = new Map<string, FileDigest[]>();

  get size(): number {
    return this.nodes.size;
  }

  addNode({ id, pillar, files }: NodeDigest): void {
    const lastPillar = pillar ?? this.nodes.get(id)?.lastPillar;
    this.nodes.set(id, { id, pillar, lastPillar, files: files.map((file) => this.shared(file)) });
  }

  addLoneFile(digest: FileDigest): void {
    this.loneFiles.set(digest.file, digest);
  }

  /** Forgets what is no longer in the fleet. */
  finish({ ids, loneFiles }: DigestedFleet): void {
    const known = this.nodes;
    this.nodes = new Map(ids.flatMap((id) => (known.has(id) ? [[id, known.get(id) as ViewedNode] as const] : [])));
    keepOnly(this.loneFiles, loneFiles);
    this.files = new Map();
    for (const file of filesOf(this.nodes.values())) this.shared(file);
  }

  values(path: readonly string[]): PackedValues {
    const search = new PackedSearch(path);
    const byKey = new Map<string, Map<Packed, PackedGroup>>();
    const [lacking, failed]: [string[], string[]] = [[], []];
    for (const { id, pillar } of this.nodes.values()) {
      const matches = pillar === undefined ? [] : search.matchesIn(pillar);
      if (matches.length === 0) (pillar === undefined ? failed : lacking).push(id);
      for (const { keys, value } of matches) {
        const key = joinPath(keys);
        const byValue = byKey.get(key) ?? new Map<Packed, PackedGroup>();
        const group = byValue.get(value) ?? { key, value, nodes: [] };
        byKey.set(key, byValue.set(value, group));
        group.nodes.push(id);
      }
    }
    const groups = [...byKey.values()].flatMap((byValue) => [...byValue.values()]);
    groups.sort((one, other) => compareText(one.key, other.key) || other.nodes.length - one.nodes.length);
    return { groups, lacking, failed };
  }

  /** The lines that set a key, those that reach most nodes first. With `after`, only those merged later than that file. */
  setters(path: readonly string[], after?: string): Setter[] {
    const search = new KeyLineSearch(path);
    const byLine = new Map<string, Setter>();
    const byFile = new Map<FileDigest, Setter[]>();
    const settersOf = (digest: FileDigest): Setter[] => {
      let setters = byFile.get(digest);
      if (setters !== undefined) return setters;
      setters = search.linesIn(digest.keys).map((line) => {
        const place = `${line.line} ${line.column} ${line.file}`;
        return byLine.get(place) ?? (byLine.set(place, { ...line, nodes: [] }).get(place) as Setter);
      });
      byFile.set(digest, setters);
      return setters;
    };
    for (const { id, files } of this.nodes.values()) {
      const from = after === undefined ? 0 : files.findLastIndex(({ file }) => file === after) + 1 || files.length;
      for (const digest of files.slice(from)) {
        for (const { nodes } of settersOf(digest)) if (nodes.at(-1) !== id) nodes.push(id);
      }
    }
    if (after === undefined) for (const digest of this.loneFiles.values()) settersOf(digest);
    return [...byLine.values()].sort(
      (one, other) =>
        other.nodes.length - one.nodes.length || compareText(one.file, other.file) || one.line - other.line,
    );
  }

  /** The nodes that read one of some files. */
  readersOf(paths: readonly string[]): string[] {
    return this.nodesReading(paths).map(({ id }) => id);
  }

  /** The keys that an include puts a file's data under, on the first node that reads it. */
  nestingOf(file: string): WordPath {
    return (this.files.get(file)?.[0]?.nesting ?? []).map((text) => ({ text }));
  }

  /** The keys below a path on the nodes that read a file, or where none does, anywhere in the tree. */
  keysBelow(path: readonly string[], file: string): KeyChoice[] {
    const readers = this.nodesReading([file]).filter(({ lastPillar }) => lastPillar !== undefined);
    const nodes = readers.length > 0 ? readers : [...this.nodes.values()];
    const opened = spread(nodes, MOST_OPENED);
    const search = new PackedSearch(path);
    const values = new Map<string, Packed | undefined>();
    const mayGiveValues = opened.length === nodes.length && nodes.every(({ pillar }) => pillar !== undefined);
    for (const { lastPillar } of opened) {
      for (const { value: map } of lastPillar === undefined ? [] : search.matchesIn(lastPillar)) {
        eachKey(map, (name, start, end) => {
          const value = mayGiveValues ? map.slice(start, end) : "";
          const isSure = mayGiveValues && isPackedScalar(value) && (!values.has(name) || values.get(name) === value);
          values.set(name, isSure ? value : undefined);
        });
      }
    }
    // The other nodes, and those with no pillar, have files that spell their keys.
    const written = new KeyLineSearch(path);
    const others = opened.length < nodes.length ? nodes : nodes.filter(({ pillar }) => pillar === undefined);
    for (const { keys } of [...filesOf(others), ...(readers.length > 0 ? [] : this.loneFiles.values())]) {
      for (const name of written.childrenIn(keys)) if (!values.has(name)) values.set(name, undefined);
    }
    return Array.from(values, ([name, value]) => ({ name, value }));
  }

  private nodesReading(paths: readonly string[]): ViewedNode[] {
    const wanted = new Set(paths);
    return [...this.nodes.values()].filter(({ files }) => files.some(({ file }) => wanted.has(file)));
  }

  private shared(digest: FileDigest): FileDigest {
    const variants = this.files.get(digest.file) ?? [];
    const known = variants.find(({ keys }) => keys === digest.keys);
    if (known !== undefined) return known;
    this.files.set(digest.file, variants);
    variants.push(digest);
    return digest;
  }
}

function filesOf(nodes: Iterable<NodeDigest>): Set<FileDigest> {
  const all = new Set<FileDigest>();
  for (const { files } of nodes) for (const file of files) all.add(file);
  return all;
}
