import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { toJson } from "../../../src/base/values/json.js";
import { parseJson } from "../../../src/yaml/json-data.js";
import { makeTree, run, tempFolder, writeFiles } from "../../support/trees.js";

// The format is described in cases/README.md.
const FOLDER = join(import.meta.dirname, "../../cases");

function readCases(file) {
  const blocks = readFileSync(join(FOLDER, file), "utf8").split(/^=== /m).slice(1);
  return blocks.map((block) => {
    const [head, ...sections] = block.replace(/\n*$/, "\n").split(/^>>> /m);
    const [title, ...lines] = head.trimEnd().split("\n");
    const headers = Object.fromEntries(
      lines.filter((line) => !line.startsWith("#")).map((line) => line.split(/: (.*)/)),
    );
    const { expect: expected, ...files } = Object.fromEntries(sections.map((section) => section.split(/\n(.*)/s)));
    return { title, expected, files, ...headers };
  });
}

const wordsOf = (command) => Array.from(command.matchAll(/'([^']*)'|\S+/g), ([word, quoted]) => quoted ?? word);

function save(root, heading, text) {
  const [path, form] = heading.split(" ");
  if (form === "symlink") {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    return symlinkSync(text.trim(), join(root, path));
  }
  const forms = {
    windows: `\ufeff${text.replaceAll("\n", "\r\n")}`,
    "latin-1": Buffer.from(text, "latin1"),
    "utf-16": Buffer.from(`\ufeff${text}`, "utf16le"),
  };
  writeFiles(root, { [path]: forms[form] ?? text });
}

/** As text, so that key order and number types count. Metadata counts only as far as `expected` gives it. */
function comparable(json, expectedJson) {
  const [value, expected] = [json, expectedJson].map((text) => parseJson(new SourceFile("output", text)));
  if (!(value instanceof Map && expected instanceof Map)) return toJson(value, " ");
  const metadata = ["__saltclass__", "__reclass__", "_reclass_"].map((key) => {
    const facts = value.get(key);
    value.delete(key);
    return [...(expected.get(key)?.keys() ?? [])].map((fact) => facts?.get(fact) ?? "(absent)");
  });
  return toJson([metadata, value], " ");
}

describe.each(readdirSync(FOLDER).filter((file) => file.endsWith(".cases")))("%s", (file) => {
  test.each(readCases(file))(
    "$title",
    ({ files, expected, run: command, error, warnings, mentions, hides, exit, keys }) => {
      const root = "top.sls" in files ? tempFolder() : makeTree({});
      for (const [heading, text] of Object.entries(files)) save(root, heading, text);
      const { status, stdout, stderr } = run(root, wordsOf(command ?? "resolve n --output json"));
      expect(stderr).not.toMatch(/^\s+at .*:\d+:\d+\)?$/m);
      const said = exit === undefined ? stderr : stdout + stderr;
      for (const text of mentions?.split(" | ") ?? []) expect(said).toContain(text);
      for (const text of hides?.split(" | ") ?? []) expect(stdout + stderr).not.toContain(text);
      if (exit !== undefined) return expect(status, said).toBe(Number(exit));
      if (error !== undefined) {
        expect(stderr).toContain(`error[${error}]`);
        expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
        return;
      }
      expect(status, stderr).toBe(0);
      const codes = Array.from(stderr.matchAll(/warning\[([a-z-]+)\]/g), ([, code]) => code);
      expect(new Set(codes)).toEqual(new Set(warnings?.split(" ")));
      if (keys === "any") return expect(JSON.parse(stdout)).toEqual(JSON.parse(expected));
      expect(comparable(stdout, expected)).toBe(comparable(expected, expected));
    },
  );
});
