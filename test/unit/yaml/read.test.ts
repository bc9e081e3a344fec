import { expect, test } from "vitest";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { diagnosticsOf } from "../../../src/base/diagnostics/tree-error.js";
import { toPlain } from "../../../src/base/values/plain.js";
import { bytesOfText } from "../../../src/yaml/binary.js";
import { parseData } from "../../../src/yaml/data.js";
import { toYaml } from "../../../src/yaml/write.js";

const parse = (text) => parseData(new SourceFile("file", text));

function refusal(text) {
  try {
    return parse(text);
  } catch (error) {
    const [{ message, positions }] = diagnosticsOf(error);
    return `${positions[0].line}:${positions[0].column} ${message}`;
  }
}

test.each([
  ["a:\n  b: 'one\ntwo'\n  c: [1,\n2, x\ny]\n", { a: { b: "one two", c: [1, 2, "x y"] } }],
  ["a: [?b]", { a: [{ b: null }] }],
  ["a: &k b\n*k: 1", { a: "b", b: 1 }],
  ["a:\n|-\n  b\nc: 1", { a: "b", c: 1 }],
  ['a: "b\\\n\n  c"', { a: "b\nc" }],
  ["a: 1\x85b: 2 # c\u2028d: 'e \u2029 f'", { a: 1, b: 2, d: "e\u2029f" }],
  ["a: Note:\u00a0this\u00a0", { a: "Note:\u00a0this\u00a0" }],
  ["a: !!binary R3LDvMOfZQ", { a: "Grüße" }],
  ["a: !!set {b, c}", { a: ["b", "c"] }],
  ["a: !!omap {b: 1}", { a: { b: 1 } }],
  ["a: !!pairs [b: [1], b: 2]", JSON.parse('{"a": [["b", [1]], ["b", 2]]}')],
])("%j reads as in Salt", (text, value) => {
  expect(toPlain(parse(text))).toEqual(value);
});

test("bytes that are not UTF-8 are kept, and are written as they were read", () => {
  const data = parse("key: !!binary |\n  AP+A\n  w6k=\n");
  expect([...bytesOfText(data.get("key"))]).toEqual([0, 0xff, 0x80, 0xc3, 0xa9]);
  expect(toYaml(data)).toBe("key: !!binary AP+Aw6k=\n");
});

test.each([
  ["a:\n  b:\n    c: 1\n\n  # why\n\n   d: 2\n", "7:4 a line is not indented like its neighbours"],
  ["a:\n  - b:\n      c: 1\n\n     d: 2\n", "5:6 a line is not indented like its neighbours"],
  ["a: 1\n\n b:\n  c: 2\n", "3:2 a line is not indented like its neighbours"],
  ["a:\n  word\n\n b: 1\n", "4:2 a line is not indented like its neighbours"],
  ["a:\n  port:80\n  b: 1\n", '2:3 a line is neither "key: value" nor "- entry"'],
  ["a: ['x'\nb:\n  c: y]\n", "1:4 a [ ] or { } is not closed"],
  ["a:\n  - b\n  - 'c'\n\n - d\n", "5:2 a line is not indented like its neighbours"],
  ["# Top\n a:\n  b: 1\nc: 2\n", "2:2 a line is not indented like its neighbours"],
  ["a: [b\nc:\n  d: 1\n", "1:4 a [ ] or { } is not closed"],
  ["- a\n# - b: 1\n  c: 2\n", '3:3 an entry of a list has no "-"'],
  ["a: 'one\nb: 2\nc: 3\n", "1:4 quoted text is not closed"],
  ['a: 1\nb: "one\nc: 2\nd: "two"\n', "2:4 quoted text is not closed"],
  ["a:\n  - 'one\n  - 'two'\n", "2:5 quoted text is not closed"],
  ["a: ['one, 'two']\nb: 1\n", "1:12 this is not valid YAML"],
  ["a: 'one\ntwo'\nb: c: d\n", '3:4 a value cannot hold ": " unless it is quoted'],
  ["a: [1, 2\nb: [3]\nc: 4\n", "1:4 a [ ] or { } is not closed"],
  ["a: {b: 1,\n\nc: 2\n", "1:4 a [ ] or { } is not closed"],
  ["a:\n\u00a0\u00a0b: 1\n", "2:1 a no-break space (U+00A0) stands where YAML needs an ordinary one"],
  ["port: 80\u00a0\n", "1:7 a no-break space (U+00A0) stands where YAML needs an ordinary one"],
  ["a: !!binary not-base-64", "1:13 the tag !!binary does not fit this value"],
  ["password: !Xy12 z", "1:17 unknown tag"],
  ["password: !!Xy12", "1:17 unknown tag"],
])("%j is refused at its cause", (text, expected) => {
  expect(refusal(text)).toBe(expected);
});
