import type { Definitions } from "../../../jinja/python/builtins.js";
import { replaceEach } from "../../../jinja/python/fuel.js";
import { type Dict, Markup, type PyValue, unmarked } from "../../../jinja/python/objects.js";
import { asDict } from "../../../jinja/python/sequences.js";
import { str } from "../../../jinja/python/text.js";
import { doubleQuoted, dumpYaml, ESCAPED_IN_ASCII, plainText } from "./yaml-dump.js";

function singleQuoted(text: string): string {
  // A lone line break folds into a space, so a run of them takes one more.
  const body = replaceEach(text, /'|[\n\x85\u2028\u2029]+/g, ([special]) =>
    special === "'" ? "''" : special.replace(/^\n/, "\n\n"),
  );
  return `'${body}'`;
}

/** The filters that write whole documents, folding lines after the column `width`. */
export function dumpFilters(width: number): Definitions<PyValue> {
  const dump = (value: PyValue, flowStyle: PyValue): Markup =>
    new Markup(dumpYaml(value, { flowStyle, width, allowsUnicode: true, keepsOrder: true }).trim());
  return {
    "dict_to_sls_yaml_params(flow_style?)": (value, flow = false) =>
      dump(
        Array.from(asDict(value), (pair): Dict => new Map([pair])),
        flow,
      ),
    "yaml(flow_style?)": (value, flow = true) => dump(value, flow),
  };
}

export const YAML_FILTERS: Definitions<PyValue> = {
  // In a class, no result of Salt's is to be matched, and a folded line would only break the file's indentation.
  ...dumpFilters(Number.POSITIVE_INFINITY),
  "yaml_dquote()": (value) => doubleQuoted(str(value), ESCAPED_IN_ASCII),
  "yaml_encode()": (marked) => {
    const value = unmarked(marked);
    return typeof value === "string" ? doubleQuoted(value, ESCAPED_IN_ASCII) : plainText(value);
  },
  "yaml_squote()": (value) => singleQuoted(str(value)),
};
