import type { Source } from "../diagnostics/source.js";
import { fault } from "../diagnostics/tree-error.js";
import { LIMITS } from "../values/limits.js";
import { Float, integer, type Value } from "../values/value.js";
import { tooDeep } from "./syntax.js";

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*("|$)|-?Infinity|NaN|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/g;

/**
 * JSON as Python reads it, where `1e3` is a float and YAML would see text. `JSON.parse` rounds numbers and reorders
 * numeric keys, so each string and number first becomes a string that starts with its type. Throws a `TreeError`.
 */
export function parseJson(source: Source): Value {
  const marked = source.text.replace(TOKEN, (token) => (token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`));
  const unmark = (item: unknown, depth: number): Value => {
    if (depth > LIMITS.nesting) throw tooDeep(source, 0);
    if (typeof item === "string") return item.startsWith("s") ? item.slice(1) : readNumber(item.slice(1));
    if (Array.isArray(item)) return item.map((entry) => unmark(entry, depth + 1));
    if (typeof item !== "object" || item === null) return item as boolean | null;
    return new Map(Object.entries(item).map(([key, entry]) => [key.slice(1), unmark(entry, depth + 1)]));
  };
  let parsed: unknown;
  try {
    parsed = JSON.parse(marked);
  } catch {
    const offset = errorOffset(source.text);
    throw fault("yaml-syntax", "this is not valid JSON", [source.position(offset)], likelyCause(source.text, offset));
  }
  return unmark(parsed, 0);
}

function likelyCause(text: string, offset: number): string | undefined {
  const found = text.charAt(offset);
  if (found === "") return "it ends before all its brackets are closed";
  if ("]}".includes(found) && text.slice(0, offset).trimEnd().endsWith(","))
    return "delete the comma after the last entry";
  if ("/#".includes(found)) return "JSON has no comments";
  return found === "'" ? "JSON takes only double quotes" : undefined;
}

function readNumber(text: string): Value {
  return /^-?\d+$/.test(text) ? integer(BigInt(text)) : new Float(Number(text));
}

/** The length of the longest start of `text` that could still become JSON. Node's messages do not always say. */
function errorOffset(text: string): number {
  const couldGoOn = (length: number): boolean => {
    try {
      JSON.parse(text.slice(0, length));
      return true;
    } catch (error) {
      const message = String(error);
      return message.includes("end of JSON") || Number(/position (\d+)/.exec(message)?.[1]) >= length;
    }
  };
  let [low, high] = [0, text.length];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (couldGoOn(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
