import { type Dict, type Named, NO_NAMED, type PyValue } from "../../../jinja/python/objects.js";

/** What a built-in function can see of the render that calls it. */
export interface Scope {
  section(name: "grains" | "pillar" | "opts"): Dict;
  minionId(): string;
  /** What the real Salt, or an answers file, gives. Undefined if there is neither, or no answer. */
  ask(name: string, args: readonly PyValue[], named: Named): PyValue | undefined;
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
