/** This file goes once its callers use input-files.ts. */
import type { ValueMap } from "../base/values/value.js";
import { parseByNode, parseIds, parseMap, readSource } from "./input-files.js";

export { readSource };
export const readMap = (file: string): ValueMap => parseMap(readSource(file));
export const readIds = (file: string): string[] => parseIds(readSource(file));
export const readMapsById = (file: string, what: "grains" | "pillar"): Map<string, ValueMap> =>
  parseByNode(readSource(file), what);
