import { expect, test } from "vitest";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { endOf, placesOf, positionOf } from "../../../src/yaml/places.js";
import { readYaml } from "../../../src/yaml/read.js";

const read = (source) => readYaml(source, { flavour: "salt", tags: [] });

// The explicit key is there to make the fast path decline.
const BOTH_READERS = ["", "? z\n"];

test.each(["two words", "'it''s'", '"a\\"b"', "[1, {a: 2}]", "one\n  two", "|\n  one\n\n  two"])(
  "the value %j ends where it is written to",
  (written) => {
    for (const ending of BOTH_READERS) {
      const source = new SourceFile("file", `key: ${written}\n\n# after\n${ending}`);
      const [, start] = placesOf(read(source)).offsets;
      expect(source.text.slice(start, endOf(source, start))).toBe(written);
    }
  },
);

test("a position covers the whole key, or the whole value", () => {
  const map = read(new SourceFile("file", "a: 1\n'long key': some value # why\n"));
  expect(positionOf(map, "long key")).toMatchObject({ line: 2, column: 1, endColumn: 11 });
  expect(positionOf(map, "long key", "value")).toMatchObject({ line: 2, column: 13, endColumn: 23 });
  expect(positionOf(map, "absent")).toBeUndefined();
});
