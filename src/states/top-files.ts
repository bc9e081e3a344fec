/** Merges the top files of all environments into one list of targets each, as Salt's `merge_tops` and `verify_tops` do. */

import { type Diagnostic, diagnostic } from "../base/diagnostics/diagnostic.js";
import { isUnknowable } from "../base/values/opacity.js";
import { isTruthy, pythonStr } from "../base/values/python.js";
import { describeType, isList, isMap, type Key, revealed, type ValueMap } from "../base/values/value.js";
import type { WrittenTarget } from "../template/sls/targets.js";
import type { StateOptions } from "./options.js";
import { itemsOf, quoted, textOf, type Written, writtenAt } from "./written.js";

/** A top file as it rendered for a minion. */
export interface StateTopFile {
  /** The environment that holds the file, whichever ones it speaks of. */
  readonly environment: string;
  readonly data: ValueMap;
  readonly isPartial: boolean;
}

/** A target, with what is written under it. */
export interface StateTarget extends WrittenTarget {
  readonly written: Written;
  /** Undefined where that is not a list. */
  readonly items: readonly Written[] | undefined;
}

/** The targets that one top file gives for one environment. */
interface TopSection {
  readonly environment: string;
  readonly targets: readonly StateTarget[];
}

function withItems(expression: Key, written: Written, items: readonly Written[] | undefined): StateTarget {
  const options = (items ?? []).map(({ value }) => value).filter(isMap);
  const matcher = textOf(options.findLast((option) => option.has("match"))?.get("match")) ?? "compound";
  const target = { written: pythonStr(expression), positions: written.positions };
  return { expression: revealed(expression), matcher, target, written, items };
}

export function targetsIn(targets: ValueMap): StateTarget[] {
  return Array.from(targets, ([expression, value]) =>
    withItems(expression, writtenAt(targets, expression, value), isList(value) ? itemsOf(value) : undefined),
  );
}

/** Under `merge_all`, a target that is given twice gets both lists, and the last `match`. */
function joined(earlier: StateTarget, later: StateTarget): StateTarget {
  const all = [...(earlier.items ?? []), ...(later.items ?? [])];
  const options = all.filter(({ value }) => isMap(value)).slice(-1);
  return withItems(later.expression, later.written, [...options, ...all.filter(({ value }) => !isMap(value))]);
}

/** It depends on nothing but the files, so minions that render them alike can share it. */
export class MergedTop {
  /** By the environment that they give states in. */
  readonly targets: Map<string, readonly StateTarget[]> = new Map();
  readonly faults: Diagnostic[] = [];
  /** Whether an unknown value stands where targets or SLS names should. */
  isPartial: boolean;

  /** `environments` are those whose top files were looked for, in order. */
  constructor(
    readonly files: readonly StateTopFile[],
    readonly environments: readonly string[],
    { mergingStrategy, defaultTop }: StateOptions,
  ) {
    this.isPartial = files.some(({ isPartial }) => isPartial);
    const merged = new Map<string, Map<Key, StateTarget>>();
    const add = ({ environment, targets }: TopSection): void => {
      const known = merged.get(environment) ?? new Map<Key, StateTarget>();
      for (const target of targets) {
        const earlier = mergingStrategy === "merge_all" ? known.get(target.expression) : undefined;
        known.set(target.expression, earlier === undefined ? target : joined(earlier, target));
      }
      merged.set(environment, known);
    };
    // Under `merge`, the top of `base` speaks for every environment, and another only for itself, if `base` has not.
    if (mergingStrategy === "merge") for (const section of this.sectionsIn("base")) add(section);
    for (const name of environments) {
      const own = this.sectionsIn(name);
      for (const section of mergingStrategy === "same" && own.length === 0 ? this.sectionsIn(defaultTop) : own) {
        const isOwn = section.environment === name && !(mergingStrategy === "merge" && merged.has(name));
        if (isOwn || mergingStrategy === "merge_all") add(section);
      }
    }
    for (const [environment, targets] of merged) this.targets.set(environment, [...targets.values()]);
    for (const target of [...this.targets.values()].flat()) this.verify(target);
  }

  private sectionsIn(environment: string): TopSection[] {
    const files = this.files.filter((file) => file.environment === environment);
    return files.flatMap(({ data }) =>
      [...data].flatMap(([name, targets]) => {
        if (name === "include" || (!isTruthy(targets) && targets !== null)) return [];
        if (isMap(targets)) return { environment: pythonStr(name), targets: targetsIn(targets) };
        const help =
          targets === null ? "write {} for none" : "a top file goes: environment, then target, then SLS names";
        this.wrongType(
          `the environment ${quoted(name)} must be a map of targets`,
          writtenAt(data, name, targets),
          help,
        );
        return [];
      }),
    );
  }

  /** Salt refuses a malformed target for every minion, whoever it matches. */
  private verify({ target, written, items }: StateTarget): void {
    const subject = `the target "${target.written}"`;
    const help = written.value === null ? "write [] for none" : 'start each name with "- "';
    if (items === undefined) this.wrongType(`${subject} must be given a list`, written, help);
    for (const { value, positions } of items ?? []) {
      const isEmpty = isMap(value) ? ![...value.values()].every(isTruthy) : value === "";
      if (isEmpty)
        this.faults.push(diagnostic("error", "invalid-state", `${subject} has an entry with no value`, positions()));
    }
  }

  private wrongType(demand: string, { value, positions }: Written, help: string): void {
    if (isUnknowable(value) || (value === null && this.isPartial)) this.isPartial = true;
    else
      this.faults.push(
        diagnostic("error", "invalid-state", `${demand}, not ${describeType(value)}`, positions(), help),
      );
  }
}

/** Most tops are the same for every minion, so the last merge is kept for as long as its files are. */
export class StateTopMerger {
  private last: MergedTop | undefined;

  constructor(private readonly options: StateOptions) {}

  merge(files: readonly StateTopFile[], environments: readonly string[]): MergedTop {
    const { last } = this;
    const isSame = ({ data, environment, isPartial }: StateTopFile, index: number): boolean => {
      const other = last?.files[index];
      return data === other?.data && environment === other.environment && isPartial === other.isPartial;
    };
    if (last?.files.length === files.length && files.every(isSame) && `${last.environments}` === `${environments}`)
      return last;
    this.last = new MergedTop(files, environments, this.options);
    return this.last;
  }
}
