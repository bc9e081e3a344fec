/**
 * What the lines of a state or a file template read from the pillar when they are really rendered. That shows the reads
 * which a file's own text cannot, as in `{{ nginx.workers }}` where a `map.jinja` or a state's `context` made `nginx`.
 */

import { joinPath } from "../../base/values/path.js";
import { pythonStr } from "../../base/values/python.js";
import { Opaque } from "../../base/values/value.js";
import type { Span } from "../../jinja/syntax/lexer.js";
import { highstateOf } from "../../workspace/highstate.js";
import type { Request } from "../../workspace/request.js";
import type { Hider } from "../hiding/hider.js";

export interface RenderedRead extends Span {
  /** With `*` for a key that differs from one minion or one turn of a loop to the next. */
  readonly path: readonly string[];
}

/** The reads of some nodes in one file. */
export function renderedReads(request: Request, hider: Hider, file: string, ids: Iterable<string>): RenderedRead[] {
  const byPlace = new Map<string, RenderedRead>();
  for (const id of ids) {
    const attempt = request.attempt(id);
    if (attempt.node === undefined) continue;
    const pillar = hider.node(attempt).marked(request.minionPillar(attempt));
    const { reads } = highstateOf(request, attempt, { tracksReads: true, pillar });
    hider.learn(attempt);
    for (const { path: keys, position } of reads) {
      const { start = 0, end = start } = position;
      if (position.file !== file || keys.length === 0) continue;
      const place = `${start} ${end} ${keys.length}`;
      const known = byPlace.get(place)?.path;
      const path = keys.map((key, index) => {
        const name = pythonStr(key);
        const isShown = !(key instanceof Opaque) && hider.name(joinPath([key]), position) === joinPath([key]);
        return isShown && (known?.[index] ?? name) === name ? name : "*";
      });
      byPlace.set(place, { path, start, end });
    }
  }
  return [...byPlace.values()];
}
