/** The state top: which SLS names a minion is given, in each environment. It follows Salt's `get_tops` and `top_matches`. */

import type { SourceFile } from "../base/diagnostics/source.js";
import { isGlob } from "../base/values/glob.js";
import { isUnknowable } from "../base/values/opacity.js";
import { describeType, isList, isMap, type ValueMap } from "../base/values/value.js";
import type { Environment } from "../pillar/environment.js";
import type { MinionView } from "./minion-view.js";
import { type StateTarget, type StateTopFile, targetsIn } from "./top-files.js";
import { itemsOf, quoted, textOf, type Written } from "./written.js";

/** An SLS name or a glob, and the line that gives it to the minion. */
export interface GivenSls extends Written<string> {
  /** Whether a template built it from a secret. */
  readonly isSecret?: boolean;
  readonly chain?: readonly string[] | undefined;
}

/** An environment's top file, then the files that it includes. Salt follows no include of those. Throws a `TreeError`. */
function readTops(view: MinionView, environment: Environment, tops: StateTopFile[]): void {
  const read = (source: SourceFile | undefined): ValueMap | undefined => {
    const rendered = source && view.renderTop(source, environment);
    if (rendered !== undefined) tops.push({ ...rendered, environment: environment.name });
    return rendered?.data;
  };
  const includes = read(environment.read(view.options.topFile))?.get("include");
  const names = new Set<string>();
  for (const { value, positions } of isList(includes) ? itemsOf(includes) : []) {
    const pattern = textOf(value);
    const matches = pattern === undefined ? [] : environment.matching(pattern);
    for (const name of matches) names.add(name);
    if (isUnknowable(value)) view.faults.meetUnknownStates();
    if (pattern === undefined || matches.length > 0 || isGlob(pattern)) continue;
    view.faults.warn("state-not-found", `the top includes ${quoted(value)}, which has no .sls file`, positions());
  }
  for (const name of names) read(environment.find(name)?.source);
}

class TopMatcher {
  readonly matches = new Map<string, GivenSls[]>();

  constructor(private readonly view: MinionView) {}

  follow(environment: string, targets: readonly StateTarget[]): void {
    for (const { written, items } of this.view.matching(targets)) {
      this.give(environment);
      for (const item of items ?? (textOf(written.value) === undefined ? [] : [written])) {
        if (isMap(item.value)) this.followOption(environment, item.value, item);
        else this.giveName(environment, item);
      }
    }
  }

  private give(environment: string): GivenSls[] {
    const names = this.matches.get(environment) ?? [];
    this.matches.set(environment, names);
    return names;
  }

  private giveName(environment: string, { value, positions }: Written): void {
    const { faults } = this.view;
    const name = textOf(value);
    if (name) this.give(environment).push({ value: name, positions, isSecret: value !== name });
    else if (isUnknowable(value)) faults.meetUnknownStates();
    else if (name === undefined) {
      faults.malformed(`an SLS name must be text, not ${describeType(value)}`, positions(), "quote it if it is a name");
    }
  }

  /** Besides `match` and `subfilter`, an entry can be `ENVIRONMENT: NAME`. Salt ignores any other, such as `order`. */
  private followOption(environment: string, option: ValueMap, { positions }: Written): void {
    const subfilter = option.get("subfilter");
    if (isMap(subfilter)) this.follow(environment, targetsIn(subfilter));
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
  const { faults, server, saltenv } = view;
  const environments = environmentsWithTops(view);
  const files: StateTopFile[] = [];
  for (const name of environments) {
    faults.guard(() => {
      const environment = server.environment(name);
      if (environment !== undefined) readTops(view, environment, files);
    });
  }
  const top = view.loaders.topMerger.merge(files, environments);
  for (const fault of top.faults) faults.add(fault);
  faults.mayLackStates ||= top.faults.length > 0;
  if (top.isPartial) faults.meetUnknownStates();
  const matcher = new TopMatcher(view);
  for (const [environment, targets] of top.targets) {
    if (environment === (saltenv ?? environment)) matcher.follow(environment, targets);
  }
  const { environment, named } = view.minion;
  if (named.length === 0) return matcher.matches;
  const ofTop = matcher.matches.get(environment) ?? [];
  const ofNode = named.map(({ name, positions, chain }) => ({ value: name, positions, chain }));
  return matcher.matches.set(environment, view.options.isNodeFirst ? [...ofNode, ...ofTop] : [...ofTop, ...ofNode]);
}
