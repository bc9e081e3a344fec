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
