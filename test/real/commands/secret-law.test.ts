// The law: however a tree is broken, no report, error or log line holds a marked secret.
import { rmSync } from "node:fs";
import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { TreeError } from "../../../src/base/diagnostics/tree-error.js";
import { Server } from "../../../src/hosts/salt/server.js";
import { openTree } from "../../../src/index.js";
import { seeded } from "../../support/seeded.js";
import { makeTree, run } from "../../support/trees.js";

// Salt's engine waits for a tree that has just been written to settle.
vi.setSystemTime(Date.now() + 3_600_000);
afterAll(() => vi.useRealTimers());

const SECRET = "zqxwvkjq";
/** A break may cut the secret in two, and a filter may change its case. */
const LEAK = /zqxw|vkjq/i;

/** Ways to set `word`. A break may fall anywhere in the `@`, which stands for the secret. */
const PLANTINGS = [
  "  word: !secret @",
  "  word: !secret '@'",
  '  word: !secret "a @ b"',
  "  word: !secret |\n    @",
  "  vault: !secret\n    inner: @\n  word: ${vault:inner}",
  "  vault: !secret\n    - '@'\n  word: ${vault:0}",
  "  first: &anchor !secret @\n  word: *anchor",
  "  word: !secret $<nothing ?? @>",
];

/** Lines of the node's pillars that use it, rightly or wrongly. The node's file has no tag of its own. */
const USES = [
  "  copy: ${word}",
  "  url: db://${word}@host",
  "  list: ['${word}', '${word}']",
  "  path: ${table:${word}}",
  "  fallback: $<nothing ?? $<word>>",
  "  word: ${word}",
  "  word: {now: map}",
  "  word: !remove",
  "  asked: $[ exports:word ]",
  "  asked: $[ exports:word if exports:word == self:word ]",
];

/** The same, in a class that is read after the secret, whose templates therefore see it. */
const TEMPLATES = [
  "  printed: {{ pillar.word }}",
  "  printed: {{ pillar.word | upper | tojson }}",
  "  {{ pillar.word | trim }}: 1",
  "  {{ pillar.word | trim }}: 1\n  {{ pillar.word | trim }}: 2",
  "  printed: {{ pillar.word }}: x",
  "  printed: *{{ pillar.word }}",
  "  printed: !{{ pillar.word }}",
  "  printed: ${ {{- pillar.word | trim -}} }",
  "  printed: {{ {}[pillar.word].x }}",
  "  printed: {{ {}.pop(pillar.word) }}",
  "  printed: {{ {}.pop(pillar.word | upper) }}",
  "  printed: {{ pillar.word | load_json }}",
  "  printed: {{ pillar.word | regex_search('(' ~ pillar.word) }}",
  "  printed: {{ ('%(' ~ pillar.word ~ ')s') % {} }}",
  "  printed: {{ [1] | map(pillar.word) | list }}",
  "  printed: {{ salt['cmd.run'](pillar.word) }}",
  "  printed: {{ salt[pillar.word]() }}",
  "  printed: {{ raise(pillar.word) }}",
  "{% include pillar.word %}",
];

const SCHEMAS = ["", "{properties: {word: {type: integer}}}", "{properties: {word: {pattern: '^a$', enum: [a]}}}"];
const JUNK = [
  ": ",
  " #",
  "'",
  '"',
  "[",
  "{",
  "}",
  "\t",
  "\\",
  "*",
  "&",
  "!",
  "${",
  "$<",
  "$[ ",
  "{{ ",
  "{% ",
  "\u0001",
];

const NO_FLAW = [0, ""];
const junk = fc.constantFrom(...JUNK);
const lines = (choices) => fc.subarray(choices, { maxLength: 2 }).map((chosen) => chosen.join("\n"));
const insert = (text, at, what) => text.slice(0, at % (text.length + 1)) + what + text.slice(at % (text.length + 1));
const mostlyNone = (arbitrary) => fc.oneof({ weight: 3, arbitrary: fc.constant(NO_FLAW) }, { weight: 1, arbitrary });
const flaw = mostlyNone(fc.tuple(fc.nat(200), junk));

function treeOf({ planting = PLANTINGS[0], uses = "", templates = "", schema = "", flaws = [], strict = false }) {
  const [inSecret = NO_FLAW, inVault = NO_FLAW, inClass = NO_FLAW, inNode = NO_FLAW] = flaws;
  const planted = planting.replace("@", () => insert(SECRET, ...inSecret));
  return {
    "pillarclass.yml": `strict: ${strict}`,
    "classes/vault.yml": `pillars:\n${planted}\n${insert("  table: {a: 1}", ...inVault)}\n`,
    "classes/user.yml": insert(`pillars:\n${templates}\nschema: ${schema}\n`, ...inClass),
    "nodes/n.yml": insert(`classes: [vault, user]\npillars:\n${uses}\n`, ...inNode),
    "nodes/peer.yml": "classes: [vault]\nexports:\n  word: ${word}\n",
  };
}

const anyTree = fc.record({
  planting: fc.constantFrom(...PLANTINGS),
  uses: lines(USES),
  templates: lines(TEMPLATES),
  schema: fc.constantFrom(...SCHEMAS),
  flaws: fc.tuple(fc.tuple(fc.nat(200), fc.constantFrom("", ...JUNK)), flaw, flaw, flaw),
  strict: fc.boolean(),
});

const SOUND = { "classes/vault.yml": `pillars: {word: !secret old${SECRET}}`, "nodes/n.yml": "classes: [vault]" };

/** What a call gives or throws, as text. */
function outcome(call) {
  try {
    return JSON.stringify(call());
  } catch (error) {
    if (!(error instanceof TreeError)) throw error;
    return error.message + JSON.stringify(error.diagnostics);
  }
}

/** The engine's reply to Salt, less the pillar: all that can reach `_errors` or the log. */
function saltRemarks(root, want) {
  let next = JSON.stringify({ want, id: "n", tree: { root } });
  let reply = "";
  const send = (line) => {
    const message = JSON.parse(line);
    if (message.call !== undefined) next = JSON.stringify({ refused: "is not allowed" });
    else if (message.read !== undefined) next = message.key === undefined ? '{"value":{"map":[]}}' : "{}";
    else reply = JSON.stringify({ ...message, result: undefined });
  };
  new Server({ receive: () => next, send }).serveOne();
  expect(reply).not.toMatch(/^$|cannot read Salt|internal error/);
  return reply;
}

/** The reports that hold the secret, and whether the minion gets it. */
function leaksOf(recipe) {
  const [root, sound] = [makeTree(treeOf(recipe)), makeTree(SOUND)];
  const tree = openTree(root);
  const reports = {
    check: () => tree.check(),
    explain: () => tree.explain("n"),
    explainAll: () => tree.explain("n", "word", { hide: "all" }),
    diff: () => tree.diff(sound),
    diffBack: () => tree.diff(root, sound, { hide: "marked" }),
    nodes: () => tree.nodes({ classes: ["vault"] }),
    graph: () => tree.graph(),
    resolve: () => tree.resolve("n").warnings,
    pillar: () => saltRemarks(root, "pillar"),
    top: () => saltRemarks(root, "top"),
  };
  const texts = Object.entries(reports).map(([name, report]) => `${name}: ${outcome(report)}`);
  const isServed = LEAK.test(outcome(() => tree.resolve("n").pillars));
  for (const folder of [root, sound]) rmSync(folder, { recursive: true });
  return { leaks: texts.filter((text) => LEAK.test(text)), isServed };
}

test("no use of a marked secret puts it in a report", () => {
  const recipes = [
    ...PLANTINGS.map((planting) => ({ planting })),
    ...["{% ", "{{ x | ", "{{ zqxw.x }}", "{{ vkjq }}"].map((tag) => ({ flaws: [[4, tag]] })),
    ...USES.map((uses) => ({ uses })),
    ...TEMPLATES.map((templates) => ({ templates })),
    ...SCHEMAS.map((schema) => ({ schema })),
  ];
  expect(recipes.flatMap((recipe) => leaksOf(recipe).leaks)).toEqual([]);
}, 120_000);

test("nor does any break in the tree", () => {
  const seen = { served: 0, broken: 0 };
  const law = (recipe) => {
    const { leaks, isServed } = leaksOf(recipe);
    seen[isServed ? "served" : "broken"]++;
    expect(leaks).toEqual([]);
  };
  fc.assert(fc.property(anyTree, law), seeded(100));
  // The secret is really there to leak, and the trees really break.
  expect(Math.min(seen.served, seen.broken)).toBeGreaterThan(0);
}, 120_000);

test.each([
  ["check", "text"],
  ["check", "json"],
  ["check", "github"],
  ["check", "junit"],
  ["diff", "text"],
  ["diff", "markdown"],
])("nor does %s as %s, where the secret's own line is broken", (command, format) => {
  const root = makeTree({ ...SOUND, "classes/vault.yml": `pillars:\n  word: !secret ${SECRET}: x` });
  const args = command === "diff" ? [command, makeTree(SOUND), "-o", format] : [command, "-o", format];
  const { stdout, stderr } = run(root, args);
  expect(stdout).toContain("yaml-syntax");
  expect(stdout + stderr).not.toMatch(LEAK);
});
