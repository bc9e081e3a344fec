import { isError } from "../../base/diagnostics/diagnostic.js";
import { summarize } from "../../base/diagnostics/render.js";
import { TreeError } from "../../base/diagnostics/tree-error.js";
import type { Channel } from "./channel.js";
import { askerOn } from "./host-inputs.js";
import { parseRequest } from "./request.js";
import { type Remarks, Session } from "./session.js";
import { WireError } from "./wire.js";

/** Answers the host's requests, one at a time. */
export class Server {
  private session: Session;

  constructor(private readonly channel: Channel) {
    this.session = new Session(askerOn(channel));
  }

  /** False once the host has gone. */
  serveOne(): boolean {
    const line = this.channel.receive();
    if (line !== undefined) this.channel.send(this.reply(line));
    return line !== undefined;
  }

  private reply(line: string): string {
    const remarks: Remarks = { warnings: [] };
    try {
      const json = this.session.answer(parseRequest(line), remarks);
      return `{"result":${json},${JSON.stringify(remarks).slice(1)}`;
    } catch (error) {
      return JSON.stringify({ ...this.failure(error, remarks.warnings), ...remarks });
    }
  }

  private failure(error: unknown, warnings: string[]): { error: string; trace?: string } {
    if (error instanceof TreeError) {
      warnings.push(...error.diagnostics.filter((diagnostic) => !isError(diagnostic)).map(summarize));
      return { error: error.message };
    }
    if (error instanceof WireError) return { error: `the engine cannot read Salt: ${error.message}` };
    // A bug may have left a cache half written, and its text may hold values.
    this.session.close();
    this.session = new Session(askerOn(this.channel));
    const trace = (error instanceof Error && error.stack) || String(error);
    return { error: "an internal error in the engine; see Salt's log", trace };
  }
}
