import type { AssignTarget } from "./ast.js";
import type { Parsing } from "./expression-parser.js";
import type { Frames } from "./frames.js";
import { literal } from "./literals.js";

/** What a tag assigns to: a name, names to unpack into, or with `members`, a namespace's attribute. */
export function parseTarget(parser: Parsing, members: boolean = false): AssignTarget {
  const { stream } = parser;
  const first = singleTarget(parser, members);
  if (!stream.is(",")) return first;
  const targets = [first];
  while (stream.accept(",") && !stream.is(")")) targets.push(singleTarget(parser, members));
  return { kind: "unpack", at: first.at, targets };
}

function singleTarget(parser: Parsing, members: boolean): AssignTarget {
  const { stream, frames } = parser;
  const token = stream.current;
  if (stream.accept("(")) {
    const inner = stream.nested(() => parseTarget(parser));
    stream.expect(")");
    return inner;
  }
  if (literal(stream) !== undefined) throw stream.fault("a constant cannot be assigned to", token, "use a name");
  const { at } = token;
  const name = stream.name();
  if (stream.is("[")) throw stream.fault("an item cannot be assigned to", token, "use {% do x.update({key: value}) %}");
  if (members && stream.accept(".")) {
    return { kind: "member", at, namespace: frames.read(name, at), name: stream.name() };
  }
  return { kind: "variable", at, name };
}

/** Notes that the current scope assigns the target's names. */
export function declare(frames: Frames, target: AssignTarget): AssignTarget {
  if (target.kind === "variable") frames.assign(target.name);
  if (target.kind === "unpack") for (const inner of target.targets) declare(frames, inner);
  return target;
}
