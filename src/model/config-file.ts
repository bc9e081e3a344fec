import type { ErrorObject, ValidateFunction } from "ajv";
import { type Diagnostic, diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import { type SourceFile, startOf } from "../base/diagnostics/source.js";
import { didYouMean, nearest } from "../base/diagnostics/suggest.js";
import { fault, TreeError } from "../base/diagnostics/tree-error.js";
import { childAt, pointerSegments, segmentIndex, segmentKey } from "../base/values/path.js";
import { toPlain } from "../base/values/plain.js";
import { EMPTY_MAP, isList, isMap, type Key, type Value, type ValueMap } from "../base/values/value.js";
import { positionOf } from "../yaml/places.js";
import { type Parsed, readYaml, Tag } from "../yaml/read.js";
import { OPTIONAL_PREFIX } from "./node-patterns.js";

/** Puts `!optional` into the names of `node_patterns`, in place, so that they keep their positions. */
function spellOutTags(parsed: Parsed, source: SourceFile, path: readonly Key[] = []): void {
  if (!(parsed instanceof Map || Array.isArray(parsed))) return;
  for (const [key, value] of parsed.entries()) {
    if (!(value instanceof Tag)) spellOutTags(value, source, [...path, key]);
    else if (Array.isArray(parsed) && path[0] === "node_patterns" && typeof value.value === "string") {
      parsed[key] = OPTIONAL_PREFIX + value.value;
    } else {
      const message = "in the settings, !optional can stand only before a class name of node_patterns";
      throw fault("invalid-tag", message, [positionOf(parsed, key) ?? startOf(source.file)]);
    }
  }
}

export function readConfigFile(source: SourceFile | undefined): ValueMap {
  if (source === undefined) return EMPTY_MAP;
  const config = readYaml(source, { flavour: "salt", tags: [OPTIONAL_PREFIX.trim()] }) ?? EMPTY_MAP;
  spellOutTags(config, source);
  if (config instanceof Map) return config;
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

/** A longer list of choices is no help. */
const FEW_CHOICES = 8;

function describe(error: ErrorObject, config: ValueMap): Diagnostic {
  const path = pointerSegments(error.instancePath);
  const { properties = {}, title } = (error.parentSchema ?? {}) as { properties?: object; title?: string };
  if (error.keyword === "additionalProperties") {
    const key = String(error.params.additionalProperty);
    const known = Object.keys(properties);
    const help =
      known.length > FEW_CHOICES
        ? nearest(key, known)
        : (didYouMean(key, known) ?? `the choices are ${known.join(", ")}`);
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
