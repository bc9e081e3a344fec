import { pythonRepr } from "../../base/values/python.js";
import type { Value, ValueList, ValueMap } from "../../base/values/value.js";
import type { SaltCaller } from "./caller.js";

interface Call {
  /** The name and the arguments, spelled out. */
  readonly request: string;
  result?: Value | undefined;
  changedArguments?: readonly [ValueList, ValueMap];
}

/** A render may start again to get copies, but a Salt function may have effects, and must not run twice for that. */
export class CallLog {
  private readonly calls: Call[] = [];

  constructor(private readonly salt: SaltCaller) {}

  /** A caller for one attempt, which answers from the log for as long as the attempt repeats the last. */
  caller(): SaltCaller {
    let index = 0;
    return (name, args, kwargs, changed) => {
      const request = pythonRepr([name, args, kwargs]);
      let call = this.calls[index];
      if (call?.request !== request) {
        const fresh: Call = { request };
        fresh.result = this.salt(name, args, kwargs, (...changedArguments) => {
          fresh.changedArguments = changedArguments;
        });
        call = fresh;
      }
      this.calls[index++] = call;
      if (call.changedArguments !== undefined) changed?.(...call.changedArguments);
      return call.result;
    };
  }
}
