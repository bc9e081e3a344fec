/** The literal text that a target needs, for target-index.ts. Each function may leave out any of it, but never add. */
import { opacityOf } from "../../../base/values/opacity.js";
import { pythonStr } from "../../../base/values/python.js";
import { isList } from "../../../base/values/value.js";
import { parseAddress } from "../ip.js";
import { entryOf } from "./data.js";
import type { DataTest, Need, Subject } from "./target.js";

const ID: Subject = { name: "id", textOf: ({ id }) => id };

/** An entry that is no address fails a target on a network, so such a minion must meet every one. */
const IPV4: Subject = {
  name: "ipv4",
  textOf: ({ grains }) => {
    const given = grains.get("ipv4") ?? [];
    const entries = isList(given) ? given : [given];
    const areAddresses = entries.every((entry) => typeof entry === "string" && parseAddress(entry) !== undefined);
    return areAddresses ? ` ${entries.join(" ")} ` : undefined;
  },
};

/** Python prints these characters as they are, however deep in a value they lie. */
const PLAIN_RUN = /[\w.-]+/g;

export function globLiterals(pattern: string): string[] {
  return pattern.replace(/\[.*\]/s, "*").match(PLAIN_RUN) ?? [];
}

/** The text that the pattern starts with. An alternative or a flag could do without it. */
export function regexLiterals(pattern: string): string[] {
  const outsideGroups = pattern.replace(/\([^()[\]\\]*\)/g, "()");
  if (/\||\(\?[a-z]/.test(outsideGroups) || /\(\?[a-z]/.test(pattern)) return [];
  const start = /^\^?((?:(?:[\w-]|\\[.-])(?![?*{]))*)/.exec(pattern)?.[1] ?? "";
  return start === "" ? [] : [start.replaceAll("\\", "")];
}

export function inId(texts: readonly string[]): Need {
  return { all: texts.map((text) => ({ subject: ID, text })) };
}

/** `bytes` are those of an IPv4 network that its prefix covers whole. */
export function inAddresses(bytes: readonly string[]): Need {
  return { subject: IPV4, text: ` ${bytes.join(".")}${bytes.length === 4 ? " " : bytes.length > 0 ? "." : ""}` };
}

/** Wherever the path ends and the pattern starts, the last segment is matched by some text under the first. */
export function inData({ section, matcher, expression, delimiter }: DataTest): Need | undefined {
  const [first = "*", ...rest] = expression.split(delimiter);
  if (first === "*" || delimiter !== ":") return undefined;
  const last = rest.at(-1)?.toLowerCase() ?? "";
  const isRegex = matcher.endsWith("pcre");
  // A colon may lie inside the syntax of a pattern, so that the last segment is not what it seems.
  if (rest.length > 1 && (isRegex || expression.includes("["))) return undefined;
  const subject: Subject = {
    name: `${section}:${first}`,
    textOf: (minion) => {
      const value = entryOf(minion[section], first);
      if (value === undefined) return "";
      return opacityOf(value) === "clear" ? pythonStr(value).toLowerCase() : undefined;
    },
  };
  return { all: (isRegex ? regexLiterals(last) : globLiterals(last)).map((text) => ({ subject, text })) };
}
