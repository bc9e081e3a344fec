import type { Source } from "../../diagnostics/source.js";
import type { Extension, Format } from "../../jinja/library/library.js";
import { currentMeter, fail } from "../../jinja/python/fuel.js";
import type { PyValue } from "../../jinja/python/objects.js";
import { asText, str } from "../../jinja/python/text.js";
import { copyData } from "../../jinja/runtime/copy-on-write.js";
import { parseWith } from "../../jinja/runtime/files.js";
import { Module } from "../../jinja/runtime/module.js";
import { parseData } from "../../yaml/data.js";
import { parseJson } from "../../yaml/json-data.js";
import { COLLECTION_FILTERS } from "./filters/collection.js";
import { REGEX_FILTERS, REGEX_TESTS } from "./filters/regex.js";
import { TEXT_FILTERS } from "./filters/text.js";
import { YAML_FILTERS } from "./filters/yaml.js";

/** A fault in computed text is laid to the filter that reads it. */
function load(format: Format, value: PyValue): PyValue {
  const { source, at } = currentMeter().place();
  const text: Source =
    value instanceof Module
      ? value.output
      : { file: source.file, text: asText(value), position: () => source.position(at) };
  return copyData(parseWith(format, text) as PyValue) as PyValue;
}

/** The filters, tests, functions and tags that Salt adds to Jinja, as far as they only compute. */
export const SALT_EXTENSION: Extension = {
  filters: [
    COLLECTION_FILTERS,
    REGEX_FILTERS,
    TEXT_FILTERS,
    YAML_FILTERS,
    {
      "load_json()": (value) => load(parseJson, value),
      "load_text()": (value) => (value instanceof Module ? value.text() : value),
      "load_yaml()": (value) => load(parseData, value),
    },
  ],
  tests: REGEX_TESTS,
  functions: { "raise(msg)": (_, message) => fail('the template called "raise"', str(message)) },
  formats: { yaml: parseData, json: parseJson, text: ({ text }) => text },
};
