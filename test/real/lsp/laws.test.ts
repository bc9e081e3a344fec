/**
 * Random edits, some left in the editor and some made on the disk. After each, the server must agree with a fresh
 * `check` and `values` on a second folder, where every edit has been saved.
 */

import { rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diagnosticsOf } from "../../../src/base/diagnostics/tree-error.js";
import { isMap, isScalar } from "../../../src/base/values/value.js";
import { checkTree } from "../../../src/reports/check/check.js";
import { valuesOf } from "../../../src/reports/values.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { scalarYaml, toYaml } from "../../../src/yaml/write.js";
import { plainTree, writeFiles } from "../../support/trees.js";
import { editorOn, opened, PILLAR, RECLASS, SALTCLASS } from "./support.js";

const STEPS = 60;
const SEED = Number(process.env.PILLARCLASS_FUZZ_SEED ?? 27);

const KEYS = ["app:port", "app:name", "app", "url", "extra", "app:password"];
const PROBE = "states/probe.txt";
const PROBE_TEXT = KEYS.map((key) => `{{ salt['pillar.get']('${key}') }}\n`).join("");

/** Each replaces the first match in a file. Most leave it sound, so that there are values to compare. */
const EDITS = [
  [/\d+/, "81"],
  [/\d+/, "1.0"],
  [/\d+/, "'80'"],
  [/\d+/, "${app:name}"],
  [/\d+/, "{{ 40 * 2 }}"],
  [/\d+/, "[1, 😀]"],
  [/shop/, "!secret shop"],
  [/shop/, "${missing}"],
  [/shop/, "null"],
  [/name:/, "password:"],
  [/name:/, "nmae:"],
  [/url:/, "extra:"],
  [/base|roles\.web/, "fresh"],
  [/base|common/, "gone"],
  [/port/, "prot"],
  [/:/, ": ["],
  [/\}\}|\]/, ""],
  [/^/, "# a comment\n\n"],
  [/\n/g, "\r\n"],
];

const step = fc.record({
  file: fc.nat(),
  action: fc.constantFrom("type", "type", "type", "write", "write", "undo", "undo", "undo", "close", "delete"),
  edit: fc.nat(),
});

function shownDiagnostics(editor) {
  return [...editor.published].flatMap(([path, { diagnostics }]) =>
    diagnostics.map(({ range: { start }, code, severity, message }) => {
      const [first] = message.replace(editor.folder, "").split("\n");
      const nodes = /\non (\d+) nodes?: (.*)/.exec(message)?.[2] ?? "";
      return `${path}:${start.line + 1}:${start.character + 1} ${severity} ${code} ${first} [${nodes}]`;
    }),
  );
}

/** With its top file deleted, a plain pillar is no tree, and that is all that `check` says. */
function findingsOf(workspace) {
  try {
    return checkTree(workspace).report.findings;
  } catch (error) {
    return diagnosticsOf(error).map((each) => ({ ...each, nodes: [] }));
  }
}

function checkedDiagnostics(workspace, saved) {
  const { root } = workspace.files;
  return findingsOf(workspace).map(({ positions: [first], code, severity, message, nodes }) => {
    const { file = "pillarclass.yml", line = 1, column = 1 } = first ?? {};
    const level = ["error", "warning", "note"].indexOf(severity) + 1;
    return `${relative(saved, resolve(root, file))}:${line}:${column} ${level} ${code} ${message.replace(saved, "")} [${nodes.join(", ")}]`;
  });
}

/** A hover lists a map's keys in sorted order. */
function sorted(value) {
  if (!isMap(value)) return value;
  return new Map([...value.keys()].sort().map((key) => [key, sorted(value.get(key))]));
}

/** The paragraphs that a hover must have. */
function paragraphsOf({ groups, lacking, failed }) {
  const on = (ids) => `${ids.length} node${ids.length === 1 ? "" : "s"}: ${ids.map((id) => `\`${id}\``).join(", ")}`;
  return [
    ...groups.map(({ value, nodes }) =>
      isScalar(value)
        ? `\`${scalarYaml(value)}\` on ${on(nodes)}`
        : `On ${on(nodes)}\n\`\`\`yaml\n${toYaml(sorted(value))}\`\`\``,
    ),
    ...(lacking.length === 0 ? [] : [groups.length === 0 ? "No node has it." : `Missing on ${on(lacking)}`]),
    ...(failed.length === 0 ? [] : [`Not known, because of errors, on ${on(failed)}`]),
  ];
}

test.each([
  { dialect: "saltclass", files: SALTCLASS, root: ".", fresh: { "classes/fresh.yml": "pillars: {extra: 1}\n" } },
  { dialect: "reclass", files: RECLASS, root: ".", fresh: { "classes/fresh.yml": "parameters: {extra: 1}\n" } },
  { dialect: "pillar", files: PILLAR, root: "pillar", fresh: { "pillar/fresh.sls": "extra: 1\n" } },
])("in the $dialect dialect, diagnostics equal check's and hovers equal values'", async ({ files, root, fresh }) => {
  const start = { ...files, [PROBE]: PROBE_TEXT };
  const [saved, originals] = [plainTree(start), { ...files, ...fresh }];
  const ids = root === "pillar" ? join(saved, "ids.txt") : undefined;
  const editor = await opened(await editorOn(start, { args: ids ? ["--ids", ids] : [] }), PROBE);
  const paths = Object.keys(originals).filter((path) =>
    /^(classes|nodes|pillar|states\/web)\/(?!pillarclass)/.test(path),
  );
  const [disk, typed] = [new Map(Object.entries(files)), new Map()];
  const [codes, hovers, touched] = [new Set(), new Set(), []];
  const put = (folder, path, text) =>
    text === undefined ? rmSync(join(folder, path), { force: true }) : writeFiles(folder, { [path]: text });

  for (const { file, action, edit } of fc.sample(step, { seed: SEED, numRuns: STEPS })) {
    const path = (action === "undo" && touched.shift()) || paths[file % paths.length];
    const before = typed.get(path) ?? disk.get(path) ?? originals[path];
    const fitting = EDITS.filter(([pattern]) => before.search(pattern) >= 0);
    const after = action === "undo" ? originals[path] : before.replace(...fitting[edit % fitting.length]);
    if (action !== "undo") touched.push(path);
    if (action === "close") {
      if (typed.delete(path)) editor.close(path);
    } else if (action === "type" || (action === "undo" && typed.has(path))) {
      if (typed.has(path)) editor.replace(path, before, after);
      else editor.open(path, after);
      typed.set(path, after);
    } else {
      disk.set(path, action === "delete" ? undefined : after);
      put(editor.folder, path, disk.get(path));
    }
    put(saved, path, typed.get(path) ?? disk.get(path));
    // Every third edit comes while the last is still being worked on.
    if (edit % 3 === 0) continue;
    await editor.settled();

    const workspace = openWorkspace({ root: join(saved, root), ids, decrypts: false });
    const expected = checkedDiagnostics(workspace, saved).sort();
    expect(shownDiagnostics(editor).sort(), `after ${action} in ${path}`).toEqual(expected);
    for (const line of expected) codes.add(line.split(" ")[2]);
    if (!(typed.get("pillar/top.sls") ?? disk.get("pillar/top.sls")) && root === "pillar") continue;
    for (const key of KEYS) {
      const hover = await editor.hover(PROBE, `'${key}‸'`);
      const [, ...paragraphs] = hover.split("\n\n");
      const shown = paragraphs.filter((paragraph) => !paragraph.startsWith("Set by"));
      expect(shown, `${key} after ${action} in ${path}`).toEqual(
        paragraphsOf(valuesOf(workspace, key, { merged: true })),
      );
      hovers.add(hover);
    }
  }
  // The edits must have reached many kinds of fault, and many values.
  expect(codes.size).toBeGreaterThan(3);
  expect(hovers.size).toBeGreaterThan(2 * KEYS.length);
});
