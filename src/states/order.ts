/**
 * The order in which Salt runs the chunks: a topological sort by their requisites, in which the lowest `order` among
 * those that are ready goes next. A chunk takes on the `order` of a chunk that waits for it, if that is lower, so that
 * what an early state needs comes early too.
 *
 * A `prereq` has its target run twice: once as a test, before the state that asked, and once for real, after it.
 */

import { compareText } from "../base/values/python.js";
import { Float, isMap, revealed } from "../base/values/value.js";
import { type LowChunk, realText } from "./chunks.js";
import type { Faults } from "./faults.js";
import { labelled, quoted, textOf, type Written } from "./written.js";

/** Of the chunks that wait for one, Salt passes over any whose requisite is earlier here than one it has looked at. */
const WEIGHTS = [
  ["onfail", "onfail_any", "onfail_all", "require", "require_any"],
  ["onchanges", "onchanges_any", "watch", "watch_any", "prereq"],
].flat();

const LAST = 1_000_000;

/** One run of a chunk. */
class ChunkRun {
  /** The steps that wait for this one, each with its requisites and the lines that state them. */
  readonly waiting = new Map<ChunkRun, Map<string, Written>>();
  readonly needs = new Set<ChunkRun>();
  rank: readonly [inherited: number, own: number] = [0, 0];
  readonly label: string;

  constructor(
    readonly chunk: LowChunk,
    readonly tag: string,
  ) {
    this.label = chunk.module + realText(chunk.name) + chunk.fun;
  }
}

function compareSteps(one: ChunkRun, other: ChunkRun): number {
  return (
    one.rank[0] - other.rank[0] ||
    one.rank[1] - other.rank[1] ||
    compareText(one.label, other.label) ||
    compareText(one.tag, other.tag)
  );
}

function addEdge(needed: ChunkRun, step: ChunkRun, requisite: string, written: Written): void {
  needed.waiting.set(step, (needed.waiting.get(step) ?? new Map<string, Written>()).set(requisite, written));
  step.needs.add(needed);
}

/** Whether a requisite reaches the chunk only as part of an SLS that includes the chunk's own. */
function namesIncluder(requisite: Written | undefined, { declaration }: LowChunk): boolean {
  const sls = isMap(requisite?.value) ? textOf(requisite.value.get("sls")) : undefined;
  return sls !== undefined && sls !== declaration.sls && declaration.includedFrom.includes(sls);
}

export class RunningOrder {
  private readonly steps = new Map<string, ChunkRun>();
  private readonly tests = new Map<string, ChunkRun>();
  /** The `order` of a chunk that has none, which lies beyond all that have one. */
  private cap = 1;
  /** The steps that a cycle has led through. One line can tie dozens of cycles through them, and is one fault. */
  private readonly tangled = new Set<ChunkRun>();

  constructor(
    chunks: readonly LowChunk[],
    private readonly faults: Faults,
  ) {
    for (const chunk of chunks) {
      this.steps.set(chunk.tag, new ChunkRun(chunk, chunk.tag));
      const order = revealed(chunk.value("order"));
      if ((typeof order === "number" || order === true) && Number(order) >= this.cap) this.cap = Number(order) + 100;
    }
  }

  addRequisite(chunk: LowChunk, requisite: string, neededChunk: LowChunk, written: Written): void {
    const [step, needed] = [this.steps.get(chunk.tag), this.steps.get(neededChunk.tag)];
    if (step === undefined || needed === undefined) return;
    if (requisite === "prereq") {
      const test = this.testOf(needed);
      step.chunk.notes.set("__prerequiring__", true);
      addEdge(test, step, "prereq", written);
      addEdge(step, needed, "require", written);
    }
    const ownTest = this.tests.get(chunk.tag);
    if (ownTest !== undefined)
      addEdge(requisite === "prereq" ? this.testOf(needed) : needed, ownTest, requisite, written);
    if (requisite !== "prereq") addEdge(needed, step, requisite, written);
  }

  /** As in `state.show_lowstate`, the target of a `prereq` is there twice. A cycle is reported, and cut. */
  sort(): LowChunk[] {
    const pending = new Set([...this.steps.values(), ...this.tests.values()]);
    const sorted: LowChunk[] = [];
    // The next to run is the last, where it is cheapest to take from.
    const ready = [...pending].filter(({ needs }) => needs.size === 0).map((step) => this.ranked(step));
    ready.sort((one, other) => compareSteps(other, one));
    const release = (step: ChunkRun, needed: ChunkRun): void => {
      if (!step.needs.delete(needed) || step.needs.size > 0) return;
      this.ranked(step);
      ready.splice(ready.findLastIndex((other) => compareSteps(other, step) > 0) + 1, 0, step);
    };
    for (const blocked of pending) {
      while (pending.has(blocked)) {
        const step = ready.pop();
        if (step === undefined) {
          release(...this.reportCycle(blocked));
          continue;
        }
        pending.delete(step);
        sorted.push(step.chunk);
        for (const waiting of step.waiting.keys()) release(waiting, step);
      }
    }
    return sorted;
  }

  /** The test run needs all that the real one needs so far. */
  private testOf(step: ChunkRun): ChunkRun {
    const known = this.tests.get(step.tag);
    if (known !== undefined) return known;
    const test = new ChunkRun(step.chunk, `${step.tag}_|-__prereq_test__`);
    this.tests.set(step.tag, test);
    step.chunk.notes.set("__prereq__", true);
    for (const needed of step.needs) {
      for (const [requisite, written] of needed.waiting.get(step) ?? []) {
        if (requisite !== "prereq") addEdge(needed, test, requisite, written);
      }
    }
    return test;
  }

  /** The chunk's `order` as it now stands. One that is not a number becomes one here. */
  private orderOf({ notes, given }: LowChunk): number {
    const order = revealed(notes.get("order") ?? given.get("order")?.value);
    if (order instanceof Float) return order.value;
    if (typeof order === "number" || typeof order === "boolean" || typeof order === "bigint") return Number(order);
    const number = order === "last" ? this.cap + LAST : order === "first" ? 0 : this.cap;
    notes.set("order", number);
    return number;
  }

  private ranked(step: ChunkRun): ChunkRun {
    const { chunk } = step;
    const { notes, nameOrder } = chunk;
    let own = this.orderOf(chunk);
    const isAdjusted = notes.get("order") instanceof Float;
    if (!isAdjusted && (nameOrder > 0 || own < 0)) {
      own += nameOrder / 10000;
      if (own < 0) own += this.cap + LAST;
      notes.set("order", nameOrder > 0 || chunk.value("order") instanceof Float ? new Float(own) : own);
    }
    let inherited = own;
    let heaviest = 0;
    for (const [waiting, requisites] of step.waiting) {
      for (const requisite of requisites.keys()) {
        if (WEIGHTS.indexOf(requisite) < heaviest) continue;
        heaviest = WEIGHTS.indexOf(requisite);
        const hasOrder = waiting.chunk.given.has("order") || waiting.chunk.notes.has("order");
        if (hasOrder) inherited = Math.min(inherited, this.orderOf(waiting.chunk));
      }
    }
    step.rank = [inherited, own];
    return step;
  }

  /** With nothing ready, every step that is left needs another, so following those from `start` must lead round. */
  private reportCycle(start: ChunkRun): [step: ChunkRun, needed: ChunkRun] {
    const neededBy = (step: ChunkRun): ChunkRun => step.needs.values().next().value ?? step;
    const path = new Set<ChunkRun>();
    let repeated = start;
    for (; !path.has(repeated); repeated = neededBy(repeated)) path.add(repeated);
    const cycle = [...path].slice([...path].indexOf(repeated));
    const isReported = cycle.some((step) => this.tangled.has(step));
    for (const step of cycle) this.tangled.add(step);
    if (isReported) return [repeated, neededBy(repeated)];
    // Starting at the least tag makes one fault of the cycle, wherever a minion enters it.
    const first = cycle.indexOf(cycle.reduce((least, step) => (compareText(step.tag, least.tag) < 0 ? step : least)));
    const steps = [...cycle.slice(first), ...cycle.slice(0, first)];
    const requisiteOf = (step: ChunkRun): Written | undefined =>
      neededBy(step).waiting.get(step)?.values().next().value;
    const positions = steps.flatMap((step) =>
      labelled(
        requisiteOf(step)?.positions() ?? [],
        `${quoted(step.chunk.id)} waits for ${quoted(neededBy(step).chunk.id)}`,
      ),
    );
    const isByInclude = steps.some((step) => namesIncluder(requisiteOf(step), neededBy(step).chunk));
    const help =
      'since Salt 3008, "sls:" also names the states of all that the SLS includes; name the states themselves';
    const names = [...new Set(steps.map(({ chunk }) => quoted(chunk.id)))];
    const message =
      names.length === 1 ? `the state ${names} waits for itself` : `the states ${names.join(", ")} wait for each other`;
    this.faults.error("requisite-cycle", message, positions, isByInclude ? help : undefined);
    return [repeated, neededBy(repeated)];
  }
}
