import { createRequire } from "node:module";
import type { Context, Script } from "node:vm";

// Only `vm` can stop a search. Making its context takes longer than most searches, so one is kept. It holds no data.
let sandbox: { readonly script: Script; readonly context: Context } | undefined;

/** Whether a search is sure to be short: no group repeats, and few enough ways exist to share out the text. */
function isQuick({ source }: RegExp, length: number): boolean {
  // Each class, escape and group of one character becomes a letter, so that only the pattern's structure is left.
  const outline = source
    .replace(/\[(?:\\.|[^\]\\])*\]|\\[pPu]\{\w*\}|\\\D/gs, "a")
    .replace(/\(\?:\w\)/g, "a")
    .replaceAll("(?", "(");
  if (/\)[*+{]/.test(outline)) return false;
  const repeats = outline.match(/[*+{]|\\\d/g)?.length ?? 0;
  const choices = outline.match(/[|?]/g)?.length ?? 0;
  return (length + 1) ** (repeats + 1) * 2 ** choices * source.length < 1e9;
}

/**
 * Runs `search`, which uses `regex` on text of that length.
 * Gives `undefined` if it takes longer than `milliseconds`, as a pattern that backtracks without end does.
 */
export function searchWithin<Result>(
  milliseconds: number,
  regex: RegExp,
  length: number,
  search: () => Result,
): { readonly result: Result } | undefined {
  // A timeout starts a thread, which costs more than most searches.
  if (isQuick(regex, length)) return { result: search() };
  if (sandbox === undefined) {
    const vm: typeof import("node:vm") = createRequire(import.meta.url)("node:vm");
    sandbox = { script: new vm.Script("search()"), context: vm.createContext({}) };
  }
  sandbox.context.search = search;
  try {
    return { result: sandbox.script.runInContext(sandbox.context, { timeout: Math.max(1, Math.ceil(milliseconds)) }) };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    sandbox.context.search = undefined;
  }
}
