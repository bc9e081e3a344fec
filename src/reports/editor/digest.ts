/**
 * What an editor keeps of each node, so that a hover resolves nothing: its pillar as `values --merged` shows it, and its
 * files. A node is resolved again only once a file that it read has changed.
 */

import { type FileData, nestedPillars, type Visit } from "../../model/hierarchy.js";
import type { ClassFile, Tree } from "../../model/tree.js";
import { Dependencies } from "../../sources/file-cache.js";
import type { Watched } from "../../sources/watched.js";
import type { Request } from "../../workspace/request.js";
import type { Workspace } from "../../workspace/workspace.js";
import { type Hider, reportOn } from "../hiding/hider.js";
import { readAlone } from "../lone-class.js";
import { Survey } from "../survey.js";
import { visitsOf } from "../visits.js";
import { packKeys } from "./file-keys.js";
import { type Packed, pack } from "./packed.js";

export interface FileDigest {
  readonly file: string;
  /** The keys that an include puts its data under. */
  readonly nesting: readonly string[];
  readonly keys: Packed;
}

export interface NodeDigest {
  readonly id: string;
  /** With its secrets hidden. It is undefined for a node that fails. */
  readonly pillar: Packed | undefined;
  /** In merge order. */
  readonly files: readonly FileDigest[];
}

/** Who is told of the work, as it is done. */
export interface DigestReader {
  node(digest: NodeDigest): void;
  /** A class that no node reads. */
  loneFile(digest: FileDigest): void;
  /** Asked before each node or file that must be read again. */
  hasTime(): boolean;
}

/** What the fleet consists of, once the reader has been told of all of it. */
export interface DigestedFleet {
  readonly ids: readonly string[];
  readonly loneFiles: readonly string[];
}

interface DigestBasis {
  readonly files: readonly string[];
  readonly dependencies: Dependencies;
  /** What a query reads is not among the dependencies, so such a digest holds only for the edition that it was made in. */
  readonly onlyFor: number | undefined;
}

export class Digester {
  private tree: Tree | undefined;
  private readonly nodes = new Map<string, DigestBasis>();
  private readonly loneFiles = new Map<string, DigestBasis>();
  private readonly packedKeys = new WeakMap<object, FileDigest>();

  constructor(private readonly workspace: Workspace) {}

  /**
   * Tells the reader what has changed since the last call. `edition` must be another whenever a file is. It gives
   * undefined if the time ran out, and the next call goes on from there. Throws a `TreeError`.
   */
  update(edition: number, reader: DigestReader): DigestedFleet | undefined {
    return reportOn(this.workspace, { merged: true }, (request, hider) => {
      if (this.tree !== request.tree) for (const known of [this.nodes, this.loneFiles]) known.clear();
      this.tree = request.tree;
      const refresh = (known: Map<string, DigestBasis>, name: string, read: () => readonly FileDigest[]): boolean => {
        const basis = known.get(name);
        if (basis !== undefined && (basis.onlyFor ?? edition) === edition && basis.dependencies.stillHold())
          return true;
        if (!reader.hasTime()) return false;
        known.set(name, basisOf(request, edition, read));
        return true;
      };
      const survey = new Survey(request, {});
      const ids = [...survey.fleet];
      keepOnly(this.nodes, ids);
      if (!ids.every((id) => refresh(this.nodes, id, () => this.readNode(request, hider, id, reader))))
        return undefined;
      const reached = new Set<string>();
      for (const { files } of this.nodes.values()) for (const file of files) reached.add(file);
      const lone = request.tree.classes.all().found.filter(({ path }) => !reached.has(path));
      const loneFiles = lone.map(({ path }) => path);
      keepOnly(this.loneFiles, loneFiles);
      const isDone = lone.every((file) =>
        refresh(this.loneFiles, file.path, () => this.readLone(request, file, reader)),
      );
      return isDone ? { ids, loneFiles } : undefined;
    });
  }

  private readNode(request: Request, hider: Hider, id: string, reader: DigestReader): FileDigest[] {
    const attempt = request.attempt(id);
    const { node, resolution } = attempt;
    const files = visitsOf(resolution?.hierarchy).map((visit) => this.digestOf(visit, request));
    // The metadata holds only names, so it stays as it is.
    const metadata = [...(node?.extPillar() ?? [])].filter(([key]) => key === request.settings.metadata?.key);
    const shown = node && (hider.node(attempt).pillar(node.pillars) as typeof node.pillars);
    reader.node({ id, pillar: shown && pack(new Map([...shown, ...metadata])), files });
    return files;
  }

  private readLone(request: Request, file: ClassFile, reader: DigestReader): FileDigest[] {
    const digest = this.digestOf(readAlone(request, file).lone, request);
    reader.loneFile(digest);
    return [digest];
  }

  private digestOf(data: FileData & Partial<Pick<Visit, "includedBy">>, { tree }: Request): FileDigest {
    const textOf = (path: string): string => tree.cache.textOf(path);
    // A key that no includer spells may be made of a secret.
    const isSpelt = (key: string, by: Visit | undefined): boolean =>
      by !== undefined && (textOf(by.file).includes(key) || isSpelt(key, by.includedBy));
    const nesting = (data.nesting ?? []).map((key) => (isSpelt(key, data.includedBy) ? key : "*"));
    const [{ file }, pillars] = [data, nestedPillars({ ...data, nesting })];
    if (pillars === undefined) return { file, nesting, keys: pack(new Map()) };
    const digest = this.packedKeys.get(pillars) ?? { file, nesting, keys: packKeys(pillars, nesting, textOf) };
    this.packedKeys.set(pillars, digest);
    return digest;
  }
}

function basisOf(request: Request, edition: number, read: () => readonly FileDigest[]): DigestBasis {
  const { reads } = request.tree.cache;
  const { queries } = request;
  const used = new Set<Watched<unknown>>();
  reads.onUse = (watched) => used.add(watched);
  let files: readonly FileDigest[];
  try {
    files = read();
  } finally {
    reads.onUse = undefined;
  }
  const dependencies = new Dependencies();
  for (const watched of used) dependencies.add(watched);
  const onlyFor = request.queries === queries ? undefined : edition;
  return { files: files.map(({ file }) => file), dependencies, onlyFor };
}

export function keepOnly(known: Map<string, unknown>, names: readonly string[]): void {
  const kept = new Set(names);
  for (const name of known.keys()) if (!kept.has(name)) known.delete(name);
}
