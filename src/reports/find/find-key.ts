/**
 * Every line that sets a key, refers to it or reads it.
 *
 * What a file sets and refers to is read from the data that each node loaded, so a key that a template computes is
 * found too. Reads come from the analysis of each template that a node's walk looked at, in all its branches, and for
 * states from their real render as well. Files that no node reaches are then read by themselves.
 */

import { SourceFile } from "../../base/diagnostics/source.js";
import { type FileData, type Name, nestedPillars } from "../../model/hierarchy.js";
import type { Resolution } from "../../model/resolution.js";
import { analyse } from "../../template/analyse.js";
import { hasStates, highstateOf, stateTreeOf } from "../../workspace/highstate.js";
import type { Attempt, Request } from "../../workspace/request.js";
import type { Workspace } from "../../workspace/workspace.js";
import { type Hider, reportOn } from "../hiding/hider.js";
import { KeyPattern } from "../key-pattern.js";
import { readAlone } from "../lone-class.js";
import { KeySearch } from "../selection.js";
import { Survey, type SurveyOptions } from "../survey.js";
import { visitsOf } from "../visits.js";
import { type Uses, UseTally } from "./uses.js";
import { referrersAmong, usesIn, type WrittenUse } from "./written-uses.js";

/** How far below its own key a read of each kind takes in the data. */
const REACH = { step: 0, loop: 1, whole: Number.POSITIVE_INFINITY };

/** A `$` in the section of states, which ends at the next line that begins with a letter. */
const REFERENCE_IN_STATES = /\b(?:states|applications)["']?:(?:[^$\n]|\n(?![a-z]))*\$/;

function namesOf({ hierarchy, mentions, environmentSetters }: Resolution): Name[] {
  const classes = visitsOf(hierarchy).flatMap(({ parents }) => parents.map(({ via }) => via));
  return [...classes, ...[...mentions, ...environmentSetters].map(({ name }) => name)];
}

class KeyFinder {
  readonly tally: UseTally;
  private readonly pattern: KeyPattern;
  private readonly byData = new WeakMap<object, readonly WrittenUse[]>();
  private readonly readsByFile = new Map<string, readonly WrittenUse[]>();
  private readonly refersInStates = new Map<string, boolean>();
  private readonly visited = new Set<string>();
  /** The paths that the node in hand has looked at. */
  private looked = new Set<string>();

  constructor(
    private readonly request: Request,
    private readonly hider: Hider,
    key: string,
  ) {
    this.pattern = new KeyPattern(key);
    this.tally = new UseTally(hider);
  }

  addFleet(survey: Survey): void {
    const { request } = this;
    const compilesStates = this.statesMayRead();
    for (const id of survey.fleet) {
      const { resolution, finish } = this.watching(() => request.start(id));
      const walked = [...this.looked];
      // To merge a node costs more than all the rest, so that is put off until something needs it.
      let merged: Attempt | undefined;
      const attempt = (): Attempt => {
        merged ??= finish();
        return merged;
      };
      if (!survey.admitsWalk({ resolution, finish: attempt }) || resolution === undefined) continue;
      if (visitsOf(resolution.hierarchy).some(({ file }) => this.mayReferInStates(file))) attempt();
      const uses = [
        ...visitsOf(resolution.hierarchy).flatMap((visit) => this.usesOf(visit)),
        ...namesOf(resolution).flatMap((name) => this.usesOfName(name)),
        ...walked.flatMap((path) => this.readsIn(path)),
        ...(compilesStates && attempt().node !== undefined ? this.stateReads(attempt()) : []),
      ];
      for (const use of uses) this.tally.add(use, id);
      if (uses.length === 0) continue;
      // The lines are quoted, so the hider must know the secrets of every node that has them.
      const unmerged = { id, node: undefined, diagnostics: [], inputs: request.givenInputs(id), resolution };
      this.hider.learn(this.hider.needsMerged(resolution) ? attempt() : unmerged);
    }
  }

  addUnreachedFiles(): void {
    const { request } = this;
    for (const file of request.tree.classes.all().found) {
      if (this.visited.has(file.path)) continue;
      const { lone } = this.watching(() => readAlone(request, file));
      const reads = [file.path, ...this.looked].flatMap((path) => this.readsIn(path));
      const uses = [...this.usesOf(lone), ...lone.parents.flatMap(({ via }) => this.usesOfName(via)), ...reads];
      for (const use of uses) this.tally.add(use);
      if (uses.length > 0) this.hider.learnFile(lone);
    }
    for (const { file } of this.stateSources()) for (const use of this.readsIn(file)) this.tally.add(use);
  }

  private stateSources(): SourceFile[] {
    return hasStates(this.request) ? stateTreeOf(this.request).sources() : [];
  }

  /** Outside a template, a state names a key as text: in `contents_pillar`, or in a target of the top. */
  private statesMayRead(): boolean {
    const [first = ""] = this.pattern.parts;
    const mayName = (text: string): boolean =>
      /_pillar|I@|J@|match: *pillar/.test(text) && (this.pattern.hasGlob || text.includes(first));
    return this.stateSources().some(({ file, text }) => this.readsIn(file).length > 0 || mayName(text));
  }

  /** A state's name may hold a reference, and a node's states are known only once it is merged. */
  private mayReferInStates(file: string): boolean {
    const mayRefer = this.refersInStates.get(file) ?? REFERENCE_IN_STATES.test(this.request.tree.cache.textOf(file));
    this.refersInStates.set(file, mayRefer);
    return mayRefer;
  }

  private stateReads(attempt: Attempt): WrittenUse[] {
    const { pattern } = this;
    const { reads } = this.watching(() => highstateOf(this.request, attempt, { tracksReads: true }));
    const rendered = reads
      .filter(({ path, use }) => path.length + REACH[use] >= pattern.parts.length && pattern.overlaps(path))
      .map(({ path, position }): WrittenUse => ({ kind: "reads", path, position }));
    return [...rendered, ...[...this.looked].flatMap((path) => this.readsIn(path))];
  }

  private watching<Result>(work: () => Result): Result {
    const { reads } = this.request.tree.cache;
    const looked = new Set<string>();
    this.looked = looked;
    reads.onUse = ({ path }) => looked.add(path);
    try {
      return work();
    } finally {
      reads.onUse = undefined;
    }
  }

  private usesOf(own: FileData): readonly WrittenUse[] {
    const [{ file, exports }, pillars] = [own, nestedPillars(own)];
    this.visited.add(file);
    const data = pillars ?? exports;
    return data === undefined ? [] : this.once(data, () => usesIn(pillars, exports, this.pattern));
  }

  private usesOfName(name: Name): readonly WrittenUse[] {
    if (!name.written.includes("$") || !("value" in name)) return [];
    return this.once(name, () => referrersAmong([name.value], this.pattern));
  }

  private once(data: object, find: () => readonly WrittenUse[]): readonly WrittenUse[] {
    const uses = this.byData.get(data) ?? find();
    this.byData.set(data, uses);
    return uses;
  }

  private readsIn(path: string): readonly WrittenUse[] {
    let uses = this.readsByFile.get(path);
    if (uses === undefined) {
      const source = new SourceFile(path, this.request.tree.cache.textOf(path));
      const reads = /pillar|config/.test(source.text) ? analyse(source).reads : [];
      uses = reads
        .filter(({ section, path: keys }) => section === "pillar" && this.pattern.overlaps(keys))
        .map(({ path: keys, isOpen, start, end }): WrittenUse => {
          const isCut = isOpen && keys.length < this.pattern.parts.length;
          return { kind: "reads", path: isCut ? [...keys, "*"] : keys, position: source.position(start, end) };
        });
      this.readsByFile.set(path, uses);
    }
    return uses;
  }
}

/** The key may hold globs. Throws a `TreeError`. */
export function findKeyUses(workspace: Workspace, key: string, options: SurveyOptions = {}): Uses {
  return reportOn(workspace, { hide: options.hide }, (request, hider) => {
    const survey = new Survey(request, options);
    const finder = new KeyFinder(request, hider, key);
    finder.addFleet(survey);
    if (survey.isWholeFleet) finder.addUnreachedFiles();
    const uses = finder.tally.all();
    if (uses.some(({ kind }) => kind === "sets")) return { uses, ...survey.coverage() };
    const search = new KeySearch(key);
    for (const id of survey.fleet.ids.slice(0, 50)) {
      const { node } = request.attempt(id);
      if (node !== undefined) search.matchesIn(node);
    }
    return { uses, ...survey.coverage(search.absence(uses.length === 0 ? "error" : "warning")) };
  });
}
