import { isError } from "../../base/diagnostics/diagnostic.js";
import type { Value } from "../../base/values/value.js";
import { hasStates } from "../../workspace/highstate.js";
import type { Workspace } from "../../workspace/workspace.js";
import { reportOn } from "../hiding/hider.js";
import { Tally } from "../tally.js";
import { Changes } from "./changes.js";
import { compileStates } from "./compile-states.js";
import type { ComparisonOptions } from "./diff.js";
import { type DifferenceOf, noNodes } from "./difference.js";
import { Ignored } from "./ignored.js";

/**
 * How one node differs from another, told as the changes that would turn the first into the second. The second is
 * `notCompared` where a part of either is unknown, or their states have an error. Throws a `TreeError` if either does not
 * resolve.
 */
export function diffNodes(
  workspace: Workspace,
  one: string,
  other: string,
  { hide, ignore = [], merged }: Pick<ComparisonOptions, "hide" | "ignore" | "merged">,
): DifferenceOf<Value> {
  return reportOn(workspace, { hide, merged, quotes: hide === "none" }, (request, hider) => {
    const ignored = new Ignored(ignore, request.settings.metadata);
    const changes = new Changes(hider, ignored);
    const tally = new Tally();
    const [old, now] = [request.attempt(one), request.attempt(other)];
    let differs = changes.addNodes(old, now);
    for (const { id, resolution } of [old, now]) tally.addAll(resolution?.hierarchy?.gaps ?? [], id);
    if (hasStates(request) && !ignored.highstate) {
      const [before, after] = [compileStates(request, old, hider), compileStates(request, now, hider)];
      tally.addAll([...before.diagnostics.filter(isError), ...before.gaps], one);
      tally.addAll([...after.diagnostics.filter(isError), ...after.gaps], other);
      const isBroken = [...before.diagnostics, ...after.diagnostics].some(isError);
      if (!isBroken && changes.addStates(old, now, before, after)) differs = true;
    }
    const findings = tally.findings();
    const fate = findings.length > 0 ? "notCompared" : differs ? "changed" : undefined;
    const { changes: inPillar, machines } = changes.all();
    return {
      ...{ old: one, new: other },
      nodes: { ...noNodes(), ...(fate && { [fate]: [other] }) },
      unchanged: fate === undefined ? 1 : 0,
      secrets: [],
      changes: inPillar,
      // Nothing is about to be applied, so nothing is set off.
      machines: { ...machines, triggered: [] },
      findings,
      caveats: [],
    };
  });
}
