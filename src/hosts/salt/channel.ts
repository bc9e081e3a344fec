import { readSync, writeFileSync } from "node:fs";

const NEWLINE = 10;

/** Lines to and from the host. Both calls block. */
export interface Channel {
  /** Undefined once the host has gone. */
  receive(): string | undefined;
  send(line: string): void;
}

export function pipeChannel(input: number, output: number): Channel {
  const buffer = Buffer.allocUnsafe(1 << 16);
  return {
    receive(): string | undefined {
      // The host sends ASCII and then waits for an answer, so a line ends where a read ends.
      let line = "";
      for (let size = readSync(input, buffer); size > 0; size = readSync(input, buffer)) {
        line += buffer.toString("latin1", 0, size);
        if (buffer[size - 1] === NEWLINE) return line;
      }
      return undefined;
    },
    send: (line) => writeFileSync(output, `${line}\n`),
  };
}
