import { expect, test } from "vitest";
import { toJson } from "../../../../src/base/values/json.js";
import { Float, Opaque } from "../../../../src/base/values/value.js";

test("scalars and keys are written as Python writes them", () => {
  const map = new Map([
    [80, [new Float(16), 2n ** 64n, new Float(Number.NaN)]],
    [true, 'a "b"\n'],
    [new Opaque("secret", "k"), 1],
    [null, new Opaque("secret", "hunter2")],
  ]);
  expect(toJson(map)).toBe(
    '{"80":[16.0,18446744073709551616,NaN],"true":"a \\"b\\"\\n","(hidden)":1,"null":"(hidden)"}',
  );
});

test("a shared value is indented for each depth that it stands at", () => {
  const shared = [1, []];
  expect(toJson([shared, [shared], shared], "  ")).toBe(JSON.stringify([shared, [shared], shared], null, 2));
});
