// The law: however a tree is broken, no report, error or log line holds a secret, be it marked, decrypted or guessed.
import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { TreeError } from "../../../src/base/diagnostics/tree-error.js";
import { Server } from "../../../src/hosts/salt/server.js";
import { extPillar, openTree, top } from "../../../src/index.js";
import { seeded } from "../../support/seeded.js";
import { makeAgeKey, makePgpKey } from "../../support/tools.js";
import { plainTree, run } from "../../support/trees.js";
import {
  DIALECTS,
  fits,
  JUNK,
  KEEPINGS,
  LEAK,
  SCHEMAS,
  SECRETS,
  STATES,
  TEMPLATES,
  treeOf,
  USES,
} from "./secret-trees.js";

const remembered = (work) => {
  const results = new Map();
  return (text) => results.get(text) ?? results.set(text, work(text)).get(text);
};

let pgpKey: ReturnType<typeof makePgpKey>;
let ageKey: ReturnType<typeof makeAgeKey>;
const KEYS = { pgp: remembered((text) => pgpKey.encrypt(text)), sops: remembered((text) => ageKey.encrypt(text)) };

beforeAll(() => {
  [pgpKey, ageKey] = [makePgpKey(), makeAgeKey()];
  // Salt's engine waits for a tree that has just been written to settle.
  vi.setSystemTime(Date.now() + 3_600_000);
});

afterAll(() => {
  vi.useRealTimers();
  for (const key of [pgpKey, ageKey]) key.remove();
});

/** What a call gives or throws, as text. */
function outcome(call) {
  try {
    return JSON.stringify(call()) ?? "";
  } catch (error) {
    if (!(error instanceof TreeError)) throw error;
    return error.message + JSON.stringify(error.diagnostics);
  }
}

/** The engine's reply to Salt, less the pillar: all that can reach `_errors` or the log. */
function saltRemarks(tree, want) {
  let next = JSON.stringify({ want, id: "n", tree });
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

/** The calls of each method of a `Tree`. Of one that gives real values, it is the errors and warnings that count. */
const CALLS = {
  resolve: (tree, given) => tree.resolve("n", given).warnings,
  resolveClasses: (tree, given) => tree.resolveClasses(["vault", "user"], given).warnings,
  nodes: (tree, given) => tree.nodes({ ...given, classes: ["vault"], where: { copy: 1 } }),
  explain: (tree, given) => tree.explain("n", undefined, { ...given, merged: true }),
  values: (tree, given) => tree.values("*", { ...given, merged: true }),
  find: (tree, given) => tree.find("*", given),
  findClass: (tree, given) => tree.findClass("*", given),
  secrets: (tree, given) => tree.secrets({ ...given, merged: true }),
  highstate: (tree, given) =>
    [{ low: true }, { file: "/etc/a" }].flatMap((view) => [
      outcome(() => tree.highstate("n", { ...given, ...view, hide: "secrets" })),
      outcome(() => tree.highstate("n", { ...given, ...view }).warnings),
    ]),
  diff: (tree, given, { root, sound }) => [outcome(() => tree.diff(sound, root, given)), tree.diff(root, sound, given)],
  diffNodes: (tree, given) => tree.diffNodes("peer", "n", given),
  rename: (tree, given, { key }) => tree.rename(key, "renamed", { ...given, dryRun: true, allowUnknown: true }),
  renameClass: (tree, given) => tree.renameClass("vault", "safe", { ...given, dryRun: true, allowUnknown: true }),
  check: (tree, given) => tree.check(given),
  graph: (tree, given) => tree.graph(undefined, given),
};

/** Writes a tree, and beside it a sound one with another secret of the same kind. */
function plant(recipe) {
  const { files, inputs } = treeOf(recipe, KEYS);
  const { dialect, keeping, secret = SECRETS[0] } = recipe;
  const sound = plainTree(treeOf({ dialect, keeping, secret: `o${secret}` }, KEYS).files);
  const root = plainTree(files);
  const given = Object.fromEntries(inputs.map((name) => [name, join(root, "given", name)]));
  return { root, sound, given, keys: { gpgKeydir: pgpKey.keydir, sopsAgeKeyFile: ageKey.keyFile } };
}

/** The reports that hold the secret, and whether the minion gets it. */
function leaksOf(recipe) {
  const { root, sound, given: inputs, keys } = plant(recipe);
  const given = { ...inputs, ids: ["n", "peer"] };
  const tree = openTree(root, keys);
  const { key = "password" } = KEEPINGS[recipe.keeping];
  const reports = {
    ...Object.fromEntries(
      Object.entries(CALLS).map(([name, call]) => [name, () => call(tree, given, { root, sound, key })]),
    ),
    explainAll: () => tree.explain("n", undefined, { ...given, hide: "all" }),
    extPillar: () => void extPillar("n", undefined, { path: root, ...keys, ...given }),
    top: () => top("n", { path: root, ...keys, ...given }),
    saltPillar: () => saltRemarks({ root, ...keys }, "pillar"),
    saltTop: () => saltRemarks({ root, ...keys }, "top"),
  };
  const texts = Object.entries(reports).map(([name, report]) => [name, outcome(report)]);
  const isServed = LEAK.test(outcome(() => tree.resolve("n", given).pillars));
  for (const folder of [root, sound]) rmSync(folder, { recursive: true });
  const around = (text) => text.slice(Math.max(0, text.search(LEAK) - 120), text.search(LEAK) + 40);
  const leaks = texts.filter(([, text]) => LEAK.test(text)).map(([name]) => name);
  const [, first = ""] = texts.find(([, text]) => LEAK.test(text)) ?? [];
  return {
    leaks: leaks.length === 0 ? [] : [`${JSON.stringify(recipe)} in ${leaks.join(", ")}: ${around(first)}`],
    isServed,
  };
}

const KINDS = DIALECTS.flatMap((dialect) =>
  Object.keys(KEEPINGS).flatMap((keeping) => (fits(keeping, dialect) ? [{ dialect, keeping }] : [])),
);

test("the law calls every method of a tree", () => {
  const tree = openTree(plainTree(treeOf({}, KEYS).files));
  const methods = Object.getOwnPropertyNames(Object.getPrototypeOf(tree)).filter((name) => name !== "constructor");
  expect(methods.sort()).toEqual(Object.keys(CALLS).sort());
});

test("a secret of each kind reaches the minion in each dialect, and no report", () => {
  const recipes = KINDS.map((kind, index) => ({
    ...kind,
    secret: SECRETS[index % 2],
    templates: "printed: {{ ('app/' ~ @) | tojson }}",
    states: STATES[index % STATES.length],
  }));
  const results = recipes.map((recipe) => ({ recipe, ...leaksOf(recipe) }));
  expect(results.flatMap(({ leaks }) => leaks)).toEqual([]);
  expect(results.filter(({ isServed }) => !isServed).map(({ recipe }) => recipe)).toEqual([]);
}, 240_000);

test.each([
  { keeping: "tag" },
  { keeping: "setting", secret: SECRETS[1] },
  { keeping: "name", secret: SECRETS[0] },
  { keeping: "variable", secret: SECRETS[1] },
  { keeping: "answer", secret: SECRETS[1] },
  { keeping: "name", secret: SECRETS[1] },
  { keeping: "imported", secret: SECRETS[1], dialect: "pillar" },
])(
  "no use of a secret puts it in a report: %j",
  (kind) => {
    const recipes = [
      ...["{% ", "{{ x | ", "{{ zqxw.x }}", "{{ vkjq }}", "${", "${a}"].map((junk) => ({ flaws: [[4, junk]] })),
      ...["!", "!!", "*", "&"].map((junk) => ({ flaws: [[0, junk]] })),
      ...TEMPLATES.map((templates) => ({ templates })),
      ...(kind.dialect === "pillar" ? [] : USES.map((uses) => ({ uses }))),
      ...(kind.dialect === "pillar" ? [] : STATES.map((states) => ({ states }))),
      ...(kind.dialect === "pillar" ? [] : SCHEMAS.map((schema) => ({ schema }))),
    ];
    expect(recipes.flatMap((recipe) => leaksOf({ ...kind, ...recipe }).leaks)).toEqual([]);
  },
  240_000,
);

test("nor does any break in the tree", () => {
  const lines = (choices) => fc.subarray(choices, { maxLength: 2 }).map((chosen) => chosen.join("\n"));
  const junk = fc.tuple(fc.nat(200), fc.constantFrom(...JUNK));
  const flaw = fc.oneof({ weight: 3, arbitrary: fc.constant([0, ""]) }, { weight: 1, arbitrary: junk });
  const anyUse = fc.record({
    secret: fc.constantFrom(...SECRETS),
    uses: lines(USES),
    templates: lines(TEMPLATES),
    states: fc.constantFrom("", ...STATES),
    schema: fc.constantFrom(...SCHEMAS),
    flaws: fc.tuple(fc.oneof(flaw, junk), flaw, flaw, flaw),
    strict: fc.boolean(),
  });
  const seen = { served: 0, broken: 0 };
  const law = (kind, use) => {
    const { leaks, isServed } = leaksOf({ ...kind, ...use });
    seen[isServed ? "served" : "broken"]++;
    expect(leaks).toEqual([]);
  };
  fc.assert(fc.property(fc.constantFrom(...KINDS), anyUse, law), seeded(100));
  // The secret is really there to leak, and the trees really break.
  expect(Math.min(seen.served, seen.broken)).toBeGreaterThan(0);
}, 600_000);

/** Each command with its formats. Of one that prints real values, only the standard error counts. */
const COMMANDS = {
  resolve: { args: ["n"], isReal: true },
  inventory: { isReal: true },
  highstate: { args: ["n"], isReal: true },
  top: { args: ["n"] },
  nodes: { args: ["--class", "vault"] },
  values: { args: ["*"] },
  find: { args: ["*"] },
  secrets: {},
  explain: { args: ["n"] },
  diff: { args: ["SOUND", "."], formats: ["text", "markdown"] },
  check: { formats: ["text", "github", "junit"] },
  graph: {},
  rename: { args: ["--class", "vault", "safe", "--dry-run"] },
};

/** `salt` and `lsp` have their own tests of this, with a real Salt and a client. The others print only what we wrote. */
const WITHOUT_VALUES = ["salt", "lsp", "init", "completion", "help"];

test("the law runs every command", () => {
  const listed = run(plainTree({}), ["--help"])
    .stdout.split("Commands:")[1]
    .split("Examples:")[0]
    .match(/(?<=^ {2})\w+/gm);
  expect(listed.sort()).toEqual([...Object.keys(COMMANDS), ...WITHOUT_VALUES].sort());
});

test.each([
  ["it is used", { keeping: "name", uses: USES[1], templates: TEMPLATES[3], states: STATES[2] }, 0],
  ["its own line is broken", { keeping: "name", dialect: "pillar", flaws: [[4, ": "]] }, 1],
  ["an input file is broken", { keeping: "answer", dialect: "reclass", flaws: [[4, ": "]] }, 1],
])(
  "no command prints a secret where %s",
  (_, recipe, status) => {
    const { root, sound, given } = plant(recipe);
    const inputs = Object.entries(given).flatMap(([name, path]) => [`--${name}`, path]);
    const ids = join(plainTree({ "ids.txt": "n\npeer\n" }), "ids.txt");
    for (const [command, { args = [], formats = [undefined], isReal }] of Object.entries(COMMANDS)) {
      for (const format of formats) {
        const words = [
          command,
          ...args.map((word) => (word === "SOUND" ? sound : word)),
          ...(format ? ["-o", format] : []),
        ];
        const result = run(root, [...words, ...inputs, "--ids", ids]);
        expect(result.status, `${command}: ${result.stdout}${result.stderr}`).toBe(status);
        expect((isReal ? "" : result.stdout) + result.stderr, command).not.toMatch(LEAK);
      }
    }
  },
  120_000,
);
