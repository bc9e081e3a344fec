import { equal } from "../../../base/values/equality.js";
import { scalarsIn } from "../../../base/values/opacity.js";
import type { Value, ValueList, ValueMap } from "../../../base/values/value.js";
import { namesSecret } from "../../../reports/hiding/guess.js";
import { Hider } from "../../../reports/hiding/hider.js";
import type { AnswerRecorder, Hide } from "../../../template/salt/answer-recorder.js";
import { RENDER_CALL } from "../../../template/salt/caller.js";
import { SECRET_MODULES } from "../../../template/salt/functions.js";
import { RECORDED_FILES } from "../../../workspace/recording.js";
import { formatData } from "../../../yaml/format.js";
import type { Recorder } from "./record.js";

/** As in `config.get('db:password')`, where only the argument says what the result is. */
function returnsSecret(name: string, args: ValueList, kwargs: ValueMap): boolean {
  // A rendered file is judged by its own keys, and not by its path.
  if (name === RENDER_CALL) return false;
  return [name, ...scalarsIn([args, kwargs])]
    .map(String)
    .some((text) => SECRET_MODULES.test(text) || namesSecret(text));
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

/** The text of each file by its name, and whether any value was left out. */
export function recordedFiles(
  recorder: Recorder,
  hidesSecrets: boolean,
  withStates: boolean,
): { files: ReadonlyMap<string, string>; hidden: boolean } {
  const { grains, pillars, laterPillars, calls, stateCalls } = recorder;
  const hider = new Hider().node();
  // First every secret is learnt, since one may turn up again under a harmless name.
  for (const maps of [grains, pillars, laterPillars, recorder.secretHolders]) {
    for (const map of maps.values()) hider.learn(map);
  }
  const learn: Hide = (returns, name, args, kwargs) => {
    hider.learn(kwargs);
    hider.learn(returns, returnsSecret(name, args, kwargs));
    return returns;
  };
  for (const recorded of [calls, stateCalls]) recorded.answers(learn);

  let hidden = false;
  const hide = (value: Value, isSecret: boolean = false): Value => {
    const shown = hidesSecrets ? hider.value(value, [], isSecret) : value;
    hidden ||= !equal(shown, value);
    return shown;
  };
  // An id is no key name: a minion may be called `secrets01`.
  const byMinion = (maps: ReadonlyMap<string, ValueMap>): string =>
    formatData(new Map(Array.from(maps, ([id, map]) => [id, hide(map)])), "json");
  const answersIn = (recorded: AnswerRecorder): string => {
    const answers = recorded.answers((returns, ...call) => hide(returns, returnsSecret(...call)));
    return formatData(hideArguments(answers, hide), "yaml");
  };
  const files = new Map<string, string>([
    [RECORDED_FILES.answers, answersIn(calls)],
    [RECORDED_FILES.grains, byMinion(grains)],
    [RECORDED_FILES.pillars, byMinion(pillars)],
    [RECORDED_FILES.laterPillars, byMinion(laterPillars)],
    [RECORDED_FILES.ids, Array.from(grains.keys(), (id) => `${id}\n`).join("")],
    [RECORDED_FILES.master, formatData(recorder.options, "yaml")],
  ]);
  // A run that asked no minion leaves an earlier run's answers as they are.
  if (withStates) files.set(RECORDED_FILES.stateAnswers, answersIn(stateCalls));
  return { files, hidden };
}
