import type { Code } from "../base/diagnostics/codes.js";
import { type Diagnostic, faultKey, type Position, SEVERITIES } from "../base/diagnostics/diagnostic.js";
import { describePosition } from "../base/diagnostics/render.js";
import { compareText } from "../base/values/python.js";

/** One fault or note, however many nodes meet it. Its chain is that of the first. */
export interface Finding extends Diagnostic {
  /** Empty for one in a file that no node reaches. */
  readonly nodes: string[];
}

/** The fault is in the first line, whichever other line it meets in each node. */
const ONCE_A_LINE: readonly Code[] = [
  "type-changed",
  "repeat-dropped",
  "list-replaced",
  "pillar-key-not-found",
  "pillar-not-visible",
];

function keyOf(diagnostic: Diagnostic): string {
  if (ONCE_A_LINE.includes(diagnostic.code)) {
    return faultKey({ ...diagnostic, positions: diagnostic.positions.slice(0, 1) });
  }
  if (diagnostic.code !== "reference-cycle") return faultKey(diagnostic);
  // Nodes can enter one cycle of references at different places.
  return [diagnostic.code, ...diagnostic.positions.map(describePosition).sort()].join("\n");
}

/** By file, line and column. What has no position comes first. */
export function comparePositions(one: Position | null | undefined, other: Position | null | undefined): number {
  return (
    compareText(one?.file ?? "", other?.file ?? "") ||
    (one?.line ?? 0) - (other?.line ?? 0) ||
    (one?.column ?? 0) - (other?.column ?? 0)
  );
}

function inReadingOrder(one: Finding, other: Finding): number {
  const bySeverity = SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity);
  return bySeverity || comparePositions(one.positions[0], other.positions[0]);
}

/** Counts the nodes that meet each diagnostic. Nodes are added one after another. */
export class Tally {
  private readonly byKey = new Map<string, Finding>();

  add(diagnostic: Diagnostic, id?: string): void {
    const key = keyOf(diagnostic);
    const finding = this.byKey.get(key) ?? { ...diagnostic, nodes: [] };
    this.byKey.set(key, finding);
    hit(finding, id);
  }

  addAll(diagnostics: Iterable<Diagnostic>, id?: string): void {
    for (const diagnostic of diagnostics) this.add(diagnostic, id);
  }

  /** The gravest first, then by file and line. */
  findings(): Finding[] {
    return [...this.byKey.values()].sort(inReadingOrder);
  }

  /** The findings, without their nodes. */
  diagnostics(): Diagnostic[] {
    return this.findings().map(({ nodes: _nodes, ...diagnostic }) => diagnostic);
  }
}

/** Counts a node once, as long as nodes come one after another. With no id, it counts nothing. */
export function hit({ nodes }: { readonly nodes: string[] }, id: string | undefined): void {
  if (id !== undefined && nodes.at(-1) !== id) nodes.push(id);
}
