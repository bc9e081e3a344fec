import type { Definitions } from "../../../jinja/python/builtins.js";
import { checkListLength, fail, spend } from "../../../jinja/python/fuel.js";
import { asInteger } from "../../../jinja/python/numbers.js";
import { type Named, type PyValue, Stream, Tuple, truthy } from "../../../jinja/python/objects.js";
import { iterate, toList } from "../../../jinja/python/sequences.js";

/** The least index, `from` or above, that the next position of a tuple may take after those already `chosen`. */
type NextIndex = (from: number, chosen: readonly number[]) => number;

/** Every way to take one entry from each pool, in the order of the indexes. */
function* selections(pools: readonly (readonly PyValue[])[], nextIndex: NextIndex): Generator<PyValue> {
  const chosen: number[] = [];
  let from: number | undefined = 0;
  while (from !== undefined) {
    spend(2 + chosen.length);
    const pool = pools[chosen.length];
    if (pool === undefined) yield new Tuple(chosen.map((index, position) => pools[position]?.[index] ?? null));
    const index: number = nextIndex(from, chosen);
    if (pool !== undefined && index < pool.length) {
      chosen.push(index);
      from = 0;
    } else {
      const last = chosen.pop();
      from = last === undefined ? undefined : last + 1;
    }
  }
}

function repeated<Item>(items: readonly Item[], times: PyValue): Item[] {
  const count = asInteger(times);
  if (count < 0) fail("the count cannot be negative");
  checkListLength(count * items.length);
  spend(count * items.length);
  return Array.from({ length: count }, () => items).flat();
}

function tuplesOf(value: PyValue, size: PyValue, nextIndex: NextIndex): Stream {
  const pool = toList(value);
  return new Stream(selections(repeated([pool], size ?? pool.length), nextIndex));
}

function unusedIndex(from: number, chosen: readonly number[]): number {
  const used = new Set(chosen);
  let index = from;
  while (used.has(index)) index++;
  return index;
}

/** Rows of one entry from each column. With a `fill` they run to the longest column, and otherwise to the shortest. */
function* rows(columns: readonly Iterator<PyValue>[], fill?: PyValue): Generator<PyValue> {
  for (;;) {
    const row: PyValue[] = [];
    let ended = 0;
    for (const column of columns) {
      const next = column.next();
      if (!next.done) row.push(next.value);
      else if (fill === undefined || ++ended === columns.length) return;
      else row.push(fill);
    }
    spend(ended);
    yield new Tuple(row);
  }
}

function* compress(items: Iterable<PyValue>, selectors: Iterator<PyValue>): Generator<PyValue> {
  for (const item of items) {
    const selector = selectors.next();
    if (selector.done) return;
    if (truthy(selector.value)) yield item;
  }
}

function onlyOption(named: Named, name: string): PyValue | undefined {
  if (named.size > (named.has(name) ? 1 : 0)) fail(`the filter takes only "${name}" by name`);
  return named.get(name);
}

/** What Salt takes from Python's `itertools`. */
export const ITERTOOLS_FILTERS: Definitions<PyValue> = {
  "combinations(r)": (value, size) =>
    tuplesOf(value, size, (from, chosen) => Math.max(from, (chosen.at(-1) ?? -1) + 1)),
  "combinations_with_replacement(r)": (value, size) =>
    tuplesOf(value, size, (from, chosen) => Math.max(from, chosen.at(-1) ?? 0)),
  "compress(selectors)": (value, selectors) => new Stream(compress(iterate(value), iterate(selectors))),
  "permutations(r?)": (value, size = null) => tuplesOf(value, size, unusedIndex),
  product: {
    variadic: (value, others, named) => {
      const pools = repeated([value, ...others].map(toList), onlyOption(named, "repeat") ?? 1);
      return new Stream(selections(pools, (from) => from));
    },
  },
  zip: { variadic: (value, others) => new Stream(rows([value, ...others].map(iterate))) },
  zip_longest: {
    variadic: (value, others, named) =>
      new Stream(rows([value, ...others].map(iterate), onlyOption(named, "fillvalue") ?? null)),
  },
};
