import type { Hierarchy, Name, Visit } from "../../model/hierarchy.js";
import type { Mention, Resolution } from "../../model/resolution.js";
import type { Naming, Reason } from "../../model/trace.js";
import type { ResolvedNode } from "../../workspace/node.js";

function naming(name: Name): Naming {
  return { position: name.positions()[0] ?? null, written: name.written };
}

function inclusions(visit: Visit): Naming[] {
  const chain: Naming[] = [];
  for (let at: Visit | undefined = visit; at?.via !== undefined; at = at.includedBy) chain.push(naming(at.via));
  return chain;
}

export function classReasons({ visits }: Hierarchy, wanted: (name: string, visit: Visit) => boolean): Reason[] {
  const edges = visits.flatMap(({ parents }) => parents);
  return visits.flatMap((visit): Reason[] => {
    const { className: name } = visit;
    if (name === undefined || !wanted(name, visit)) return [];
    const others = edges
      .filter(({ className, via }) => className === name && via !== visit.via)
      .map(({ via }) => naming(via));
    return [{ kind: "class", name, present: true, chain: inclusions(visit), others }];
  });
}

/** The node's states in their order, then those that were taken back. */
export function stateReasons(
  node: ResolvedNode,
  mentions: readonly Mention[],
  wanted: (name: string) => boolean,
): Reason[] {
  const names = new Set([...node.states, ...mentions.map(({ text }) => text)]);
  return [...names].filter(wanted).flatMap((name): Reason[] => {
    const own = mentions.filter(({ text }) => text === name);
    const present = node.states.includes(name);
    // A state that is there was named by the first line after the last one that took it back.
    const lastRemoval = own.findLastIndex(({ takesBack }) => takesBack);
    const decisive = own[present ? lastRemoval + 1 : lastRemoval];
    if (decisive === undefined) return [];
    const others = own.filter((mention) => mention !== decisive).map((mention) => naming(mention.name));
    return [{ kind: "state", name, present, chain: [naming(decisive.name), ...inclusions(decisive.visit)], others }];
  });
}

export function environmentReason(node: ResolvedNode, setters: Resolution["environmentSetters"]): Reason {
  const [winner, ...overridden] = [...setters].reverse();
  const chain = winner === undefined ? [] : [naming(winner.name), ...inclusions(winner.visit)];
  const others = overridden.map(({ name }) => naming(name));
  return { kind: "environment", name: node.environment, present: true, chain, others };
}
