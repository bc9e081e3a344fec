/** Which files `file.recurse` copies, and where to. */

import { posix } from "node:path";
import { fault } from "../../base/diagnostics/tree-error.js";
import { isTruthy } from "../../base/values/python.js";
import { isList, revealed } from "../../base/values/value.js";
import { globTest, regexTest } from "../../template/salt/matchers/patterns.js";
import { TargetError } from "../../template/salt/matchers/target.js";
import { type LowChunk, realText } from "../chunks.js";
import type { FileServer, SaltUrl } from "../file-server.js";

/** Undefined where the state gives no pattern. One that starts with `E@` is a regular expression. */
function patternTest(chunk: LowChunk, argument: string): ((path: string) => boolean) | undefined {
  const written = chunk.value(argument) ?? null;
  if (!isTruthy(written)) return undefined;
  const patterns = (isList(written) ? written : [written]).map(realText);
  return (path) => {
    try {
      return patterns.some((each) =>
        (each.startsWith("E@") ? regexTest(`[^\\0]*?(?:${each.slice(2)})`) : globTest(each))(path),
      );
    } catch (error) {
      throw error instanceof TargetError ? fault("unsupported", error.message, chunk.positions(argument)) : error;
    }
  };
}

/** Each file by its path below the state's folder. Of `folders`, only the first counts, unless the state says `merge`. */
export function recursedFiles(chunk: LowChunk, folders: readonly SaltUrl[], server: FileServer): Map<string, SaltUrl> {
  const [includes, excludes] = [patternTest(chunk, "include_pat"), patternTest(chunk, "exclude_pat")];
  const depth = revealed(chunk.value("maxdepth"));
  const files = new Map<string, SaltUrl>();
  for (const folder of isTruthy(chunk.value("merge") ?? false) ? folders : folders.slice(0, 1)) {
    for (const path of server.list(folder).files) {
      const relative = posix.relative(`/${folder.path}`, `/${path}`);
      const isTooDeep = typeof depth === "number" && relative.split("/").length - 1 > depth;
      if (isTooDeep || files.has(relative) || includes?.(relative) === false || excludes?.(relative)) continue;
      files.set(relative, { path, environment: folder.environment });
    }
  }
  return files;
}
