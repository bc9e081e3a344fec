import { isList, isMap, type Value } from "../../../base/values/value.js";
import { formatIp, inNetwork, parseAddress, parseNetwork } from "../ip.js";
import { DataMatcher } from "./data.js";
import { exactTest, globTest, regexTest, type TextTest } from "./patterns.js";
import { malformed, type Target, TargetError } from "./target.js";

type Compiler = (expression: Value, delimiter: string) => Target;

function textOf(expression: Value): string {
  if (typeof expression === "string") return expression;
  throw new TargetError("invalid", "the target must be a string");
}

function idTarget(test: TextTest): Target {
  return { matches: ({ id }) => test(id) };
}

function listTarget(expression: Value): Target {
  if (typeof expression === "string") return idTarget((id) => `,${expression},`.includes(`,${id},`));
  if (isList(expression)) return idTarget((id) => expression.includes(id));
  return isMap(expression) ? idTarget((id) => expression.has(id)) : malformed("the target is not a list of ids");
}

function dataTarget(section: "grains" | "pillar", compile: (pattern: string) => TextTest): Compiler {
  return (expression, delimiter) => {
    const text = textOf(expression);
    if (delimiter === "") throw new TargetError("invalid", "the delimiter is empty");
    if (!text.includes(delimiter)) return malformed(`a target of ${section} needs a key, a delimiter and a value`);
    const matcher = new DataMatcher(compile);
    return { matches: (minion) => matcher.matches(minion[section], text, delimiter) };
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
  return {
    matches: ({ grains }) => {
      const addresses = grains.get(`ipv${network.version}`) ?? [];
      return (isList(addresses) ? addresses : [addresses]).some(holds);
    },
  };
}

/** The matchers that are not made of others, under Salt's names. */
export const SIMPLE_MATCHERS: ReadonlyMap<string, Compiler> = new Map<string, Compiler>([
  ["glob", (glob) => (typeof glob === "string" ? idTarget(globTest(glob)) : malformed("the target is not a string"))],
  ["pcre", (pattern) => idTarget(regexTest(textOf(pattern)))],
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
  return compile(expression, delimiter);
}
