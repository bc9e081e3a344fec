import { DIALECT_NAMES, type DialectName } from "../../dialects/dialects.js";
import type { NodeInputs } from "../../hierarchy/resolution.js";
import type { Overrides } from "../../hierarchy/settings.js";
import { type Lookup, lookupOf } from "../../values/lookup.js";
import { fromPlain, type Plain, type PlainObject, toPlain } from "../../values/plain.js";
import { isMap } from "../../values/value.js";

/** Each overrides the tree's settings file. */
export interface TreeOptions {
  readonly strict?: boolean | undefined;
  readonly dialect?: DialectName | undefined;
  readonly classesDir?: string | undefined;
  readonly nodesDir?: string | undefined;
}

/** What templates see. None of it is changed. */
export interface ResolveOptions {
  readonly grains?: object | undefined;
  readonly pillar?: object | undefined;
  readonly opts?: object | undefined;
  /** Answers a template's call of a Salt function, at once. */
  readonly salt?: ((name: string, args: Plain[], kwargs: PlainObject) => unknown) | undefined;
}

export function overridesOf({ strict, dialect, classesDir, nodesDir }: TreeOptions): Overrides {
  if (dialect !== undefined && !DIALECT_NAMES.includes(dialect)) {
    throw new TypeError(`dialect must be ${DIALECT_NAMES.join(" or ")}`);
  }
  return { strict, dialect, classesDir, nodesDir };
}

export function mapFrom(name: string, plain: object | undefined): Lookup | undefined {
  const value = fromPlain(plain);
  if (isMap(value)) return lookupOf(value);
  if (value === null) return undefined;
  throw new TypeError(`${name} must be an object`);
}

export function inputsOf({ grains, pillar, opts, salt }: ResolveOptions): NodeInputs {
  return {
    grains: mapFrom("grains", grains),
    pillar: mapFrom("pillar", pillar),
    opts: mapFrom("opts", opts),
    salt:
      salt &&
      ((name, args, kwargs) => {
        const answer = salt(name, args.map(toPlain), toPlain(kwargs) as PlainObject);
        if (answer instanceof Promise) throw new TypeError("salt() must answer at once, not with a promise");
        return fromPlain(answer);
      }),
  };
}
