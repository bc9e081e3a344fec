import { fault } from "../../base/diagnostics/tree-error.js";
import { decodeFile } from "../../sources/text.js";
import type { Request } from "../../workspace/request.js";

const ACROSS_ENVIRONMENTS = /(?<!\\)\$\[[^\]]*\+AllEnvs/i;

/**
 * For reclass storage where each node's environment chooses the branch of its classes. A workspace holds one branch,
 * so it would read the nodes of other environments with the wrong classes. Throws a `TreeError`.
 */
export function refuseQueriesAcrossBranches(request: Request, id: string): void {
  for (const { file } of request.walk(id).hierarchy?.visits ?? []) {
    const { files } = request.tree.cache;
    if (files.stamp(file)?.kind !== "file") continue;
    const source = decodeFile(file, files.read(file));
    const offset = source.text.search(ACROSS_ENVIRONMENTS);
    if (offset < 0) continue;
    const message = "a query with +AllEnvs is not supported where the branch of classes_uri is __env__";
    throw fault("invalid-query", message, [source.position(offset)]);
  }
}
