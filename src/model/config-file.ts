import type { ErrorObject, ValidateFunction } from "ajv";
import { type Diagnostic, diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import { type SourceFile, startOf } from "../base/diagnostics/source.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { fault, TreeError } from "../base/diagnostics/tree-error.js";
import { childAt, pointerSegments, segmentIndex, segmentKey } from "../base/values/path.js";
import { toPlain } from "../base/values/plain.js";
import { EMPTY_MAP, isList, isMap, type Key, type Value, type ValueMap } from "../base/values/value.js";
import { parseData } from "../yaml/data.js";
import { positionOf } from "../yaml/places.js";

export function readConfigFile(source: SourceFile | undefined): ValueMap {
  if (source === undefined) return EMPTY_MAP;
  const config = parseData(source) ?? EMPTY_MAP;
  if (isMap(config)) return config;
  throw fault("invalid-config", "the settings must be a map", [startOf(source.file)]);
}

/** Where the deepest key of a path that exists was written; nowhere for data that came from no file. */
export function positionsIn(data: Value, path: readonly string[]): Position[] {
  let position: Position | undefined;
  let holder: Value | undefined = data;
  for (const segment of path) {
    if (isMap(holder)) position = positionOf(holder, segmentKey(holder, segment)) ?? position;
    else if (isList(holder)) position = positionOf(holder, segmentIndex(segment) ?? -1) ?? position;
    holder = childAt(holder, segment);
  }
  return position === undefined ? [] : [position];
}

function describe(error: ErrorObject, config: ValueMap): Diagnostic {
  const path = pointerSegments(error.instancePath);
  const { properties = {}, title } = (error.parentSchema ?? {}) as { properties?: object; title?: string };
  if (error.keyword === "additionalProperties") {
    const key = String(error.params.additionalProperty);
    const known = Object.keys(properties);
    const help = didYouMean(key, known) ?? `the choices are ${known.join(", ")}`;
    const message = `"${[...path, key].join(":")}" is not a supported setting`;
    return diagnostic("error", "invalid-config", message, positionsIn(config, [...path, key]), help);
  }
  const choices = (error.params.allowedValues as unknown[] | undefined)?.filter((choice) => choice !== false);
  const demand = title !== undefined ? `must be ${title}` : choices ? `must be ${choices.join(" or ")}` : error.message;
  return diagnostic("error", "invalid-config", `the setting "${path.join(":")}" ${demand}`, positionsIn(config, path));
}

/** The settings as plain data that `validate` accepts. A key with no value counts as absent, and so do `others`. */
export function checkConfig<T>(config: ValueMap, validate: ValidateFunction, others: readonly Key[] = []): Partial<T> {
  const plain = toPlain(new Map([...config].filter(([key, value]) => value !== null && !others.includes(key))));
  if (validate(plain)) return plain as Partial<T>;
  throw new TreeError((validate.errors ?? []).map((error) => describe(error, config)));
}
