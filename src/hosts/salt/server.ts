import { type Diagnostic, isError } from "../../diagnostics/diagnostic.js";
import { summarize } from "../../diagnostics/render.js";
import { TreeError } from "../../diagnostics/tree-error.js";
import { type Engine, openEngine } from "../../engine/engine.js";
import { fingerprint } from "../../values/equality.js";
import type { Value } from "../../values/value.js";
import type { Channel } from "./channel.js";
import { hostInputs } from "./host-inputs.js";
import { checkSendable } from "./sendable.js";
import { parseRequest, WireError, type WireRequest, WireWriter } from "./wire.js";

interface Answer {
  readonly result: Value;
  readonly warnings: readonly Diagnostic[];
}

/** Answers the host's requests, and keeps one engine for each stanza that it has seen. */
export class Server {
  private readonly engines = new Map<string, Engine>();
  private readonly writer = new WireWriter();

  constructor(private readonly channel: Channel) {}

  /** False once the host has gone. */
  serveOne(): boolean {
    const line = this.channel.receive();
    if (line !== undefined) this.channel.send(this.reply(line));
    return line !== undefined;
  }

  private reply(line: string): string {
    try {
      const { result, warnings } = this.answer(parseRequest(line));
      const json = this.writer.write(result);
      checkSendable(result, json);
      return `{"result":${json},"warnings":${JSON.stringify(warnings.map(summarize))}}`;
    } catch (error) {
      return JSON.stringify(this.failure(error));
    }
  }

  private answer({ want, id, root, reclass }: WireRequest): Answer {
    const key = reclass === undefined ? root : `${root}\0${fingerprint(reclass)}`;
    const engine = this.engines.get(key) ?? openEngine(root, reclass && { dialect: "reclass", reclass });
    this.engines.set(key, engine);
    const request = engine.request();
    if (want === "nodes") return { result: request.nodeIds(), warnings: [] };
    const inputs = hostInputs(this.channel, this.writer);
    // reclass fails a minion that it does not know, where SaltClass gives it empty metadata.
    const node = reclass === undefined ? request.resolveForHost(id, inputs) : request.resolve(id, inputs);
    return { result: want === "pillar" ? node.extPillar() : node.top(), warnings: node.warnings };
  }

  private failure(error: unknown): { error: string; warnings: string[]; trace?: string } {
    if (error instanceof TreeError) {
      return { error: error.message, warnings: error.diagnostics.filter((found) => !isError(found)).map(summarize) };
    }
    if (error instanceof WireError) return { error: `the engine cannot read Salt: ${error.message}`, warnings: [] };
    // A bug may have left a cache half written, and its text may hold values.
    this.engines.clear();
    const trace = (error instanceof Error && error.stack) || String(error);
    return { error: "an internal error in the engine; see Salt's log", warnings: [], trace };
  }
}
