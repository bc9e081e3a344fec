import type { Definitions } from "../../../jinja/python/builtins.js";
import type { CallScope } from "./scope.js";

const LEVELS = ["debug", "info", "warning", "error", "critical", "exception"];

/** A running Salt gets the message for its log. With none it is dropped, since the result is always true. */
export const LOG: Definitions<CallScope> = Object.fromEntries(
  LEVELS.map((level): [string, Definitions<CallScope>[string]] => [
    `log.${level}`,
    { variadic: (scope, args, named) => scope.ask(`log.${level}`, args, named) ?? true },
  ]),
);
