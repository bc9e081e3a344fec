import type { NodeInputs } from "../../hierarchy/resolution.js";
import { keyIn } from "../../values/keys.js";
import type { Lookup } from "../../values/lookup.js";
import type { Key, Value, ValueList, ValueMap } from "../../values/value.js";
import type { Channel } from "./channel.js";
import { parseMessage, unpack, unpackMap, WireError, type WireWriter } from "./wire.js";

/** One request's view of Salt. Most requests read little or nothing of it, so each key is fetched when first read. */
export function hostInputs(channel: Channel, writer: WireWriter): NodeInputs {
  function ask(question: string): unknown {
    channel.send(question);
    const line = channel.receive();
    if (line === undefined) throw new WireError("the host has gone");
    const { value, error } = parseMessage(line);
    if (typeof error === "string") throw new WireError(error);
    return value;
  }

  function lookup(name: string): Lookup {
    const fetched = new Map<Key, Value | undefined>();
    let whole: ValueMap | undefined;
    return {
      get(key: Key): Value | undefined {
        if (whole !== undefined) return whole.get(keyIn(whole, key));
        if (!fetched.has(key)) {
          const packed = ask(`{"read":"${name}","key":${writer.write(key)}}`);
          fetched.set(key, packed === undefined ? undefined : unpack(packed));
        }
        return fetched.get(key);
      },
      all(): ValueMap {
        whole ??= unpackMap(ask(`{"read":"${name}"}`));
        return whole;
      },
    };
  }

  function salt(name: string, args: ValueList, kwargs: ValueMap): Value {
    return unpack(ask(`{"call":${writer.write(name)},"args":${writer.write(args)},"kwargs":${writer.write(kwargs)}}`));
  }

  return { grains: lookup("grains"), pillar: lookup("pillar"), opts: lookup("opts"), salt };
}
