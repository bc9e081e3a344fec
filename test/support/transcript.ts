import { expect } from "vitest";

/** `shown` is output as the manual shows it, where a line of `...` skips any lines. */
export function expectOutput(actual, shown) {
  const literal = (line) => line.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const lines = shown.trimEnd().split("\n");
  const pattern = new RegExp(
    `^${lines.map((line) => (line === "..." ? "(?:.*\n)*" : `${literal(line)}\n`)).join("")}$`,
  );
  expect(`${actual.trimEnd()}\n`).toMatch(pattern);
}
