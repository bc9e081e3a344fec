import { joinPath } from "../../base/values/path.js";
import { compareText } from "../../base/values/python.js";
import type { Key, Value } from "../../base/values/value.js";
import type { Highstate } from "../../states/highstate.js";
import { type Attempt, nodeOf } from "../../workspace/request.js";
import type { Hider } from "../hiding/hider.js";
import { hit } from "../tally.js";
import { type Change, Comparer } from "./compare.js";
import { type DifferenceOf, SECTIONS } from "./difference.js";
import { HiddenChanges } from "./hiding.js";
import type { Ignored } from "./ignored.js";
import { MachineChanges } from "./machines.js";

function inOrder(changes: readonly Change[]): Change[] {
  return changes
    .map((change) => ({ change, place: `${SECTIONS.indexOf(change.section)}${joinPath(change.path as Key[])}` }))
    .sort((one, other) => compareText(one.place, other.place) || other.change.nodes.length - one.change.nodes.length)
    .map(({ change }) => change);
}

/** Gathers the changes between pairs of nodes, each change once with all the nodes that it happens to. */
export class Changes {
  private readonly comparer = new Comparer();
  private readonly hidden: HiddenChanges;
  private readonly machines: MachineChanges;

  constructor(
    private readonly hider: Hider,
    private readonly ignored: Ignored,
  ) {
    this.hidden = new HiddenChanges(hider);
    this.machines = new MachineChanges(hider.hiding);
  }

  /** Compares the pillars, the classes, the names of the states and the environment. Gives whether any differ. */
  addNodes(old: Attempt, now: Attempt): boolean {
    const { ignored, comparer } = this;
    const [from, to] = [nodeOf(old), nodeOf(now)];
    const all = ignored.sections.flatMap((section) =>
      section === "pillars"
        ? comparer.changesIn(section, ignored.without(from.pillars), ignored.without(to.pillars))
        : comparer.changesIn(section, from[section], to[section]),
    );
    const changes = all.filter((change) => !ignored.covers(change));
    for (const change of changes) hit(change, now.id);
    this.hidden.note(changes, old, now);
    return changes.length > 0;
  }

  /** Gives whether anything differs on the machine. */
  addStates(old: Attempt, now: Attempt, before: Highstate, after: Highstate): boolean {
    return this.machines.add(now.id, before, after, this.hider.node(old, now));
  }

  all(): Pick<DifferenceOf<Value>, "changes" | "machines"> {
    const changes = [...this.comparer.changes.values()].filter(({ nodes }) => nodes.length > 0);
    return { changes: inOrder(this.hidden.all(changes)), machines: this.machines.all() };
  }
}
