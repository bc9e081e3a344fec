/** The state top: which SLS names a minion is given, in each environment. It follows Salt's `get_tops` and `top_matches`. */

import type { SourceFile } from "../base/diagnostics/source.js";
import { isGlob } from "../base/values/glob.js";
import { isTruthy, pythonStr } from "../base/values/python.js";
import { describeType, isList, isMap, type Key, revealed, type ValueMap } from "../base/values/value.js";
import type { Environment } from "../pillar/environment.js";
import type { Faults } from "./faults.js";
import type { MinionView } from "./minion-view.js";
import { isUnknowable, itemsOf, quoted, textOf, type Written, writtenAt } from "./written.js";

/** An SLS name or a glob, and the line that gives it to the minion. */
export interface GivenSls extends Written<string> {
  readonly chain?: readonly string[] | undefined;
}

/** A target, with what is written under it. */
interface TopTarget extends Written {
  readonly expression: Key;
  /** Undefined where `value` is not a list. */
  readonly items: readonly Written[] | undefined;
}

/** The targets that one top file gives for one environment. */
interface Section {
  readonly environment: string;
  readonly targets: readonly TopTarget[];
}

/** The sections of all top files together. */
type Top = Map<string, Map<Key, TopTarget>>;

function targetsIn(targets: ValueMap): TopTarget[] {
  return Array.from(targets, ([expression, value]) => ({
    ...writtenAt(targets, expression, value),
    expression: revealed(expression),
    items: isList(value) ? itemsOf(value) : undefined,
  }));
}

function sectionsOf(data: ValueMap, faults: Faults): Section[] {
  return [...data].flatMap(([name, targets]) => {
    if (name === "include" || targets === "" || (isList(targets) && targets.length === 0)) return [];
    if (isMap(targets)) return targets.size === 0 ? [] : { environment: pythonStr(name), targets: targetsIn(targets) };
    if (isUnknowable(targets)) faults.mayLackStates = true;
    else if (targets !== null || !faults.mayLackStates) {
      const help = targets === null ? "write {} for none" : "a top file goes: environment, then target, then SLS names";
      const message = `the environment ${quoted(name)} must be a map of targets, not ${describeType(targets)}`;
      faults.malformed(message, writtenAt(data, name, null).positions(), help);
    }
    return [];
  });
}

/** An environment's top file, then the files that it includes. Salt follows no include of those. */
function readTops(view: MinionView, environment: Environment): ValueMap[] {
  const tops: ValueMap[] = [];
  const read = (source: SourceFile | undefined): void => {
    if (source !== undefined) tops.push(view.renderTop(source, environment));
  };
  view.faults.guard(() => {
    read(environment.read(view.options.topFile));
    const includes = tops[0]?.get("include");
    const done = new Set<string>();
    for (const { value, positions } of isList(includes) ? itemsOf(includes) : []) {
      const pattern = textOf(value);
      const names = pattern === undefined ? [] : environment.matching(pattern);
      if (pattern !== undefined && names.length === 0 && !isGlob(pattern)) {
        view.faults.warn("state-not-found", `the top includes ${quoted(value)}, which has no .sls file`, positions());
      }
      for (const name of names) if (!done.has(name)) read(environment.find(name)?.source);
      for (const name of names) done.add(name);
    }
  });
  return tops;
}

/** Under `merge_all`, a target that is given twice gets both lists, and the last `match`. */
function joined(earlier: TopTarget, later: TopTarget): TopTarget {
  const all = [...(earlier.items ?? []), ...(later.items ?? [])];
  const options = all.filter(({ value }) => isMap(value)).slice(-1);
  return { ...later, items: [...options, ...all.filter(({ value }) => !isMap(value))] };
}

/** The three values of `top_file_merging_strategy`. */
function mergeTops(files: ReadonlyMap<string, readonly ValueMap[]>, view: MinionView): Top {
  const { mergingStrategy, defaultTop } = view.options;
  const top: Top = new Map();
  const add = ({ environment, targets }: Section): void => {
    const known = top.get(environment) ?? new Map<Key, TopTarget>();
    for (const target of targets) {
      const earlier = mergingStrategy === "merge_all" ? known.get(target.expression) : undefined;
      known.set(target.expression, earlier === undefined ? target : joined(earlier, target));
    }
    top.set(environment, known);
  };
  const sections = (name: string): Section[] =>
    (files.get(name) ?? []).flatMap((data) => sectionsOf(data, view.faults));
  if (mergingStrategy === "merge") for (const section of sections("base")) add(section);
  for (const [name, tops] of files) {
    const borrows =
      mergingStrategy === "same" && tops.every((data) => [...data.keys()].every((key) => key === "include"));
    for (const section of sections(borrows ? defaultTop : name)) {
      const isOwn = section.environment === name && !(mergingStrategy === "merge" && top.has(name));
      if (isOwn || mergingStrategy === "merge_all") add(section);
    }
  }
  return top;
}

/** Salt's `verify_tops`, which looks at every target, whoever it matches. */
function verifyTarget({ expression, value, items, positions }: TopTarget, faults: Faults): void {
  if (items === undefined && !isUnknowable(value) && !(value === null && faults.mayLackStates)) {
    const help = value === null ? "write [] for none" : 'start each name with "- "';
    faults.malformed(
      `the target ${quoted(expression)} must be given a list, not ${describeType(value)}`,
      positions(),
      help,
    );
  }
  for (const item of items ?? []) {
    const isEmpty = isMap(item.value) ? ![...item.value.values()].every(isTruthy) : item.value === "";
    if (isEmpty) faults.malformed(`the target ${quoted(expression)} has an entry with no value`, item.positions());
  }
}

class Matcher {
  readonly matches = new Map<string, GivenSls[]>();

  constructor(private readonly view: MinionView) {}

  give(environment: string, names: readonly GivenSls[]): void {
    this.matches.set(environment, [...(this.matches.get(environment) ?? []), ...names]);
  }

  follow(environment: string, { expression, items = [], positions }: TopTarget): void {
    const options = items.map(({ value }) => value).filter(isMap);
    const matcher = textOf(options.findLast((option) => option.has("match"))?.get("match")) ?? "compound";
    if (!this.view.matches(matcher, { value: expression, positions })) return;
    this.give(environment, []);
    for (const item of items) {
      if (isMap(item.value)) this.followOption(environment, item.value, item);
      else this.giveName(environment, item);
    }
  }

  private giveName(environment: string, { value, positions }: Written): void {
    const { faults } = this.view;
    const name = textOf(value);
    if (name !== undefined) this.give(environment, name === "" ? [] : [{ value: name, positions }]);
    else if (isUnknowable(value)) faults.mayLackStates = true;
    else
      faults.malformed(`an SLS name must be text, not ${describeType(value)}`, positions(), "quote it if it is a name");
  }

  /** Besides `match` and `subfilter`, an entry can be `ENVIRONMENT: NAME`. Salt ignores any other, such as `order`. */
  private followOption(environment: string, option: ValueMap, { positions }: Written): void {
    const subfilter = option.get("subfilter");
    for (const target of isMap(subfilter) ? targetsIn(subfilter) : []) {
      this.follow(environment, target.items === undefined ? { ...target, items: [target] } : target);
    }
    const [key, value = null] = [...option].findLast(([name]) => name !== "subfilter") ?? [];
    if (key === undefined && subfilter !== undefined) {
      const help = 'put another key, such as "match", in the same entry';
      this.view.faults.malformed('Salt fails on an entry that holds only "subfilter"', positions(), help);
    }
    if (typeof key === "string" && this.view.server.names.includes(key)) this.giveName(key, { value, positions });
  }
}

function environmentsWithTops({ options, server, saltenv }: MinionView): readonly string[] {
  const only = saltenv ?? options.topEnvironment;
  if (only !== undefined) return [only];
  const { environmentOrder } = options;
  return environmentOrder.length === 0 ? server.names : environmentOrder.filter((name) => server.names.includes(name));
}

/** By environment: what the top gives the minion, and what its classes name, which Salt gets from `master_tops`. */
export function givenStates(view: MinionView): Map<string, GivenSls[]> {
  const files = new Map<string, ValueMap[]>();
  for (const name of environmentsWithTops(view)) {
    const environment = view.server.environment(name);
    files.set(name, environment === undefined ? [] : readTops(view, environment));
  }
  const matcher = new Matcher(view);
  for (const [environment, targets] of mergeTops(files, view)) {
    for (const target of targets.values()) {
      verifyTarget(target, view.faults);
      if (environment === (view.saltenv ?? environment)) matcher.follow(environment, target);
    }
  }
  const { environment, named } = view.minion;
  if (named.length === 0) return matcher.matches;
  const ofTop = matcher.matches.get(environment) ?? [];
  const ofNode = named.map(({ name, positions, chain }) => ({ value: name, positions, chain }));
  return matcher.matches.set(environment, view.options.isNodeFirst ? [...ofNode, ...ofTop] : [...ofTop, ...ofNode]);
}
