import { describePosition } from "../../../base/diagnostics/render.js";
import { SourceFile } from "../../../base/diagnostics/source.js";
import { isMap, type ValueMap } from "../../../base/values/value.js";
import type { Hierarchy } from "../../../model/hierarchy.js";
import type { Top } from "../../../pillar/top.js";
import { PillarWalk } from "../../../pillar/walk.js";
import { ENVIRONMENT_MARK } from "../../../sources/environment-mark.js";
import { type Watched, WatchedFile } from "../../../sources/watched.js";
import type { Request, Started } from "../../../workspace/request.js";
import { claimKey, type Opening } from "./claim.js";
import { targetOpening, templateOpenings } from "./template-openings.js";

/** The openings of one file, or of one top. */
interface Group {
  readonly number: number;
  readonly openings: readonly Opening[];
}

const NO_OPENINGS: Group = { number: 0, openings: [] };

function walkOf(hierarchy: Hierarchy | undefined): PillarWalk | undefined {
  return [hierarchy, hierarchy?.hostPillar].find((each) => each instanceof PillarWalk);
}

/** Finds the lines that go by what a minion says of itself, in the files that its walk really reads. */
export class Openings {
  private readonly byFile = new Map<Watched<unknown>, Group>();
  private readonly byTop = new WeakMap<Top, Group>();
  /** A top that is a template gives a new `Top` to many minions, and mostly the same targets. */
  private readonly byTargets = new Map<string, Group>();
  private readonly lists = new Map<string, readonly Opening[]>();
  private groups = 0;
  private names: readonly string[] | undefined;

  constructor(private readonly request: Request) {}

  /** Minions that read the same openings get the same list. */
  watch(start: () => Started): { readonly result: Started; readonly openings: readonly Opening[] } {
    const { reads } = this.request.tree.cache;
    const files = new Set<Watched<unknown>>();
    reads.onUse = (watched) => {
      if (watched instanceof WatchedFile && this.byFile.get(watched) !== NO_OPENINGS) files.add(watched);
    };
    let result: Started;
    try {
      result = start();
    } finally {
      reads.onUse = undefined;
    }
    const walk = walkOf(result.resolution?.hierarchy);
    const groups = [...(walk ? [this.inTop(walk)] : []), ...Array.from(files, (file) => this.inFile(file, walk))];
    const some = groups.filter((group) => group !== NO_OPENINGS);
    const key = some.map(({ number }) => number).join();
    const openings = this.lists.get(key) ?? some.flatMap((group) => group.openings);
    this.lists.set(key, openings);
    return { result, openings };
  }

  private group(openings: readonly Opening[]): Group {
    return openings.length === 0 ? NO_OPENINGS : { number: ++this.groups, openings };
  }

  private inFile(watched: Watched<unknown>, walk: PillarWalk | undefined): Group {
    const known = this.byFile.get(watched);
    if (known !== undefined) return known;
    const { tree } = this.request;
    const source = watched.current();
    const names = (): readonly string[] => {
      const ofHost = walk?.minion.environments.inUse.flatMap((environment) => environment.all().found) ?? [];
      this.names ??= [...new Set([...tree.classes.all().found, ...ofHost].map(({ name }) => name))];
      return this.names;
    };
    // Salt lays an override over the pillar before it calls an ext_pillar, and SLS files come earlier unless told otherwise.
    const isSls = tree.kind === "plain" || watched.path.endsWith(".sls");
    const seesOverride = !isSls || walk?.minion.shared.settings.extPillarFirst === true;
    const context = { names, nodegroups: nodegroupsOf(walk), seesOverride };
    const group = this.group(source instanceof SourceFile ? templateOpenings(source, context) : []);
    this.byFile.set(watched, group);
    return group;
  }

  private inTop(walk: PillarWalk): Group {
    const known = this.byTop.get(walk.top);
    if (known !== undefined) return known;
    const { settings } = walk.minion.shared;
    const context = { nodegroups: nodegroupsOf(walk), seesOverride: settings.extPillarFirst };
    const targets = [...walk.top.entries.values()].flat().flatMap(({ expression, matcher, target }) => {
      const isPlainGlob = matcher === "compound" && !target.written.includes("@");
      const [position] = isPlainGlob ? [] : target.positions();
      return position === undefined ? [] : targetOpening(expression, matcher, position, context);
    });
    const key = targets.map(({ position, claims }) => describePosition(position) + claims.map(claimKey)).join();
    const group = this.byTargets.get(key) ?? this.group([...targets, ...environmentOpenings(walk)]);
    this.byTargets.set(key, group);
    this.byTop.set(walk.top, group);
    return group;
  }
}

function nodegroupsOf(walk: PillarWalk | undefined): ValueMap | undefined {
  const nodegroups = walk?.minion.opts.get("nodegroups");
  return isMap(nodegroups) ? nodegroups : undefined;
}

/** The master's `pillarenv` is only a default: a minion may ask for any environment of `pillar_roots`. */
function environmentOpenings({ minion }: PillarWalk): Opening[] {
  const { roots, options } = minion.shared.settings;
  const [position] = options.positionsOf("pillar_roots");
  const names = [...roots.keys()].filter((name) => name !== ENVIRONMENT_MARK);
  if (position === undefined || names.length < 2) return [];
  const subject = { about: "opts", path: ["pillarenv"] } as const;
  return [{ position, subjects: [subject], claims: names.map((value) => [{ ...subject, value }]) }];
}
