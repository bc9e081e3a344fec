/**
 * What stands in for Salt where there is none: the caller's options first, then the tree's settings, then its recording.
 */

import { deepmergeCustom } from "deepmerge-ts";
import { SourceFile, startOf } from "../base/diagnostics/source.js";
import { fault } from "../base/diagnostics/tree-error.js";
import { type Lookup, lookupOf } from "../base/values/lookup.js";
import { fromPlain, type PlainObject, toPlain } from "../base/values/plain.js";
import { isMap, type Key, type Value, type ValueMap } from "../base/values/value.js";
import type { NodeInputs } from "../model/resolution.js";
import { SETTINGS_FILE } from "../model/settings.js";
import type { Tree } from "../model/tree.js";
import { Answers } from "../template/salt/answers.js";
import type { SaltCaller } from "../template/salt/caller.js";
import { toYaml } from "../yaml/write.js";
import { type InputKind, mapIsByNode, parseByNode, parseIds, parseOneMinion, readSource } from "./input-files.js";
import { type FileOrData, type InputOptions, isFolder, type WorkspaceOptions } from "./options.js";
import type { Recording } from "./recording.js";

interface MapsById {
  keys(): Iterable<string>;
  get(id: string): ValueMap | undefined;
}

function mapFrom(name: string, data: unknown): ValueMap | undefined {
  const value = fromPlain(data);
  if (isMap(value)) return value;
  if (value === null) return undefined;
  throw new TypeError(`${name} must be an object`);
}

/** A caller's data is converted one node at a time, since most calls are about one node of many. */
function mapsById(kind: InputKind, given: FileOrData = {}): MapsById {
  if (typeof given === "string") return parseByNode(readSource(given), kind);
  const byId = given as Readonly<Record<string, unknown>>;
  return {
    keys: () => Object.keys(byId),
    get: (id) => (Object.hasOwn(byId, id) ? mapFrom(`the ${kind} of ${id}`, byId[id]) : undefined),
  };
}

function oneMinion(kind: InputKind, given: FileOrData | undefined): ValueMap | undefined {
  return typeof given === "string" ? parseOneMinion(readSource(given), kind) : mapFrom(kind, given);
}

function answersFrom(given: FileOrData): Answers {
  return new Answers(
    typeof given === "string" ? readSource(given) : new SourceFile("answers", toYaml(fromPlain(given))),
  );
}

function callerFrom(salt: NonNullable<InputOptions["salt"]>): SaltCaller {
  return (name, args, kwargs) => {
    const answer = salt(name, args.map(toPlain), toPlain(kwargs) as PlainObject);
    if (answer instanceof Promise) throw new TypeError("salt() must answer at once, not with a promise");
    return fromPlain(answer);
  };
}

const layMaps = deepmergeCustom({ mergeMaps: (maps) => new Map(maps.flatMap((map) => [...map])) });

/** A later map's top-level keys replace an earlier one's, as a minion's own grains replace the core ones. */
function layered(...maps: readonly (ValueMap | undefined)[]): Lookup | undefined {
  const given = maps.filter((map) => map !== undefined);
  if (given.length <= 1) return given[0] && lookupOf(given[0]);
  return lookupOf(layMaps(...given) as ValueMap);
}

function firstToAnswer(callers: readonly SaltCaller[]): SaltCaller | undefined {
  if (callers.length <= 1) return callers[0];
  return (...call) => {
    for (const caller of callers) {
      const answer = caller(...call);
      if (answer !== undefined) return answer;
    }
    return undefined;
  };
}

/** The answers file that the settings name. It is read with the tree, so that a revision has its own. */
function answersOf({ settings: { answers: path }, cache }: Tree): Answers | undefined {
  if (path === undefined) return undefined;
  const source = cache.read(path);
  if (source === undefined) {
    throw fault("invalid-config", `the setting "answers" names ${path}, which is no file`, [startOf(SETTINGS_FILE)]);
  }
  const parsed = cache.caches.shared<SourceFile, Answers>("answers");
  return parsed.get(source) ?? parsed.set(source, new Answers(source), 20 * source.text.length);
}

export class StandIns {
  private readonly grains: ValueMap | undefined;
  private readonly grainsById: MapsById;
  private readonly pillar: ValueMap | undefined;
  private readonly pillarsById: MapsById;
  private readonly opts: Lookup | undefined;
  private readonly answers: Answers | undefined;
  private readonly salt: SaltCaller | undefined;
  private readonly ids: readonly string[] | undefined;
  private readonly only: string | undefined;

  /** Reads every file that the options name. Throws a `TreeError`. */
  constructor(options: WorkspaceOptions) {
    const { env, answers, salt, ids } = options;
    if (ids !== undefined && typeof ids !== "string" && !Array.isArray(ids))
      throw new TypeError("ids must be an array");
    this.grains = oneMinion("grains", options.grains);
    this.grainsById = mapsById("grains", options.grainsByNode);
    this.pillar = isFolder(options.pillar) ? undefined : oneMinion("pillar", options.pillar);
    this.pillarsById = mapsById("pillar", options.pillarByNode);
    const environments = new Map<Key, Value>(
      env === undefined
        ? []
        : [
            ["saltenv", env],
            ["pillarenv", env],
          ],
    );
    this.opts = layered(env === undefined ? undefined : environments, mapFrom("opts", options.opts));
    this.answers = answers === undefined ? undefined : answersFrom(answers);
    this.salt = salt && callerFrom(salt);
    this.ids = typeof ids === "string" ? parseIds(readSource(ids)) : ids;
    this.only = options.only;
  }

  /** The fleet's minions, where the caller or the recording lists them all. */
  listedIds(recording: Recording | undefined): readonly string[] | undefined {
    return this.ids ?? recording?.ids;
  }

  /** A plain pillar has no node files, so there a minion that has grains is one of the fleet. */
  minionIds(tree: Tree, recording: Recording | undefined): readonly string[] {
    const listed = this.listedIds(recording);
    if (tree.kind === "classes") return listed ?? [];
    return [...(listed ?? recording?.grains?.keys() ?? []), ...this.grainsById.keys()];
  }

  /** `hasHostTree` says that a plain pillar stands in for Salt's own, so that a recorded one must not. */
  inputsOf(id: string, tree: Tree, recording: Recording | undefined, hasHostTree: boolean): NodeInputs {
    const isDescribed = this.only === undefined || this.only === id;
    const [grains, pillar] = isDescribed ? [this.grains, this.pillar] : [];
    if (isMap(grains?.get(id)) && [...grains.values()].every(isMap)) throw mapIsByNode("grains", grains, id);
    const ownGrains = this.grainsById.get(id);
    const ownPillar = this.pillarsById.get(id);
    return {
      grains: layered(ownGrains ? undefined : recording?.grains?.get(id), grains, ownGrains),
      pillar: layered(ownPillar || hasHostTree ? undefined : recording?.pillars?.get(id), pillar, ownPillar),
      laterPillar: recording?.laterPillars?.get(id),
      opts: this.opts,
      salt: this.callerFor(id, tree, recording?.answers),
      stateSalt: this.callerFor(id, tree, recording?.stateAnswers),
    };
  }

  /** A caller that answers for Salt itself has no need of the answers that the tree keeps. */
  private callerFor(id: string, tree: Tree, recorded: Answers | undefined): SaltCaller | undefined {
    const files = this.salt ? [this.answers] : [this.answers ?? answersOf(tree), recorded];
    return firstToAnswer([...files.map((file) => file?.callerFor(id)), this.salt].filter((each) => each !== undefined));
  }
}
