import { type Diagnostic, diagnostic, isError } from "../diagnostics/diagnostic.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { Request } from "../engine/request.js";
import { canonicalName } from "../hierarchy/class-index.js";
import { equal } from "../values/equality.js";
import { globRegex } from "../values/glob.js";
import { splitPath, valueAt } from "../values/path.js";
import { isList, type Value } from "../values/value.js";
import { type InputsOf, selectNodes } from "./select.js";
import { type Progress, Tally } from "./tally.js";

/** Holds where the value at `key` is one of `values`, or is a list that holds one. */
export interface Condition {
  readonly key: string;
  readonly values: readonly Value[];
}

/** A node must pass all of it. Classes and states may be globs. */
export interface Filter {
  readonly glob: string | undefined;
  readonly classes: readonly string[];
  readonly states: readonly string[];
  readonly where: readonly Condition[];
}

export interface Filtered {
  readonly ids: readonly string[];
  /** The errors of nodes that could not be judged, and warnings for what no node has, which may be misspelt. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Tests lists of names, and remembers what it saw, to tell a misspelt name from a rare one. */
class NameTest {
  private readonly pattern: RegExp;
  private readonly verdicts = new Map<string, boolean>();

  constructor(readonly glob: string) {
    this.pattern = globRegex(glob);
  }

  passes(names: readonly string[]): boolean {
    for (const name of names) if (!this.verdicts.has(name)) this.verdicts.set(name, this.pattern.test(name));
    return names.some((name) => this.verdicts.get(name));
  }

  doubt(code: "class-not-found" | "key-not-found", what: string): Diagnostic[] {
    if ([...this.verdicts.values()].includes(true)) return [];
    const help = didYouMean(this.glob, this.verdicts.keys());
    return [diagnostic("warning", code, `no node has the ${what} "${this.glob}"`, [], help)];
  }
}

function holds(found: Value | undefined, { values }: Condition): boolean {
  const candidates = found === undefined ? [] : isList(found) ? [found, ...found] : [found];
  return candidates.some((candidate) => values.some((value) => equal(candidate, value)));
}

/** Resolves nodes only if the filter needs it. Throws a `TreeError` when the glob matches nothing. */
export function filterNodes(request: Request, filter: Filter, inputsOf: InputsOf, progress?: Progress): Filtered {
  const candidates = selectNodes(request, filter.glob);
  const unlisted = request.indexFaults();
  const classes = filter.classes.map((name) => new NameTest(canonicalName(name)));
  const states = filter.states.map((name) => new NameTest(name));
  if (classes.length + states.length + filter.where.length === 0) return { ids: candidates, diagnostics: unlisted };
  const errors = new Tally();
  const unseenKeys = new Set(filter.where.map(({ key }) => key));
  const ids = candidates.filter((id, index) => {
    progress?.(index, candidates.length);
    const { node, diagnostics, resolution } = request.attempt(id, inputsOf(id));
    for (const found of diagnostics.filter(isError)) errors.add(found, id);
    if (node === undefined) return false;
    // reclass lists names as they are written, with their references, so the files that were read count too.
    const names = [
      ...node.classes,
      ...(resolution?.hierarchy?.visits.flatMap(({ className }) => className ?? []) ?? []),
    ];
    const pillar = node.extPillar();
    const verdicts = filter.where.map((condition) => {
      const found = valueAt(pillar, splitPath(condition.key));
      if (found !== undefined) unseenKeys.delete(condition.key);
      return holds(found, condition);
    });
    verdicts.push(...classes.map((test) => test.passes(names)), ...states.map((test) => test.passes(node.states)));
    return !verdicts.includes(false);
  });
  progress?.(candidates.length, candidates.length);
  const doubts = [
    ...classes.flatMap((test) => test.doubt("class-not-found", "class")),
    ...states.flatMap((test) => test.doubt("key-not-found", "state")),
    ...Array.from(unseenKeys, (key) => {
      const help = key.includes(".") ? 'the parts of a key are joined by ":"' : undefined;
      return diagnostic("warning", "key-not-found", `no node has the key "${key}"`, [], help);
    }),
  ];
  const faults = [...unlisted, ...errors.diagnostics()];
  return { ids, diagnostics: faults.length > 0 ? faults : doubts };
}
