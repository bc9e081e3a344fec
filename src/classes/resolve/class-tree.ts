import type { Cache } from "../../base/caches.js";
import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { Level } from "../../base/diagnostics/findings.js";
import { startOf } from "../../base/diagnostics/source.js";
import { diagnosticsOf, fault, TreeError } from "../../base/diagnostics/tree-error.js";
import type { GivenName } from "../../model/node-patterns.js";
import type { Settings } from "../../model/settings.js";
import type { ClassFile, LoneFile, NodeDefinition, Tree } from "../../model/tree.js";
import type { FileCache } from "../../sources/file-cache.js";
import type { TemplateContext } from "../../template/context.js";
import type { RequestMode } from "../../template/request-mode.js";
import { emptyDocument } from "../document/document.js";
import type { DocumentRules } from "../document/rules.js";
import { entriesOf } from "../document/unresolved.js";
import { SharedMerges } from "../expand/shared-merges.js";
import type { MergeRules } from "../merge/rules.js";
import { ClassIndex } from "../walk/class-index.js";
import type { ClassNaming } from "../walk/class-name.js";
import type { StartingPoint, WalkRules } from "../walk/class-walk.js";
import { givenClasses } from "../walk/given-classes.js";
import { DocumentLoader, documentFormat } from "../walk/loader.js";
import { type NodeFile, NodeIndex, type NodeNaming } from "../walk/node-index.js";
import { ClassResolution, type ResolutionRules } from "./class-resolution.js";
import { Schemas } from "./schemas.js";

/** All that a dialect of nodes and classes decides. */
export interface ClassRules extends ResolutionRules {
  readonly syntax: DocumentRules;
  readonly walk: WalkRules;
  readonly merging: MergeRules;
  readonly nodeNaming: NodeNaming;
  /** Whether the nodes folder was named, and so must exist even where patterns give every node. */
  readonly requiresNodesDir: boolean;
  /** Classes for a node that has a file, before those of `node_patterns`. */
  mappedClasses(id: string, file: NodeFile): readonly GivenName[];
}

export interface ClassTreeSettings extends Settings {
  /** The first that has a class wins. */
  readonly classesDirs: readonly string[];
  readonly nodesDir: string;
  readonly jinja: boolean;
}

/** A tree of `nodes/` that inherit from `classes/`. */
export class ClassTree implements Tree {
  readonly kind = "classes";
  readonly folders: readonly string[];
  readonly classes: ClassIndex;
  readonly naming: ClassNaming;
  private readonly loader: DocumentLoader;
  private readonly schemas: Schemas;
  private readonly nodeIndex: Cache<string, NodeIndex>;
  private readonly merges: Cache<string, SharedMerges>;
  private readonly mergesKey: string;

  constructor(
    readonly cache: FileCache,
    readonly settings: ClassTreeSettings,
    private readonly rules: ClassRules,
  ) {
    this.classes = new ClassIndex(cache, settings.classesDirs);
    this.naming = rules.walk.naming;
    this.loader = new DocumentLoader(cache, documentFormat(rules.syntax, settings.jinja));
    this.folders = [...settings.classesDirs, settings.nodesDir];
    this.schemas = new Schemas(cache.caches);
    this.nodeIndex = cache.caches.create("node index");
    this.merges = cache.caches.shared("merge rules");
    this.mergesKey = JSON.stringify(rules.merging);
  }

  get syntax(): DocumentRules {
    return this.rules.syntax;
  }

  requireFolders(): void {
    for (const folder of this.settings.classesDirs) this.requireFolder(folder);
  }

  nodes(): NodeIndex {
    const { nodesDir } = this.settings;
    const known = this.nodeIndex.get(nodesDir);
    if (known?.stillHolds()) return known;
    const index = new NodeIndex(this.cache, nodesDir, this.rules.nodeNaming);
    return this.nodeIndex.set(nodesDir, index, index.bytes);
  }

  indexFaults(): readonly Diagnostic[] {
    try {
      this.requireNodesFolder();
      return this.nodes().faults.flatMap(diagnosticsOf);
    } catch (error) {
      return diagnosticsOf(error);
    }
  }

  findNode(id: string): NodeDefinition | undefined {
    const index = this.nodes();
    const files = index.filesOf(id);
    if (files.length > 1) {
      const positions = files.map(({ path }) => startOf(path));
      throw fault("duplicate-node", `${files.length} files describe the node "${id}"`, positions, "keep one of them");
    }
    const [file] = files;
    if (file === undefined) {
      if (index.faults.length > 0) throw new TreeError(index.faults.flatMap(diagnosticsOf));
      this.requireNodesFolder();
    }
    const matches = this.settings.nodePatterns.map((pattern) => pattern.classesFor(id));
    if (file === undefined && matches.every((match) => match === undefined)) return undefined;
    const mapped = file === undefined ? [] : this.rules.mappedClasses(id, file);
    const given = givenClasses([...mapped, ...matches.flatMap((match) => match ?? [])], this.rules.syntax);
    return this.define({ id, own: file ?? emptyDocument(id), given, requiresGiven: false });
  }

  classesAlone(id: string, classes: readonly string[]): NodeDefinition {
    const names = classes.map((written) => ({ written, positions: [], isLiteral: false }));
    const given = givenClasses(names, this.rules.syntax);
    return this.define({ id, own: emptyDocument(id || "the command"), given, requiresGiven: true });
  }

  readAlone(file: ClassFile, template: TemplateContext, mode: RequestMode): LoneFile {
    const { classes, pillars, exports, schema, diagnostics, rendering } = this.loader.load(file, template, mode);
    const parents = classes.flatMap((via): LoneFile["parents"] => {
      if (typeof via.value !== "string") return [];
      const globbed = this.naming.glob(via.value) !== undefined;
      const names = this.classesNamed(via.value, file);
      const wanted = via.isOptional ? names.filter((name) => this.classes.find(name).found.length > 0) : names;
      return wanted.map((name) => ({ name, via, globbed }));
    });
    return {
      file: file.path,
      pillars: entriesOf(pillars),
      exports: entriesOf(exports),
      rendering,
      diagnostics: [...diagnostics, ...(schema === undefined ? [] : this.schemas.faults(schema))],
      parents,
    };
  }

  /** The classes that a name with no references stands for. One that is no glob may well not exist. */
  classesNamed(written: string, from: ClassFile | undefined): readonly string[] {
    const absolute = this.naming.absolute(written, from);
    if (absolute === undefined) return [written];
    const glob = this.naming.glob(absolute);
    return glob === undefined ? [this.naming.canonical(absolute)] : this.classes.match(glob).found;
  }

  /** What a missing class counts as, if not the dialect's usual level. */
  missingClassLevel(name: string): Level | undefined {
    return this.rules.walk.missingClassLevel(name);
  }

  private define(start: StartingPoint): NodeDefinition {
    const { classes, loader, rules, mergesKey } = this;
    const merges =
      this.merges.get(mergesKey) ??
      this.merges.set(mergesKey, new SharedMerges(rules.merging, this.cache.caches), 1000 + mergesKey.length);
    const tools = { rules: rules.walk, classes, loader, merges, schemas: this.schemas };
    return { begin: (context) => new ClassResolution(tools, rules, this.settings, start, context) };
  }

  private requireNodesFolder(): void {
    const { nodesDir, nodePatterns } = this.settings;
    if (this.rules.requiresNodesDir || nodePatterns.length === 0) this.requireFolder(nodesDir);
  }

  private requireFolder(folder: string): void {
    const listing = this.cache.folder(folder).current();
    if (listing instanceof TreeError) throw listing;
    if (listing !== undefined) return;
    const root = this.cache.folder(".").current();
    const isKapitan = folder === this.settings.nodesDir && !(root instanceof TreeError) && root?.folders.has("targets");
    const remedy = isKapitan ? '; if its nodes are in targets/, set "nodes_dir: targets" or give --nodes-dir' : "";
    const reason = root === undefined ? "there is no such folder" : `it has no folder "${folder}"${remedy}`;
    const help = "a tree's root holds classes/ and nodes/";
    throw fault("tree-not-found", `${this.cache.files.root} is not a tree: ${reason}`, [], help);
  }
}
