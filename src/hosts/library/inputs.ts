import { resolve } from "node:path";
import type { Caches } from "../../base/caches.js";
import { SourceFile } from "../../base/diagnostics/source.js";
import { fromPlain, type Plain, type PlainObject, toPlain } from "../../base/values/plain.js";
import { isMap, type ValueMap } from "../../base/values/value.js";
import type { Overrides } from "../../model/settings.js";
import { Keyring } from "../../secrets/keyring.js";
import { Answers } from "../../template/salt/answers.js";
import type { SaltCaller } from "../../template/salt/caller.js";
import { DIALECT_NAMES, type DialectName } from "../../workspace/dialects.js";
import { readSource } from "../../workspace/given-files.js";
import { type GivenInputs, inputsFrom } from "../../workspace/given-inputs.js";
import type { SiteInputs } from "../../workspace/site.js";
import { toYaml } from "../../yaml/write.js";

/** How to open a tree. Paths are from the current directory, except `classesDir` and `nodesDir`. */
export interface TreeOptions {
  /** A git revision to read in place of the files on the disk. */
  readonly rev?: string | undefined;
  /** The request's environment, which also replaces `__env__` in the root. */
  readonly env?: string | undefined;
  readonly strict?: boolean | undefined;
  readonly dialect?: DialectName | undefined;
  readonly classesDir?: string | undefined;
  readonly nodesDir?: string | undefined;
  /** The folder of a plain pillar that stands in for Salt's own. */
  readonly hostPillar?: string | undefined;
  /** What Salt's functions would return: the path of an answers file, or its data. */
  readonly answers?: string | object | undefined;
  readonly gpgKeydir?: string | undefined;
  readonly sopsAgeKeyFile?: string | undefined;
}

/** What templates see. None of it is changed. */
export interface ResolveOptions extends Pick<TreeOptions, "answers"> {
  readonly grains?: object | undefined;
  /** Grains by id, laid over `grains`. */
  readonly grainsByNode?: Readonly<Record<string, object>> | undefined;
  readonly pillar?: object | undefined;
  /** Pillars by id, laid over `pillar`. */
  readonly pillarByNode?: Readonly<Record<string, object>> | undefined;
  readonly opts?: object | undefined;
  /** Answers a template's call of a Salt function, at once, where `answers` does not. */
  readonly salt?: ((name: string, args: Plain[], kwargs: PlainObject) => unknown) | undefined;
  /** Minions that may have no file. */
  readonly ids?: readonly string[] | undefined;
}

function absolute(path: string | undefined): string | undefined {
  return path === undefined ? undefined : resolve(path);
}

export function overridesOf({ strict, dialect, classesDir, nodesDir, env, hostPillar }: TreeOptions): Overrides {
  if (dialect !== undefined && !DIALECT_NAMES.includes(dialect)) {
    throw new TypeError(`dialect must be ${DIALECT_NAMES.join(" or ")}`);
  }
  return { strict, dialect, classesDir, nodesDir, environment: env, hostPillar: absolute(hostPillar) };
}

function mapFrom(name: string, plain: object | undefined): ValueMap | undefined {
  const value = fromPlain(plain);
  if (isMap(value)) return value;
  if (value === null) return undefined;
  throw new TypeError(`${name} must be an object`);
}

function mapsById(name: string, byId: Readonly<Record<string, object>> = {}): (id: string) => ValueMap | undefined {
  return (id) => (Object.hasOwn(byId, id) ? mapFrom(`the ${name} of ${id}`, byId[id]) : undefined);
}

function answersFrom(given: string | object): Answers {
  return new Answers(
    typeof given === "string" ? readSource(given) : new SourceFile("answers", toYaml(fromPlain(given))),
  );
}

function callerFrom(salt: NonNullable<ResolveOptions["salt"]>): SaltCaller {
  return (name, args, kwargs) => {
    const answer = salt(name, args.map(toPlain), toPlain(kwargs) as PlainObject);
    if (answer instanceof Promise) throw new TypeError("salt() must answer at once, not with a promise");
    return fromPlain(answer);
  };
}

/** With `only`, the call is about that node, and the nodes that its queries read do not get its grains and pillar. */
export function siteInputsOf(tree: TreeOptions, options: ResolveOptions, caches: Caches, only?: string): SiteInputs {
  const { answers = tree.answers, salt, ids = [] } = options;
  if (!Array.isArray(ids)) throw new TypeError("ids must be an array");
  const common: GivenInputs = {
    grainsOf: mapsById("grains", options.grainsByNode),
    pillarOf: mapsById("pillar", options.pillarByNode),
    opts: mapFrom("opts", options.opts),
    environment: tree.env,
    answers: answers === undefined ? undefined : answersFrom(answers),
    salt: salt && callerFrom(salt),
  };
  const ownInputs = inputsFrom({
    ...common,
    grains: mapFrom("grains", options.grains),
    pillar: mapFrom("pillar", options.pillar),
  });
  const othersInputs = only === undefined ? ownInputs : inputsFrom(common);
  return {
    inputsOf: (id) => (id === only ? ownInputs(id) : othersInputs(id)),
    ids,
    idsWithGrains: Object.keys(options.grainsByNode ?? {}),
    keys: new Keyring({ gpgKeydir: absolute(tree.gpgKeydir), sopsAgeKeyFile: absolute(tree.sopsAgeKeyFile) }, caches),
  };
}
