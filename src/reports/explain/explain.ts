import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import { diagnosticsOf, TreeError } from "../../base/diagnostics/tree-error.js";
import { splitPath, valueAt } from "../../base/values/path.js";
import type { Value } from "../../base/values/value.js";
import { canonicalName } from "../../classes/walk/class-index.js";
import type { Hierarchy, Visit } from "../../classes/walk/hierarchy.js";
import type { NodeInputs, Resolution } from "../../model/resolution.js";
import type { Metadata } from "../../model/settings.js";
import type { ResolvedNode } from "../../workspace/node.js";
import type { Attempt, Request } from "../../workspace/request.js";
import type { Site } from "../../workspace/site.js";
import { gapsIn } from "../gaps.js";
import { Excerpts } from "../hiding/excerpts.js";
import { Hider } from "../hiding/hider.js";
import type { Hiding } from "../hiding/levels.js";
import { selectKey } from "../select.js";
import type { ExplanationOf, FullReason } from "./explanation.js";
import { hideExplanation } from "./hiding.js";
import { classReasons, environmentReason, stateReasons } from "./reasons.js";

export interface Explained {
  readonly explanation: ExplanationOf<Value>;
  readonly warnings: readonly Diagnostic[];
}

export interface ExplainOptions {
  readonly hide: Hiding;
  /** Whether to explain what the minion gets once Salt has merged the tree into its own pillar. */
  readonly merged?: boolean | undefined;
}

/** What a key asks about, besides the pillars: `classes`, `__saltclass__:states:0`, or the name of a class or a state. */
class Question {
  readonly segments: readonly string[];
  /** What the key leads to in the node's result. */
  readonly value: Value | undefined;
  readonly isInMetadata: boolean;

  constructor(
    readonly key: string | undefined,
    node: ResolvedNode,
    readonly metadata: Metadata | undefined,
  ) {
    this.segments = key === undefined ? [] : splitPath(key);
    this.value = valueAt(node.extPillar(), this.segments);
    this.isInMetadata = key === undefined || this.segments[0] === metadata?.key;
  }

  /** Whether it asks about all of a section of the metadata, or about an index in it. */
  covers(section: string): boolean {
    const asked = this.isInMetadata ? this.segments[1] : this.key;
    return asked === undefined || asked === section;
  }

  /** `spelled` is the key, as a name of that section. */
  asksAbout(section: string, name: string, spelled: string | undefined = this.key): boolean {
    if (!this.covers(section)) return name === spelled;
    const namesEntry = this.isInMetadata && this.segments.length > 2;
    return !namesEntry || this.value === name;
  }
}

/** The classes that were asked about, and those that set a value where there is more to say of them. */
function fileReasons(request: Request, hierarchy: Hierarchy, question: Question, setters: Set<string>): FullReason[] {
  const spelled = canonicalName(question.key ?? "");
  const isAsked = (name: string): boolean => question.asksAbout("classes", name, spelled);
  const setsValue = ({ document }: Visit): boolean => setters.has(document.file);
  const slsReasons = (files: Hierarchy, wanted: (name: string) => boolean): FullReason[] =>
    classReasons(files, (name, visit) => wanted(name) || setsValue(visit)).map((each) => ({ ...each, isSls: true }));
  if (question.metadata === undefined) return slsReasons(hierarchy, isAsked);

  const shadowsOf = (name: string): string[] => request.tree.classes.shadowed(name).map(({ path }) => path);
  const isWanted = (name: string, visit: Visit): boolean =>
    isAsked(name) || (setsValue(visit) && shadowsOf(name).length > 0);
  const own = classReasons(hierarchy, isWanted).map((reason): FullReason => {
    const shadows = shadowsOf(reason.name);
    return shadows.length === 0 ? reason : { ...reason, shadows };
  });
  return [...own, ...(hierarchy.host === undefined ? [] : slsReasons(hierarchy.host, () => false))];
}

/** A plain pillar has no states, and no line that sets its environment. */
function withMetadata(
  node: ResolvedNode,
  resolution: Resolution,
  question: Question,
  files: FullReason[],
): FullReason[] {
  const { metadata } = question;
  if (metadata === undefined) return files;
  const states = stateReasons(node, resolution.mentions, (name) => question.asksAbout(metadata.statesKey, name));
  const environment = question.covers("environment") ? [environmentReason(node, resolution.environmentSetters)] : [];
  return [...states, ...files, ...environment];
}

function explainAttempt(request: Request, attempt: Attempt, key: string | undefined): Explained {
  const { id, node, resolution, diagnostics } = attempt;
  const hierarchy = resolution?.hierarchy;
  if (node === undefined || resolution === undefined || hierarchy === undefined) throw new TreeError(diagnostics);
  const { metadata } = request.settings;
  const gaps = gapsIn(hierarchy, request);
  const question = new Question(key, node, metadata);
  const { origins, dropped } = resolution.trace(question.segments);
  const setters = new Set(origins.flatMap(({ setBy }) => setBy.position?.file ?? []));
  const reasons = withMetadata(node, resolution, question, fileReasons(request, hierarchy, question, setters));

  const nothingFound = origins.length === 0 && (reasons.length === 0 || question.isInMetadata);
  try {
    if (key !== undefined && nothingFound) selectKey(node.extPillar(), key, id);
  } catch (error) {
    // The key may be in what is not known.
    throw new TreeError([...gaps, ...diagnosticsOf(error)]);
  }
  const value = question.value ?? null;
  return {
    explanation: { node: id, key: key ?? null, value, origins, dropped, reasons, gaps },
    warnings: node.warnings,
  };
}

/**
 * Where a node's values came from, with nothing hidden. `key` is a path, or the name of a class or a state, or
 * `classes`, `states` or `environment`; whatever it matches is explained. Throws a `TreeError`.
 */
export function explain(request: Request, id: string, key: string | undefined, inputs?: NodeInputs): Explained {
  return explainAttempt(request, request.attempt(id, inputs), key);
}

/** As `explain`, for a reader: it needs no keys, and hides what `options` say, in its errors too. */
export function explainNode(site: Site, id: string, key: string | undefined, options: ExplainOptions): Explained {
  return site.read({ forReport: true, merged: options.merged }, (request) => {
    const attempt = request.attempt(id);
    const hider = new Hider(options.hide, request.settings);
    hider.learnNode(attempt, attempt.resolution && request.inputsOf(id));
    const excerpts = new Excerpts(hider, request.tree.cache);
    const hide = (all: readonly Diagnostic[]): Diagnostic[] => all.map((found) => excerpts.diagnostic(found));
    try {
      const { explanation, warnings } = explainAttempt(request, attempt, key);
      const shown = hideExplanation(explanation, hider, excerpts, request.settings.metadata?.key);
      return { explanation: shown, warnings: hide(warnings) };
    } catch (error) {
      throw new TreeError(hide(diagnosticsOf(error)));
    }
  });
}
