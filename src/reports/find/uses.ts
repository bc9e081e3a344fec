import type { Position } from "../../base/diagnostics/diagnostic.js";
import { joinPath } from "../../base/values/path.js";
import type { Hider } from "../hiding/hider.js";
import type { Coverage } from "../survey.js";
import { comparePositions, hit } from "../tally.js";
import type { WrittenUse } from "./written-uses.js";

/** One place that has to do with a key or a class, and the nodes that it reaches. */
export interface Use {
  readonly kind: WrittenUse["kind"];
  /** The key as far as that place names it, with `*` for what is computed; or the class. */
  readonly name: string;
  readonly position: Position;
  /** It is empty for a file that none of the selected nodes reads. */
  readonly nodes: string[];
}

export interface Uses extends Coverage {
  /** By kind, and then by file and line. */
  readonly uses: Use[];
}

const KINDS: readonly Use["kind"][] = ["includes", "sets", "refers", "reads"];

function inReadingOrder(one: Use, other: Use): number {
  return KINDS.indexOf(one.kind) - KINDS.indexOf(other.kind) || comparePositions(one.position, other.position);
}

/** Gathers the uses of a fleet, each once. Nodes are added one after another. */
export class UseTally {
  private readonly byLine = new Map<string, Use>();
  /** Nodes share their files, and so most uses come again and again as the same object. */
  private readonly known = new WeakMap<WrittenUse, Use>();

  constructor(private readonly hider: Hider) {}

  add(written: WrittenUse, id?: string): void {
    hit(this.known.get(written) ?? this.useOf(written), id);
  }

  all(): Use[] {
    return Array.from(this.byLine.values(), (use) => ({
      ...use,
      name: use.kind === "includes" ? use.name : this.hider.name(use.name, use.position),
    })).sort(inReadingOrder);
  }

  private useOf(written: WrittenUse): Use {
    const { kind, path, position } = written;
    const name = kind === "includes" ? String(path[0]) : joinPath(path) || "*";
    // A render and the analysis of its template may give one read in different columns.
    const line = [kind, position.file, position.line, name].join("\n");
    const use = this.byLine.get(line) ?? { kind, name, position, nodes: [] };
    this.byLine.set(line, use);
    this.known.set(written, use);
    return use;
  }
}
