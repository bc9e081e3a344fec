import { diagnostic } from "../../base/diagnostics/diagnostic.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import { globRegex } from "../../base/values/glob.js";
import { canonicalName } from "../../classes/walk/class-index.js";
import type { Name } from "../../model/hierarchy.js";
import type { Workspace } from "../../workspace/workspace.js";
import { reportOn } from "../hiding/hider.js";
import { readAlone } from "../lone-class.js";
import { Survey, type SurveyOptions } from "../survey.js";
import { visitsOf } from "../visits.js";
import { type Uses, UseTally } from "./uses.js";

/** Every line that includes a class, or in a plain pillar an SLS file. The name may be a glob. Throws a `TreeError`. */
export function findClassUses(workspace: Workspace, name: string, options: SurveyOptions = {}): Uses {
  return reportOn(workspace, { hide: options.hide }, (request, hider) => {
    const survey = new Survey(request, options);
    const pattern = globRegex(canonicalName(name));
    const tally = new UseTally(hider);
    const add = (className: string, via: Name, id?: string): void => {
      const [position] = pattern.test(className) ? via.positions() : [];
      if (position !== undefined) tally.add({ kind: "includes", path: [className], position }, id);
    };
    const visited = new Set<string>();
    for (const id of survey.fleet) {
      const started = request.start(id);
      if (!survey.admitsWalk(started)) continue;
      for (const { file, parents } of visitsOf(started.resolution?.hierarchy)) {
        visited.add(file);
        for (const { className, via } of parents) add(className, via, id);
      }
    }
    const files = request.tree.classes.all().found;
    for (const file of survey.isWholeFleet ? files.filter(({ path }) => !visited.has(path)) : []) {
      for (const parent of readAlone(request, file).parents) add(parent.name, parent.via);
    }
    const uses = tally.all();
    const names = files.map((file) => file.name);
    if (uses.length > 0 || names.some((each) => pattern.test(each))) return { uses, ...survey.coverage() };
    const absence = diagnostic("error", "class-not-found", `there is no class "${name}"`, [], didYouMean(name, names));
    return { uses, ...survey.coverage([absence]) };
  });
}
