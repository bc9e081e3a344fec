import { outputOf, saltScript } from "../processes.js";
import { againstOurselves, againstPeer, duration, figure, type Result } from "../result.js";
import type { Workspace } from "../workspace.js";

/** Median milliseconds. `module` is the time inside our ext_pillar, and the others are Salt's whole compile. */
type WholeTimes = Readonly<Record<"neither" | "ours" | "module" | "saltclass", number>>;

export async function* whole(workspace: Workspace): AsyncGenerator<Result> {
  const { root, grains, scratch, label } = await workspace.tree("saltclass");
  const times: WholeTimes = JSON.parse(outputOf(saltScript("whole", { root, grains, scratch })));
  const row = { work: "Salt's whole pillar request", tree: label };
  yield againstPeer(row, times.ours, ["SaltClass", times.saltclass]);
  yield againstOurselves(row, times.ours, ["with no ext_pillar", times.neither]);
  yield {
    work: "our module's part of that",
    tree: label,
    ours: duration(times.module),
    against: `Salt with no ext_pillar: ${duration(times.neither)}`,
    outcome: `adds ${figure((100 * times.module) / times.neither)}%`,
  };
}
