import { expect, test } from "vitest";
import { Builtins } from "../../../src/jinja/python/builtins.js";
import { SALT_EXTENSION } from "../../../src/template/salt/extension.js";
import { builtInFunctionNames } from "../../../src/template/salt/functions.js";
import { outcome } from "../jinja/support.js";

const ODD = ["none", "''", "'a'", "'::1'", "-1", "1e400", "10 ** 30", "[]", "[[none]]", "{'a': {1: []} }", "nope"];
const PAIRS = ODD.flatMap((first) => ODD.map((second) => [first, second]));

function crashes(templates) {
  return templates.flatMap((template) => {
    try {
      outcome({ template });
      return [];
    } catch (error) {
      return [`${template}: ${error}`];
    }
  });
}

test("a filter that is given the wrong thing reports a fault, and never crashes", () => {
  const names = [...new Builtins(SALT_EXTENSION.filters).keys()];
  const templates = names.flatMap((name) => [
    ...ODD.map((value) => `{{ (${value}) | ${name} | list }}`),
    ...PAIRS.map(([value, argument]) => `{{ (${value}) | ${name}(${argument}) | list }}`),
  ]);
  expect(crashes(templates)).toEqual([]);
}, 120_000);

test("so does a built-in function", () => {
  const calls = [[], ...ODD.map((value) => [value]), ...PAIRS];
  const templates = builtInFunctionNames().flatMap((name) => calls.map((args) => `{{ salt['${name}'](${args}) }}`));
  expect(crashes(templates)).toEqual([]);
}, 120_000);
