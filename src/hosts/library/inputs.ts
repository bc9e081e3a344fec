import type { Hiding } from "../../reports/hiding/levels.js";
import type { InputOptions, WorkspaceOptions } from "../../workspace/options.js";

/** How to open a tree. Paths are from the current directory, except `classesDir` and `nodesDir`. */
export type TreeOptions = Pick<
  WorkspaceOptions,
  | "rev"
  | "env"
  | "strict"
  | "dialect"
  | "classesDir"
  | "nodesDir"
  | "hostPillar"
  | "recorded"
  | "answers"
  | "gpgKeydir"
  | "sopsAgeKeyFile"
>;

/** What every method takes. None of the data is changed. */
export interface ResolveOptions extends Omit<InputOptions, "only"> {
  /** Which values to hide; `secrets` by default. Where a method gives real values, it is only its errors that hide. */
  readonly hide?: Hiding | undefined;
}
