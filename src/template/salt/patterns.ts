import { globRegex, isGlob } from "../../base/values/glob.js";
import { pythonRegex, reasonOf } from "../../base/values/regex.js";
import { searchWithin } from "../../base/values/timed-search.js";
import { currentMeter, exceeded, fail, spend } from "../../jinja/python/fuel.js";

/** For all the searches of one render. */
const MOST_MILLISECONDS = 2000;

/** An estimate that includes the machine code of a regex that has run. */
const REGEX_BYTES = { each: 4000, perCharacter: 100 };

/** `key` must name all that the regex depends on. */
function cached(key: string, compile: () => RegExp): RegExp {
  const regexes = currentMeter().caches.shared<string, RegExp>("template regexes");
  let regex = regexes.get(key);
  if (regex === undefined) {
    regex = compile();
    regexes.set(key, regex, REGEX_BYTES.each + REGEX_BYTES.perCharacter * (key.length + regex.source.length));
  }
  regex.lastIndex = 0;
  return regex;
}

/** A Python pattern. `mode` is JavaScript's flag: `g` to find every match, or `y` to match at the start. */
export function regexOf(pattern: string, mode: "" | "g" | "y", ignoreCase: boolean, multiline: boolean): RegExp {
  spend(10 + pattern.length);
  try {
    return cached(`${mode} ${ignoreCase} ${multiline} ${pattern}`, () => {
      const translated = pythonRegex(pattern, { ignoreCase, multiline });
      return new RegExp(translated, translated.flags + mode);
    });
  } catch (error) {
    return refuse(error);
  }
}

function refuse(error: unknown): never {
  if (!(error instanceof SyntaxError)) throw error;
  fail("a regular expression is invalid or not supported", reasonOf(error));
}

/** Runs work that may search, and holds the render to its time for searching. `work` is given the time left. */
export function withinRegexTime<Result>(work: (milliseconds: number) => { result: Result } | undefined): Result {
  const meter = currentMeter();
  const start = performance.now();
  const left = MOST_MILLISECONDS - meter.regexMilliseconds;
  const outcome = left > 0 ? work(left) : undefined;
  meter.regexMilliseconds += performance.now() - start;
  if (outcome !== undefined) return outcome.result;
  exceeded(
    `the template's regular expressions take more than ${MOST_MILLISECONDS / 1000} seconds`,
    "a repeat inside a repeat, such as (a+)+, can backtrack without end",
  );
}

/** Runs `search`, which uses `regex` on `text`. */
export function timed<Result>(regex: RegExp, text: string, search: () => Result): Result {
  try {
    return withinRegexTime((left) => searchWithin(left, regex, text.length, search));
  } catch (error) {
    // A pattern that is too large is only found out at its first search.
    return refuse(error);
  }
}

/** Python's `fnmatchcase`. */
export function matchesGlob(text: string, glob: string): boolean {
  spend(2 + glob.length);
  if (!isGlob(glob)) return text === glob;
  spend((text.length * glob.length) >> 6);
  try {
    return cached(`glob ${glob}`, () => globRegex(glob)).test(text);
  } catch (error) {
    return refuse(error);
  }
}
