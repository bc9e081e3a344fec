import { Builtins, type Definitions } from "../../../jinja/python/builtins.js";
import { itemOf } from "../../../jinja/python/members.js";
import { type Dict, type Named, NO_NAMED, type PyValue, truthy, unmarked } from "../../../jinja/python/objects.js";
import { traverse } from "../traverse.js";
import { type CallScope, needsSalt } from "./scope.js";

/** The keys for which Salt's `config` module has defaults of its own. */
const HAS_DEFAULT = /^(?:(?:aliases|ca|docker|hosts|ldap|mongo|poudriere|redis|solr|test)\.|virt\b)/;

/** In a top and under salt-ssh, `opts` are the minion's, and hold the master's. */
function masterOptions(scope: CallScope): Dict {
  const opts = scope.section("opts");
  const master = opts.get("__master_opts__");
  return master instanceof Map ? master : opts;
}

/**
 * Whether an option is a question for Salt. A running Salt is asked for those that it has, so that `salt record` sees
 * them. With no running Salt any key may be one, and an answers file knows which.
 */
function mayBeOption(scope: CallScope, key: PyValue, delimiter: PyValue): boolean {
  const options = masterOptions(scope);
  return !options.has("__role") || traverse(options, key, delimiter) !== undefined;
}

/** The master's nodegroups, or undefined if nothing says what they are. */
export function nodegroupsOf(scope: CallScope): PyValue | undefined {
  const answer = mayBeOption(scope, "nodegroups", ":") ? scope.ask("config.get", ["nodegroups"], NO_NAMED) : null;
  return answer instanceof Map ? answer : masterOptions(scope).get("nodegroups");
}

/** A call as it was written, for handing on. */
interface WrittenCall {
  readonly scope: CallScope;
  readonly args: readonly PyValue[];
  readonly named: Named;
}

/** Where Salt looks for an option, in order, each with the argument that leaves it out. */
function sourcesOf(
  scope: CallScope,
  ...omitted: [opts: PyValue, grains: PyValue, pillar: PyValue, master: PyValue]
): [PyValue, () => PyValue][] {
  return [
    [omitted[0], () => masterOptions(scope)],
    [omitted[1], () => scope.section("grains")],
    [omitted[2], () => scope.section("pillar")],
    [omitted[3], () => scope.section("pillar").get("master") ?? null],
  ];
}

function orSaltsDefault(key: PyValue, fallback: PyValue): PyValue {
  const name = unmarked(key);
  return typeof name === "string" && HAS_DEFAULT.test(name) ? needsSalt("a default of Salt's own") : fallback;
}

function configGet(
  { scope, args, named }: WrittenCall,
  key: PyValue,
  fallback: PyValue = "",
  delimiter: PyValue = ":",
  merge: PyValue = null,
  omitOpts: PyValue = false,
  omitPillar: PyValue = false,
  omitMaster: PyValue = false,
  omitGrains: PyValue = false,
): PyValue {
  if (merge !== null) needsSalt("merge, for which Salt reads the master's configuration file");
  if (!truthy(omitOpts) && mayBeOption(scope, key, delimiter)) {
    const answer = scope.ask("config.get", args, named);
    if (answer !== undefined) return answer;
  }
  for (const [omitted, read] of sourcesOf(scope, omitOpts, omitGrains, omitPillar, omitMaster)) {
    const value = truthy(omitted) ? undefined : traverse(read(), key, delimiter);
    if (typeof value === "string" && value.startsWith("sdb://")) needsSalt("an sdb:// value");
    if (value !== undefined) return value;
  }
  return orSaltsDefault(key, fallback);
}

function configOption(
  { scope, args, named }: WrittenCall,
  key: PyValue,
  fallback: PyValue = null,
  omitOpts: PyValue = false,
  omitGrains: PyValue = false,
  omitPillar: PyValue = false,
  omitMaster: PyValue = false,
  omitAll: PyValue = false,
  wildcard: PyValue = false,
): PyValue {
  if (truthy(wildcard)) needsSalt("wildcard");
  const isRead = (omitted: PyValue): boolean => !truthy(omitted) && !truthy(omitAll);
  if (isRead(omitOpts) && mayBeOption(scope, [key], ":")) {
    const answer = scope.ask("config.option", args, named);
    if (answer !== undefined) return answer;
  }
  for (const [omitted, read] of sourcesOf(scope, omitOpts, omitGrains, omitPillar, omitMaster)) {
    const value = isRead(omitted) ? itemOf(read(), key) : undefined;
    if (value !== undefined) return value;
  }
  return orSaltsDefault(key, fallback ?? "");
}

const BOUND = new Builtins<WrittenCall>([
  { "config.get(key, default?, delimiter?, merge?, omit_opts?, omit_pillar?, omit_master?, omit_grains?)": configGet },
  {
    "config.option(value, default?, omit_opts?, omit_grains?, omit_pillar?, omit_master?, omit_all?, wildcard?)":
      configOption,
  },
]);

function withCall(name: string): Definitions<CallScope>[string] {
  return { variadic: (scope, args, named) => BOUND.get(name)?.({ scope, args, named }, args, named) ?? null };
}

export const CONFIG: Definitions<CallScope> = {
  "config.get": withCall("config.get"),
  "config.option": withCall("config.option"),
};
