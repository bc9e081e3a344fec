import { expect, test } from "vitest";
import { keyIn } from "../../../../src/base/values/keys.js";
import { Float } from "../../../../src/base/values/value.js";

function mapOf(...keys) {
  const map = new Map();
  for (const [index, key] of keys.entries()) map.set(keyIn(map, key), index);
  return map;
}

test("1, 1.0 and true are one key, spelled as it was first stored", () => {
  expect([...mapOf(new Float(1), 1, true, new Float(1))]).toEqual([[new Float(1), 3]]);
  expect([...mapOf(true, new Float(1), 1)]).toEqual([[true, 2]]);
});

test("a float key is found in a copy of its map, and after it is deleted and stored again", () => {
  const copy = new Map(mapOf(new Float(1.5), new Float(2.5)));
  expect(copy.get(keyIn(copy, new Float(2.5)))).toBe(1);
  copy.delete(keyIn(copy, new Float(2.5)));
  expect(copy.has(keyIn(copy, new Float(2.5)))).toBe(false);
  copy.set(keyIn(copy, new Float(2.5)), "again");
  expect(copy.get(keyIn(copy, new Float(2.5)))).toBe("again");
});
