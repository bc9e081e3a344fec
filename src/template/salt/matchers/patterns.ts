import { globRegex, isGlob } from "../../../values/glob.js";
import { pythonRegex, searchWithin } from "../../../values/regex.js";
import { TargetError } from "./target.js";

const MOST_MILLISECONDS = 2000;

export type TextTest = (text: string) => boolean;

export function exactTest(pattern: string): TextTest {
  return (text) => text === pattern;
}

export function globTest(pattern: string): TextTest {
  if (!isGlob(pattern)) return exactTest(pattern);
  const regex = globRegex(pattern);
  return (text) => regex.test(text);
}

function compile(pattern: string): RegExp {
  try {
    const regex = pythonRegex(pattern);
    return new RegExp(regex, `${regex.flags}y`);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new TargetError("unsupported", `a regular expression is invalid or not supported (${error.message})`);
  }
}

/** Python's `re.match`, which is anchored at the start alone. */
export function regexTest(pattern: string): TextTest {
  const regex = compile(pattern);
  return (text) => {
    regex.lastIndex = 0;
    const outcome = searchWithin(MOST_MILLISECONDS, regex, text.length, () => regex.test(text));
    if (outcome !== undefined) return outcome.result;
    throw new TargetError("too-slow", `a regular expression takes more than ${MOST_MILLISECONDS / 1000} seconds`);
  };
}
