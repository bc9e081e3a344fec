import type { ErrorObject, ValidateFunction } from "ajv";
import type { Cache, Caches } from "../../base/caches.js";
import { type Diagnostic, diagnostic, type Position } from "../../base/diagnostics/diagnostic.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import { fingerprint } from "../../base/values/equality.js";
import { isReadable } from "../../base/values/opacity.js";
import { childAt, pointerSegments, valueAt } from "../../base/values/path.js";
import { isScalar, type Value, type ValueMap } from "../../base/values/value.js";
import type { Document } from "../document/document.js";
import { compileSchema, forAjv, SlowPattern } from "./schema-compiler.js";

type Schema = NonNullable<Document["schema"]>;

const VIOLATIONS_A_SCHEMA = 100;

/** These can fail just because a key or an entry is missing. */
const NEED_EVERY_KEY = [
  "required",
  "dependentRequired",
  "dependencies",
  "minProperties",
  "minItems",
  "contains",
  "anyOf",
  "oneOf",
  "not",
];

/** A node's pillars, as a schema judges them. */
export interface Judged {
  readonly pillars: ValueMap;
  /** False when a file is only partly known, and may set more. */
  readonly complete: boolean;
  /** The line that set the value at a path. */
  positionsAt(path: readonly string[]): Position[];
}

/** Checks pillars against the JSON Schemas of their classes. */
export class Schemas {
  /** A validator, or the reason that there is none. */
  private readonly validators: Cache<string, ValidateFunction | string>;

  constructor(private readonly caches: Caches) {
    this.validators = caches.shared("schemas");
  }

  /** What is wrong with the schema itself. */
  faults(schema: Schema): Diagnostic[] {
    const validator = this.validatorFor(schema.value);
    return typeof validator === "string" ? [unusable(schema, validator)] : [];
  }

  violations(schema: Schema, judged: Judged): Diagnostic[] {
    const validate = this.validatorFor(schema.value);
    if (typeof validate === "string") return this.faults(schema);
    try {
      if (validate(forAjv(judged.pillars))) return [];
    } catch (error) {
      if (error instanceof RangeError) return [unusable(schema, "a $ref leads back to itself")];
      if (!(error instanceof SlowPattern)) throw error;
      return [
        diagnostic("error", "limit-exceeded", "a pattern of this schema takes too long to match", [schema.position]),
      ];
    }
    const errors = validate.errors ?? [];
    // They hold the values, secrets among them, and the validator is kept.
    validate.errors = null;
    const certain = culpritsAmong(errors).filter((error) => isCertain(error, judged));
    return certain.slice(0, VIOLATIONS_A_SCHEMA).map((error) => violation(error, schema, judged));
  }

  private validatorFor(schema: Value): ValidateFunction | string {
    const key = fingerprint(schema);
    return this.validators.get(key) ?? this.validators.set(key, this.compile(schema), 5000 + 100 * key.length);
  }

  private compile(schema: Value): ValidateFunction | string {
    if (childAt(schema, "$async")) return "$async is not supported";
    try {
      return compileSchema(schema, this.caches);
    } catch (error) {
      return error instanceof Error ? error.message : String(error);
    }
  }
}

function unusable({ position }: Schema, reason: string): Diagnostic {
  return diagnostic("error", "invalid-schema", '"schema" is not a valid JSON Schema', [position], reason);
}

/** A failed `anyOf` stands for the failures of its branches. */
function culpritsAmong(errors: readonly ErrorObject[]): ErrorObject[] {
  const choices = errors
    .filter(({ keyword }) => keyword === "anyOf" || keyword === "oneOf")
    .slice(0, VIOLATIONS_A_SCHEMA);
  const isBranch = (error: ErrorObject): boolean =>
    choices.some(({ schemaPath }) => error.schemaPath.startsWith(`${schemaPath}/`));
  return errors.filter((error) => error.keyword !== "if" && !isBranch(error));
}

/** Whether the real pillars must break the schema too, whatever a report does not know of them. */
function isCertain({ keyword, instancePath }: ErrorObject, { pillars, complete }: Judged): boolean {
  if (!complete && NEED_EVERY_KEY.includes(keyword)) return false;
  const value = valueAt(pillars, pointerSegments(instancePath)) ?? null;
  const judgesContents = isScalar(value) || /^(?:anyOf|oneOf|not|enum|const|contains|uniqueItems)$/.test(keyword);
  return !judgesContents || isReadable(value);
}

function violation(error: ErrorObject, schema: Schema, { positionsAt }: Judged): Diagnostic {
  const extra = (error.params.additionalProperty ?? error.params.unevaluatedProperty) as string | undefined;
  const path = [...pointerSegments(error.instancePath), ...(extra === undefined ? [] : [extra])];
  const subject = path.length === 0 ? "the pillars" : `"${path.join(":")}"`;
  const message = `${subject} ${extra === undefined ? error.message : "is not an allowed key"}`;
  const positions = [...positionsAt(path), { ...schema.position, label: "by this schema" }];
  return diagnostic("error", "schema-violation", message, positions, helpFor(error, extra));
}

function helpFor({ params, parentSchema }: ErrorObject, extra: string | undefined): string | undefined {
  if (extra !== undefined) return didYouMean(extra, Object.keys(parentSchema?.properties ?? {}));
  return params.allowedValues === undefined ? undefined : `the choices are ${JSON.stringify(params.allowedValues)}`;
}
