/**
 * Learns which Salt functions a fleet's states call, and has the minions run them.
 *
 * What a template calls next can depend on the last answer, and a minion must never run a call that its own highstate
 * would not make. So each round compiles the states with the answers so far, and asks each minion only for the first call
 * that has none. Minions that are at the same call are asked together.
 */
import { PassThrough } from "node:stream";
import { SourceFile } from "../../../base/diagnostics/source.js";
import { fingerprint } from "../../../base/values/equality.js";
import { lookupOf } from "../../../base/values/lookup.js";
import { opacityOf } from "../../../base/values/opacity.js";
import { EMPTY_MAP, type Value, type ValueList, type ValueMap } from "../../../base/values/value.js";
import type { NodeInputs } from "../../../model/resolution.js";
import { Answers } from "../../../template/salt/answers.js";
import { RENDER_CALL, type SaltCaller, SaltRefusal } from "../../../template/salt/caller.js";
import type { Progress } from "../../../workspace/fleet.js";
import { highstateOf, stateTreeOf } from "../../../workspace/highstate.js";
import type { Attempt, Request } from "../../../workspace/request.js";
import type { Workspace } from "../../../workspace/workspace.js";
import { toYaml } from "../../../yaml/write.js";
import { isRecord, toWire, unpack } from "../wire.js";
import type { Recorder } from "./record.js";
import { runTool } from "./salt-python.js";
import type { SaltSite } from "./site.js";

/** A template that passes the time or a random number to a function would make new calls without end. */
const MOST_CALLS = 1000;

interface MinionCall {
  readonly name: string;
  readonly args: ValueList;
  readonly kwargs: ValueMap;
}

function keyOf({ name, args, kwargs }: MinionCall): string {
  return fingerprint([name, args, kwargs]);
}

/** The calls of one minion's states. */
class CallsOfMinion {
  /** By `keyOf`. A call that failed on the minion has undefined. */
  readonly answers = new Map<string, Value | undefined>();
  /** The first call of the last compile that had no answer. */
  wanted: MinionCall | undefined;

  readonly caller: SaltCaller = (name, args, kwargs) => {
    const call = { name, args, kwargs };
    const answer = this.answers.get(keyOf(call));
    if (answer !== undefined) return answer;
    if (this.answers.has(keyOf(call))) throw new SaltRefusal("failed on the minion");
    if (name !== RENDER_CALL && opacityOf([args, kwargs]) === "clear") this.wanted ??= call;
    return undefined;
  };
}

/** The request that `check` would make with this recording, before any of it is hidden. */
function requestOn(workspace: Workspace, recorder: Recorder, calls: ReadonlyMap<string, CallsOfMinion>): Request {
  const answers = new Answers(new SourceFile("answers.yml", toYaml(recorder.calls.answers())));
  const inputsOf = (id: string): NodeInputs => ({
    grains: lookupOf(recorder.grains.get(id) ?? EMPTY_MAP),
    pillar: lookupOf(recorder.pillars.get(id) ?? EMPTY_MAP),
    laterPillar: recorder.laterPillars.get(id),
    salt: answers.callerFor(id),
    stateSalt: calls.get(id)?.caller,
  });
  return workspace.request({ forReport: true, ids: [...calls.keys()], inputsOf });
}

/** Adds the calls to `recorder.stateCalls`. Throws a `TreeError` if there are no states, or Salt cannot be run. */
export async function recordStates(
  site: SaltSite,
  workspace: Workspace,
  recorder: Recorder,
  onProgress: Progress,
): Promise<void> {
  const calls = new Map(Array.from(recorder.grains.keys(), (id) => [id, new CallsOfMinion()]));
  const request = requestOn(workspace, recorder, calls);
  stateTreeOf(request).requireFolders();
  const waiting = new Map<string, Attempt>();
  for (const id of calls.keys()) {
    const attempt = request.attempt(id);
    if (attempt.node === undefined) recorder.addError(id, "its states were not recorded, since its node fails here");
    else waiting.set(id, attempt);
    // A state may pass a secret of the pillar to a function.
    if (attempt.node !== undefined) recorder.secretHolders.push(attempt.node.pillars);
  }

  const input = new PassThrough();
  input.write(`${JSON.stringify(site)}\n`);
  const replies = runTool(site.python, "ask_minions", input);
  const ask = async (call: MinionCall, minions: readonly string[]): Promise<void> => {
    input.write(`${toWire(new Map(Object.entries({ ...call, minions })))}\n`);
    const { answers } = (await replies.next()).value ?? {};
    for (const id of minions) {
      const reply = isRecord(answers) ? answers[id] : undefined;
      if (!isRecord(reply)) {
        recorder.addError(id, `it did not answer ${call.name}, so its states are recorded only in part`);
        waiting.delete(id);
        continue;
      }
      const value = reply.value === undefined ? undefined : unpack(reply.value);
      calls.get(id)?.answers.set(keyOf(call), value);
      if (value === undefined) recorder.addCaveat(`a state's call of ${call.name} failed`, id);
      else recorder.stateCalls.add(id, call.name, call.args, call.kwargs, value);
    }
  };

  try {
    await replies.next();
    for (let round = 0; waiting.size > 0 && round < MOST_CALLS; round++) {
      const byCall = new Map<string, { call: MinionCall; minions: string[] }>();
      for (const [id, attempt] of waiting) {
        const call = nextCall(request, attempt, calls.get(id));
        if (call === undefined) waiting.delete(id);
        else byCall.set(keyOf(call), { call, minions: [...(byCall.get(keyOf(call))?.minions ?? []), id] });
      }
      onProgress(calls.size - waiting.size, calls.size);
      for (const { call, minions } of byCall.values()) await ask(call, minions);
    }
    for (const id of waiting.keys()) recorder.addError(id, `its states make more than ${MOST_CALLS} different calls`);
  } finally {
    input.end();
    await replies.return(undefined);
  }
}

function nextCall(request: Request, attempt: Attempt, calls: CallsOfMinion | undefined): MinionCall | undefined {
  if (calls !== undefined) calls.wanted = undefined;
  highstateOf(request, attempt);
  return calls?.wanted;
}
