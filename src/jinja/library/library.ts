import type { Source } from "../../base/diagnostics/source.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import type { Value } from "../../base/values/value.js";
import { type Builtin, Builtins, type Definitions } from "../python/builtins.js";
import { fail, spend } from "../python/fuel.js";
import { checked } from "../python/members.js";
import { type Named, type PyValue, Stream, truthy } from "../python/objects.js";
import { iterate } from "../python/sequences.js";
import { asText } from "../python/text.js";
import { Undefined } from "../python/undefined.js";
import type { Vocabulary } from "../syntax/ast.js";
import { attributeGetter, type Getter } from "./attribute-path.js";
import { COLLECTION_FILTERS } from "./collection-filters.js";
import { FUNCTIONS } from "./functions.js";
import { NUMBER_FILTERS } from "./number-filters.js";
import { TESTS } from "./tests.js";
import { TEXT_FILTERS } from "./text-filters.js";

/** Reads text as data. It throws a `TreeError`. */
export type Format = (source: Source) => Value;

/** What an environment adds to Jinja2's own. Where a name is in both, Jinja2's stays. */
export interface Extension {
  readonly filters: readonly Definitions<PyValue>[];
  /** Filters that replace Jinja2's. */
  readonly overridingFilters?: readonly Definitions<PyValue>[];
  readonly tests: Definitions<PyValue>;
  readonly functions: Definitions<null>;
  readonly formats: Readonly<Record<string, Format>>;
}

/** Every filter, test, function and data format that templates can name. */
export class Library implements Vocabulary {
  readonly filters: Builtins<PyValue>;
  readonly tests: Builtins<PyValue>;
  readonly functions: Builtins<null>;
  readonly formats: ReadonlyMap<string, Format>;

  constructor({ filters, overridingFilters = [], tests, functions, formats }: Extension) {
    const standard = [TEXT_FILTERS, NUMBER_FILTERS, COLLECTION_FILTERS, this.filtersByName()];
    // Of two definitions of a name, the later wins.
    this.filters = new Builtins([...filters, ...standard, ...overridingFilters]);
    this.tests = new Builtins([
      tests,
      TESTS,
      {
        "filter()": (name) => typeof name === "string" && this.filters.has(name),
        "test()": (name) => typeof name === "string" && this.tests.has(name),
      },
    ]);
    this.functions = new Builtins([functions, FUNCTIONS]);
    this.formats = new Map(Object.entries(formats));
  }

  /** The filter or test that a template spells out. */
  named(kind: "filter" | "test", name: string): Builtin<PyValue> {
    const table = this.tableOf(kind);
    const builtin = table.get(name);
    if (builtin === undefined)
      fail(`the ${kind} "${name}" is unknown or not supported`, didYouMean(name, table.keys()));
    return (value, args, named) => {
      spend(2 + args.length + named.size);
      return checked(builtin(value, args, named));
    };
  }

  private tableOf(kind: "filter" | "test"): Builtins<PyValue> {
    return kind === "filter" ? this.filters : this.tests;
  }

  /** Applies a filter or test whose name is a value, which a message must not hold. */
  private apply(
    kind: "filter" | "test",
    name: string,
    value: PyValue,
    args: readonly PyValue[],
    named: Named,
  ): PyValue {
    const table = this.tableOf(kind);
    if (!table.has(name)) {
      const help = didYouMean(name, table.keys()) ?? `the name is "${name}"`;
      fail(`the ${kind} that is named here is unknown or not supported`, help);
    }
    return this.named(kind, name)(value, args, named);
  }

  /** The filters that take the name of another filter, or of a test. */
  private filtersByName(): Definitions<PyValue> {
    const selecting = (keep: boolean, byAttribute: boolean): Definitions<PyValue>[string] => ({
      variadic: (value, args, named) => new Stream(this.select(value, keep, byAttribute, args, named)),
    });
    return {
      map: { variadic: (value, args, named) => new Stream(this.map(value, args, named)) },
      select: selecting(true, false),
      reject: selecting(false, false),
      selectattr: selecting(true, true),
      rejectattr: selecting(false, true),
    };
  }

  private *map(value: PyValue, [name, ...args]: readonly PyValue[], named: Named): Generator<PyValue> {
    if (!truthy(value) && !(value instanceof Undefined)) return;
    const byAttribute = named.has("attribute") && named.size === (named.has("default") ? 2 : 1);
    if (name === undefined && !byAttribute) fail('"map" takes the name of a filter, or attribute= and default=');
    const convert: Getter =
      name === undefined
        ? attributeGetter(named.get("attribute") ?? null, named.get("default"))
        : (item) => this.apply("filter", asText(name), item, args, named);
    for (const item of iterate(value)) yield convert(item);
  }

  private *select(
    value: PyValue,
    keep: boolean,
    byAttribute: boolean,
    given: readonly PyValue[],
    named: Named,
  ): Generator<PyValue> {
    if (!truthy(value) && !(value instanceof Undefined)) return;
    const [attribute, name, ...args] = byAttribute ? given : [null, ...given];
    const getter = attributeGetter(
      attribute === undefined ? fail("the filter needs the name of an attribute") : attribute,
    );
    for (const item of iterate(value)) {
      const outcome = name === undefined ? getter(item) : this.apply("test", asText(name), getter(item), args, named);
      if (truthy(outcome) === keep) yield item;
    }
  }
}
