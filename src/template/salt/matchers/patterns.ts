import { globRegex, isGlob } from "../../../base/values/glob.js";
import { pythonRegex, reasonOf } from "../../../base/values/regex.js";
import { searchWithin } from "../../../base/values/timed-search.js";
import { TargetError } from "./target.js";

const MOST_MILLISECONDS = 2000;

export type TextTest = (text: string) => boolean;

/** Searches need this too, since a pattern that is too large is only found out at its first one. */
function supported<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new TargetError("unsupported", `a pattern is invalid or not supported (${reasonOf(error)})`);
  }
}

export function exactTest(pattern: string): TextTest {
  return (text) => text === pattern;
}

export function globTest(pattern: string): TextTest {
  if (!isGlob(pattern)) return exactTest(pattern);
  const regex = supported(() => globRegex(pattern));
  return (text) => supported(() => regex.test(text));
}

/** Python's `re.match`, which is anchored at the start alone. */
export function regexTest(pattern: string): TextTest {
  const unanchored = supported(() => pythonRegex(pattern));
  const regex = new RegExp(unanchored, `${unanchored.flags}y`);
  return (text) => {
    regex.lastIndex = 0;
    const outcome = supported(() => searchWithin(MOST_MILLISECONDS, regex, text.length, () => regex.test(text)));
    if (outcome !== undefined) return outcome.result;
    throw new TargetError("too-slow", `a regular expression takes more than ${MOST_MILLISECONDS / 1000} seconds`);
  };
}
