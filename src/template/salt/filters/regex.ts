import type { Definitions } from "../../../jinja/python/builtins.js";
import {
  currentMeter,
  exceeded,
  fail,
  joinText,
  replaceEach,
  replaceMatches,
  spend,
} from "../../../jinja/python/fuel.js";
import { type PyValue, Tuple, truthy } from "../../../jinja/python/objects.js";
import { asText } from "../../../jinja/python/text.js";
import { pythonRegex, searchWithin } from "../../../values/regex.js";

/** For all the searches of one render. */
const MOST_MILLISECONDS = 2000;
const MOST_KEPT = 256;
const CONTROLS = "\\\x07\b\f\n\r\t\v";

const compiled = new Map<string, RegExp>();

/** `mode` is JavaScript's flag: `g` to find every match, or `y` to match at the start. */
function regexOf(pattern: string, mode: "" | "g" | "y", ignoreCase: boolean, multiline: boolean): RegExp {
  spend(10 + pattern.length);
  const key = `${mode} ${ignoreCase} ${multiline} ${pattern}`;
  let regex = compiled.get(key);
  if (regex === undefined) {
    const translated = pythonRegex(pattern, { ignoreCase, multiline });
    regex = new RegExp(translated, translated.flags + mode);
    if (compiled.size >= MOST_KEPT) compiled.clear();
    compiled.set(key, regex);
  }
  regex.lastIndex = 0;
  return regex;
}

function search<Result>(text: string, compile: () => RegExp, use: (regex: RegExp) => Result): Result {
  const meter = currentMeter();
  const start = performance.now();
  try {
    const regex = compile();
    const left = MOST_MILLISECONDS - meter.regexMilliseconds;
    const outcome = left > 0 ? searchWithin(left, regex, text.length, () => use(regex)) : undefined;
    meter.regexMilliseconds += performance.now() - start;
    if (outcome) return outcome.result;
  } catch (error) {
    if (error instanceof SyntaxError)
      fail("a regular expression is invalid or not supported", error.message.split(": ").at(-1));
    throw error;
  }
  exceeded(
    `the template's regular expressions take more than ${MOST_MILLISECONDS / 1000} seconds`,
    "a repeat inside a repeat, such as (a+)+, can backtrack without end",
  );
}

function groups(
  mode: "" | "y",
  value: PyValue,
  pattern: PyValue,
  ignoreCase: PyValue = false,
  multiline: PyValue = false,
): PyValue {
  const text = asText(value);
  const compile = (): RegExp => regexOf(asText(pattern), mode, truthy(ignoreCase), truthy(multiline));
  const match = search(text, compile, (regex) => regex.exec(text));
  return match && new Tuple(Array.from(match.slice(match.length > 1 ? 1 : 0), (group) => group ?? null));
}

/** After an empty match, Python looks for a longer one at the same place, where JavaScript moves on. */
function* pythonMatches(text: string, regex: RegExp): Generator<RegExpExecArray> {
  // A first group holds the rest of the text, so that the match can be required to have moved.
  const shifted = regex.source.replace(/\\(\d+)/g, (_, group) => `\\${Number(group) + 1}`);
  const longer = new RegExp(`(?=([^]*))(?:${shifted})(?!\\1)`, regex.flags.replace("g", "y"));
  for (let match = regex.exec(text); match; match = regex.exec(text)) {
    yield match;
    if (match[0] !== "") continue;
    spend((text.length - match.index) >> 4);
    longer.lastIndex = match.index;
    const second = longer.exec(text);
    second?.splice(1, 1);
    if (second) yield second;
    regex.lastIndex = second ? longer.lastIndex : match.index + ((text.codePointAt(match.index) ?? 0) > 0xffff ? 2 : 1);
  }
}

/** Fills in the replacement of Python's `re.sub`. */
function expand(replacement: string, match: RegExpExecArray): string {
  return replaceEach(
    replacement,
    /\\(?:(0[0-7]{0,2}|[0-3][0-7]{2})|(\d\d?)|g<(\w+)>|([\s\S]?))/g,
    ([written, octal, digits, name, other = ""]) => {
      if (octal !== undefined) return String.fromCharCode(Number.parseInt(octal, 8));
      const group = digits ?? name;
      if (group === undefined) {
        const control = other === "" ? undefined : CONTROLS["\\abfnrtv".indexOf(other)];
        return control ?? (/^[a-z]?$/i.test(other) ? fail("a replacement holds an unknown escape") : written);
      }
      const numbered = /^\d+$/.test(group);
      if (numbered ? Number(group) >= match.length : !Object.hasOwn(match.groups ?? {}, group)) {
        fail("a replacement refers to a group that the pattern does not have");
      }
      return (numbered ? match[Number(group)] : match.groups?.[group]) ?? "";
    },
  );
}

function escapeRegex(text: string): string {
  return replaceEach(text, /[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, ([character]) => `\\${character}`);
}

/** Python's `fnmatchcase`. */
export function matchesGlob(text: string, glob: string): boolean {
  spend(2 + glob.length);
  if (!/[*?[]/.test(glob)) return text === glob;
  const pattern = joinText(glob.matchAll(/\[(?=(!?))\1(.[^\]]*)\]|\*+|./gsu), "", ([piece, negation, members]) => {
    if (members !== undefined) return `[${negation ? "^" : ""}${members.replace(/[\\^]/g, "\\$&")}]`;
    return piece.startsWith("*") ? ".*" : piece === "?" ? "." : escapeRegex(piece);
  });
  return groups("y", text, `(?s)${pattern}\\Z`) !== null;
}

export const REGEX_FILTERS: Definitions<PyValue> = {
  "regex_escape()": (value) => escapeRegex(asText(value)),
  "regex_match(rgx, ignorecase?, multiline?)": (value, pattern, ignoreCase, multiline) =>
    groups("y", value, pattern, ignoreCase, multiline),
  "regex_replace(rgx, val, ignorecase?, multiline?)": (
    value,
    pattern,
    replacement,
    ignoreCase = false,
    multiline = false,
  ) => {
    const text = asText(value);
    const compile = (): RegExp => regexOf(asText(pattern), "g", truthy(ignoreCase), truthy(multiline));
    // Only a lazy repeat or a choice can prefer an empty match to a longer one.
    const mayRetry = /[*+?}]\s*\?|\|/.test(asText(pattern));
    return search(text, compile, (regex) =>
      replaceMatches(text, mayRetry ? pythonMatches(text, regex) : text.matchAll(regex), (match) =>
        expand(asText(replacement), match),
      ),
    );
  },
  "regex_search(rgx, ignorecase?, multiline?)": (value, pattern, ignoreCase, multiline) =>
    groups("", value, pattern, ignoreCase, multiline),
};

export const REGEX_TESTS: Definitions<PyValue> = {
  "match(rgx, ignorecase?, multiline?)": (value, pattern, ignoreCase, multiline) =>
    groups("y", value, pattern, ignoreCase, multiline) !== null,
};
