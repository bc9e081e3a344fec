import { equal } from "../../values/equality.js";
import { compareText } from "../../values/python.js";
import type { Value } from "../../values/value.js";
import type { Finding } from "../tally.js";
import { type Change, changeKey } from "./compare.js";
import type { Hiding } from "./difference.js";
import { HIDDEN, type Secrets } from "./secrets.js";

function withValues(change: Change, hide: (value: Value) => Value): Change {
  let hidden = false;
  const shown = (value: Value): Value => {
    const result = hide(value);
    hidden ||= !equal(result, value);
    return result;
  };
  const values =
    change.kind === "entries"
      ? { gained: change.gained.map(shown), lost: change.lost.map(shown) }
      : {
          ...("before" in change && { before: shown(change.before) }),
          ...("after" in change && { after: shown(change.after) }),
        };
  return { ...change, ...values, hidden };
}

/** Changes that look alike once hidden are joined, or they would tell which nodes share a password. */
export function hideValues(changes: readonly Change[], hiding: Hiding, secrets: Secrets): readonly Change[] {
  if (hiding === "none") return changes;
  const alike = new Map<string, Change[]>();
  for (const change of changes) {
    const secret = change.path.some((key) => secrets.guards(key));
    const hide = (value: Value): Value => (hiding === "all" ? HIDDEN : secrets.hide(value, secret));
    const shown = change.section === "pillars" ? withValues(change, hide) : change;
    const key = changeKey(shown.section, shown.path, shown);
    if (alike.get(key)?.push(shown) === undefined) alike.set(key, [shown]);
  }
  return Array.from(alike.values(), (group) => ({
    ...(group[0] as Change),
    nodes: group.flatMap(({ nodes }) => nodes).sort(compareText),
  }));
}

/** A file that cannot be parsed cannot say which of its lines are secret, so none is quoted. */
export function hideSource(finding: Finding, hiding: Hiding): Finding {
  if (hiding === "none") return finding;
  const { help, ...rest } = finding;
  const positions = finding.positions.map(({ excerpt: _excerpt, ...position }) => position);
  return { ...rest, positions, ...(finding.code === "class-not-found" && help !== undefined && { help }) };
}
