import { pythonRepr } from "../../values/python.js";
import type { Value, ValueList, ValueMap } from "../../values/value.js";
import type { SaltCaller } from "../context.js";

interface Call {
  readonly request: readonly [string, ValueList, ValueMap];
  readonly result: Value | undefined;
}

/** A render may start again to get copies, but a Salt function may have effects, and must not run twice for that. */
export class CallLog {
  private readonly calls: Call[] = [];

  constructor(private readonly salt: SaltCaller) {}

  /** A caller for one attempt, which answers from the log for as long as the attempt repeats the last. */
  caller(): SaltCaller {
    let index = 0;
    return (...request) => {
      let call = this.calls[index];
      if (call === undefined || pythonRepr(call.request) !== pythonRepr(request)) {
        call = { request, result: this.salt(...request) };
      }
      this.calls[index++] = call;
      return call.result;
    };
  }
}
