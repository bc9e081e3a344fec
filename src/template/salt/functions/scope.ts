import type { SourceFile } from "../../../base/diagnostics/source.js";
import type { ValueMap } from "../../../base/values/value.js";
import type { InputSection } from "../../../jinja/analysis/analysis.js";
import { type Dict, type Named, NO_NAMED, type PyValue } from "../../../jinja/python/objects.js";
import type { Inputs } from "../../render/inputs.js";
import type { TemplateStyle } from "../../style.js";

/** What a built-in function can see of the render that calls it. */
export interface CallScope {
  readonly style: TemplateStyle["name"];
  readonly inputs: Inputs;
  section(name: InputSection): Dict;
  minionId(): string;
  /** What the real Salt, or an answers file, gives. Undefined if there is neither, or no answer. */
  ask(name: string, args: readonly PyValue[], named: Named): PyValue | undefined;
  /** The data of a file that Salt's renderers go through in the middle of this render. */
  renderFile(source: SourceFile, rendering: InnerRendering): PyValue;
}

export interface InnerRendering {
  /** The renderers for a file whose first line names none. */
  readonly renderer: string;
  readonly variables: ValueMap;
  /** Finds the files that it includes or imports. */
  include(path: string): SourceFile | undefined;
}

/** Thrown by a built-in function, before it has changed anything, to hand its call to the real Salt. */
export class NeedsSalt {
  constructor(
    /** What the built-in function cannot do, as a phrase. */
    readonly reason: string,
    /** Keyword arguments to add to the call. */
    readonly moreNamed: Named = NO_NAMED,
  ) {}
}

export function needsSalt(reason: string): never {
  throw new NeedsSalt(reason);
}
