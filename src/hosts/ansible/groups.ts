import { type Diagnostic, diagnostic, type Position } from "../../base/diagnostics/diagnostic.js";
import { compareText } from "../../base/values/python.js";
import type { Resolution } from "../../model/resolution.js";
import type { ResolvedNode } from "../../workspace/node.js";

/** The groups that Ansible makes itself. */
export const BUILT_IN_GROUPS: readonly string[] = ["all", "ungrouped"];

/** A class or a state, with the hosts that have it. */
interface GroupSource {
  readonly description: string;
  readonly wanted: string;
  readonly positions: readonly Position[];
  readonly hosts: string[];
}

function validName(name: string): string {
  return name.replace(/[^\p{L}\p{N}_]/gu, "_").replace(/^(?=\p{Nd})/u, "_");
}

function classPositions({ hierarchy }: Resolution, name: string): readonly Position[] {
  const naming = hierarchy?.visits.flatMap(({ parents }) => parents) ?? [];
  return naming.find(({ className, via }) => className === name || via.written === name)?.via.positions() ?? [];
}

function statePositions({ mentions }: Resolution, name: string): readonly Position[] {
  return mentions.find(({ text, takesBack }) => text === name && !takesBack)?.name.positions() ?? [];
}

/** Gathers a group for each class, and one ending in `_hosts` for each state. */
export class Groups {
  private readonly sources = new Map<string, GroupSource>();

  add(node: ResolvedNode, resolution: Resolution): void {
    const join = (description: string, name: string, positions: () => readonly Position[]): void => {
      const source = this.sources.get(description) ?? {
        description,
        wanted: validName(name),
        positions: positions(),
        hosts: [],
      };
      source.hosts.push(node.name);
      this.sources.set(description, source);
    };
    for (const name of node.classes) join(`class "${name}"`, name, () => classPositions(resolution, name));
    for (const name of node.states) join(`state "${name}"`, `${name}_hosts`, () => statePositions(resolution, name));
  }

  /** Each group's hosts, by its final name. */
  named(hosts: readonly string[]): { groups: Map<string, readonly string[]>; diagnostics: Diagnostic[] } {
    // Ansible gives a host's variables to the group of the same name, and so to all of that group's hosts.
    const taken = new Set([...BUILT_IN_GROUPS, "_meta", ...hosts]);
    const owners = new Map<string, GroupSource>();
    const diagnostics: Diagnostic[] = [];
    for (const source of this.sources.values()) {
      let name = source.wanted;
      while (taken.has(name)) name += "_";
      if (name !== source.wanted) diagnostics.push(renamed(source, name));
      const owner = owners.get(name) ?? source;
      owners.set(name, owner);
      if (owner !== source && owner.hosts.join("\n") !== source.hosts.join("\n"))
        diagnostics.push(clash(source, owner, name));
    }
    const sorted = [...owners].sort(([one], [other]) => compareText(one, other));
    return { groups: new Map(sorted.map(([name, source]) => [name, source.hosts])), diagnostics };
  }
}

function renamed({ description, wanted, positions }: GroupSource, name: string): Diagnostic {
  const message = `the group of ${description} is "${name}", because "${wanted}" is a host's name or Ansible's own`;
  return diagnostic("warning", "ambiguous-class", message, positions);
}

/** Joining the two, or renaming one, would run a play on hosts that it was not written for. */
function clash(source: GroupSource, owner: GroupSource, name: string): Diagnostic {
  const message = `${source.description} and ${owner.description} have different hosts, and would both be the group "${name}"`;
  return diagnostic(
    "error",
    "ambiguous-class",
    message,
    [...source.positions, ...owner.positions],
    "rename one of them",
  );
}
