import type { Value, ValueList, ValueMap } from "../../base/values/value.js";

/** Told the arguments as they now are, when the function that was called has changed one in place. */
export type ArgumentsChanged = (args: ValueList, kwargs: ValueMap) => void;

/** Calls a Salt execution function, and gives undefined if it has no answer. What it throws is a `salt-function` error. */
export type SaltCaller = (
  name: string,
  args: ValueList,
  kwargs: ValueMap,
  changed?: ArgumentsChanged,
) => Value | undefined;

/** Thrown by a caller that will not make a call. The message ends the sentence `the Salt function "NAME" ...`. */
export class SaltRefusal extends Error {}

/**
 * The call that has Salt run a renderer which we lack. Its one argument is the file's path from the tree's root, and its
 * keywords are `text`, `sls`, `saltenv`, `context` and `default_renderer`. It gives the file's data.
 */
export const RENDER_CALL = "pillarclass.render";
