import { type Diagnostic, diagnostic } from "../diagnostics/diagnostic.js";
import { chainTo, type Hierarchy } from "../hierarchy/hierarchy.js";
import { Opaque } from "../values/value.js";

/** The states of a node that a report cannot read. */
export function encryptedStates({ visits }: Hierarchy): Diagnostic[] {
  const gaps: Diagnostic[] = [];
  for (const visit of visits) {
    for (const name of visit.document.states) {
      if (!(name.value instanceof Opaque && name.value.reason === "encrypted")) continue;
      const gap = diagnostic("error", "decrypt", "a state's name is encrypted, and there is no key", name.positions());
      gaps.push({ ...gap, chain: chainTo(visit) });
    }
  }
  return gaps;
}

/** For a list or a graph that may be short. Having no keys is usual, so that fails only a strict run. */
export function asDoubt(gap: Diagnostic, strict: boolean): Diagnostic {
  return gap.code === "decrypt" && !strict ? { ...gap, severity: "warning" } : gap;
}
