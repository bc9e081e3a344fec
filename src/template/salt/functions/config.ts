import { Builtins, type Definitions } from "../../../jinja/python/builtins.js";
import { type Dict, type Named, NO_NAMED, type PyValue, truthy, unmarked } from "../../../jinja/python/objects.js";
import { traverse } from "../traverse.js";
import { needsSalt, type Scope } from "./scope.js";

/** The keys for which Salt's `config` module has defaults of its own. */
const HAS_DEFAULT = /^(?:(?:aliases|ca|docker|hosts|ldap|mongo|poudriere|redis|solr|test)\.|virt\b)/;

/** In a top and under salt-ssh, `opts` are the minion's, and hold the master's. */
function masterOptions(scope: Scope): Dict {
  const opts = scope.section("opts");
  const master = opts.get("__master_opts__");
  return master instanceof Map ? master : opts;
}

/**
 * Whether an option is a question for Salt. A running Salt is asked for those that it has, so that `salt record` sees
 * them. With no running Salt any key may be one, and an answers file knows which.
 */
function mayBeOption(scope: Scope, key: PyValue, delimiter: PyValue): boolean {
  const options = masterOptions(scope);
  return !options.has("__role") || traverse(options, key, delimiter) !== undefined;
}

/** The master's nodegroups, or undefined if nothing says what they are. */
export function nodegroupsOf(scope: Scope): PyValue | undefined {
  const answer = mayBeOption(scope, "nodegroups", ":") ? scope.ask("config.get", ["nodegroups"], NO_NAMED) : null;
  return answer instanceof Map ? answer : masterOptions(scope).get("nodegroups");
}

/** A call of `config.get` as it was written, for handing on. */
interface Call {
  readonly scope: Scope;
  readonly args: readonly PyValue[];
  readonly named: Named;
}

function configGet(
  { scope, args, named }: Call,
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
  const sources: [omitted: PyValue, read: () => PyValue][] = [
    [omitOpts, () => masterOptions(scope)],
    [omitGrains, () => scope.section("grains")],
    [omitPillar, () => scope.section("pillar")],
    [omitMaster, () => scope.section("pillar").get("master") ?? null],
  ];
  for (const [omitted, read] of sources) {
    const value = truthy(omitted) ? undefined : traverse(read(), key, delimiter);
    if (typeof value === "string" && value.startsWith("sdb://")) needsSalt("an sdb:// value");
    if (value !== undefined) return value;
  }
  const name = unmarked(key);
  return typeof name === "string" && HAS_DEFAULT.test(name) ? needsSalt("a default of Salt's own") : fallback;
}

const BOUND = new Builtins<Call>([
  { "config.get(key, default?, delimiter?, merge?, omit_opts?, omit_pillar?, omit_master?, omit_grains?)": configGet },
]);

export const CONFIG: Definitions<Scope> = {
  "config.get": {
    variadic: (scope, args, named) => BOUND.get("config.get")?.({ scope, args, named }, args, named) ?? null,
  },
};
