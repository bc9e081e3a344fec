import { fault } from "../../base/diagnostics/tree-error.js";
import { joinPath } from "../../base/values/path.js";
import { isList, isMap, type Key, type Value } from "../../base/values/value.js";

/** The halves from U+DC80 to U+DCFF stand for bytes, and the host turns a string that has them back into bytes. */
const HALF_A_PAIR = /[\ud800-\udc7f\udd00-\udfff]/u;

/**
 * Refuses half of a surrogate pair, which msgpack cannot carry. Left to Salt, it would empty the minion's whole pillar,
 * and states would run. `json` is the value as written, where only such a half is escaped as `\udXXX`.
 */
export function checkSendable(value: Value, json: string): void {
  const path = json.includes("\\ud") ? pathOfSurrogate(value) : undefined;
  if (path !== undefined) {
    throw fault("encoding", `"${joinPath(path)}" holds text that is not valid Unicode, which Salt cannot send`, []);
  }
}

function pathOfSurrogate(value: Value): Key[] | undefined {
  if (!isMap(value) && !isList(value)) return typeof value === "string" && HALF_A_PAIR.test(value) ? [] : undefined;
  for (const [key, item] of value.entries()) {
    const rest = pathOfSurrogate(key) ?? pathOfSurrogate(item);
    if (rest !== undefined) return [key, ...rest];
  }
  return undefined;
}
