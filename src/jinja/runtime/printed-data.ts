/**
 * A formula hands its whole map to a file template, as in `context: {{ app | json }}`. Were that text secret or unknown as
 * a whole, one password in the map would hide every other value, and every line of the file.
 *
 * So the data is written a second time, with a mark in the place of each secret. What lies between the marks was made
 * from no secret, and stays clear where the real text has it too:
 *
 *     {"port": 80, "word": "MARK"}      {"port": 80, "word": "hunter2"}
 *                                                            ^^^^^^^^^
 */

import { Opaque } from "../../base/values/value.js";
import { visit } from "../python/fuel.js";
import type { PyValue } from "../python/objects.js";
import type { ExpressionNode, FilterNode } from "../syntax/ast.js";
import type { TextOpacity } from "./output.js";
import type { Run } from "./run.js";

export interface Stretch {
  readonly text: string;
  readonly opacity: TextOpacity | undefined;
}

const MARKS = { secret: "xSECRETx", unknown: "xUNKNOWNx" };
/** Quotes belong to the value, since a number has none. */
const QUOTED_MARK = /["']?(xSECRETx|xUNKNOWNx)["']?/;

/** Whether the node applies a filter that writes data, with arguments that can be evaluated again to no effect. */
export function writesData(
  node: ExpressionNode,
): node is ExpressionNode & { operand: ExpressionNode; filter: FilterNode } {
  if (node.kind !== "filtered" || !/^(?:json|tojson|yaml)$/.test(node.filter.name)) return false;
  const { positional, named, spread, spreadNamed } = node.filter.args;
  return !spread && !spreadNamed && [...positional, ...named.values()].every(({ kind }) => kind === "constant");
}

/** A copy in which `standIn` may replace each part. Keys stay. */
function replaced(value: PyValue, standIn: (part: PyValue) => PyValue | undefined, depth: number = 0): PyValue {
  visit(depth);
  const inner = (item: PyValue): PyValue => replaced(item, standIn, depth + 1);
  const other = standIn(value);
  if (other !== undefined) return other;
  if (value instanceof Map) return new Map(Array.from(value, ([key, item]) => [key, inner(item)]));
  return Array.isArray(value) ? value.map(inner) : value;
}

/** The data with a placeholder for each encrypted value, which is always a scalar. Undefined if that is not all it lacks. */
export function withPlaceholders({ unknowns, readLog }: Run, data: PyValue): PyValue | undefined {
  if (!unknowns.isWithin(data) || unknowns.hidesShape(data)) return undefined;
  readLog?.usedWhole(data);
  return replaced(data, (part) => (part instanceof Opaque ? unknowns.placeholder() : undefined));
}

/** Splits the `text` that `write` made of `data`. Undefined for several lines, or where the marks move other text. */
export function stretchesOf(
  { secrets }: Run,
  data: PyValue,
  text: string,
  write: (data: PyValue) => PyValue,
): Stretch[] | undefined {
  const isSecret = (part: PyValue): boolean => {
    if (part instanceof Map) return secrets.has(part) || [...part.keys()].some((key) => secrets.isWithin(key));
    return Array.isArray(part) ? secrets.has(part) : secrets.isWithin(part);
  };
  const markOf = (part: PyValue): string | undefined =>
    part instanceof Opaque ? MARKS.unknown : isSecret(part) ? MARKS.secret : undefined;
  const marked = text.includes("\n") ? undefined : write(replaced(data, markOf));
  if (typeof marked !== "string") return undefined;
  const [first = "", ...rest] = marked.split(QUOTED_MARK);
  if (rest.length === 0 || !text.startsWith(first)) return undefined;
  const stretches: Stretch[] = [{ text: first, opacity: undefined }];
  let done = first.length;
  for (let index = 0; index < rest.length; index += 2) {
    const clear = rest[index + 1] ?? "";
    const start = index + 2 < rest.length ? text.indexOf(clear, done + 1) : text.length - clear.length;
    if (start <= done || !text.startsWith(clear, start)) return undefined;
    const opacity = rest[index] === MARKS.unknown ? "unknown" : "secret";
    stretches.push({ text: text.slice(done, start), opacity }, { text: clear, opacity: undefined });
    done = start + clear.length;
  }
  return stretches;
}
