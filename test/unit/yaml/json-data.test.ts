import fc from "fast-check";
import { expect, test } from "vitest";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { diagnosticsOf } from "../../../src/base/diagnostics/tree-error.js";
import { toJson } from "../../../src/base/values/json.js";
import { parseJson } from "../../../src/yaml/json-data.js";
import { seeded } from "../../support/seeded.js";

function read(text) {
  try {
    return { json: toJson(parseJson(new SourceFile("file", text))) };
  } catch (error) {
    const [{ code, positions, help }] = diagnosticsOf(error);
    return { code, column: positions[0].column, help };
  }
}

test("numbers and the order of keys are Python's", () => {
  const text = '{"b":16.0,"2":9007199254740993,"1":[NaN,-Infinity],"__proto__":"\\n"}';
  expect(read(text).json).toBe(text);
  expect(read("1e3").json).toBe("1000.0");
});

test.each([
  ["{80: 1}", 2, undefined],
  ["{NaN: 1}", 2, undefined],
  ["[-NaN]", 2, undefined],
  ["[01]", 3, undefined],
  ['"\\x"', 1, undefined],
  ["[1,]", 4, "delete the comma after the last entry"],
  ["{'a': 1}", 2, "JSON takes only double quotes"],
  ["1 // one", 3, "JSON has no comments"],
  ["[1", 3, "it ends before all its brackets are closed"],
])("%s is refused at column %i", (text, column, help) => {
  expect(read(text)).toEqual({ code: "json-syntax", column, help });
});

test("it takes the texts that JSON.parse takes, and reads the same", () => {
  const piece = fc.constantFrom(...'[]{}",: \n\\01.e', "-1", '"a"', '"a":', "\\u00e9", "true", "null", "[1]");
  const builtIn = (text) => {
    try {
      return JSON.parse(text);
    } catch {
      return undefined;
    }
  };
  const property = fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
    expect(builtIn(read(pieces.join("")).json)).toEqual(builtIn(pieces.join("")));
  });
  fc.assert(property, seeded(5000));
});
