import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TreeError } from "../../../src/base/diagnostics/tree-error.js";
import { pythonRegex } from "../../../src/base/values/regex.js";
import { Library } from "../../../src/jinja/library/library.js";
import { DICT_METHODS, LIST_METHODS } from "../../../src/jinja/python/container-methods.js";
import { TEXT_METHODS } from "../../../src/jinja/python/text-methods.js";
import { SALT_EXTENSION } from "../../../src/template/salt/extension.js";
import samples from "../../cases/jinja.json" with { type: "json" };
import { join, many, textOf, word } from "./generators.js";
import { asTemplate, FUZZ, linesOf, render } from "./support.js";

const TIMEOUT = 120_000 + 10 * FUZZ.numRuns;

/** The law: any input gives text, or a `TreeError` that has a place. */
function survives(templates: fc.Arbitrary<string>) {
  const property = fc.property(templates, (template) => {
    try {
      const rendering = render(template, samples.context, { show: "{{ x }}" });
      expect(rendering.position(rendering.text.length >> 1).line).toBeGreaterThan(0);
    } catch (error) {
      if (!(error instanceof TreeError)) throw error;
      expect(error.diagnostics[0].positions[0].column).toBeGreaterThan(0);
    }
  });
  fc.assert(property, FUZZ);
}

const piece = fc.oneof(
  word(`{{ }} {% %} {# #} - + ( ) [ ] { } , : . | ~ * ** % = == ' " \\ ␣ 1 1.5 0x 'a' x loop grains is in not if else for endfor endif
    set endset macro endmacro call endcall raw endraw block endblock include import from as with extends filter do break`),
  fc.string({ unit: "binary", maxLength: 2 }),
);

test("any run of tokens", { timeout: TIMEOUT }, () =>
  survives(join`${word("{{ {% x")} ${many(piece, " ", 12)} ${word("}} %}")}`),
);

test("any damage to a good template", { timeout: TIMEOUT }, () => {
  const tables = ["expressions", "statements", "salt"].map((name) =>
    readFileSync(new URL(`../../real/jinja2/tables/${name}.txt`, import.meta.url), "utf8"),
  );
  const good = fc.constantFrom(...tables.flatMap(linesOf).map((line) => asTemplate(line.replace(/^! /, ""))));
  survives(
    fc
      .tuple(good, fc.nat(), fc.nat(6), fc.oneof(piece, fc.constant("")))
      .map(([text, at, cut, added]) => text.slice(0, at % text.length) + added + text.slice((at % text.length) + cut)),
  );
});

test("any built-in, given any arguments", { timeout: TIMEOUT }, () => {
  const value =
    word(`0 1 (-1) 3 (10**20) (0-10**400) 1.5 (1e308*10) (1e308*10*0) none true '' 'a' 'a␣b' '%s' '%c' '{}' '\\ud800' '😀' '(' 'upper' 'odd'
    [] [1,'a'] [[1,2]] ['a','b'] {} {'a':1} {(1,):none} () (1,2) nope range(3) ([1]|select) ('a'|safe) grains.keys() opts namespace() range salt loop`);
  const args = many(fc.oneof(value, value, value, join`${word("attribute default reverse")}=${value}`), ", ", 3);
  const { filters, tests, functions } = new Library(SALT_EXTENSION);
  const methods = [TEXT_METHODS, LIST_METHODS, DICT_METHODS]
    .flatMap(Object.keys)
    .map((signature) => signature.split("(")[0]);
  const use = fc.oneof(
    join`${value} | ${fc.constantFrom(...filters.keys())}(${args})`,
    join`${value} | ${fc.constantFrom(...filters.keys())}(${args}) | list`,
    join`${value} is ${fc.constantFrom(...tests.keys())}(${args})`,
    join`${word("'a␣b' '{}{}' [2,1] {'a':1} ('a'|safe)")}.${fc.constantFrom(...methods)}(${args})`,
    join`${fc.constantFrom(...functions.keys(), "salt.pillar.get", "salt.grains.get", "salt.grains.filter_by")}(${args})`,
    join`${value} ${word("+ - * / // % ** ~ < == in")} ${value}`,
    join`${value}[${many(value, ":", 3, 1)}]`,
  );
  survives(join`{% for _ in [1] %}{{ ${use} }}{% endfor %}`);
});

test("any pattern gives a RegExp or a SyntaxError", { timeout: TIMEOUT }, () => {
  const pattern = textOf(
    "( ) [ ] { } ? * + | ^ $ \\ . - , : = ! < > # P a w b x U 0 1 9 ␣ 😀 (?P<n> (?x) \\U00110000",
    10,
  );
  const property = fc.property(pattern, (text) => {
    try {
      pythonRegex(text).test("ab 1");
    } catch (error) {
      expect(error).toBeInstanceOf(SyntaxError);
    }
  });
  fc.assert(property, FUZZ);
});
