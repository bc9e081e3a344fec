import type { Position } from "../../base/diagnostics/diagnostic.js";
import { TreeError } from "../../base/diagnostics/tree-error.js";
import type { TrackedRead } from "../../jinja/runtime/read-log.js";
import { type FileData, nestedPillars, type Visit } from "../../model/hierarchy.js";
import type { Fleet } from "../../workspace/fleet.js";
import { hasStates, highstateOf } from "../../workspace/highstate.js";
import type { Request } from "../../workspace/request.js";
import { settersIn } from "../find/written-uses.js";
import type { Hider } from "../hiding/hider.js";
import { readAlone } from "../lone-class.js";
import { KeySearch } from "../selection.js";
import { visitsOf } from "../visits.js";
import type { WrittenFile } from "../written/written-file.js";
import type { RenameDraft } from "./draft.js";
import type { KeyChange } from "./key-edits.js";
import { TreeTexts } from "./tree-texts.js";
import { refuseUnchecked } from "./verify.js";

/** What the fleet shows of a tree before a rename, and its text does not. */
export class Census {
  readonly texts: readonly WrittenFile[];
  /** The first visit of each file. */
  readonly visits = new Map<string, Visit>();
  /** The lines that were seen to set the key, by the file whose data they are in. */
  readonly setters = new Map<string, Position[]>();
  /** What the states read, by file and then once for each place and path. */
  private readonly reads = new Map<string, Map<string, TrackedRead>>();
  private readonly seen = new WeakSet<object>();
  readonly search: KeySearch | undefined;

  /** Throws a `TreeError` if a node cannot be checked. */
  constructor(
    request: Request,
    hider: Hider,
    fleet: Fleet,
    draft: RenameDraft,
    private readonly key: KeyChange | undefined,
  ) {
    const texts = new TreeTexts(request);
    if (fleet.faults.length > 0 && request.tree.kind === "classes") throw new TreeError(fleet.faults);
    this.search = key && new KeySearch(key.pattern.written);
    for (const attempt of fleet.attempts()) {
      const { id, node, diagnostics, resolution } = attempt;
      refuseUnchecked(draft, id, diagnostics, resolution?.hierarchy?.gaps ?? []);
      texts.addNode(resolution?.hierarchy);
      const unseen = visitsOf(resolution?.hierarchy).filter((visit) => this.addFile(visit));
      for (const visit of unseen) if (!this.visits.has(visit.file)) this.visits.set(visit.file, visit);
      // Lines are quoted, so the hider must know the secrets of a node that has them.
      if (unseen.length > 0) hider.learn(attempt);
      if (node === undefined || key === undefined) continue;
      this.search?.matchesIn(node);
      if (hasStates(request))
        for (const read of highstateOf(request, attempt, { tracksReads: true }).reads) this.addRead(read);
    }
    draft.settle();
    for (const file of request.tree.classes.all().found.filter(({ path }) => !this.visits.has(path))) {
      const { lone } = readAlone(request, file);
      this.addFile(lone);
      hider.learnFile(lone);
    }
    this.texts = texts.all();
  }

  readsByFile(): Map<string, TrackedRead[]> {
    return new Map(Array.from(this.reads, ([file, reads]) => [file, [...reads.values()]]));
  }

  /** Whether its data is new. */
  private addFile(data: FileData): boolean {
    const [{ file }, pillars] = [data, nestedPillars(data)];
    if (pillars === undefined) return !this.visits.has(file);
    if (this.seen.has(pillars)) return false;
    this.seen.add(pillars);
    const { pattern, depth } = this.key ?? {};
    const setters = pattern ? settersIn(pillars, pattern).filter(({ path }) => path.length - 1 === depth) : [];
    if (setters.length > 0)
      this.setters.set(file, [...(this.setters.get(file) ?? []), ...setters.map(({ position }) => position)]);
    return true;
  }

  private addRead(read: TrackedRead): void {
    const { file, start } = read.position;
    const known = this.reads.get(file) ?? new Map<string, TrackedRead>();
    this.reads.set(file, known.set([start, read.use, ...read.path].join("\0"), read));
  }
}
