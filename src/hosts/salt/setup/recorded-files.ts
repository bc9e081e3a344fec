import { equal } from "../../../base/values/equality.js";
import { isList, isMap, type Value, type ValueList, type ValueMap } from "../../../base/values/value.js";
import { namesSecret } from "../../../reports/hiding/guess.js";
import { Hider } from "../../../reports/hiding/hider.js";
import { formatData } from "../../../yaml/format.js";
import type { Recording } from "./record.js";

export interface RecordedFile {
  readonly name: string;
  /** The option that reads it. */
  readonly flag: string;
  readonly text: string;
}

/** What these modules return is a secret, whatever it is called. */
const SECRET_STORES = /^(?:vault|sdb|nacl|gpg|shadow)\./;

function stringsIn(value: Value): string[] {
  if (isList(value) || isMap(value)) return [...value.values()].flatMap(stringsIn);
  return typeof value === "string" ? [value] : [];
}

/** As in `config.get('db:password')`, where only the argument says what the result is. */
function returnsSecret(name: string, args: ValueList, kwargs: ValueMap): boolean {
  return [name, ...stringsIn([args, kwargs])].some((text) => SECRET_STORES.test(text) || namesSecret(text));
}

/** A call whose arguments are hidden fits no entry, and is reported as unanswered. */
function hideArguments(answers: ValueMap, hide: (value: Value) => Value): ValueMap {
  const hideEntry = (entry: Value): Value => {
    const fields = new Map(entry as ValueMap);
    for (const field of ["args", "kwargs"]) fields.set(field, hide(fields.get(field) ?? null));
    return fields;
  };
  return new Map(Array.from(answers, ([name, entries]) => [name, (entries as ValueList).map(hideEntry)]));
}

/** `hidden` says whether any value was left out. */
export function recordedFiles(recording: Recording, hidesSecrets: boolean): { files: RecordedFile[]; hidden: boolean } {
  const hider = new Hider().node();
  // First every secret is learnt, since one may turn up again under a harmless name.
  for (const map of [...recording.grains.values(), ...recording.pillars.values()]) hider.learn(map);
  recording.calls.answers((returns, name, args, kwargs) => {
    hider.learn(kwargs);
    hider.learn(returns, returnsSecret(name, args, kwargs));
    return returns;
  });

  let hidden = false;
  const hide = (value: Value, isSecret: boolean = false): Value => {
    const shown = hidesSecrets ? hider.value(value, [], isSecret) : value;
    hidden ||= !equal(shown, value);
    return shown;
  };
  // An id is no key name: a minion may be called `secrets01`.
  const byMinion = (maps: ReadonlyMap<string, ValueMap>): string =>
    formatData(new Map(Array.from(maps, ([id, map]) => [id, hide(map)])), "json");
  const answers = recording.calls.answers((returns, ...call) => hide(returns, returnsSecret(...call)));
  const files = [
    { name: "answers.yml", flag: "--answers", text: formatData(hideArguments(answers, hide), "yaml") },
    { name: "grains.json", flag: "--grains-by-node", text: byMinion(recording.grains) },
    { name: "pillar.json", flag: "--pillar-by-node", text: byMinion(recording.pillars) },
    { name: "ids.txt", flag: "--ids", text: Array.from(recording.grains.keys(), (id) => `${id}\n`).join("") },
  ];
  return { files, hidden };
}
