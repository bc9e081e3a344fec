import fc from "fast-check";
import { expect, test } from "vitest";
import { joinPath, splitPath } from "../../../src/base/values/path.js";
import { fromPlain } from "../../../src/base/values/plain.js";
import { Float } from "../../../src/base/values/value.js";
import { findKey, keyNotFound } from "../../../src/reports/key-lookup.js";
import { KeyPattern } from "../../../src/reports/key-pattern.js";
import { seeded } from "../../support/seeded.js";

test("every path that is printed can be pasted back", () => {
  const text = fc.string({ unit: fc.constantFrom("a", ":", "\\", " "), maxLength: 4 });
  const key = fc.oneof(text, fc.integer(), fc.constantFrom(true, false, null, new Float(1.5), new Float(1e21)));
  const law = (keys) => {
    const data = keys.reduceRight((value, each) => new Map([[each, value]]), "here");
    expect(splitPath(joinPath(keys))).toHaveLength(keys.length);
    expect(findKey(data, joinPath(keys))?.value).toBe("here");
    expect(new KeyPattern(joinPath(keys)).matchesIn(data)).toMatchObject([{ value: "here" }]);
  };
  fc.assert(fc.property(fc.array(key, { minLength: 1, maxLength: 4 }), law), seeded(500));
});

test("a colon needs its backslash only where both readings exist", () => {
  const data = fromPlain({ a: { b: 1 }, "a:b": 2, "a:c": { d: 3 }, "fe80::1": 4 });
  expect(["a:b", "a\\:b", "a:c:d", "fe80::1"].map((path) => findKey(data, path)?.value)).toEqual([1, 2, 3, 4]);
});

test.each([
  ["app:prot", "app:prot", 'did you mean "app:port"?'],
  ["ap:port", "ap", 'did you mean "app:port"?'],
  ["app.port", "app.port", 'did you mean "app:port"?'],
  ["pillars:app:port", "pillars", 'did you mean "app:port"?'],
  ["port", "port", 'did you mean "app:port"?'],
  ["app:port:x", "app:port:x", '"app:port" is an integer, and has no keys'],
  ["app:hosts:2", "app:hosts:2", '"app:hosts" is a list of 2, whose entries are numbered from 0'],
  ["x.y", "x.y", 'the parts of a key are joined by ":"'],
])("the key %s is not there", (path, named, help) => {
  const data = fromPlain({ app: { port: 80, hosts: ["a", "b"] } });
  expect(keyNotFound(data, path, "n")).toMatchObject({ message: `n has no key "${named}"`, help });
});
