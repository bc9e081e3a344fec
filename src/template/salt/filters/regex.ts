import type { Definitions } from "../../../jinja/python/builtins.js";
import { fail, replaceEach, replaceMatches, spend } from "../../../jinja/python/fuel.js";
import { type PyValue, Tuple, truthy, unmarked } from "../../../jinja/python/objects.js";
import { toList } from "../../../jinja/python/sequences.js";
import { asText } from "../../../jinja/python/text.js";
import { matchesGlob, regexOf, timed } from "../patterns.js";

const CONTROLS = "\\\x07\b\f\n\r\t\v";

/** A match's groups, or the whole match if the pattern has none. */
function groups(
  mode: "" | "y",
  value: PyValue,
  pattern: PyValue,
  ignoreCase: PyValue = false,
  multiline: PyValue = false,
): PyValue {
  const text = asText(value);
  const regex = regexOf(asText(pattern), mode, truthy(ignoreCase), truthy(multiline));
  const match = timed(regex, text, () => regex.exec(text));
  if (match === null) return null;
  const groups = match.length > 1 ? match.slice(1) : match;
  return new Tuple(Array.from(groups, (group) => group ?? null));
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
    const characterLength = (text.codePointAt(match.index) ?? 0) > 0xffff ? 2 : 1;
    regex.lastIndex = second ? longer.lastIndex : match.index + characterLength;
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

function regexReplace(
  value: PyValue,
  pattern: PyValue,
  replacement: PyValue,
  ignoreCase: PyValue = false,
  multiline: PyValue = false,
): string {
  const text = asText(value);
  const regex = regexOf(asText(pattern), "g", truthy(ignoreCase), truthy(multiline));
  // Only a lazy repeat or a choice can prefer an empty match to a longer one.
  const mayRetry = /[*+?}]\s*\?|\|/.test(asText(pattern));
  return timed(regex, text, () => {
    const matches = mayRetry ? pythonMatches(text, regex) : text.matchAll(regex);
    return replaceMatches(text, matches, (match) => expand(asText(replacement), match));
  });
}

/** Each entry is tried as a glob, and then as a regular expression if it is one. */
function isListed(value: PyValue, patterns: PyValue): boolean {
  if (!truthy(patterns)) return false;
  const entries = typeof unmarked(patterns) === "string" ? [patterns] : toList(patterns);
  return entries.map(asText).some((pattern) => {
    if (matchesGlob(asText(value), pattern)) return true;
    return !/^[*?+]|\*\*/.test(pattern) && groups("y", value, `${pattern}\\Z`) !== null;
  });
}

export const REGEX_FILTERS: Definitions<PyValue> = {
  "check_whitelist_blacklist(whitelist?, blacklist?)": (value, allowed = null, denied = null) =>
    !isListed(value, denied) && (!truthy(allowed) || isListed(value, allowed)),
  "regex_escape()": (value) => escapeRegex(asText(value)),
  "regex_match(rgx, ignorecase?, multiline?)": (value, pattern, ignoreCase, multiline) =>
    groups("y", value, pattern, ignoreCase, multiline),
  "regex_replace(rgx, val, ignorecase?, multiline?)": regexReplace,
  "regex_search(rgx, ignorecase?, multiline?)": (value, pattern, ignoreCase, multiline) =>
    groups("", value, pattern, ignoreCase, multiline),
};

export const REGEX_TESTS: Definitions<PyValue> = {
  "match(rgx, ignorecase?, multiline?)": (value, pattern, ignoreCase, multiline) =>
    groups("y", value, pattern, ignoreCase, multiline) !== null,
};
