/** Sets ajv up to take a schema as Python's jsonschema does, at a bounded cost. */
import type { Ajv, AnySchema, Options, SchemaValidateFunction, ValidateFunction } from "ajv";
import type { Caches } from "../../base/caches.js";
import { library } from "../../base/libraries/library.js";
import { Annotation } from "../../base/values/annotation.js";
import { fingerprint } from "../../base/values/equality.js";
import { keyText } from "../../base/values/json.js";
import { childAt } from "../../base/values/path.js";
import { fromPlain } from "../../base/values/plain.js";
import { pythonRegex } from "../../base/values/regex.js";
import { searchWithin } from "../../base/values/timed-search.js";
import { Float, isList, isMap, Opaque, type Value } from "../../base/values/value.js";

const MATCH_MS = 2000;

/** ajv never forgets a schema, so a compiler is charged for each, and is dropped in the end. */
const COMPILER_BYTES = 1_000_000;

/** A schema's `pattern` backtracks without end. */
export class SlowPattern {}

class Converted extends Annotation {
  #plain: unknown;

  static of(value: object, convert: () => unknown): unknown {
    if (!(#plain in value)) new Converted(value).#plain = convert();
    return (value as Converted).#plain;
  }
}

/** ajv knows neither `Map` nor `bigint`. Shared parts are converted once. */
export function forAjv(value: Value): unknown {
  if (value instanceof Float) return value.value;
  if (value instanceof Opaque) return forAjv(value.content);
  if (isList(value)) return Converted.of(value, () => value.map(forAjv));
  if (!isMap(value)) return typeof value === "bigint" ? Number(value) : value;
  return Converted.of(value, () =>
    Object.fromEntries(Array.from(value, ([key, item]) => [keyText(key), forAjv(item)])),
  );
}

/** JSON Schema's own patterns are JavaScript's. One that is not, such as `[\_]` or `(?i)a`, is read as Python's. */
function patternOf(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "u");
  } catch {
    return pythonRegex(pattern);
  }
}

function timedPattern(pattern: string): { test(text: string): boolean; toString(): string } {
  const regex = patternOf(pattern);
  return {
    test(text: string): boolean {
      const search = searchWithin(MATCH_MS, regex, text.length, () => regex.test(text));
      if (search === undefined) throw new SlowPattern();
      return search.result;
    },
    // ajv tells patterns apart by this.
    toString: () => pattern,
  };
}

/** In place of ajv's, which compares every pair. ajv reads a keyword's errors from its function. */
function uniqueItemsKeyword(): SchemaValidateFunction {
  const validate: SchemaValidateFunction = (isOn: boolean, items: readonly unknown[]): boolean => {
    const seen = new Map<string, number>();
    for (const [index, item] of isOn ? items.entries() : []) {
      const print = fingerprint(fromPlain(item));
      const earlier = seen.get(print);
      if (earlier !== undefined) {
        const message = `must NOT have duplicate items (items ## ${earlier} and ${index} are identical)`;
        validate.errors = [{ keyword: "uniqueItems", message, params: {} }];
        return false;
      }
      seen.set(print, index);
    }
    return true;
  };
  return validate;
}

function draftOf(schema: Value): "Ajv" | "Ajv2019" | "Ajv2020" {
  const named = String(childAt(schema, "$schema"));
  if (/draft-0[467]/.test(named)) return "Ajv";
  return named.includes("2019-09") ? "Ajv2019" : "Ajv2020";
}

function newCompiler(draft: ReturnType<typeof draftOf>): Ajv {
  const options: Options = {
    // A misspelt keyword is refused: ignoring it would leave a check that cannot fail.
    strictSchema: true,
    strictTypes: false,
    strictTuples: false,
    allowMatchingProperties: true,
    allErrors: true,
    verbose: true,
    logger: false,
    ownProperties: true,
    addUsedSchema: false,
    code: { regExp: Object.assign(timedPattern, { code: "timedPattern" }) },
  };
  // Loaded on first use: it takes about 100 ms, and most trees have no schema.
  const ajv = library("ajv");
  const compiler = new ajv[draft](options);
  ajv.addFormats(compiler);
  // ajv follows an `$anchor`, but has not declared it, so its strict mode takes it for a misspelling.
  if (draft !== "Ajv") compiler.addKeyword("$anchor");
  compiler.removeKeyword("uniqueItems");
  compiler.addKeyword({ keyword: "uniqueItems", type: "array", schemaType: "boolean", validate: uniqueItemsKeyword() });
  return compiler;
}

/** Any spelling of a known draft's address, with either scheme, and with or without its `#`. */
const KNOWN_DRAFT = /^https?:\/\/json-schema\.org\/(?:(?:draft-0[467]|draft\/2019-09|draft\/2020-12)\/)?schema#?$/;

/** Throws an `Error` that says what is wrong with the schema. */
export function compileSchema(schema: Value, caches: Caches): ValidateFunction {
  const draft = draftOf(schema);
  const compilers = caches.shared<string, { readonly ajv: Ajv; readonly schemas: number }>("schema compilers");
  const { ajv, schemas } = compilers.get(draft) ?? { ajv: newCompiler(draft), schemas: 0 };
  compilers.set(draft, { ajv, schemas: schemas + 1 }, COMPILER_BYTES + 20_000 * schemas);
  // The compiler is of that draft already, and knows only one spelling of it.
  const isSpelled = isMap(schema) && KNOWN_DRAFT.test(String(schema.get("$schema")));
  const bare = isSpelled ? new Map([...schema].filter(([key]) => key !== "$schema")) : schema;
  return ajv.compile(forAjv(bare) as AnySchema);
}
