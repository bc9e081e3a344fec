/**
 * Salt's `requisite_in`. Each `require_in`, `watch_in` and the like becomes an extension of the state that it names,
 * and `use` becomes one that copies arguments. They are all gathered first, and then applied.
 */

import { didYouMean } from "../base/diagnostics/suggest.js";
import { isGlob } from "../base/values/glob.js";
import { isUnknowable } from "../base/values/opacity.js";
import { describeType, isList, isMap, isScalar, type Key, revealed, type Value } from "../base/values/value.js";
import { extendState, firstModule, plainIds, statesNamed } from "./extend.js";
import type { Faults } from "./faults.js";
import {
  argumentOf,
  type CallEntry,
  type Declaration,
  type HighData,
  isReserved,
  isSingle,
  requisiteEntry,
} from "./high-data.js";
import { dottedTypeHelp } from "./verify.js";
import { itemsOf, quoted, textOf, type Written, writtenAt } from "./written.js";

const INVERTED = ["require_in", "watch_in", "onfail_in", "onchanges_in", "prereq_in", "use", "use_in"];

/** The arguments that `use` never copies. */
const NOT_USED: ReadonlySet<Key | undefined> = new Set(
  [INVERTED, ["require", "watch", "prereq", "onfail", "onfail_stop", "onchanges", "name", "names"]].flat(),
);

/** One call of a state. */
interface Caller {
  readonly declaration: Declaration;
  readonly module: string;
}

/** What a requisite names, and the line that names it. */
interface NamedCall extends Written<Key> {
  readonly module: string;
}

class Inverter {
  /** By the ID or the name that is extended. */
  private readonly extensions = new Map<Key, Declaration>();
  private readonly mayLackStates: boolean;

  constructor(
    private readonly high: HighData,
    private readonly faults: Faults,
  ) {
    this.mayLackStates = faults.mayLackStates;
  }

  run(): void {
    for (const declaration of this.high.declarations.values()) {
      for (const [module, { entries }] of declaration.calls) {
        for (const entry of isReserved(module) ? [] : (entries ?? [])) {
          const requisite = INVERTED.find((name) => name === entry.argument);
          if (requisite !== undefined) this.invert({ declaration, module }, requisite, entry);
        }
      }
    }
    for (const extension of this.extensions.values()) this.apply(extension);
  }

  private invert(caller: Caller, requisite: string, entry: CallEntry): void {
    const written = argumentOf(entry) ?? null;
    if (isMap(written)) {
      for (const [module, name] of written) {
        const target = this.namedCall(module, writtenAt(written, module, name));
        if (target !== undefined) this.addRequisite(caller, requisite, target);
      }
    } else if (isList(written)) this.invertList(caller, requisite, itemsOf(written));
    else if (written !== null && !isUnknowable(written)) {
      const message = `Salt ignores this "${requisite}", as it is not a list`;
      this.faults.warn("invalid-state", message, entry.positions(), 'start each entry with "- "');
    }
  }

  /** For each entry, Salt goes through all the entries before it again. So the earlier ones are added more than once. */
  private invertList(caller: Caller, requisite: string, items: readonly Written[]): void {
    let targets: NamedCall[] = [];
    for (const item of items) {
      const target = this.targetOf(item);
      if (target === undefined) continue;
      targets = target.module === "sls" ? this.callsInSls(target) : [...targets, target];
      for (const each of targets) {
        if (requisite.startsWith("use")) this.addUse(caller, requisite, each);
        else this.addRequisite(caller, requisite, each);
      }
    }
  }

  private targetOf({ value, positions }: Written): NamedCall | undefined {
    if (isMap(value)) {
      const [[module, name = null] = []] = value;
      return module === undefined ? undefined : this.namedCall(module, { value: name, positions });
    }
    if (!this.isName(value, positions)) return undefined;
    const byId = this.high.declarations.get(revealed(value));
    const module = byId && firstModule(byId);
    if (module !== undefined) return { module, value, positions };
    if (this.high.exclusions.length > 0 && !this.mayLackStates) {
      const message = 'Salt fails on a bare name here when the highstate has an "exclude"';
      this.faults.malformed(message, positions(), 'write "- module: name"');
    }
    for (const { id, calls } of this.high.declarations.values()) {
      for (const [module, { entries = [] }] of calls) {
        const isNamed = (entry: CallEntry): boolean =>
          isMap(entry.value) && revealed(entry.value.get("name")) === revealed(value);
        if (entries.some(isNamed)) return { module, value: id, positions };
      }
    }
    this.ignored({ value, positions });
    return undefined;
  }

  private namedCall(key: Key, { value, positions }: Written): NamedCall | undefined {
    const module = textOf(key) ?? "";
    if (module.includes(".")) {
      this.faults.malformed("a requisite cannot name a function", positions(), dottedTypeHelp(module));
      return undefined;
    }
    return this.isName(value, positions) ? { module, value, positions } : undefined;
  }

  private isName(value: Value, positions: Written["positions"]): value is Key {
    if (!isScalar(value)) this.faults.malformed(`a requisite cannot name ${describeType(value)}`, positions());
    this.faults.mayReadMore ||= isUnknowable(value);
    return isScalar(value) && !isUnknowable(value);
  }

  private callsInSls(target: NamedCall): NamedCall[] {
    const { positions } = target;
    const calls = [...this.high.declarations.values()]
      .filter(({ sls }) => sls === revealed(target.value))
      .flatMap(({ id, calls }) => Array.from(calls.keys(), (module) => ({ module, value: id, positions })));
    if (calls.length === 0)
      this.ignored(target, "only the states that the SLS itself declares count, not its includes");
    return calls.filter(({ module }) => !isReserved(module));
  }

  private addRequisite({ declaration, module }: Caller, inverted: string, target: NamedCall): void {
    const requisite = inverted.replace(/_in$/, "");
    const entries = this.entriesFor(target, declaration.sls);
    const reference = { value: new Map([[module, declaration.id]]), positions: target.positions };
    const known = entries.find(({ argument }) => argument === requisite);
    if (known === undefined) entries.push(requisiteEntry(requisite, reference));
    else known.references?.push(reference);
  }

  private addUse(caller: Caller, requisite: string, target: NamedCall): void {
    const others = statesNamed(this.high, target.value, target.module, true);
    if (others.length === 0) this.ignored(target);
    for (const declaration of others) {
      const other = { declaration, module: target.module };
      const [from, to] = requisite === "use" ? [other, caller] : [caller, other];
      const own = new Set(singleArguments(to).map(({ argument }) => argument));
      const copied = singleArguments(from).filter(({ argument }) => !NOT_USED.has(argument) && !own.has(argument));
      this.entriesFor({ module: to.module, value: to.declaration.id, positions: target.positions }).push(...copied);
    }
  }

  /** `sls` is that of the last state to add a requisite. If it is excluded, Salt drops the whole extension. */
  private entriesFor({ module, value: id, positions }: NamedCall, sls?: string): CallEntry[] {
    const known = this.extensions.get(revealed(id));
    const calls = known?.calls ?? new Map();
    const extension = known ?? { id, calls, sls: "", environment: "", includedFrom: [], isPartial: false, positions };
    this.extensions.set(revealed(id), { ...extension, sls: sls ?? extension.sls });
    const entries = extension.calls.get(module)?.entries ?? [];
    if (!calls.has(module)) calls.set(module, { value: [], entries, positions });
    return entries;
  }

  private apply(extension: Declaration): void {
    const { id, positions } = extension;
    const module = firstModule(extension) ?? "";
    const [target, another] = statesNamed(this.high, id, module, true);
    if (another !== undefined) {
      const message = `the requisite "${module}: ${id}" names several states`;
      this.faults.error("invalid-state", message, positions(), "name one by its ID");
    } else if (target !== undefined) extendState(this.high, target, extension);
    else if (!this.mayLackStates && !this.faults.mayBeUnknownName(module)) {
      const message = `the requisite "${module}: ${id}" names no state that the minion has`;
      this.faults.error("requisite-not-found", message, positions(), this.helpFor(id));
    }
  }

  private helpFor(name: Key): string | undefined {
    const modules = this.high.declarations.get(revealed(name))?.calls.keys();
    if (modules !== undefined) return `that ID calls ${Array.from(modules, quoted).join(" and ")}`;
    if (typeof name !== "string") return undefined;
    if (isGlob(name)) return 'a requisite that ends in "_in" takes no glob';
    return didYouMean(name, plainIds(this.high)) ?? 'it must be an ID or a "name", and cannot be one of "names"';
  }

  private ignored({ value, positions }: Written<Key>, help: string | undefined = this.helpFor(value)): void {
    if (this.mayLackStates || this.faults.mayBeUnknownName("id")) return;
    const message = `Salt ignores the requisite ${quoted(value)}, as it names no state that the minion has`;
    this.faults.warn("requisite-not-found", message, positions(), help);
  }
}

function singleArguments({ declaration, module }: Caller): CallEntry[] {
  return declaration.calls.get(module)?.entries?.filter(isSingle) ?? [];
}

export function applyInvertedRequisites(high: HighData, faults: Faults): void {
  new Inverter(high, faults).run();
}
