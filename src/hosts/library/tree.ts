import { isError } from "../../base/diagnostics/diagnostic.js";
import { TreeError } from "../../base/diagnostics/tree-error.js";
import { toPlain } from "../../base/values/plain.js";
import { recordValue } from "../../base/values/record.js";
import { type CheckReport, checkTree } from "../../reports/check/check.js";
import { diffSides } from "../../reports/diff/diff.js";
import { diffNodes } from "../../reports/diff/diff-nodes.js";
import { findSides } from "../../reports/diff/sides.js";
import { explainNode } from "../../reports/explain/explain.js";
import { findClassUses } from "../../reports/find/find-class.js";
import { findKeyUses } from "../../reports/find/find-key.js";
import type { Uses } from "../../reports/find/uses.js";
import { type Graph, graphOf } from "../../reports/graph.js";
import { Hider } from "../../reports/hiding/hider.js";
import { listNodes } from "../../reports/nodes.js";
import type { Attempter, ShownValue } from "../../reports/pillars.js";
import { applyRename } from "../../reports/rename/apply.js";
import type { Rename, RenamePlan } from "../../reports/rename/plan.js";
import { planRename } from "../../reports/rename/rename.js";
import { listSecrets, type SecretList } from "../../reports/secrets.js";
import { showHighstate } from "../../reports/states/show.js";
import type { SurveyOptions } from "../../reports/survey.js";
import { valuesOf } from "../../reports/values.js";
import { nodeOf } from "../../workspace/request.js";
import { openWorkspace, type Workspace } from "../../workspace/workspace.js";
import {
  type CheckOptions,
  type Difference,
  type DiffOptions,
  type ExplainOptions,
  type Explanation,
  type FleetValues,
  type HighstateOptions,
  type HighstateResult,
  hidingOf,
  type NodesOptions,
  type PillarOptions,
  type RenameOptions,
  selectionOf,
} from "./fleet.js";
import type { ResolveOptions, TreeOptions } from "./inputs.js";
import { type NodeResult, nodeResult } from "./node.js";

/** A report as plain data, which is the caller's to change. */
function plainReport<Report>(report: object): Report {
  return toPlain(recordValue(report)) as Report;
}

function surveyOf(options: NodesOptions): SurveyOptions {
  return { selection: selectionOf(options), hide: hidingOf(options), merged: options.merged };
}

/** A tree on disk. It keeps its caches, and sees every edit. A fault in the tree throws a `TreeError`. */
export class Tree {
  readonly #workspace: Workspace;

  constructor(root: string, options: TreeOptions) {
    this.#workspace = new Hider().errors(() => {
      const workspace = openWorkspace({ ...options, root });
      workspace.request();
      return workspace;
    });
  }

  resolve(id: string, options: PillarOptions = {}): NodeResult {
    return this.#resolve(id, options, (request) => request.attempt(id));
  }

  /** As for a node that has these classes and nothing else. */
  resolveClasses(classes: readonly string[], options: PillarOptions = {}): NodeResult {
    return this.#resolve("", options, (request) => request.attemptClasses(classes));
  }

  /** The ids, sorted. It throws where a fault could make the list too short. */
  nodes(options: NodesOptions = {}): string[] {
    const { ids, isComplete, diagnostics } = this.#call(options, (workspace) =>
      listNodes(workspace, surveyOf(options)),
    );
    if (isComplete && !diagnostics.some(isError)) return [...ids];
    throw new TreeError(diagnostics.map((each) => ({ ...structuredClone(each), severity: "error" })));
  }

  /** Where a value came from, or why a class or a state is there. With no key, all of the node. */
  explain(id: string, key?: string, options: ExplainOptions = {}): Explanation {
    const asked = { hide: hidingOf(options), merged: options.merged };
    const { explanation } = this.#call(options, (workspace) => explainNode(workspace, id, key, asked), id);
    if (explanation.gaps.some(isError)) throw new TreeError(explanation.gaps);
    return plainReport(explanation);
  }

  /** The nodes by their value at a key, which may hold globs. */
  values(key: string, options: NodesOptions = {}): FleetValues {
    return plainReport(this.#call(options, (workspace) => valuesOf(workspace, key, surveyOf(options))));
  }

  /** Each line that sets a key, refers to it or reads it. */
  find(key: string, options: NodesOptions = {}): Uses {
    return structuredClone(this.#call(options, (workspace) => findKeyUses(workspace, key, surveyOf(options))));
  }

  /** Each line that includes a class. */
  findClass(name: string, options: NodesOptions = {}): Uses {
    return structuredClone(this.#call(options, (workspace) => findClassUses(workspace, name, surveyOf(options))));
  }

  /** Each secret's line, and the nodes that get it. It holds no secret, whatever `hide` says. */
  secrets(options: NodesOptions = {}): SecretList {
    return structuredClone(this.#call(options, (workspace) => listSecrets(workspace, surveyOf(options))));
  }

  /** A node's high data, its low data or one of its files. The values are real, unless `hide` is given. */
  highstate(id: string, options: HighstateOptions = {}): HighstateResult {
    const { states, low, file, hide } = options;
    const show = (own: Workspace): ShownValue =>
      showHighstate(states ? own.at({ states }) : own, id, { low, file, hide });
    const { value, diagnostics } = this.#call(options, show, id);
    if (value === undefined) throw new TreeError(diagnostics);
    return { value: toPlain(value), warnings: structuredClone([...diagnostics]) };
  }

  /** Compares two git revisions or folders: by default, `HEAD` and this tree. */
  diff(before?: string, after?: string, options: DiffOptions = {}): Difference {
    const { ignore, merged, select, states } = options;
    const asked = { hide: hidingOf(options), ignore, merged, selection: selectionOf(select) };
    return this.#call(options, (own) => {
      const workspace = states === undefined ? own : own.at({ states });
      return plainReport(diffSides(workspace, findSides(own.options, before, after, own.caches), asked));
    });
  }

  /** Compares two nodes of this tree, as if the first had become the second. */
  diffNodes(one: string, other: string, options: Omit<DiffOptions, "select"> = {}): Difference {
    const { ignore, merged, states } = options;
    const asked = { hide: hidingOf(options), ignore, merged };
    return this.#call(options, (own) => plainReport(diffNodes(states ? own.at({ states }) : own, one, other, asked)));
  }

  /** Every fault, as data and not thrown. */
  check(options: CheckOptions = {}): CheckReport {
    const { states, allowUnknown, unread, select } = options;
    const asked = { hide: hidingOf(options), unread, selection: selectionOf(select) };
    return this.#call(options, (own) => {
      const workspace = (states ?? allowUnknown) === undefined ? own : own.at({ states, allowUnknown });
      return structuredClone(checkTree(workspace, asked).report);
    });
  }

  /** What includes what, for one node or for the selected ones. */
  graph(id?: string, options: NodesOptions = {}): Graph {
    return structuredClone(this.#call(options, (workspace) => graphOf(workspace, id, surveyOf(options))));
  }

  /** Gives a key a new last part in every file. It throws, and changes nothing, if anything else would change. */
  rename(from: string, to: string, options: RenameOptions = {}): RenamePlan {
    return this.#rename({ kind: "key", from, to }, options);
  }

  /** As `rename`, for a class. */
  renameClass(from: string, to: string, options: RenameOptions = {}): RenamePlan {
    return this.#rename({ kind: "class", from, to }, options);
  }

  #rename(rename: Rename, options: RenameOptions): RenamePlan {
    const { states, allowUnknown, dryRun } = options;
    return this.#call(options, (own) => {
      if (own.files.revision !== undefined && !dryRun)
        throw new TypeError("a revision can be renamed only with dryRun");
      const plan = planRename(own.at({ states, allowUnknown }), rename, { hide: hidingOf(options) });
      if (!dryRun) applyRename(own.files.root, plan);
      return structuredClone(plan);
    });
  }

  #resolve(id: string, options: PillarOptions, attempter: Attempter): NodeResult {
    const resolve = (workspace: Workspace): NodeResult =>
      workspace.read({ merged: options.merged }, (request) => {
        const hider = new Hider(hidingOf(options), [request]);
        const node = hider.errors(() => nodeOf(attempter(request)));
        const warnings = node.warnings.map((warning) => hider.diagnostic(warning));
        return nodeResult(node, warnings);
      });
    return this.#call(options, resolve, id);
  }

  /**
   * Every method works through this, so that no error leaves unhidden. With `only`, the call is about that node, and the
   * nodes that its queries read do not get its grains and pillar.
   */
  #call<Result>(options: ResolveOptions, work: (workspace: Workspace) => Result, only?: string): Result {
    const { grains, grainsByNode, pillar, pillarByNode, opts, answers, salt, ids } = options;
    const inputs = { grains, grainsByNode, pillar, pillarByNode, opts, answers, salt, ids, only };
    return new Hider(hidingOf(options)).errors(() => work(this.#workspace.with(inputs)));
  }
}

export function openTree(root: string, options: TreeOptions = {}): Tree {
  return new Tree(root, options);
}
