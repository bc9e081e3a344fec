import { joinPath, splitPath, valueAt } from "../../../base/values/path.js";
import { isMap } from "../../../base/values/value.js";
import { Fleet } from "../../../workspace/fleet.js";
import type { ResolvedNode } from "../../../workspace/node.js";
import type { Request } from "../../../workspace/request.js";
import { openWorkspace } from "../../../workspace/workspace.js";
import { withRoot } from "../open.js";
import type { TreeFlags } from "../options.js";
import type { CompletionCursor } from "./cursor.js";

/** With no node on the line, keys and states come from this many at most, so that Tab is quick on a large fleet. */
const SAMPLE_SIZE = 20;

/** The names in the tree that the line has chosen. Its methods throw a `TreeError`. */
export class TreeNames {
  private sample: readonly ResolvedNode[] | undefined;

  private constructor(
    private readonly request: Request,
    private readonly cursor: CompletionCursor,
  ) {}

  static open(cursor: CompletionCursor): TreeNames {
    const lastGiven = Array.from(cursor.given, ([name, all]) => [name, name === "states" ? all : all.at(-1)]);
    const options: TreeFlags = Object.fromEntries(lastGiven);
    // Pressing Tab must not ask for a passphrase, or call a key service.
    const workspace = openWorkspace({ ...withRoot(options), decrypts: false });
    return new TreeNames(workspace.request({ forReport: true }), cursor);
  }

  nodeIds(): readonly string[] {
    return this.request.nodeIds();
  }

  classes(): string[] {
    return this.request.tree.classes.all().found.map(({ name }) => name);
  }

  states(): string[] {
    return this.nodes().flatMap(({ states }) => states);
  }

  /** The classes that the node on the line has. */
  ownClasses(): string[] {
    return this.nodes().flatMap(({ classes }) => classes);
  }

  /** One level at a time. A dictionary's path ends in a colon, and any other in `ending`. */
  keys(ending: string = ""): string[] {
    const parent = splitPath(this.cursor.typed).slice(0, -1);
    return this.nodes().flatMap((node) => {
      const map = valueAt(node.extPillar(), parent);
      if (!isMap(map)) return [];
      return Array.from(map, ([key, value]) => joinPath([...parent, key]) + (isMap(value) ? ":" : ending));
    });
  }

  private nodes(): readonly ResolvedNode[] {
    this.sample ??= this.resolveSample().flatMap((node) => node ?? []);
    return this.sample;
  }

  private resolveSample(): (ResolvedNode | undefined)[] {
    const { request } = this;
    const { command, given } = this.cursor;
    const classes = given.get("class");
    if (command.name() === "resolve" && classes !== undefined) return [request.attemptClasses(classes).node];
    const ids = given.get("node") ?? new Fleet(request, { glob: given.get("glob")?.[0] }).ids;
    const step = Math.ceil(ids.length / SAMPLE_SIZE);
    return ids.filter((_, index) => index % step === 0).map((id) => request.attempt(id).node);
  }
}
