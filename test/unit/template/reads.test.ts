import { describe, expect, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { fromPlain, toPlain } from "../../../src/base/values/plain.js";
import type { ValueMap } from "../../../src/base/values/value.js";
import { FileTemplate } from "../../../src/template/render/file-template.js";
import { contextOf, faultOf, filesOf, render, templateOf } from "../jinja/support.js";

const none = filesOf();
const reportOn = (__pillar__: object) => ({ ...contextOf({ __pillar__ }), tracksReads: true });
const culprit = ({ excerpt = "", column, endColumn = 0 }) => excerpt.slice(column - 1, endColumn - 1);

describe("pillarReads", () => {
  const pillar = { db: { port: 80, host: "h" }, list: [{ a: 1 }] };

  test.each([
    ["{{ pillar.db.port }}", [["db.port", 80, "port"]]],
    ["{{ pillar['db']['port'] }}", [["db.port", 80, "'port'"]]],
    ["{{ pillar.get('db', {}).get('port') }}", [["db.port", 80, "get"]]],
    ["{{ salt['pillar.get']('db:port') }}", [["db.port", 80, "'pillar.get'"]]],
    ["{{ pillar.get('nope', 1) }}", [["nope", undefined, "get"]]],
    ["{{ pillar.list[0].a }}", [["list.0.a", 1, "a"]]],
    ["{% set d = pillar.db %}{% for i in [1, 2] %}{{ d.port }}{% endfor %}", [["db.port", 80, "port"]]],
    ["{% do pillar.db.update(a=1) %}{{ pillar.db | json }}", [0, 1].map(() => ["db", pillar.db, "db"])],
    [
      "{% set d = pillar.db %}{{ d.port }}{{ d }}",
      [
        ["db.port", 80, "port"],
        ["db", pillar.db, "db"],
      ],
    ],
    ["{{ grains.db }}{{ {'db': 1}.db }}", []],
  ])("of %s", (template, expected) => {
    const { pillarReads } = templateOf(template).render(reportOn(pillar), none);
    const seen = pillarReads.map(({ path, value, position }) => [
      path.join("."),
      value === undefined ? value : toPlain(value),
      culprit(position),
    ]);
    expect(seen).toEqual(expected);
  });

  const site = { app: { lookup: { prot: 1, tls: { on: true } } }, users: { ann: { shell: "sh" } }, list: [{ a: 1 }] };
  const spelled = (reads) =>
    reads.map(
      ({ path, value, use, printedAt }) =>
        `${path.join(":")} ${value === undefined ? "miss" : use}${printedAt === undefined ? "" : `@${printedAt}`}`,
    );
  const DEFAULTS = "{% set d = {'port': 80, 'tls': {'key': 'k'}} %}";

  test.each([
    ["{{ salt['pillar.get']('app:no:deeper', 1) }}", ["app:no:deeper miss"]],
    ["{{ pillar.get('app:lookup') }}{{ 'x' in pillar.app }}", ["app:lookup miss", "app:x miss"]],
    ["{% if pillar.app is mapping and pillar.no is defined %}{% endif %}", ["app step", "no miss"]],
    [
      "{{ pillar | traverse('list:a') }}{{ salt['config.get']('app:lookup:prot') }}",
      ["list:0:a whole", "app:lookup:prot whole"],
    ],
    ["{% for k, v in pillar.users.items() %}{{ v.get('shel') }}{% endfor %}", ["users loop", "users:ann:shel miss"]],
    ["{% for k, v in pillar.users | dictsort %}{{ v.shell }}{% endfor %}", ["users loop", "users:ann:shell whole"]],
    [
      "{% macro m(e) %}{{ e.a }}{% endmacro %}{% for e in pillar.list %}{{ m(e) }}{% endfor %}",
      ["list loop", "list:0:a whole"],
    ],
    ...[
      "{% set a = salt['grains.filter_by']({'default': d}, merge=pillar.app.lookup) %}",
      "{% set a = salt['pillar.get']('app:lookup', d, merge=true) %}",
      "{% set a = salt['slsutil.merge'](d, pillar.app.lookup).copy() %}",
      "{% do salt['defaults.merge'](d, pillar.app.lookup) %}{% set a = salt['defaults.deepcopy'](d) %}",
      "{% do d.update(pillar.app.lookup) %}{% set a = dict(d) %}",
    ].map((merge) => [
      `${DEFAULTS}${merge}{{ a.port }}{{ a.tls.on }}`,
      ["app:lookup:port miss", "app:lookup:tls:on whole"],
    ]),
    ["ab{{ pillar.users | json }}", ["users whole@2"]],
    ["{% macro m() %}b{{ pillar.users }}{% endmacro %}a{{ m() }}", ["users whole@2"]],
    ["{{ {'u': pillar.users} | json }}{% set t = pillar.list | json %}", ["users whole", "list whole"]],
    ["{% set t %}{{ pillar.users }}{% endset %}", ["users whole"]],
  ])("follow %s", (template: string, expected) => {
    expect(spelled(templateOf(template).render(reportOn(site), none).pillarReads)).toEqual(expected);
  });

  test("follow a variable that stands for a part of the pillar", () => {
    const template = templateOf("{{ app.port }}");
    const variables = fromPlain({ app: { port: 80 } }) as ValueMap;
    const readsWith = (path) =>
      spelled(
        template.render({ ...reportOn(site), variables, variablePaths: new Map([["app", [path]]]) }, none).pillarReads,
      );
    expect([["app", "lookup"], ["users"]].map(readsWith)).toEqual([["app:lookup:port miss"], ["users:port miss"]]);
  });

  test("are those of each node, though the text is the same", () => {
    const template = templateOf("{% if pillar.port %}a{% endif %}");
    template.render(contextOf({ __pillar__: { port: 80 } }), none);
    const seen = [80, 81, 80].map((port) => template.render(reportOn({ port }), none).pillarReads[0]?.value);
    expect(seen).toEqual([80, 81, 80]);
  });
});

describe("a kept render", () => {
  test("serves a context with the same answers, and no other", () => {
    const caches = new Caches();
    const template = new FileTemplate(new SourceFile("t.yml", "{{ grains.a }}"), { caches });
    const texts = [{ a: 1 }, { a: 1, b: 2 }, { a: 2 }].map(
      (__grains__) => template.render(contextOf({ __grains__ }), none).text,
    );
    expect(texts).toEqual(["1", "1", "2"]);
    expect(caches.counts().find(({ name }) => name === "renders")).toMatchObject({ hits: 1, misses: 2 });
  });

  test("never serves again if it called Salt", () => {
    let calls = 0;
    const context = contextOf({ salt: () => ++calls });
    const template = templateOf("{{ salt.a.b() }}");
    expect([1, 2].map(() => template.render(context, none).text)).toEqual(["1", "2"]);
  });

  test("depends on the variables that it read, or missed", () => {
    const template = templateOf("{{ port | default(0) }}");
    const texts = [{}, { port: 1 }, { port: 2 }].map(
      (variables) => template.render({ ...contextOf(), variables: fromPlain(variables) as ValueMap }, none).text,
    );
    expect(texts).toEqual(["0", "1", "2"]);
  });
});

test("kept renders stay within the budget of their caches", () => {
  const caches = new Caches(100_000);
  const template = new FileTemplate(new SourceFile("a.yml", `{{ minion_id }}${" ".repeat(1000)}`), { caches });
  for (let n = 0; n < 50; n++) {
    expect(template.render(contextOf({ minion_id: `n${n}` }), none).text.trim()).toBe(`n${n}`);
  }
  const [{ bytes, evictions }] = caches.counts();
  expect(bytes).toBeLessThanOrEqual(100_000);
  expect(evictions).toBeGreaterThan(5);
});

describe("a range", () => {
  test.each([
    ["{{ 1 | defualt(2) }}", "defualt"],
    ["{{ grains.nope.deeper }}", "deeper"],
    ["{{ 2 ** 'a' }}", "**"],
    ["{% include 'no such' %}", "'no such'"],
    ["a {{ [1] | select }} b", "{{ [1] | select }}"],
  ])("of the fault in %s is %s", (template, expected) => {
    expect(culprit(faultOf(template).positions[0])).toBe(expected);
  });

  test("of output covers the tags that wrote it", () => {
    const rendering = render("key: a{{ 'bcd' }}e # end");
    const ranges = [rendering.position(0, 3), rendering.position(5, 10), rendering.position(5, 8)];
    expect(ranges.map(culprit)).toEqual(["key", "a{{ 'bcd' }}e", "a{{ 'bcd' }}"]);
  });
});
