import { equal, fingerprint } from "../../base/values/equality.js";
import { compareText } from "../../base/values/python.js";
import type { Value, ValueList, ValueMap } from "../../base/values/value.js";
import { writtenKeywords } from "./answers.js";

interface RecordedCall {
  readonly name: string;
  readonly args: ValueList;
  readonly kwargs: ValueMap;
  readonly resultsByNode: Map<string, Value>;
}

/** Gives a call's result as it may be written down. */
export type Hide = (returns: Value, name: string, args: ValueList, kwargs: ValueMap) => Value;

function entriesOf({ name, args, kwargs, resultsByNode }: RecordedCall, hide: Hide): ValueMap[] {
  const results = Array.from(resultsByNode).sort(([left], [right]) => compareText(left, right));
  const entry = (node: string | undefined, returns: Value): ValueMap => {
    const fields = new Map<string, Value>([
      ["args", args],
      ["kwargs", kwargs],
    ]);
    if (node !== undefined) fields.set("node", node.replace(/[*?[]/g, "[$&]"));
    return fields.set("returns", hide(returns, name, args, kwargs));
  };
  // One node's result is no evidence of what another would get.
  const first = results[0]?.[1] ?? null;
  const isShared = results.length > 1 && results.every(([, returns]) => equal(returns, first));
  return isShared ? [entry(undefined, first)] : results.map(([node, returns]) => entry(node, returns));
}

/** Collects real calls as an answers file. Where a node repeats a call, its first result is kept. */
export class AnswerRecorder {
  private readonly calls = new Map<string, RecordedCall>();

  add(id: string, name: string, args: ValueList, given: ValueMap, returns: Value): void {
    const kwargs = writtenKeywords(name, given);
    const key = fingerprint([name, args, kwargs]);
    const call = this.calls.get(key) ?? { name, args, kwargs, resultsByNode: new Map() };
    this.calls.set(key, call);
    if (!call.resultsByNode.has(id)) call.resultsByNode.set(id, returns);
  }

  /** The file's data, in an order that does not depend on the order of the calls. */
  answers(hide: Hide = (returns) => returns): ValueMap {
    const byFunction = new Map<string, ValueMap[]>();
    for (const [, call] of Array.from(this.calls).sort(([left], [right]) => compareText(left, right))) {
      const entries = byFunction.get(call.name) ?? [];
      for (const entry of entriesOf(call, hide)) entries.push(entry);
      byFunction.set(call.name, entries);
    }
    return new Map(Array.from(byFunction).sort(([left], [right]) => compareText(left, right)));
  }
}
