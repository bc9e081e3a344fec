import fc from "fast-check";
import { stringify } from "yaml";
import { toPlain } from "../../../src/base/values/plain.js";
import { anyValue } from "../../support/values.js";

/** The YAML that real trees are written in. The fast path must take every one. */
export const USUAL = {
  "nested maps and lists":
    "---\na: 1\nb:\n  c: x y # why\n\n  # more\n  d:\n  - 'e'\n  - f: \"g\"\n    h: [i, {j: 1.0}]\n  - - k\nl:\nm: {}\n",
  "block scalars":
    "# top\na:\n    - |\n      one\n\n      \ttwo\n    - >- # folded\n      three\n      four\nb: |+\n x\n\nc: |2\n    y\n  z",
  "values on the next line": "'b':\n  [ 1, [] ]\n\"c\" :\n  text\nd:\n-\n  e: 1\n-\n  f\n",
  "keys that are not text": "80: a\n1.5: b\nyes: c\n~: d\n0644: e\n-x: f\na b: g\n${a:b}: h\n",
  "text over several lines":
    "a: one\n  two\n\n  - three\nb: 'it''s\n  long'\nc:\n- \"x\\ty \\\n  \\ z\n\n  \\u00e9\\\"\"\n",
  "brackets over several lines": "a: [\n  1, # one\n  {b: 'c', \"d\":2},\n# two\n  http://x:80/y,\n]\ne: {f:\n  g}\n",
  "anchors and merge keys": "a: &a\n  x: 1\nb: &b [1]\nc:\n  <<: *a\n  x: *b\nd:\n- *a\n- &e f\n- {<<: [*a], y: *e}\n",
  tags: "a: !replace\n  b: 1\nc: !remove\nd: !replace [1]\ne: &e !replace\n- !remove f\n",
  "references and addresses": "a: ${b:c}\nd: http://${e}:80/#f\ng: -1\nh: a - b, [c]\ni: é 😀\nj: ::1\nk: ?{gpg:a/b}\n",
  JSON: '{\n  "a": [1, true, null],\n  "b": {"c": "d"}\n}\n',
  "a list alone": "- a\n- b: 1\n  c: 2\n",
  "a scalar alone": "one two",
  "only comments": "# nothing\n\n",
};

const PIECES = [
  ..." \n\n-:,[]{}#&*!|>'\"%@?\\\ta1\u00a0\u2028\x85",
  ...["", "", "  ", ": ", "- ", " #", "\n ", "\n  ", "\n    ", "\n- ", "\n#c\n", "\n  # c\n", "\na: ", "\n  a: "],
  ...["---", "...", "<<: ", "&a ", "*a", "!replace ", "|\n", "''"],
];

/** `texts`, with up to three slips of the keyboard. */
function withSlips(texts) {
  const slip = fc.tuple(fc.noBias(fc.nat()), fc.nat(2), fc.constantFrom(...PIECES));
  return fc.tuple(texts, fc.array(slip, { maxLength: 3 })).map(([start, slips]) =>
    slips.reduce((text, [place, cut, piece]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + piece + text.slice(at + cut);
    }, start),
  );
}

const OPENINGS = ["", "", "a: ", "b: ", "c:", "'d': ", "1: ", "- ", "- ", "-", "- e: ", "- - ", "<<: "];
const ENDINGS = [
  ...["", "", "", "x", "x y", "1", "# c", " # c", "x # c", "'x", "y'", '"x\\', 'y"', "'x'", "|", ">-", "|1", "\tx"],
  ...["[", "]", "{", "}", "x,", "[x]", "{f: 1}", "&a", "&a x", "*a", "!replace", "!replace x"],
];
const line = fc.tuple(
  fc.constantFrom("", "", " ", "  ", "  ", "    "),
  fc.constantFrom(...OPENINGS),
  fc.constantFrom(...ENDINGS),
);

const dumpOptions = fc.record({
  indent: fc.integer({ min: 1, max: 4 }),
  indentSeq: fc.boolean(),
  lineWidth: fc.constantFrom(0, 8),
  minContentWidth: fc.constant(0),
  doubleQuotedMinMultiLineLength: fc.constant(2),
  collectionStyle: fc.constantFrom("any", "any", "flow"),
  defaultStringType: fc.constantFrom("PLAIN", "PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE", "BLOCK_LITERAL", "BLOCK_FOLDED"),
  defaultKeyType: fc.constant("PLAIN"),
});

export const TEXTS = {
  "usual files with slips": withSlips(fc.constantFrom(...Object.values(USUAL))),
  "lines in any order": fc
    .array(line, { minLength: 1, maxLength: 5 })
    .map((lines) => lines.map((parts) => parts.join("")).join("\n")),
  "dumped values with slips": withSlips(
    fc.tuple(anyValue, dumpOptions).map(([value, options]) => stringify({ key: toPlain(value) }, options)),
  ),
};
