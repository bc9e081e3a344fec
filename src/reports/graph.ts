import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import { diagnosticsOf } from "../base/diagnostics/tree-error.js";
import { compareText } from "../base/values/python.js";
import { Fleet, type Progress } from "../workspace/fleet.js";
import type { Request } from "../workspace/request.js";
import type { Site } from "../workspace/site.js";
import { gapsIn } from "./gaps.js";
import { readAlone } from "./lone-class.js";
import { noMinions } from "./select.js";
import { Tally } from "./tally.js";

/** A node or a class. */
export interface Vertex {
  readonly name: string;
  /** Null for a class that does not exist, and for a node that has no file. */
  readonly file: string | null;
  /** The classes that it names, in order. Where that depends on the node, those of all nodes. */
  readonly includes: string[];
}

export interface Graph {
  readonly nodes: Vertex[];
  readonly classes: Vertex[];
  /** What was wrong, or could not be read, on the way. Classes may then be missing. */
  readonly diagnostics: Diagnostic[];
}

class GraphBuilder {
  private readonly tally = new Tally();
  private readonly nodes: Vertex[] = [];
  /** By class. */
  private readonly includes = new Map<string, Set<string>>();

  constructor(private readonly request: Request) {}

  /** Throws a `TreeError` unless there is exactly one such node. */
  addNode(id: string): void {
    const { hierarchy, diagnostics } = this.request.walk(id);
    this.tally.addAll(diagnostics);
    this.tally.addAll(gapsIn(hierarchy, this.request));
    const own = new Set<string>();
    for (const { className, parents } of hierarchy?.visits ?? []) {
      const names = className === undefined ? own : this.includesOf(className);
      for (const parent of parents) names.add(parent.className);
    }
    this.addVertex(id, [...own]);
  }

  addFleet(progress: Progress | undefined): void {
    const fleet = new Fleet(this.request, { progress, onAbsent: (found) => this.tally.add(found) });
    // Classes with no nodes folder are a library, and can be drawn.
    this.tally.addAll(fleet.faults.filter(({ code }) => code !== "tree-not-found"));
    this.tally.addAll(noMinions(this.request));
    for (const id of fleet) {
      try {
        this.addNode(id);
      } catch (error) {
        this.tally.addAll(diagnosticsOf(error));
        this.addVertex(id, []);
      }
    }
  }

  addUnreachedClasses(): void {
    const { tree } = this.request;
    const { found, faults } = tree.classes.all();
    this.tally.addAll(faults.flatMap(diagnosticsOf));
    for (const file of found) {
      if (this.includes.has(file.name)) continue;
      const preferred = tree.classes.find(file.name).found[0] ?? file;
      const names = this.includesOf(file.name);
      for (const { name, globbed } of readAlone(this.request, preferred).parents) {
        if (!globbed || name !== file.name) names.add(name);
      }
    }
  }

  graph(): Graph {
    const { nodes, includes } = this;
    const named = [...includes.values(), ...nodes.map((node) => node.includes)].flatMap((names) => [...names]);
    const classes = [...new Set([...includes.keys(), ...named])].sort(compareText).map(
      (name): Vertex => ({
        name,
        file: this.request.tree.classes.find(name).found[0]?.path ?? null,
        includes: [...(includes.get(name) ?? [])],
      }),
    );
    return { nodes, classes, diagnostics: this.tally.diagnostics() };
  }

  private addVertex(id: string, includes: string[]): void {
    this.nodes.push({ name: id, file: this.request.tree.nodes().filesOf(id)[0]?.path ?? null, includes });
  }

  private includesOf(className: string): Set<string> {
    const names = this.includes.get(className) ?? new Set<string>();
    this.includes.set(className, names);
    return names;
  }
}

/** One node's classes; or, with no id, every node and class. Nothing is merged. Throws a `TreeError` for a wrong id. */
export function graphOf(site: Site, id: string | undefined, progress?: Progress): Graph {
  return site.read({ forReport: true }, (request) => {
    const builder = new GraphBuilder(request);
    if (id === undefined) {
      builder.addFleet(progress);
      builder.addUnreachedClasses();
    } else builder.addNode(id);
    return builder.graph();
  });
}
