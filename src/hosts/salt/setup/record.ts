import { fault } from "../../../base/diagnostics/tree-error.js";
import { EMPTY_MAP, isList, isMap, type Value, type ValueMap } from "../../../base/values/value.js";
import { AnswerRecorder } from "../../../template/salt/answer-recorder.js";
import type { Progress } from "../../../workspace/fleet.js";
import { isRecord, type Message, unpack, unpackMap } from "../wire.js";
import { runTool } from "./salt-python.js";
import { commandFor, type SaltSite } from "./site.js";

export interface RecordTask {
  readonly glob: string | undefined;
  readonly environment: string | undefined;
  readonly onProgress: Progress;
}

/** The built-ins read the first, and `--env` gives the other two. */
const NO_OPTION_NEEDED: readonly (Value | undefined)[] = ["__role", "saltenv", "pillarenv"];

function optionCaveat(key: Value | undefined): string {
  return `options are not recorded, and a template read ${key === undefined ? "them all" : `opts.${key}`}`;
}

/** Gathers all that Salt knows of the minions, and all that their templates asked of it. */
export class Recorder {
  /** The master's options that shape a pillar. */
  options: ValueMap = EMPTY_MAP;
  /** Where the stanza's tree is, unless it comes from git. */
  folder: string | undefined;
  /** The master's `file_roots`. */
  stateFolders: readonly string[] = [];
  readonly grains: Map<string, ValueMap> = new Map();
  /** Salt's own pillar, as our ext_pillar is given it. */
  readonly pillars: Map<string, ValueMap> = new Map();
  /** What Salt lays over our pillar. */
  readonly laterPillars: Map<string, ValueMap> = new Map();
  /** The calls of the pillar's templates, which run on the master, and those of the states, which run on the minions. */
  readonly calls: AnswerRecorder = new AnswerRecorder();
  readonly stateCalls: AnswerRecorder = new AnswerRecorder();
  /** Data that is not written down, but whose secrets may turn up in what is. */
  readonly secretHolders: ValueMap[] = [];
  readonly errors: Map<string, readonly string[]> = new Map();
  /** What no file can give the command line, each with the nodes that it holds for. */
  readonly caveats: Map<string, Set<string>> = new Map();

  addMinion(id: string, grains: ValueMap, laterPillar: ValueMap, errors: readonly string[]): void {
    this.grains.set(id, grains);
    if (laterPillar.size > 0) this.laterPillars.set(id, laterPillar);
    for (const error of errors) this.addError(id, `its pillar has an error: ${error}`);
    if (grains.size === 1) this.addCaveat("the master has no grains cached", id);
  }

  addAnswer(id: string, question: ValueMap, answer: Message): void {
    if (answer.value === undefined) return;
    const value = unpack(answer.value);
    const [name, args, kwargs] = ["call", "args", "kwargs"].map((field) => question.get(field));
    if (typeof name === "string" && isList(args) && isMap(kwargs)) {
      if (answer.arguments !== undefined) this.addCaveat(`${name} changed an argument, which an answer cannot do`, id);
      this.calls.add(id, name, args, kwargs, value);
      // The built-in config.get reads __role and then the option, only to learn whether to ask Salt.
      if (name === "config.get") this.caveats.get(optionCaveat(String(args[0]).split(":")[0]))?.delete(id);
    } else if (question.get("read") === "pillar") {
      // The first whole one is the pillar before any stanza of ours.
      if (!question.has("key") && isMap(value) && !this.pillars.has(id)) this.pillars.set(id, value);
    } else if (question.get("read") === "opts" && !NO_OPTION_NEEDED.includes(question.get("key")) && id !== "") {
      this.addCaveat(optionCaveat(question.get("key")), id);
    }
  }

  addError(id: string, error: string): void {
    this.errors.set(id, [...(this.errors.get(id) ?? []), error]);
  }

  addCaveat(text: string, id: string): void {
    this.caveats.set(text, (this.caveats.get(text) ?? new Set<string>()).add(id));
  }
}

/** Has Salt compile the pillar of each minion that it knows. Throws a `TreeError` if Salt cannot be run. */
export async function record(site: SaltSite, { glob, environment, onProgress }: RecordTask): Promise<Recorder> {
  const recorder = new Recorder();
  let total = 0;
  for await (const message of runTool(site.python, "record", JSON.stringify({ ...site, glob, environment }))) {
    if (message.unanswered === true) {
      const help = `\`${commandFor(site, "doctor")}\` says why`;
      throw fault("invalid-config", "pillarclass answers no ext_pillar stanza of this Salt", [], help);
    }
    if (typeof message.total === "number") {
      total = message.total;
      recorder.options = unpackMap(message.options);
      recorder.folder = typeof message.folder === "string" ? message.folder : undefined;
      recorder.stateFolders = message.stateFolders as string[];
    } else if (isRecord(message.answer)) {
      recorder.addAnswer(String(message.node), unpackMap(message.question), message.answer);
    } else {
      const { minion, grains, later, errors } = message;
      recorder.addMinion(String(minion), unpackMap(grains), unpackMap(later), errors as string[]);
      onProgress(recorder.grains.size, total);
    }
  }
  if (total === 0) {
    throw fault("node-not-found", `Salt knows no minion${glob === undefined ? "" : ` that matches "${glob}"`}`, []);
  }
  return recorder;
}
