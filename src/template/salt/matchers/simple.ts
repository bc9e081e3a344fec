import { isList, isMap, type Value } from "../../../base/values/value.js";
import { formatIp, inNetwork, parseAddress, parseNetwork } from "../ip.js";
import { DataMatcher } from "./data.js";
import { globLiterals, inAddresses, inData, inId, regexLiterals } from "./needs.js";
import { exactTest, globTest, regexTest, type TextTest } from "./patterns.js";
import { malformed, type Need, type Target, TargetError } from "./target.js";

type MatcherCompiler = (expression: Value, delimiter: string, matcher: string) => Target;

function textOf(expression: Value): string {
  if (typeof expression === "string") return expression;
  throw new TargetError("invalid", "the target must be a string");
}

function idTarget(test: TextTest, need?: Need): Target {
  return { matches: ({ id }) => test(id), need };
}

function globTarget(glob: Value): Target {
  if (typeof glob !== "string") return malformed("the target is not a string");
  return idTarget(globTest(glob), inId(globLiterals(glob)));
}

function regexTarget(expression: Value): Target {
  const pattern = textOf(expression);
  return idTarget(regexTest(pattern), inId(regexLiterals(pattern)));
}

function listTarget(expression: Value): Target {
  if (typeof expression === "string") {
    const need = { any: expression.split(",").map((id) => inId([id])) };
    return idTarget((id) => `,${expression},`.includes(`,${id},`), need);
  }
  if (isList(expression)) return idTarget((id) => expression.includes(id));
  return isMap(expression) ? idTarget((id) => expression.has(id)) : malformed("the target is not a list of ids");
}

function dataTarget(section: "grains" | "pillar", compile: (pattern: string) => TextTest): MatcherCompiler {
  return (written, delimiter, matcher) => {
    const expression = textOf(written);
    if (delimiter === "") throw new TargetError("invalid", "the delimiter is empty");
    if (!expression.includes(delimiter))
      return malformed(`a target of ${section} needs a key, a delimiter and a value`);
    const data = new DataMatcher(compile);
    const test = { section, matcher, expression, delimiter };
    return {
      matches: (minion) => data.matches(minion[section], expression, delimiter),
      tests: [test],
      need: inData(test),
    };
  };
}

/** In data, Salt takes an invalid pattern for no match. A leading star is how `*:value` reaches here. */
function dataRegexTest(pattern: string): TextTest {
  return pattern.startsWith("*") ? () => false : regexTest(pattern);
}

function subnetTarget(expression: Value): Target {
  const network = typeof expression === "string" ? parseNetwork(expression) : undefined;
  if (network === undefined) return malformed("the target is not an address, or a network with no host bits set");
  const holds = (entry: Value): boolean => {
    if (network.prefix === undefined) return entry === formatIp(network);
    const address = typeof entry === "string" ? parseAddress(entry) : undefined;
    if (address !== undefined) return inNetwork(address, network);
    throw new TargetError("invalid", `the grain ipv${network.version} holds something that is not an address`);
  };
  const wholeBytes = formatIp(network).split(/[./]/, Math.floor((network.prefix ?? 32) / 8));
  return {
    tests: [{ section: "grains", matcher: "ipcidr", expression: String(expression), delimiter: ":" }],
    need: network.version === 4 ? inAddresses(wholeBytes) : undefined,
    matches: ({ grains }) => {
      const addresses = grains.get(`ipv${network.version}`) ?? [];
      return (isList(addresses) ? addresses : [addresses]).some(holds);
    },
  };
}

/** The matchers that are not made of others, under Salt's names. */
export const SIMPLE_MATCHERS: ReadonlyMap<string, MatcherCompiler> = new Map<string, MatcherCompiler>([
  ["glob", globTarget],
  ["pcre", regexTarget],
  ["list", listTarget],
  ["grain", dataTarget("grains", globTest)],
  ["grain_pcre", dataTarget("grains", dataRegexTest)],
  ["pillar", dataTarget("pillar", globTest)],
  ["pillar_pcre", dataTarget("pillar", dataRegexTest)],
  ["pillar_exact", dataTarget("pillar", exactTest)],
  ["ipcidr", subnetTarget],
]);

export function simpleTarget(matcher: string, expression: Value, delimiter: string): Target {
  const compile = SIMPLE_MATCHERS.get(matcher);
  if (compile === undefined) throw new TargetError("unsupported", `the matcher "${matcher}" is not supported`);
  return compile(expression, delimiter, matcher);
}
