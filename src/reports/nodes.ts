import type { Workspace } from "../workspace/workspace.js";
import { reportOn } from "./hiding/hider.js";
import { type Coverage, Survey, type SurveyOptions } from "./survey.js";

export interface NodeList extends Coverage {
  readonly ids: readonly string[];
  /** It is false when a node could not be judged, and so may be missing. */
  readonly isComplete: boolean;
}

/** Resolves nodes only if the selection needs it. Throws a `TreeError` when the glob matches nothing. */
export function listNodes(workspace: Workspace, options: SurveyOptions): NodeList {
  return reportOn(workspace, { hide: options.hide, merged: options.merged }, (request) => {
    const survey = new Survey(request, options);
    const fleet = survey.fleet.requireListed();
    const ids = survey.selector.needsNodes ? Array.from(survey.nodes(true), ({ id }) => id) : [...fleet];
    return { ids, isComplete: survey.isComplete, ...survey.coverage() };
  });
}
