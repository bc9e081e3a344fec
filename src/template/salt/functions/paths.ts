/** Python's `os.path`, which differs from Node's in what it keeps of slashes and dots. */

import { posix } from "node:path";
import type { Definitions } from "../../../jinja/python/builtins.js";
import { fail, scanned } from "../../../jinja/python/fuel.js";
import type { PyValue } from "../../../jinja/python/objects.js";
import { asText } from "../../../jinja/python/text.js";
import type { CallScope } from "./scope.js";

export function dirname(path: string): string {
  const head = path.slice(0, path.lastIndexOf("/") + 1);
  let end = head.length;
  while (head[end - 1] === "/") end--;
  return end === 0 ? head : head.slice(0, end);
}

export function normpath(path: string): string {
  const normal = posix.normalize(path);
  const bare = normal.length > 1 && normal.endsWith("/") ? normal.slice(0, -1) : normal;
  // POSIX leaves the meaning of exactly two leading slashes open, so Python keeps them.
  return /^\/\/(?!\/)/.test(path) ? `/${bare}` : bare;
}

export function join(first: string, second: string): string {
  if (second.startsWith("/")) return second;
  return first === "" || first.endsWith("/") ? first + second : `${first}/${second}`;
}

function textOf(path: PyValue): string {
  return scanned(asText(path));
}

export const PATHS: Definitions<CallScope> = {
  "file.basename(path)": (_, path) => textOf(path).slice(asText(path).lastIndexOf("/") + 1),
  "file.dirname(path)": (_, path) => dirname(textOf(path)),
  "file.join": {
    variadic: (_, parts, named) =>
      parts.length === 0 || named.size > 0
        ? fail('"file.join" takes paths, by position')
        : parts.map(textOf).reduce(join),
  },
  "file.normpath(path)": (_, path) => normpath(textOf(path)),
};
