import type { Command } from "commander";

export function addSaltCommands(program: Command): void {
  program.command("salt").description("plug into Salt, and check the result");
}
