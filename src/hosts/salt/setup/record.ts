import { fault } from "../../../diagnostics/tree-error.js";
import { AnswerRecorder } from "../../../template/salt/answer-recorder.js";
import { isList, isMap, type Key, type Value, type ValueMap } from "../../../values/value.js";
import { isRecord, type Message, unpack, unpackMap } from "../wire.js";
import type { SaltSite } from "./config.js";
import { runTool } from "./salt-python.js";

export interface RecordTask {
  readonly glob: string | undefined;
  readonly environment: string | undefined;
  readonly onProgress: (done: number, total: number) => void;
}

/** All that the minions' templates asked of Salt. */
export class Recording {
  readonly grains: Map<string, ValueMap> = new Map();
  /** The keys of Salt's own pillar that each minion's templates read. */
  readonly pillars: Map<string, Map<Key, Value>> = new Map();
  readonly calls: AnswerRecorder = new AnswerRecorder();
  readonly errors: Map<string, readonly string[]> = new Map();
  /** What no file can give the command line, each with the nodes that it holds for. */
  readonly caveats: Map<string, Set<string>> = new Map();

  addMinion(id: string, grains: ValueMap, errors: readonly string[]): void {
    this.grains.set(id, grains);
    if (errors.length > 0) this.errors.set(id, errors);
    if (grains.size === 1) this.addCaveat("the master has no grains cached", id);
  }

  addAnswer(id: string, question: ValueMap, answer: Message): void {
    if (answer.value === undefined) return;
    const value = unpack(answer.value);
    const [name, args, kwargs] = ["call", "args", "kwargs"].map((field) => question.get(field));
    if (typeof name === "string" && isList(args) && isMap(kwargs)) {
      if (answer.arguments !== undefined) this.addCaveat(`${name} changed an argument, which an answer cannot do`, id);
      this.calls.add(id, name, args, kwargs, value);
    } else if (question.get("read") === "pillar") {
      const read = question.has("key") ? new Map([[question.get("key") as Key, value]]) : value;
      if (isMap(read) && read.size > 0) this.pillars.set(id, new Map([...(this.pillars.get(id) ?? []), ...read]));
    } else if (question.get("read") === "opts" && question.get("key") !== "__role") {
      // The built-in config.get reads __role only to tell a live Salt from none.
      const what = question.has("key") ? `the master's option ${question.get("key")}` : "the master's options";
      this.addCaveat(`a template read ${what}, and options are not recorded`, id || "an exporter");
    }
  }

  private addCaveat(text: string, id: string): void {
    this.caveats.set(text, (this.caveats.get(text) ?? new Set<string>()).add(id));
  }
}

/** Has Salt compile the pillar of each minion that it knows. Throws a `TreeError` if Salt cannot be run. */
export async function record(site: SaltSite, { glob, environment, onProgress }: RecordTask): Promise<Recording> {
  const recording = new Recording();
  let total = 0;
  for await (const message of runTool(site.python, "record", JSON.stringify({ ...site, glob, environment }))) {
    if (typeof message.total === "number") total = message.total;
    else if (isRecord(message.answer)) {
      recording.addAnswer(String(message.node), unpackMap(message.question), message.answer);
    } else {
      recording.addMinion(String(message.minion), unpackMap(message.grains), message.errors as string[]);
      onProgress(recording.grains.size, total);
    }
  }
  if (total === 0) {
    throw fault("node-not-found", `Salt knows no minion${glob === undefined ? "" : ` that matches "${glob}"`}`, []);
  }
  return recording;
}
