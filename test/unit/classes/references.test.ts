import { describe, expect, test } from "vitest";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { toPlain } from "../../../src/base/values/plain.js";
import { Compiler } from "../../../src/classes/document/compile.js";
import { Interpolation, MalformedQuery, Query, Reference } from "../../../src/classes/document/unresolved.js";
import { RECLASS_SYNTAX } from "../../../src/classes/reclass/rules.js";
import { saltclassSyntax } from "../../../src/classes/saltclass/rules.js";
import { readYaml } from "../../../src/yaml/read.js";

const SALTCLASS = saltclassSyntax({ references: "both" });

/** A reference reads `<path|default>`, and a query `[what it collects|its tests]`. */
function outline(value) {
  if (value instanceof MalformedQuery) return `${outline(value.asText)} ! malformed`;
  if (value?.kind === "unclosed") return value.written;
  if (value instanceof Interpolation) return value.parts.map(outline).join("");
  if (value instanceof Reference) {
    const fallback = value.fallback === undefined ? "" : `|${outline(value.fallback)}`;
    return `<${value.path.map(outline).join("")}${fallback}>`;
  }
  if (!(value instanceof Query)) return typeof value === "string" ? value : JSON.stringify(toPlain(value));
  const tests = value.question.tests.map(
    ({ joiner, exported, equal, against }) => `${joiner} ${exported}${equal ? "=" : "!"}${outline(against)}`,
  );
  return `[${value.question.collect ?? ""}|${tests.join(" ")}]`;
}

function scan(text, rules) {
  const found = [];
  const value = new Compiler(new SourceFile("file", text), rules, found).name(text, 0);
  return [outline(value), ...found.map(({ severity, code }) => `${severity} ${code}`)].join(" ! ");
}

describe("saltclass", () => {
  test.each([
    ["${a:b} and $<c>", "<a:b> and <c>"],
    ["${a:${b}}", "<a:<b>>"],
    ["$<a ?? 5> $<b??'x>y'> $<c ?? $<d>>", "<a|5> <b|x>y> <c|<d>>"],
    ["\\${a} \\\\x", "${a} \\\\x"],
    ["$${a}", "$${a}"],
    ["${} ${a", "${} ${a"],
    ["${a\n}", "${a\n}"],
    ["cc -o $@ $< >log", "cc -o $@ $< >log"],
    ["$[ exports:ip if exports:n != 2 or web == exports:role ]", "[ip|and n!2 or role=web]"],
    ["$[ if exports:a == self:b and exports:c == ${d} ]\n", "[|and a=<b> and c=<d>]"],
    ["$[1+2]", "$[1+2]"],
    ["$[ ${a} + 1 ]", "$[ <a> + 1 ]"],
    ["see $[ exports:ip ]", "see $[ exports:ip ] ! malformed"],
    ["see \\$[ exports:ip ]", "see $[ exports:ip ]"],
    ["\\$[1+2]", "\\$[1+2]"],
    ["$[ exports:ip", "$[ exports:ip ! malformed"],
    ["$[ export:ip ]", "$[ export:ip ] ! malformed"],
    ["$[ exports.ip ]", "$[ exports.ip ] ! malformed"],
    ["$[ if exports:role == 'web' ]", "$[ if exports:role == 'web' ] ! malformed"],
    ["$[ if exports:site == self.site ]", "$[ if exports:site == self.site ] ! malformed"],
    ["$<a\\:b>", "<a\\:b>"],
    ["$[ exports:ip if role = web ]", "$[ exports:ip if role = web ] ! malformed"],
    ["$[ exports:${k} ]", "$[ exports:<k> ] ! malformed"],
  ])("%j", (text, expected) => {
    expect(scan(text, SALTCLASS)).toBe(expected);
  });

  test("references: braces leaves the other form alone", () => {
    expect(scan("${a} $<b>", saltclassSyntax({ references: "braces" }))).toBe("<a> $<b>");
  });
});

describe("reclass", () => {
  test.each([
    ["${a:${b}} $<c>", "<a:<b>> $<c>"],
    ["\\${a} \\\\${b}", "${a} \\<b>"],
    ["${a::5} ${b::yes} ${c::x${d}}", "<a|5> <b|yes> <c|x<d>>"],
    ["${a::\\${HOME\\}}", "<a|${HOME}>"],
    ["${a::['\\${HOME\\}']}", '<a|["${HOME}"]>'],
    ["x $[ +AllEnvs exports:ip ]", "x [ip|]"],
    ["${a", "${a ! error reference-syntax"],
    ["${}", "${} ! error reference-syntax"],
    ["$[1+2]", "$[1+2] ! error invalid-query"],
  ])("%j", (text, expected) => {
    expect(scan(text, RECLASS_SYNTAX)).toBe(expected);
  });
});

test.each([
  ["|\n  echo \\${x}\n  echo ${x} ${x}\n", ["3:8-12", "3:13-17"]],
  ["> # costs $5\n  a\n\n  ${x}\n", ["4:3-7"]],
  ['"\\t\\"${x}"', ["1:9-13"]],
])("each reference in %j has its own range", (scalar, expected) => {
  const source = new SourceFile("file", `k: ${scalar}`);
  const compiled = new Compiler(source, SALTCLASS, []).value(readYaml(source, { flavour: "salt", tags: [] }), 0);
  const references = compiled.entries.get("k").parts.filter((part) => part instanceof Reference);
  const ranges = references.map((reference) => reference.position());
  expect(ranges.map(({ line, column, endColumn }) => `${line}:${column}-${endColumn}`)).toEqual(expected);
});
