import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import { diagnosticsOf } from "../base/diagnostics/tree-error.js";
import { compareText } from "../base/values/python.js";
import { Fleet } from "../workspace/fleet.js";
import type { Attempt, Request } from "../workspace/request.js";
import type { Workspace } from "../workspace/workspace.js";
import { gapsIn } from "./gaps.js";
import { type Hider, reportOn } from "./hiding/hider.js";
import { readAlone } from "./lone-class.js";
import { Selector } from "./selection.js";
import { type SurveyOptions, unlistedMinions } from "./survey.js";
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

  constructor(
    private readonly request: Request,
    private readonly hider: Hider,
  ) {}

  /** Throws a `TreeError` unless there is exactly one such node. */
  addNode(id: string): void {
    const resolution = this.request.walk(id);
    const { hierarchy, diagnostics } = resolution;
    const walked: Attempt = { id, node: undefined, diagnostics, inputs: this.request.givenInputs(id), resolution };
    this.hider.observe(walked);
    this.tally.addAll(diagnostics);
    this.tally.addAll(gapsIn(hierarchy, this.request));
    const own = new Set<string>();
    for (const { className, parents } of hierarchy?.visits ?? []) {
      const names = className === undefined ? own : this.includesOf(className);
      for (const parent of parents) names.add(parent.className);
    }
    this.addVertex(id, [...own]);
  }

  addFleet({ selection, progress }: SurveyOptions): void {
    const onAbsent = (absence: Diagnostic): void => this.tally.add(absence);
    const fleet = new Fleet(this.request, { glob: selection?.glob, progress, onAbsent });
    const selector = new Selector(this.request, selection);
    // Classes with no nodes folder are a library, and can be drawn.
    this.tally.addAll(fleet.faults.filter(({ code }) => code !== "tree-not-found"));
    this.tally.addAll(unlistedMinions(this.request));
    for (const id of fleet) {
      if (selector.needsNodes && !selector.admits(this.request.attempt(id))) continue;
      try {
        this.addNode(id);
      } catch (error) {
        this.tally.addAll(diagnosticsOf(error));
        this.addVertex(id, []);
      }
    }
    this.tally.addAll(selector.doubts());
    if (selection?.glob === undefined && !selector.needsNodes) this.addUnreachedClasses();
  }

  private addUnreachedClasses(): void {
    const { tree } = this.request;
    const { found: files, faults } = tree.classes.all();
    this.tally.addAll(faults.flatMap(diagnosticsOf));
    for (const file of files) {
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
    const { tree } = this.request;
    const [file] = tree.kind === "classes" ? tree.nodes().filesOf(id) : [];
    this.nodes.push({ name: id, file: file?.path ?? null, includes });
  }

  private includesOf(className: string): Set<string> {
    const names = this.includes.get(className) ?? new Set<string>();
    this.includes.set(className, names);
    return names;
  }
}

/** One node's classes; or, with no id, the selected nodes', or every node and class. Throws a `TreeError` for a wrong id. */
export function graphOf(workspace: Workspace, id: string | undefined, options: SurveyOptions = {}): Graph {
  return reportOn(workspace, { hide: options.hide }, (request, hider) => {
    const builder = new GraphBuilder(request, hider);
    if (id === undefined) builder.addFleet(options);
    else builder.addNode(id);
    return builder.graph();
  });
}
