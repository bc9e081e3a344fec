import { type Diagnostic, diagnostic, type Position } from "../../base/diagnostics/diagnostic.js";
import { describePosition } from "../../base/diagnostics/render.js";
import { fingerprint } from "../../base/values/equality.js";
import { opacityOf } from "../../base/values/opacity.js";
import { joinPath } from "../../base/values/path.js";
import { pythonStr } from "../../base/values/python.js";
import { isList, isScalar, type Key, revealed, type Value } from "../../base/values/value.js";
import type { Attempt, Request } from "../../workspace/request.js";
import { type KeyMatch, KeyPattern } from "../key-pattern.js";
import type { Finding } from "../tally.js";

/** A value that a class gives to hundreds of nodes is explained by the first few. */
const NODES_TRACED = 4;

interface Holder {
  readonly id: string;
  readonly path: readonly Key[];
}

/** A list stands for its entries, since each of them is an address or a name. */
function valuesAt(pillars: Value, pattern: KeyPattern): KeyMatch[] {
  return pattern
    .matchesIn(pillars)
    .flatMap(({ keys, value }): KeyMatch | KeyMatch[] =>
      isList(value) ? value.map((entry, index) => ({ keys: [...keys, index], value: entry })) : { keys, value },
    );
}

/** A key that is left empty claims nothing, and two unknown values need not be the same. */
function canClash(value: Value): boolean {
  return value !== null && value !== "" && opacityOf(value) !== "unknown";
}

/** `10` and `"10"` are the same uid on the minion, and a mark does not make a value another. */
function identityOf(value: Value): string {
  const clear = revealed(value);
  return isScalar(clear) && opacityOf(clear) === "clear" ? `=${pythonStr(clear)}` : fingerprint(clear);
}

/** The setting `unique`: values that no two nodes may share. Each of its paths is a rule by itself. */
export class UniqueValues {
  private readonly rules: readonly { pattern: KeyPattern; holders: Map<string, Holder[]> }[];
  private readonly matched = new Set<KeyPattern>();
  private isWhole = true;

  constructor(private readonly request: Request) {
    this.rules = request.settings.unique.map((path) => ({ pattern: new KeyPattern(path), holders: new Map() }));
  }

  add({ id, node, resolution }: Attempt): void {
    if (node === undefined || resolution?.hierarchy?.complete === false) this.isWhole = false;
    for (const { pattern, holders } of this.rules) {
      for (const { keys: path, value } of valuesAt(node?.pillars ?? null, pattern)) {
        this.matched.add(pattern);
        if (!canClash(value)) continue;
        const identity = identityOf(value);
        const known = holders.get(identity) ?? [];
        if (known.at(-1)?.id !== id) known.push({ id, path });
        holders.set(identity, known);
      }
    }
  }

  finish(): Finding[] {
    return this.rules.flatMap(({ pattern, holders }): Finding[] => {
      if (!this.matched.has(pattern)) return this.isWhole ? [{ ...matchesNothing(pattern), nodes: [] }] : [];
      return [...holders.values()].filter(({ length }) => length > 1).map((some) => this.clash(pattern, some));
    });
  }

  private clash({ written }: KeyPattern, holders: readonly Holder[]): Finding {
    const nodes = holders.map(({ id }) => id);
    const byPlace = new Map<string, Position>();
    for (const position of holders.slice(0, NODES_TRACED).flatMap((holder) => this.linesOf(holder))) {
      if (!byPlace.has(describePosition(position))) byPlace.set(describePosition(position), position);
    }
    const who = nodes.length === 2 ? nodes.join(" and ") : `${nodes[0]} and ${nodes.length - 1} other nodes`;
    const message = `${who} have the same value at "${written}", which must be unique`;
    return { ...diagnostic("error", "duplicate-value", message, [...byPlace.values()]), nodes };
  }

  /** Where a class only refers to the value, the line to mend is the one that the reference leads to. */
  private linesOf({ id, path }: Holder): Position[] {
    const [origin] = this.request.attempt(id).resolution?.trace(path.map(pythonStr)).origins ?? [];
    const statements = origin === undefined ? [] : [...origin.hops, origin.setBy];
    return statements.flatMap(({ position }) => (position ? { ...position, label: `${joinPath(path)} of ${id}` } : []));
  }
}

/** A misspelt path would check nothing, for ever. */
function matchesNothing({ written }: KeyPattern): Diagnostic {
  return diagnostic("warning", "key-not-found", `no node has "${written}", which the setting "unique" names`, []);
}
