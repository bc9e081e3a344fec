import { library } from "../../../base/libraries/library.js";
import { fromPlain } from "../../../base/values/plain.js";
import type { Definitions } from "../../../jinja/python/builtins.js";
import { compare } from "../../../jinja/python/comparison.js";
import { newDict, setItem } from "../../../jinja/python/container-methods.js";
import { checkListLength, fail, spend, visit } from "../../../jinja/python/fuel.js";
import { itemOf } from "../../../jinja/python/members.js";
import { type PyValue, truthy, unmarked } from "../../../jinja/python/objects.js";
import { slice } from "../../../jinja/python/sequences.js";
import { asText } from "../../../jinja/python/text.js";
import { callQueryFunction, type QueryArgument, sameJson, typeName } from "./json-query-functions.js";

/** The syntax tree of jmespath.js. */
type JsonQuery =
  | { type: "Identity" | "Current" }
  | { type: "Field"; name: string }
  | { type: "Index"; value: number }
  | { type: "Slice"; children: (number | null)[] }
  | { type: "Literal"; value: unknown }
  | { type: "Flatten" | "NotExpression" | "ExpressionReference"; children: [JsonQuery] }
  | {
      type: "Subexpression" | "IndexExpression" | "Pipe" | "OrExpression" | "AndExpression";
      children: [JsonQuery, JsonQuery];
    }
  | { type: "Projection" | "ValueProjection" | "FilterProjection"; children: [JsonQuery, JsonQuery, JsonQuery?] }
  | { type: "Comparator"; name: string; children: [JsonQuery, JsonQuery] }
  | { type: "MultiSelectList"; children: JsonQuery[] }
  | { type: "MultiSelectHash"; children: { name: string; value: JsonQuery }[] }
  | { type: "Function"; name: string; children: JsonQuery[] };

const ORDERINGS: Readonly<Record<string, "<" | "<=" | ">" | ">=">> = { LT: "<", LTE: "<=", GT: ">", GTE: ">=" };

function isTrue(value: PyValue): boolean {
  return typeName(value) === "number" || truthy(value);
}

function compared(name: string, left: PyValue, right: PyValue): PyValue {
  const ordering = ORDERINGS[name];
  if (ordering === undefined) return sameJson(left, right) === (name === "EQ");
  const areOrdered = [left, right].every((side) => ["number", "string"].includes(typeName(side)));
  return areOrdered ? compare(ordering, left, right) : null;
}

function flattened(list: readonly PyValue[]): PyValue[] {
  const length = list.reduce((total: number, entry) => total + (Array.isArray(entry) ? entry.length : 1), 0);
  checkListLength(length);
  spend(length);
  return list.flat() as PyValue[];
}

/**
 * The library only parses. Its own evaluator works on JavaScript's values, and so loses the difference between 1 and
 * 1.0, sorts numbers as text, and takes a missing field to be less than 5. Salt's does none of these.
 */
function evaluate(query: JsonQuery, marked: PyValue, depth: number): PyValue {
  visit(depth);
  const value = unmarked(marked);
  const of = (child: JsonQuery, input: PyValue = value): PyValue => evaluate(child, input, depth + 1);
  switch (query.type) {
    case "Identity":
    case "Current":
      return value;
    case "Field":
      return value instanceof Map ? (itemOf(value, query.name) ?? null) : null;
    case "Index":
      return Array.isArray(value) ? (value.at(query.value) ?? null) : null;
    case "Slice":
      return Array.isArray(value) ? slice(value, query.children) : null;
    case "Literal":
      spend(JSON.stringify(query.value).length);
      return fromPlain(query.value) as PyValue;
    case "Flatten": {
      const list = of(query.children[0]);
      return Array.isArray(list) ? flattened(list) : null;
    }
    case "Subexpression":
    case "IndexExpression":
    case "Pipe":
      return of(query.children[1], of(query.children[0]));
    case "NotExpression":
      return !isTrue(of(query.children[0]));
    case "OrExpression":
    case "AndExpression": {
      const left = of(query.children[0]);
      return isTrue(left) === (query.type === "OrExpression") ? left : of(query.children[1]);
    }
    case "Projection":
    case "ValueProjection":
    case "FilterProjection": {
      const [source, each, condition] = query.children;
      const base = of(source);
      const values = base instanceof Map ? Array.from(base.values()) : null;
      const items = query.type === "ValueProjection" ? values : base;
      if (!Array.isArray(items)) return null;
      const kept = items.filter((item) => condition === undefined || isTrue(of(condition, item)));
      return kept.map((item) => of(each, item)).filter((result) => result !== null);
    }
    case "Comparator":
      return compared(query.name, of(query.children[0]), of(query.children[1]));
    case "MultiSelectList":
      return value === null ? null : query.children.map((child) => of(child));
    case "MultiSelectHash": {
      if (value === null) return null;
      const dict = newDict();
      for (const field of query.children) setItem(dict, field.name, of(field.value));
      return dict;
    }
    case "Function": {
      const argumentOf = (child: JsonQuery): QueryArgument =>
        child.type === "ExpressionReference" ? (item) => of(child.children[0], item) : of(child);
      return callQueryFunction(query.name, query.children.map(argumentOf));
    }
    case "ExpressionReference":
      return fail('in a JMESPath query, "&" belongs in the argument of a function');
  }
}

function parse(expression: string): JsonQuery {
  spend(50 + 4 * expression.length);
  // The package's type declarations leave `compile` out.
  const jmespath = library("jmespath") as unknown as { compile(expression: string): JsonQuery };
  try {
    return jmespath.compile(expression);
  } catch (error) {
    fail("the JMESPath query is invalid", error instanceof Error ? error.message : undefined);
  }
}

export const JSON_QUERY_FILTERS: Definitions<PyValue> = {
  "json_query(expr)": (data, expression) => evaluate(parse(asText(expression)), data, 0),
};
