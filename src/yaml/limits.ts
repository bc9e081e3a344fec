import type { Source } from "../base/diagnostics/source.js";
import { fault, type TreeError } from "../base/diagnostics/tree-error.js";
import { LIMITS } from "../base/values/limits.js";

/** The maps and lists of one file. Each costs several hundred bytes, and three characters can ask for one. */
export const MOST_COLLECTIONS = 500_000;

/** The tokens that `yaml` may build a syntax tree of. With this many, the worst file takes two thirds of a 1 GB heap. */
export const MOST_TOKENS = 1_200_000;

function exceeded(message: string, source: Source, offset: number, help?: string): TreeError {
  return fault("limit-exceeded", message, [source.position(offset)], help);
}

export function tooDeep(source: Source, offset: number): TreeError {
  return exceeded(`maps and lists are nested more than ${LIMITS.nesting} deep`, source, offset);
}

export function tooManyValues(source: Source, offset: number): TreeError {
  const message = `the file holds more than ${LIMITS.resultValues} values, with its aliases written out`;
  return exceeded(message, source, offset);
}

export function tooManyCollections(source: Source, offset: number): TreeError {
  return exceeded(`the file holds more than ${MOST_COLLECTIONS} maps and lists`, source, offset);
}

export function tooManyTokens(source: Source, offset: number): TreeError {
  const message = `the file has a syntax error or uncommon YAML, and more than ${MOST_TOKENS} tokens to search for it`;
  return exceeded(message, source, offset, "split it into smaller files");
}
