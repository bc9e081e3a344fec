import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { diagnosticsOf } from "../../../src/base/diagnostics/tree-error.js";
import { fromPlain } from "../../../src/base/values/plain.js";
import { FileTemplate } from "../../../src/template/render/file-template.js";
import { REFUSED_FILTERS } from "../../../src/template/salt/filters/refused.js";
import { builtInFunctionNames } from "../../../src/template/salt/functions.js";
import { compileTarget, MATCHER_NAMES } from "../../../src/template/salt/matchers/compile.js";
import { TargetError } from "../../../src/template/salt/matchers/target.js";
import { SALT_STYLE, SALTCLASS_STYLE } from "../../../src/template/style.js";
import { PROJECT, runPython } from "../../support/python.js";
import { asTemplate, contextOf, faultOf, filesOf, linesOf } from "../../unit/jinja/support.js";
import { NODEGROUPS, TARGETS } from "./targets.js";
import { OF_FILE_ROOTS, OF_THE_MASTER } from "./tree-calls.js";

const world = {
  minion_id: "web1",
  __grains__: {
    os: "Debian",
    release: 12,
    virtual: true,
    nothing: null,
    site: "grain",
    roles: ["web", "Cache"],
    url: "http://a:80",
    nested: { a: { b: "c", List: ["d"] }, empty: {} },
    disks: [{ name: "sda" }, { size: 10 }],
    ipv4: ["10.1.2.3", "127.0.0.1"],
    ipv6: ["2001:db8::1"],
  },
  __pillar__: { app: { port: 80, name: "Shop*" }, site: "pillar", master: { from_master: 1 } },
  __opts__: { site: "option", nodegroups: NODEGROUPS },
};

// A line that starts with "! " must fail on both sides, and one that starts with "3008: " is for that version alone.
function table(path, style = "saltclass") {
  return linesOf(readFileSync(join(PROJECT, "test", path), "utf8")).map((line) => ({
    line,
    style,
    fails: line.startsWith("! "),
    template: asTemplate(line.replace(/^(?:!|3008:) /, "")),
  }));
}

const CASES = [
  ...table("real/salt-templates/tables/functions.txt"),
  ...table("real/salt-templates/tables/filters.txt"),
  ...table("real/salt-templates/tables/pillar-style.txt", "pillar"),
];

/** test/real/jinja2/tables.test.ts compares these with Salt. */
const COMPARED_ELSEWHERE = table("real/jinja2/tables/salt.txt");

function ours({ template, style }) {
  const options = {
    caches: new Caches(),
    style: style === "pillar" ? SALT_STYLE : SALTCLASS_STYLE,
  };
  try {
    const rendering = new FileTemplate(new SourceFile("main.sls", template), options).render(
      contextOf(world),
      filesOf(),
    );
    return { text: rendering.text };
  } catch (error) {
    return { error: diagnosticsOf(error)[0].message };
  }
}

function verdict([matcher, target]) {
  const { grains, pillar } = contextOf(world);
  try {
    return compileTarget(fromPlain(target), matcher, fromPlain(NODEGROUPS) as never).matches({
      id: "web1",
      grains,
      pillar,
    });
  } catch (error) {
    if (error instanceof TargetError) return "error";
    throw error;
  }
}

describe.each([
  ["3008", "salt"],
  ["3006", "salt-3006"],
])("Salt %s", (version, environment) => {
  const cases = CASES.filter(({ line }) => version === "3008" || !line.startsWith("3008: "));
  const passing = [...CASES, ...COMPARED_ELSEWHERE].filter(({ fails }) => !fails);
  const isCompared = (pattern) => passing.some(({ template }) => new RegExp(pattern).test(template));
  let salt: Record<string, never[]>;
  beforeAll(() => {
    salt = JSON.parse(
      runPython(environment, join(PROJECT, "test/real/salt-templates/salt_peer.py"), {
        world,
        cases,
        targets: TARGETS,
      }),
    );
  }, 600_000);

  test.each(cases.map((each, index) => [each.line.slice(0, 100), index] as const))("%s", (_, index) => {
    const [our, their] = [ours(cases[index]), salt.outcomes[index]];
    if (cases[index].fails) expect([our.text, their.text]).toEqual([undefined, undefined]);
    else expect(our).toEqual({ text: their.text ?? `Salt's ${their.error}` });
  });

  test("every target is judged as in a top file", () => {
    const label = (verdicts) => verdicts.map((each, index) => `${JSON.stringify(TARGETS[index])} ${each}`);
    expect(label(TARGETS.map(verdict))).toEqual(label(salt.verdicts));
    for (const name of MATCHER_NAMES) {
      const verdicts = salt.verdicts.filter((_, index) => TARGETS[index][0] === name);
      expect(verdicts, name).toEqual(expect.arrayContaining([true, false]));
    }
  });

  test("each of its filters and tests is compared with it, or refused by name", () => {
    expect(salt.filters.length).toBeGreaterThan(100);
    const uncompared = salt.filters.filter((name) => !isCompared(`\\| ${name}\\b`));
    expect(uncompared).toEqual(Object.keys(REFUSED_FILTERS).sort());
    for (const name of uncompared) expect(faultOf(`{{ 1 | ${name} }}`).message).toContain(`filter "${name}"`);
    expect(salt.tests.filter((name) => !isCompared(` is ${name}\\b`))).toEqual([]);
  });

  test("config.get leaves each of Salt's own defaults to Salt", () => {
    expect(salt.defaults).toContain("hosts.file");
    for (const key of salt.defaults) expect(faultOf(`{{ salt['config.get']('${key}') }}`).code).toBe("salt-function");
  });
});

test("every built-in function is compared with Salt", () => {
  const compared = CASES.filter(({ fails }) => !fails)
    .map(({ template }) => template)
    .concat(OF_FILE_ROOTS, OF_THE_MASTER);
  expect(builtInFunctionNames().filter((name) => !compared.join().includes(`salt['${name}']`))).toEqual([]);
});
