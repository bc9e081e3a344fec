import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import { TreeError } from "../../base/diagnostics/tree-error.js";
import { joinPath, segmentsIn, valueAt } from "../../base/values/path.js";
import type { Value } from "../../base/values/value.js";
import { canonicalName } from "../../classes/walk/class-index.js";
import type { Hierarchy, Visit } from "../../model/hierarchy.js";
import type { Resolution } from "../../model/resolution.js";
import type { Metadata } from "../../model/settings.js";
import type { ResolvedNode } from "../../workspace/node.js";
import type { Attempt, Request } from "../../workspace/request.js";
import type { Workspace } from "../../workspace/workspace.js";
import { gapsIn } from "../gaps.js";
import { reportOn } from "../hiding/hider.js";
import { keyNotFound } from "../key-lookup.js";
import type { SurveyOptions } from "../survey.js";
import type { ExplanationOf, FullReason } from "./explanation.js";
import { ExplanationHider } from "./hiding.js";
import { classReasons, environmentReason, stateReasons } from "./reasons.js";

export interface Explained {
  readonly explanation: ExplanationOf<Value>;
  readonly warnings: readonly Diagnostic[];
}

/** What a key asks about, besides the pillars: `classes`, `__saltclass__:states:0`, or the name of a class or a state. */
class AskedKey {
  readonly segments: readonly string[];
  /** What the key leads to in the node's result. */
  readonly value: Value | undefined;
  readonly isInMetadata: boolean;

  constructor(
    readonly key: string | undefined,
    node: ResolvedNode,
    readonly metadata: Metadata | undefined,
  ) {
    this.segments = key === undefined ? [] : segmentsIn(node.extPillar(), key);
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
function fileReasons(request: Request, hierarchy: Hierarchy, question: AskedKey, setters: Set<string>): FullReason[] {
  const spelled = canonicalName(question.key ?? "");
  const isAsked = (name: string): boolean => question.asksAbout("classes", name, spelled);
  const setsValue = ({ file }: Visit): boolean => setters.has(file);
  const slsReasons = (files: Hierarchy, wanted: (name: string) => boolean): FullReason[] =>
    classReasons(files, (name, visit) => wanted(name) || setsValue(visit)).map((each) => ({ ...each, isSls: true }));
  if (request.tree.kind === "plain") return slsReasons(hierarchy, isAsked);

  const shadowsOf = (name: string): string[] => request.tree.classes.shadowed(name).map(({ path }) => path);
  const isWanted = (name: string, visit: Visit): boolean =>
    isAsked(name) || (setsValue(visit) && shadowsOf(name).length > 0);
  const own = classReasons(hierarchy, isWanted).map((reason): FullReason => {
    const shadows = shadowsOf(reason.name);
    return shadows.length === 0 ? reason : { ...reason, shadows };
  });
  return [...own, ...(hierarchy.hostPillar === undefined ? [] : slsReasons(hierarchy.hostPillar, () => false))];
}

/** A plain pillar has no states, and no line that sets its environment. */
function withMetadata(
  node: ResolvedNode,
  resolution: Resolution,
  question: AskedKey,
  files: FullReason[],
): FullReason[] {
  const { metadata } = question;
  if (metadata === undefined) return files;
  const states = stateReasons(node, resolution.mentions, (name) => question.asksAbout(metadata.statesKey, name));
  const environment = question.covers("environment") ? [environmentReason(node, resolution.environmentSetters)] : [];
  return [...states, ...files, ...environment];
}

function explainAttempt(request: Request, attempt: Attempt, key: string | undefined): ExplanationOf<Value> {
  const { id, node, resolution, diagnostics } = attempt;
  const hierarchy = resolution?.hierarchy;
  if (node === undefined || resolution === undefined || hierarchy === undefined) throw new TreeError(diagnostics);
  const gaps = gapsIn(hierarchy, request);
  const question = new AskedKey(key, node, request.settings.metadata);
  const { origins, dropped } = resolution.trace(question.segments);
  const setters = new Set(origins.flatMap(({ setBy }) => setBy.position?.file ?? []));
  const reasons = withMetadata(node, resolution, question, fileReasons(request, hierarchy, question, setters));

  const nothingFound = origins.length === 0 && (reasons.length === 0 || question.isInMetadata);
  if (key !== undefined && nothingFound && question.value === undefined) {
    // The key may be in what is not known.
    throw new TreeError([...gaps, keyNotFound(node.extPillar(), key, id)]);
  }
  return {
    node: id,
    key: key === undefined || question.value === undefined ? (key ?? null) : joinPath(question.segments),
    value: question.value ?? null,
    origins: origins.map((origin) => ({ ...origin, hidden: null })),
    dropped,
    reasons,
    gaps,
  };
}

/**
 * Where a node's values came from. `key` is a path, or the name of a class or a state, or `classes`, `states` or
 * `environment`; whatever it matches is explained. Throws a `TreeError`.
 */
export function explainNode(
  workspace: Workspace,
  id: string,
  key: string | undefined,
  { hide, merged }: Pick<SurveyOptions, "hide" | "merged">,
): Explained {
  return reportOn(workspace, { hide, merged }, (request, hider) => {
    const attempt = request.attempt(id);
    const whole = explainAttempt(request, attempt, key);
    const explanation = new ExplanationHider(hider.node(attempt), hider.hiding).hide(
      whole,
      request.settings.metadata?.key,
    );
    return { explanation, warnings: attempt.diagnostics };
  });
}
