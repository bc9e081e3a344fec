import type { Source } from "../../base/diagnostics/source.js";
import { diagnosticsOf, TreeError } from "../../base/diagnostics/tree-error.js";
import type { Value } from "../../base/values/value.js";
import type { Extension, Format } from "../../jinja/library/library.js";
import { prettyPrint } from "../../jinja/library/text-filters.js";
import { fillDict, newDict } from "../../jinja/python/container-methods.js";
import { currentMeter, fail } from "../../jinja/python/fuel.js";
import { Markup, type PyValue } from "../../jinja/python/objects.js";
import { asText, str } from "../../jinja/python/text.js";
import { copyData } from "../../jinja/runtime/copy-on-write.js";
import { parseWith } from "../../jinja/runtime/files.js";
import { Module } from "../../jinja/runtime/module.js";
import { parseData } from "../../yaml/data.js";
import { parseJson } from "../../yaml/json-data.js";
import { readYaml } from "../../yaml/read.js";
import { COLLECTION_FILTERS } from "./filters/collection.js";
import { DATE_FILTERS } from "./filters/dates.js";
import { DICT_FILTERS } from "./filters/dicts.js";
import { ITERTOOLS_FILTERS } from "./filters/itertools.js";
import { JSON_QUERY_FILTERS } from "./filters/json-query.js";
import { NETWORK_FILTERS } from "./filters/network.js";
import { OVERRIDING_FILTERS } from "./filters/overriding.js";
import { REFUSED_FILTERS } from "./filters/refused.js";
import { REGEX_FILTERS, REGEX_TESTS } from "./filters/regex.js";
import { TEXT_FILTERS } from "./filters/text.js";
import { XML_FILTERS } from "./filters/xml.js";
import { dumpFilters, YAML_FILTERS } from "./filters/yaml.js";
import { YAML_WIDTH } from "./filters/yaml-dump.js";
import { asOrdered } from "./ordered-dicts.js";

/** A fault in computed text is laid to the filter that reads it. */
function load(format: Format, value: PyValue): PyValue {
  const { source, at } = currentMeter().spot();
  const text: Source =
    value instanceof Module
      ? value.output
      : { file: source.file, text: asText(value), position: () => source.position(at) };
  return copyData(parseWith(format, text) as PyValue) as PyValue;
}

/** Invalid JSON is a fault of the template that reads it. */
function readJson(source: Source): Value {
  try {
    return parseJson(source);
  } catch (error) {
    const diagnostics = diagnosticsOf(error);
    throw new TreeError(
      diagnostics.map((each) => (each.code === "json-syntax" ? { ...each, code: "template" } : each)),
    );
  }
}

/** The filters, tests, functions and tags that Salt adds to Jinja, as far as they only compute. */
export const SALT_EXTENSION: Extension = {
  filters: [
    COLLECTION_FILTERS,
    DATE_FILTERS,
    DICT_FILTERS,
    ITERTOOLS_FILTERS,
    JSON_QUERY_FILTERS,
    NETWORK_FILTERS,
    REFUSED_FILTERS,
    REGEX_FILTERS,
    TEXT_FILTERS,
    XML_FILTERS,
    YAML_FILTERS,
    {
      "load_json()": (value) => load(readJson, value),
      "load_text()": (value) => (value instanceof Module ? value.text() : value),
      "load_yaml()": (value) => load(parseData, value),
      "python()": (value) => new Markup(prettyPrint(value)),
    },
  ],
  tests: { ...REGEX_TESTS, "list()": (value) => Array.isArray(value) },
  functions: {
    odict: { variadic: (_, args, named) => fillDict(asOrdered(newDict()), args, named) },
    "raise(msg)": (_, message) => fail('the template called "raise"', str(message)),
  },
  formats: { yaml: parseData, json: readJson, text: ({ text }) => text },
};

/** YAML as Salt's own loader takes it. What that refuses is an error, though a class could hold it. */
export function parseLikeSalt(source: Source): Value {
  return readYaml(source, { flavour: "salt", tags: [], predictsSalt: true }) as Value;
}

/** The same, as Salt's `jinja` renderer has them for SLS files. */
export const SLS_EXTENSION: Extension = {
  ...SALT_EXTENSION,
  overridingFilters: [
    OVERRIDING_FILTERS,
    dumpFilters(YAML_WIDTH),
    { "load_yaml()": (value) => load(parseLikeSalt, value) },
  ],
  formats: { ...SALT_EXTENSION.formats, yaml: parseLikeSalt },
};
