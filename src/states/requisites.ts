/** Finds the chunks that each requisite names, as Salt's `DependencyGraph` does. */

import { didYouMean } from "../base/diagnostics/suggest.js";
import { globRegex } from "../base/values/glob.js";
import { isUnknowable } from "../base/values/opacity.js";
import { describeType, isMap, type Value } from "../base/values/value.js";
import { type LowChunk, realText, referenceList } from "./chunks.js";
import type { Faults } from "./faults.js";
import type { Trigger } from "./highstate.js";
import type { RunningOrder } from "./order.js";
import { quoted, textOf, type Written } from "./written.js";

/** The requisites that put states in order, as Salt goes through them. */
const ORDERING = [
  ["require", "require_any", "watch", "watch_any", "prereq"],
  ["onfail", "onfail_any", "onfail_all", "onchanges", "onchanges_any"],
].flat();

const TRIGGERS: ReadonlyMap<string, Trigger["requisite"]> = new Map([
  ["watch", "watch"],
  ["watch_any", "watch"],
  ["onchanges", "onchanges"],
  ["onchanges_any", "onchanges"],
  ["prereq", "prereq"],
]);

/** `type` is a state module, `sls` or `id`. */
interface RequisiteTarget extends Written {
  readonly type: string;
}

function referenceOf({ value, positions }: Written): RequisiteTarget | undefined {
  if (!isMap(value)) return { type: "id", value, positions };
  const [[key, name = null] = []] = value;
  const type = textOf(key)?.split(".")[0];
  return type === undefined ? undefined : { type, value: name, positions };
}

/** Salt turns `watch` into `require` for a module that has no `mod_watch`, and so nothing to do on a change. */
export function watchAsRequire(chunk: LowChunk): void {
  for (const ending of ["", "_any"]) {
    const watch = chunk.given.get(`watch${ending}`);
    if (watch === undefined) continue;
    const references = [...chunk.references(`require${ending}`), ...chunk.references(`watch${ending}`)];
    chunk.given.set(`require${ending}`, referenceList(references, watch.positions));
    chunk.given.delete(`watch${ending}`);
  }
}

export class Requisites {
  /** By the type of a reference, and then by each ID and name. */
  private readonly index = new Map<string, Map<string, Set<LowChunk>>>();

  constructor(
    private readonly chunks: readonly LowChunk[],
    private readonly faults: Faults,
  ) {
    for (const chunk of chunks) {
      const { id, sls, includedFrom } = chunk.declaration;
      for (const name of [realText(id), textOf(chunk.name)]) {
        if (name !== undefined) for (const type of [chunk.module, "id"]) this.list(type, name, chunk);
      }
      for (const name of [sls, ...includedFrom]) this.list("sls", name, chunk);
    }
  }

  /** Gives `order` an edge for each requisite, and each chunk its triggers. */
  link(order: RunningOrder): void {
    for (const chunk of this.chunks) {
      for (const requisite of ORDERING) {
        for (const written of chunk.references(requisite)) {
          const trigger = TRIGGERS.get(requisite);
          for (const needed of this.resolve(written, true)) {
            order.addRequisite(chunk, requisite, needed, written);
            if (trigger !== undefined) addTrigger(chunk, trigger, needed);
          }
        }
      }
    }
  }

  /** Salt follows `listen` only once every state has run, so a fault in one does not show in the low data. */
  linkListeners(): void {
    for (const chunk of this.chunks) {
      for (const written of chunk.references("listen")) {
        for (const other of this.resolve(written, false)) addTrigger(chunk, "listen", other);
      }
      for (const written of chunk.references("listen_in")) {
        if (textOf(written.value) !== undefined) {
          this.faults.error(
            "invalid-state",
            '"listen_in" takes no bare ID',
            written.positions(),
            'write "- module: name"',
          );
        } else for (const other of this.resolve(written, false)) addTrigger(other, "listen", chunk);
      }
    }
  }

  private list(type: string, name: string, chunk: LowChunk): void {
    const byName = this.index.get(type) ?? new Map<string, Set<LowChunk>>();
    this.index.set(type, byName.set(name, (byName.get(name) ?? new Set<LowChunk>()).add(chunk)));
  }

  /** Only a requisite that `orders` states may be a glob, or name an SLS. */
  private resolve(written: Written, orders: boolean): Iterable<LowChunk> {
    const reference = referenceOf(written);
    this.faults.mayReadMore ||= isUnknowable(reference?.value);
    if (reference === undefined || reference.value === null || isUnknowable(reference.value)) return [];
    const { type, value, positions } = reference;
    const name = textOf(value);
    if (name === undefined) {
      const message = `a requisite must name a state by text, not by ${describeType(value)}`;
      this.faults.error("invalid-state", message, positions(), "quote it");
      return [];
    }
    const byName = orders || type !== "sls" ? this.index.get(type) : undefined;
    const pattern = orders && /[*?[\]]/.test(name) ? globRegex(name) : undefined;
    const matches =
      pattern === undefined
        ? [...(byName?.get(name) ?? [])]
        : [...(byName ?? [])].flatMap(([each, chunks]) => (pattern.test(each) ? [...chunks] : []));
    // A glob of SLS files may match nothing.
    if (matches.length === 0 && !(type === "sls" && pattern !== undefined))
      this.reportMissing(reference, written, orders);
    return new Set(matches);
  }

  private reportMissing({ type, value, positions }: RequisiteTarget, written: Written, orders: boolean): void {
    if (this.faults.mayLackStates || this.faults.mayBeUnknownName(type)) return;
    const isBare = !isMap(written.value);
    const message = `the requisite "${isBare ? "" : `${type}: `}${value}" names no state that the minion has`;
    if (isBare && !orders) this.faults.warn("requisite-not-found", message, positions(), "Salt ignores it");
    else this.faults.error("requisite-not-found", message, positions(), this.helpFor(type, value, orders));
  }

  private helpFor(type: string, name: Value, orders: boolean): string | undefined {
    if (typeof name !== "string") return undefined;
    if (!orders && (type === "sls" || /[*?]/.test(name))) return '"listen" takes neither a glob nor an SLS';
    if (type === "sls") {
      return (
        didYouMean(name, this.index.get(type)?.keys() ?? []) ?? "include that SLS; it must declare or include a state"
      );
    }
    const modules = new Set(Array.from(this.index.get("id")?.get(name) ?? [], ({ module }) => quoted(module)));
    if (modules.size > 0) return `that state calls ${[...modules].join(" and ")}`;
    const names = this.chunks
      .filter(({ module }) => type === "id" || module === type)
      .flatMap(({ id, name }) => [id, name]);
    return didYouMean(
      name,
      names.filter((each) => typeof each === "string"),
    );
  }
}

function addTrigger({ triggers }: LowChunk, requisite: Trigger["requisite"], chunk: LowChunk): void {
  if (!triggers.some((known) => known.chunk === chunk && known.requisite === requisite))
    triggers.push({ requisite, chunk });
}
