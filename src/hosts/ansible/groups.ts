import { type Diagnostic, diagnostic, type Position } from "../../diagnostics/diagnostic.js";
import type { ResolvedNode } from "../../engine/node.js";
import type { Hierarchy } from "../../hierarchy/hierarchy.js";

/** The groups that Ansible makes itself. */
export const BUILT_IN_GROUPS: readonly string[] = ["all", "ungrouped"];

/** A class or a state, with the hosts that have it. */
interface Origin {
  readonly description: string;
  readonly wanted: string;
  readonly positions: readonly Position[];
  readonly hosts: string[];
}

function validName(name: string): string {
  return name.replace(/[^\p{L}\p{N}_]/gu, "_").replace(/^(?=\p{Nd})/u, "_");
}

function classPositions({ visits }: Hierarchy, name: string): readonly Position[] {
  const naming = visits.flatMap(({ parents }) => parents);
  return naming.find(({ className, via }) => className === name || via.written === name)?.via.positions() ?? [];
}

function statePositions({ visits }: Hierarchy, name: string): readonly Position[] {
  const naming = visits.flatMap(({ document }) => document.states);
  return naming.find(({ written }) => written === name)?.positions() ?? [];
}

/** Gathers a group for each class, and one ending in `_hosts` for each state. */
export class Groups {
  private readonly origins = new Map<string, Origin>();

  add(node: ResolvedNode, hierarchy: Hierarchy): void {
    const join = (description: string, name: string, place: () => readonly Position[]): void => {
      const origin = this.origins.get(description) ?? {
        description,
        wanted: validName(name),
        positions: place(),
        hosts: [],
      };
      origin.hosts.push(node.name);
      this.origins.set(description, origin);
    };
    for (const name of node.classes) join(`class "${name}"`, name, () => classPositions(hierarchy, name));
    for (const name of node.states) join(`state "${name}"`, `${name}_hosts`, () => statePositions(hierarchy, name));
  }

  /** Each group's hosts, by its final name. */
  named(hosts: readonly string[]): { groups: Map<string, readonly string[]>; diagnostics: Diagnostic[] } {
    // Ansible gives a host's variables to the group of the same name, and so to all of that group's hosts.
    const taken = new Set([...BUILT_IN_GROUPS, "_meta", ...hosts]);
    const owners = new Map<string, Origin>();
    const diagnostics: Diagnostic[] = [];
    for (const origin of this.origins.values()) {
      let name = origin.wanted;
      while (taken.has(name)) name += "_";
      if (name !== origin.wanted) diagnostics.push(renamed(origin, name));
      const owner = owners.get(name) ?? origin;
      owners.set(name, owner);
      if (owner !== origin && owner.hosts.join("\n") !== origin.hosts.join("\n"))
        diagnostics.push(clash(origin, owner, name));
    }
    const sorted = [...owners].sort(([a], [b]) => (a < b ? -1 : 1));
    return { groups: new Map(sorted.map(([name, origin]) => [name, origin.hosts])), diagnostics };
  }
}

function renamed({ description, wanted, positions }: Origin, name: string): Diagnostic {
  const message = `the group of ${description} is "${name}", because "${wanted}" is a host's name or Ansible's own`;
  return diagnostic("warning", "ambiguous-class", message, positions);
}

/** Joining the two, or renaming one, would run a play on hosts that it was not written for. */
function clash(origin: Origin, owner: Origin, name: string): Diagnostic {
  const message = `${origin.description} and ${owner.description} have different hosts, and would both be the group "${name}"`;
  return diagnostic(
    "error",
    "ambiguous-class",
    message,
    [...origin.positions, ...owner.positions],
    "rename one of them",
  );
}
