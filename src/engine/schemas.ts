import { createRequire } from "node:module";
import type { Ajv, AnySchema, ErrorObject, ValidateFunction } from "ajv";
import { type Diagnostic, diagnostic, type Position } from "../diagnostics/diagnostic.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { Document } from "../document/document.js";
import { fingerprint } from "../values/equality.js";
import { keyText } from "../values/json.js";
import { childAt, pointerSegments } from "../values/path.js";
import { Float, isList, isMap, type Value, type ValueMap } from "../values/value.js";

type Schema = NonNullable<Document["schema"]>;

const KEPT_VALIDATORS = 2000;
const VIOLATIONS_A_SCHEMA = 100;
const DRAFTS: readonly (readonly [RegExp, string])[] = [
  [/draft-07/, "ajv"],
  [/2019-09/, "ajv/dist/2019.js"],
];

const compilers = new Map<string, Ajv>();
const validators = new Map<string, ValidateFunction | string>();
const plainForms = new WeakMap<object, unknown>();

/** Loaded on first use: it takes about 100 ms, and most trees have no schema. */
function compilerFor(schema: Value): Ajv {
  const entry = DRAFTS.find(([draft]) => draft.test(String(childAt(schema, "$schema"))))?.[1] ?? "ajv/dist/2020.js";
  let ajv = compilers.get(entry);
  if (ajv === undefined) {
    const load = createRequire(import.meta.url);
    // A misspelt keyword is refused: ignoring it would leave a check that cannot fail.
    const strictness = { strictSchema: true, strictTypes: false, strictTuples: false, allowMatchingProperties: true };
    const options = {
      ...strictness,
      allErrors: true,
      verbose: true,
      logger: false,
      ownProperties: true,
      addUsedSchema: false,
    };
    ajv = new (load(entry) as new (options: object) => Ajv)(options);
    (load("ajv-formats") as (ajv: Ajv) => void)(ajv);
    compilers.set(entry, ajv);
  }
  return ajv;
}

/** ajv knows neither `Map` nor `bigint`. Shared parts are converted once. */
function forAjv(value: Value): unknown {
  if (value instanceof Float) return value.value;
  if (!isMap(value) && !isList(value)) return typeof value === "bigint" ? Number(value) : value;
  const plain =
    plainForms.get(value) ??
    (isList(value)
      ? value.map(forAjv)
      : Object.fromEntries(Array.from(value, ([key, item]) => [keyText(key), forAjv(item)])));
  plainForms.set(value, plain);
  return plain;
}

/** The validator, or the reason that there is none. */
function validatorFor(schema: Value): ValidateFunction | string {
  const key = fingerprint(schema);
  let validator = validators.get(key);
  if (validator === undefined) {
    if (validators.size >= KEPT_VALIDATORS) for (const kept of [validators, compilers]) kept.clear();
    try {
      validator = childAt(schema, "$async")
        ? "$async is not supported"
        : compilerFor(schema).compile(forAjv(schema) as AnySchema);
    } catch (error) {
      validator = error instanceof Error ? error.message : String(error);
    }
    validators.set(key, validator);
  }
  return validator;
}

function unusable({ position }: Schema, reason: string): Diagnostic {
  return diagnostic("error", "invalid-document", '"schema" is not a valid JSON Schema', [position], reason);
}

export function schemaFaults(schema: Schema): Diagnostic[] {
  const validator = validatorFor(schema.value);
  return typeof validator === "string" ? [unusable(schema, validator)] : [];
}

/** `positionsAt` gives the line that set the value at a path. */
export function violations(
  schema: Schema,
  pillars: ValueMap,
  positionsAt: (path: readonly string[]) => Position[],
): Diagnostic[] {
  const validate = validatorFor(schema.value);
  if (typeof validate === "string") return schemaFaults(schema);
  try {
    if (validate(forAjv(pillars))) return [];
  } catch (error) {
    if (error instanceof RangeError) return [unusable(schema, "a $ref leads back to itself")];
    throw error;
  }
  const errors = validate.errors ?? [];
  const choices = errors
    .filter(({ keyword }) => keyword === "anyOf" || keyword === "oneOf")
    .slice(0, VIOLATIONS_A_SCHEMA);
  const isBranch = (error: ErrorObject): boolean =>
    choices.some(({ schemaPath }) => error.schemaPath.startsWith(`${schemaPath}/`));
  const culprits = errors.filter((error) => error.keyword !== "if" && !isBranch(error));
  return culprits.slice(0, VIOLATIONS_A_SCHEMA).map((error) => {
    const extra = (error.params.additionalProperty ?? error.params.unevaluatedProperty) as string | undefined;
    const path = [...pointerSegments(error.instancePath), ...(extra === undefined ? [] : [extra])];
    const message = `${path.length === 0 ? "the pillars" : `"${path.join(":")}"`} ${extra === undefined ? error.message : "is not an allowed key"}`;
    const positions = [...positionsAt(path), { ...schema.position, label: "by this schema" }];
    return diagnostic("error", "schema-violation", message, positions, helpFor(error, extra));
  });
}

function helpFor({ params, parentSchema }: ErrorObject, extra: string | undefined): string | undefined {
  if (extra !== undefined) return didYouMean(extra, Object.keys(parentSchema?.properties ?? {}));
  return params.allowedValues === undefined ? undefined : `the choices are ${JSON.stringify(params.allowedValues)}`;
}
