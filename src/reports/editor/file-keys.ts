/** The lines of one file that set keys, as `find` gives them, packed so that any key's can be looked up at once. */

import { pythonStr } from "../../base/values/python.js";
import { type Key, Opaque, type Value } from "../../base/values/value.js";
import type { WrittenMap } from "../../model/hierarchy.js";
import { settersIn } from "../find/written-uses.js";
import { KeyPattern } from "../key-pattern.js";
import { eachKey, type Packed, PackedSearch, pack, unpack } from "./packed.js";

/** In the packed tree, a key's own name follows `KEY`. It cannot then clash with the two entries that give its line. */
const KEY = ".";
const LINE = "line";
const COVERING_LINE = "covers";

export interface KeyLine {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endColumn: number;
}

type KeyTree = Map<Key, Value>;

/**
 * `nesting` are the outer keys of `pillars`, which have no line, and `textOf` gives a file's text. A key that its line
 * does not spell may be made of a secret, and is kept as `*`.
 */
export function packKeys(pillars: WrittenMap, nesting: readonly string[], textOf: (file: string) => string): Packed {
  const root: KeyTree = new Map();
  const spelt = new Set<Key>(nesting);
  for (let depth = nesting.length + 1, hasMore = true; hasMore; depth++) {
    const setters = settersIn(pillars, new KeyPattern(Array(depth).fill("*").join(":")));
    hasMore = setters.some(({ path }) => path.length === depth);
    for (const { path, position } of setters) {
      const { file, line, column, endColumn = column, start = 0, end = start } = position;
      const own = path.at(-1) ?? null;
      if (typeof own !== "string" || textOf(file).slice(start, end).includes(own)) spelt.add(own);
      let tree = root;
      for (const key of path) {
        const name = KEY + (spelt.has(key) && !(key instanceof Opaque) ? pythonStr(key) : "*");
        if (!tree.has(name)) tree.set(name, new Map());
        tree = tree.get(name) as KeyTree;
      }
      tree.set(path.length === depth ? LINE : COVERING_LINE, `${line} ${column} ${endColumn} ${file}`);
    }
  }
  return pack(root);
}

function lineOf(packed: Packed): KeyLine {
  const [line, column, endColumn, ...file] = String(unpack(packed)).split(" ");
  return { file: file.join(" "), line: Number(line), column: Number(column), endColumn: Number(endColumn) };
}

/** Looks for one key path in many files. */
export class KeyLineSearch {
  private readonly searches: readonly PackedSearch[];
  private readonly own: PackedSearch;

  constructor(path: readonly string[]) {
    const names = path.map((key) => KEY + key);
    this.own = new PackedSearch(names);
    this.searches = names.map(
      (_, index) => new PackedSearch([...names.slice(0, index + 1), index === names.length - 1 ? LINE : COVERING_LINE]),
    );
  }

  /** The lines that set the key, and those that set one above it in a way that decides what is below. */
  linesIn(keys: Packed): KeyLine[] {
    return this.searches.flatMap((search) => search.matchesIn(keys)).map(({ value }) => lineOf(value));
  }

  childrenIn(keys: Packed): string[] {
    const names: string[] = [];
    for (const { value } of this.own.matchesIn(keys)) {
      eachKey(value, (name) => name.startsWith(KEY) && name !== `${KEY}*` && names.push(name.slice(KEY.length)));
    }
    return names;
  }
}
