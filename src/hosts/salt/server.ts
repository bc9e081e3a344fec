import { TreeError } from "../../base/diagnostics/tree-error.js";
import type { Channel } from "./channel.js";
import { askerOn } from "./host-inputs.js";
import { hiddenText, Remarks } from "./remarks.js";
import { parseRequest } from "./request.js";
import { Session } from "./session.js";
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
    const remarks = new Remarks();
    try {
      const json = this.session.answer(parseRequest(line), remarks);
      return `{"result":${json},${JSON.stringify(remarks).slice(1)}`;
    } catch (error) {
      return JSON.stringify({ ...this.failure(error, remarks), ...remarks });
    }
  }

  private failure(error: unknown, remarks: Remarks): { error: string; trace?: string } {
    if (error instanceof TreeError) return { error: remarks.add(error.diagnostics) };
    if (error instanceof WireError) return { error: `the engine cannot read Salt: ${error.message}` };
    // A bug may have left a cache half written, and its text may hold values.
    this.session.close();
    this.session = new Session(askerOn(this.channel));
    const trace = hiddenText((error instanceof Error && error.stack) || String(error));
    return { error: "an internal error in the engine; see Salt's log", trace };
  }
}
