import { measured, type Profile } from "../../base/diagnostics/profile.js";
import { pythonRepr } from "../../base/values/python.js";
import type { Value, ValueList, ValueMap } from "../../base/values/value.js";
import type { ArgumentsChanged, SaltCaller } from "./caller.js";

interface LoggedCall {
  /** The name and the arguments, spelled out. */
  readonly request: string;
  result?: Value | undefined;
  changedArguments?: readonly [ValueList, ValueMap];
}

/** A render may start again to get copies, but a Salt function may have effects, and must not run twice for that. */
export class CallLog {
  private readonly calls: LoggedCall[] = [];

  constructor(
    private readonly salt: SaltCaller,
    private readonly profile: Profile | undefined,
  ) {}

  /** A caller for one attempt, which answers from the log for as long as the attempt repeats the last. */
  caller(): SaltCaller {
    let index = 0;
    return (name, args, kwargs, changed) => {
      const request = pythonRepr([name, args, kwargs]);
      let call = this.calls[index];
      if (call?.request !== request) {
        const fresh: LoggedCall = { request };
        const noteChanges: ArgumentsChanged = (...changedArguments) => {
          fresh.changedArguments = changedArguments;
        };
        fresh.result = measured(this.profile, "Salt calls", name, () => this.salt(name, args, kwargs, noteChanges));
        call = fresh;
      }
      this.calls[index++] = call;
      if (call.changedArguments !== undefined) changed?.(...call.changedArguments);
      return call.result;
    };
  }
}
