import { keyText } from "../../../base/values/json.js";
import { scalarsIn } from "../../../base/values/opacity.js";
import { pythonStr } from "../../../base/values/python.js";
import { isList, isMap, type Key, type Value, type ValueMap } from "../../../base/values/value.js";
import type { ResolvedNode } from "../../../workspace/node.js";
import type { SaltOutcome, SaltSide } from "./compare.js";

const METADATA_KEYS = ["__saltclass__", "__reclass__"];

/** What Salt 3008 prints in the place of a value. */
const MASK = "**********";

/** JSON has only strings for keys. */
function withTextKeys(value: Value): Value {
  if (isList(value)) return value.map(withTextKeys);
  return isMap(value) ? new Map(Array.from(value, ([key, item]) => [keyText(key), withTextKeys(item)])) : value;
}

/** Which commit a pillar came from is no part of what it says. */
function comparable(pillar: ValueMap): Map<Key, Value> {
  const copy = new Map(withTextKeys(pillar) as ValueMap);
  for (const key of METADATA_KEYS) {
    const metadata = copy.get(key);
    if (isMap(metadata)) copy.set(key, new Map([...metadata].filter(([name]) => name !== "revision")));
  }
  return copy;
}

function outcomeOf(entry: Value | undefined): SaltOutcome {
  if (entry === undefined) return { error: "the dump has no such minion" };
  if (!isMap(entry)) return { error: pythonStr(entry) };
  const errors = entry.get("_errors");
  if (errors !== undefined) return { error: scalarsIn(errors).map(pythonStr).join("; ") };
  const strings = scalarsIn(entry).filter((scalar) => typeof scalar === "string" && scalar !== "");
  if (strings.length > 0 && strings.every((text) => text === MASK)) {
    return { error: "its values are masked: make the dump with `pillar.items unmask=True`" };
  }
  return { pillar: comparable(entry) };
}

/** The output of `salt '*' pillar.items --static --out=json`. */
export class Dump implements SaltSide {
  readonly saltVersion: undefined = undefined;
  private readonly pillars: ReadonlyMap<string, Value>;

  constructor(dump: ValueMap) {
    this.pillars = new Map(Array.from(dump, ([id, pillar]) => [keyText(id), pillar]));
  }

  async next(id: string): Promise<SaltOutcome> {
    return outcomeOf(this.pillars.get(id));
  }

  /** A pillar from another source has none of our metadata, and that is no difference to act on. */
  ours(node: ResolvedNode, theirs: ValueMap): ValueMap {
    const pillar = comparable(node.extPillar());
    for (const key of METADATA_KEYS) if (!theirs.has(key)) pillar.delete(key);
    return pillar;
  }
}
