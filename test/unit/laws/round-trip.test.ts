import fc from "fast-check";
import { expect, test } from "vitest";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { keyText } from "../../../src/base/values/json.js";
import { parseData } from "../../../src/yaml/data.js";
import { formatData } from "../../../src/yaml/format.js";
import { parseJson } from "../../../src/yaml/json-data.js";
import { ask } from "../../real/peers/ask.js";
import { seeded } from "../../support/seeded.js";
import { anyValue, typed } from "../../support/values.js";

const values = fc.sample(anyValue, seeded(4000));

test("Round trip: YAML reads back exactly, here and in Salt", () => {
  const texts = values.map((value) => formatData(value, "yaml"));
  const bySalt = ask("salt_yaml", texts);
  for (const [index, text] of texts.entries()) {
    expect(bySalt[index], JSON.stringify(text)).toEqual({ value: typed(values[index]) });
    expect(typed(parseData(new SourceFile("output", text))), JSON.stringify(text)).toEqual(typed(values[index]));
  }
});

test("Round trip: JSON reads back with its keys as text", () => {
  const withTextKeys = (value) =>
    value instanceof Map
      ? new Map([...value].map(([key, item]) => [keyText(key), withTextKeys(item)]))
      : Array.isArray(value)
        ? value.map(withTextKeys)
        : value;
  for (const value of values) {
    expect(typed(parseJson(new SourceFile("output", formatData(value, "json"))))).toEqual(typed(withTextKeys(value)));
  }
});
