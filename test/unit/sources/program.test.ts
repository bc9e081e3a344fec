import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { runProgram } from "../../../src/sources/program.js";
import { tempFolder } from "../../support/trees.js";

const OPTIONS = { env: process.env, maxBytes: 1000, unattended: true };

test("an unattended program leads a process group of its own, away from the terminal", () => {
  const leadsGroup = ["-e", "process.kill(-process.pid, 0)"];
  expect(runProgram(process.execPath, leadsGroup, OPTIONS)).toMatchObject({ status: 0 });
  expect(runProgram(process.execPath, leadsGroup, { ...OPTIONS, unattended: false })).toMatchObject({ status: 1 });
});

test("a timeout also ends what the program has started", async () => {
  const [go, survived] = ["go", "survived"].map((name) => join(tempFolder(), name));
  const script = `(until [ -e ${go} ]; do sleep 0.02; done; : > ${survived}) & wait`;
  expect(runProgram("sh", ["-c", script], { ...OPTIONS, timeoutMs: 200 })).toMatchObject({ outcome: "timed-out" });
  writeFileSync(go, "");
  await setTimeout(200);
  expect(existsSync(survived)).toBe(false);
});

test("a program that is not there is an outcome too", () => {
  expect(runProgram(join(tempFolder(), "none"), [], OPTIONS).outcome).toBe("not-started");
});
