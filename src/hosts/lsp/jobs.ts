/** All the work that renders a template, and so may take any time. It runs in a thread of its own, one job at a time. */

import { resolve } from "node:path";
import { Caches } from "../../base/caches.js";
import type { Position } from "../../base/diagnostics/diagnostic.js";
import { summarize } from "../../base/diagnostics/render.js";
import { SourceFile } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { type CheckRunOptions, type CheckSample, checkTree } from "../../reports/check/check.js";
import { type DigestedFleet, Digester, type FileDigest, type NodeDigest } from "../../reports/editor/digest.js";
import { spread } from "../../reports/editor/fleet-view.js";
import { OpenFile } from "../../reports/editor/open-file.js";
import { type RenderedRead, renderedReads } from "../../reports/editor/rendered-reads.js";
import { findClassUses } from "../../reports/find/find-class.js";
import { findKeyUses } from "../../reports/find/find-key.js";
import type { Use } from "../../reports/find/uses.js";
import { reportOn, screened } from "../../reports/hiding/hider.js";
import type { FileMove, Rename } from "../../reports/rename/plan.js";
import { planRename } from "../../reports/rename/rename.js";
import type { Finding } from "../../reports/tally.js";
import { visitsOf } from "../../reports/visits.js";
import { FileCache } from "../../sources/file-cache.js";
import { OverlayFiles } from "../../sources/overlay-files.js";
import { StampedFiles } from "../../sources/stamped-files.js";
import type { Reads } from "../../sources/watched.js";
import type { WorkspaceOptions } from "../../workspace/options.js";
import type { Request } from "../../workspace/request.js";
import { openWorkspace, type Workspace } from "../../workspace/workspace.js";
import { type FileRange, rangeOfPosition, rangeOfSpan } from "./ranges.js";

/** A sample ends after this long, or this many nodes. */
const SAMPLE_MS = 60;
const SAMPLE_NODES = 20;

const DIGESTS_A_MESSAGE = 25;

/** A tree's options, which must be able to pass between threads. */
export type ServedOptions = WorkspaceOptions & { readonly root: string };

export interface PlacedFinding extends Finding {
  /** One for each position. */
  readonly places: readonly FileRange[];
}

export interface DigestNews {
  readonly nodes: NodeDigest[];
  readonly loneFiles: FileDigest[];
}

export interface PlacedRename {
  readonly edits: readonly (FileRange & { readonly text: string })[];
  /** With absolute paths. */
  readonly moves: readonly FileMove[];
  readonly warnings: readonly string[];
}

/** What a job needs of the thread that it runs in. */
export interface JobHost {
  /** Throws if the job is no longer wanted. */
  stopIfCancelled(): void;
  tell(news: DigestNews): void;
}

export class Jobs {
  /** The texts of the open files, by their absolute paths. */
  readonly drafts = new Map<string, string>();
  private readonly disk: StampedFiles;
  private readonly caches = new Caches();
  private readonly texts: FileCache;
  private opened: { readonly workspace: Workspace; readonly digester: Digester } | undefined;
  /** The nodes that read each file when they were last checked. */
  private readers = new Map<string, string[]>();

  constructor(
    private readonly options: ServedOptions,
    private readonly host: JobHost,
  ) {
    this.disk = new StampedFiles(options.root);
    this.texts = new FileCache(new OverlayFiles(this.disk, this.drafts), this.caches);
  }

  /** Whether a file that the jobs have read has changed on the disk. */
  poll(): boolean {
    const changed = this.disk.takeChanges();
    if (this.inputFiles().some((file) => changed.includes(file))) this.opened = undefined;
    return changed.length > 0;
  }

  check(): PlacedFinding[] {
    const readers = new Map<string, string[]>();
    let reads: Reads | undefined;
    const findings = this.findings({
      progress: () => {
        if (reads) reads.onUse = undefined;
        this.host.stopIfCancelled();
      },
      onNode: ({ id, resolution }, { tree }) => {
        const note = (path: string): void => {
          const ids = readers.get(path) ?? [];
          if (ids.at(-1) !== id) ids.push(id);
          readers.set(path, ids);
        };
        for (const { file } of visitsOf(resolution?.hierarchy)) note(file);
        // What is read from here up to the next node is this one's states.
        reads = tree.cache.reads;
        reads.onUse = ({ path }) => note(path);
      },
    });
    this.readers = readers;
    return findings;
  }

  /** Checks as many of the nodes that read some files as there is time for. `first` are tried before any other. */
  sample(absolutes: readonly string[], first: readonly string[]): { findings: PlacedFinding[]; tried: string[] } {
    const tried: string[] = [];
    const { host, readers } = this;
    function* idsOf(request: Request, files: readonly string[]): Generator<string> {
      const deadline = performance.now() + SAMPLE_MS;
      for (const id of sampleOrder(request, files, first, readers)) {
        host.stopIfCancelled();
        tried.push(id);
        yield id;
        if (tried.length >= SAMPLE_NODES || performance.now() > deadline) return;
      }
    }
    const sample = (request: Request): CheckSample => {
      const files = absolutes.map((absolute) => new OpenFile(request, absolute).path);
      return { ids: idsOf(request, files), files };
    };
    return { findings: this.findings({ sample }), tried };
  }

  /** Gives undefined if the time ran out first. */
  digest(edition: number, milliseconds: number): DigestedFleet | undefined {
    const deadline = performance.now() + milliseconds;
    let news: DigestNews = { nodes: [], loneFiles: [] };
    const flush = (): void => {
      this.host.tell(news);
      news = { nodes: [], loneFiles: [] };
    };
    try {
      return this.open().digester.update(edition, {
        node: (digest) => news.nodes.push(digest) >= DIGESTS_A_MESSAGE && flush(),
        loneFile: (digest) => news.loneFiles.push(digest),
        hasTime: () => {
          this.host.stopIfCancelled();
          return performance.now() < deadline;
        },
      });
    } finally {
      flush();
    }
  }

  /** The reads in each open state or file template, by its absolute path. It needs the readers that a check finds. */
  reads(): Map<string, RenderedRead[]> {
    const { host } = this;
    function* whileWanted(ids: readonly string[]): Generator<string> {
      for (const id of spread(ids, SAMPLE_NODES)) {
        host.stopIfCancelled();
        yield id;
      }
    }
    const byFile = reportOn(this.open().workspace, { merged: true }, (request, hider) =>
      [...this.drafts.keys()].flatMap((absolute): [string, RenderedRead[]][] => {
        const { home, path } = new OpenFile(request, absolute);
        const ids = whileWanted(this.readers.get(path) ?? []);
        return home?.holds === "state" ? [[absolute, renderedReads(request, hider, path, ids)]] : [];
      }),
    );
    return new Map(byFile);
  }

  find(kind: "key" | "class", name: string): (FileRange & Pick<Use, "kind">)[] {
    const find = kind === "key" ? findKeyUses : findClassUses;
    const { uses } = find(this.open().workspace, name, { progress: () => this.host.stopIfCancelled() });
    const place = this.placer();
    return uses.map((use) => ({ kind: use.kind, ...place(use.position) }));
  }

  rename(rename: Rename): PlacedRename {
    const { edits, moves, warnings } = planRename(this.open().workspace, rename, {
      progress: () => this.host.stopIfCancelled(),
    });
    const { root } = this.options;
    const sourceOf = this.sources();
    return {
      edits: edits.map((edit) => ({
        file: resolve(root, edit.file),
        range: rangeOfSpan(sourceOf(edit.file) ?? new SourceFile(edit.file, ""), edit),
        text: edit.text,
      })),
      moves: moves.map(({ from, to }) => ({ from: resolve(root, from), to: resolve(root, to) })),
      warnings: warnings.map((warning) => summarize(warning)),
    };
  }

  /** The files that the command line names in place of Salt. A workspace reads them only when it is opened. */
  private inputFiles(): string[] {
    const { grains, grainsByNode, pillar, pillarByNode, answers, ids } = this.options;
    const given = [grains, grainsByNode, pillar, pillarByNode, answers, ids];
    return given.flatMap((file) => (typeof file === "string" ? resolve(file) : []));
  }

  /** Throws a `TreeError`. */
  private open(): NonNullable<Jobs["opened"]> {
    for (const file of this.inputFiles()) this.disk.stamp(file);
    if (this.opened === undefined) {
      const { files } = this.texts;
      const workspace = openWorkspace({ ...this.options, files, decrypts: false }, this.caches);
      this.opened = { workspace, digester: new Digester(workspace) };
    }
    return this.opened;
  }

  private findings(options: CheckRunOptions): PlacedFinding[] {
    let findings: readonly Finding[];
    try {
      findings = checkTree(this.open().workspace, options).report.findings;
    } catch (error) {
      findings = diagnosticsOf(error).map((each) => ({ ...screened(each), nodes: [] }));
    }
    const place = this.placer();
    return findings.map((finding) => ({ ...finding, places: finding.positions.map(place) }));
  }

  private placer(): (position: Position) => FileRange {
    const sourceOf = this.sources();
    return (position) => ({
      file: resolve(this.options.root, position.file),
      range: rangeOfPosition(sourceOf(position.file), position),
    });
  }

  /** The settings may be broken, so that no request can begin. A file that cannot be read has no source. */
  private sources(): (file: string) => SourceFile | undefined {
    this.texts.begin();
    return (file) => {
      const state = this.texts.file(file).current();
      return state instanceof SourceFile ? state : undefined;
    };
  }
}

/** Where the readers of a file are not known, as before the first check, any node may be one. */
function sampleOrder(
  request: Request,
  files: readonly string[],
  first: readonly string[],
  readers: ReadonlyMap<string, readonly string[]>,
): string[] {
  const { tree } = request;
  const all = request.nodeIds();
  const own = all.filter(
    (id) =>
      tree.kind === "classes" &&
      tree
        .nodes()
        .filesOf(id)
        .some(({ path }) => files.includes(path)),
  );
  const isClass = (file: string): boolean => tree.classes.all().found.some(({ path }) => path === file);
  const readersOf = (file: string): readonly string[] =>
    readers.get(file) ?? (own.length > 0 || (readers.size > 0 && isClass(file)) ? [] : all);
  const known = new Set(all);
  return [...new Set([...own, ...first, ...files.flatMap((file) => spread(readersOf(file), SAMPLE_NODES))])].filter(
    (id) => known.has(id),
  );
}
