export type Data = string | number | boolean | Data[] | DataMap;
export interface DataMap {
  [key: string]: Data;
}

/** A class or a node, in no syntax yet. */
export interface Entity {
  readonly name: string;
  /** From the root, as `classes/service/nova/init.yml`. */
  readonly path: string;
  readonly classes: readonly string[];
  readonly states: readonly string[];
  readonly environment?: string;
  readonly pillars: DataMap;
}

export interface Fleet {
  readonly classes: readonly Entity[];
  readonly nodes: readonly Entity[];
}

export function isDataMap(data: Data | undefined): data is DataMap {
  return typeof data === "object" && !Array.isArray(data);
}

/** Sets the value at `a:b:c`, making the maps above it. */
export function put(map: DataMap, path: string, value: Data): void {
  const [key = "", ...rest] = path.split(":");
  if (rest.length === 0) map[key] = value;
  else {
    map[key] ??= {};
    put(map[key] as DataMap, rest.join(":"), value);
  }
}

export function param(name: string): string {
  return `\${_param:${name}}`;
}
