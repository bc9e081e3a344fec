import { keyIn } from "../../base/values/keys.js";
import type { Lookup } from "../../base/values/lookup.js";
import { isList, isMap, type Key, type Value, type ValueMap } from "../../base/values/value.js";
import type { NodeInputs } from "../../model/resolution.js";
import { type SaltCaller, SaltRefusal } from "../../template/salt/caller.js";
import type { AnyTree } from "../../workspace/dialects.js";
import type { Channel } from "./channel.js";
import type { HostRequest } from "./request.js";
import { type Message, parseMessage, toWire, unpack, unpackMap, WireError } from "./wire.js";

/** Asks one question, given as the fields of its message, and gives the line that answers it. */
export type Ask = (fields: string) => string;

export function askerOn(channel: Channel): Ask {
  return (fields) => {
    channel.send(`{${fields}}`);
    const line = channel.receive();
    if (line === undefined) throw new WireError("the host has gone");
    return line;
  };
}

function answerIn(line: string): Message {
  const answer = parseMessage(line);
  if (typeof answer.error === "string") throw new WireError(answer.error);
  if (typeof answer.refused === "string") throw new SaltRefusal(answer.refused);
  return answer;
}

/** Most requests read little or nothing of a section, so each key is fetched when first read. */
export function hostSection(name: "grains" | "pillar" | "opts", ask: Ask, known: HostRequest["known"] = []): Lookup {
  const fetched = new Map<Key, Value | undefined>();
  let whole: ValueMap | undefined;
  return {
    get(key: Key): Value | undefined {
      if (whole !== undefined) return whole.get(keyIn(whole, key));
      if (!fetched.has(key)) {
        const sent = known.find(([section, knownKey]) => section === name && knownKey === key);
        const value = sent ? sent[2] : answerIn(ask(`"read":"${name}","key":${toWire(key)}`)).value;
        fetched.set(key, value === undefined ? undefined : unpack(value));
      }
      return fetched.get(key);
    },
    all(): ValueMap {
      whole ??= unpackMap(answerIn(ask(`"read":"${name}"`)).value);
      return whole;
    },
  };
}

/** What the host must know of the tree to answer `mine.get`, and to render one of its files. */
function fieldsAbout({ kind, cache: { files } }: AnyTree): string {
  const folder = files.revision === undefined ? files.root : null;
  return `"plain":${kind === "plain"},"folder":${JSON.stringify(folder)}`;
}

export function hostFunctions(ask: Ask, tree: AnyTree): SaltCaller {
  return (name, args, kwargs, changed) => {
    const call = `"call":${toWire(name)},"args":${toWire(args)},"kwargs":${toWire(kwargs)}`;
    const answer = answerIn(ask(`${call},${fieldsAbout(tree)}`));
    if (answer.arguments !== undefined) {
      const both = unpack(answer.arguments);
      const [newArgs, newKwargs] = isList(both) ? both : [];
      if (changed === undefined || !isList(newArgs) || !isMap(newKwargs)) {
        throw new SaltRefusal("changed an argument, and the template cannot see that");
      }
      changed(newArgs, newKwargs);
    }
    return unpack(answer.value);
  };
}

/** One request's view of the minion that made it. */
export function hostInputs(ask: Ask, { known }: HostRequest, tree: AnyTree): NodeInputs {
  return {
    grains: hostSection("grains", ask, known),
    pillar: hostSection("pillar", ask, known),
    opts: hostSection("opts", ask, known),
    salt: hostFunctions(ask, tree),
  };
}
