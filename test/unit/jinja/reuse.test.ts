import { describe, expect, test } from "vitest";
import { lookupOf } from "../../../src/base/values/lookup.js";
import { fromPlain, toPlain } from "../../../src/base/values/plain.js";
import { Float, type Value, type ValueMap } from "../../../src/base/values/value.js";
import { contextOf, filesOf, templateOf } from "./support.js";

const none = filesOf();
const withGrains = (__grains__: object, minion_id = "a") => contextOf({ __grains__, minion_id });
const withGrain = (value: Value) => ({ ...contextOf(), grains: lookupOf(new Map([["g", value]])) });

/** A context that lists what is asked of its grains. */
function spied(grains: object) {
  const context = withGrains(grains);
  const reads: unknown[] = [];
  const get = (key) => reads.push(key) && context.grains.get(key);
  const all = () => reads.push("ALL") && context.grains.all();
  return { reads, context: { ...context, grains: { get, all } } };
}

describe("a render", () => {
  test("is the same object for a node that differs only in what was not read", () => {
    const template = templateOf("{{ grains.os }} {{ grains.roles }}");
    const first = template.render(withGrains({ os: "a", roles: ["x"], other: 1 }, "one"), none);
    expect(template.render(withGrains({ os: "b", roles: ["x"] }), none).text).toBe("b ['x']");
    expect(template.render(withGrains({ os: "a", roles: ["x"], other: 2 }, "two"), none)).toBe(first);
  });

  test("is found without evaluating, and without a look at other variants", () => {
    const template = templateOf("{{ grains.n }}");
    for (let n = 0; n < 100; n++) template.render(withGrains({ n }), none);
    const { reads, context } = spied({ n: 50 });
    expect(template.render(context, none).text).toBe("50");
    // An evaluation would read the grain a second time.
    expect(reads).toEqual(["n"]);
  });

  test("reads single keys, unless it needs the whole map", () => {
    const { reads, context } = spied({ a: 1, b: { c: 2 } });
    templateOf("{{ grains.a, grains.get('x'), 'y' in grains, salt['grains.get']('b:c'), grains.z is defined }}").render(
      context,
      none,
    );
    expect(reads).toEqual(["a", "x", "y", "b", "z"]);
  });

  test("is the same object when other inputs give the same text from the same places", () => {
    const template = templateOf("{% if minion_id.startswith('web') %}x{% else %}x{% endif %}");
    const [web1, web2, db] = ["web1", "web2", "db"].map((id) => template.render(withGrains({}, id), none));
    expect(web2).toBe(web1);
    expect(db).not.toBe(web1);
  });

  test("is not shared when only the warnings differ", () => {
    const template = templateOf("{{ grains.a }}");
    expect([{ a: "" }, {}].map((grains) => template.render(withGrains(grains), none).warnings.length)).toEqual([0, 1]);
  });

  test("tells apart every two values that print differently", () => {
    const template = templateOf("{{ [grains.g] }}");
    const long = "x".repeat(10000);
    const plain = [
      1,
      "1",
      true,
      null,
      "null",
      { a: 1, b: 2 },
      { b: 2, a: 1 },
      [],
      {},
      ["a,:b"],
      ["a", "b"],
      [long, 1],
      [long, 2],
    ];
    const values = [
      ...plain.map((each) => fromPlain(each)),
      new Float(1),
      new Float(0),
      new Float(-0),
      new Map([[1, 1]]),
      new Map([["1", 1]]),
    ];
    expect(new Set(values.map((value) => template.render(withGrain(value), none).text)).size).toBe(values.length);
  });

  test("sees an included file change, appear nearer, and vanish", () => {
    const template = templateOf("{% include 'part' ignore missing %}", "classes/a.yml");
    const states = [{}, { part: "1" }, { part: "2" }, { part: "2", "classes/part": "3" }, {}];
    expect(states.map((files) => template.render(contextOf(), filesOf(files)).text)).toEqual(["", "1", "2", "3", ""]);
  });

  test("is evaluated again if it called Salt or used random", () => {
    let calls = 0;
    const template = templateOf("{{ salt['test.count']() }}");
    const context = contextOf({ salt: () => ++calls });
    expect([1, 2].map(() => template.render(context, none).text)).toEqual(["1", "2"]);
    const random = templateOf("{{ range(10 ** 12) | random }}");
    expect(random.render(context, none).text).not.toBe(random.render(context, none).text);
  });

  test("is forgotten once there are too many", () => {
    const template = templateOf("{{ minion_id }}");
    const first = template.render(withGrains({}, "first"), none);
    for (let n = 0; n < 10000; n++) template.render(withGrains({}, `node${n}`), none);
    const again = template.render(withGrains({}, "first"), none);
    expect(again).not.toBe(first);
    expect(again.text).toBe("first");
  });
});

describe("a template that changes its context", () => {
  const plain = { list: [2, 1], map: { inner: [1], a: 1 } };

  test.each([
    ...["append(3)", "extend([3])", "insert(0, 3)", "pop()", "remove(1)", "sort()", "reverse()", "clear()"].map(
      (call) => `pillar.list.${call}`,
    ),
    ...["update(a=2)", "pop('a')", "popitem()", "setdefault('b')", "clear()", "inner.pop()", "copy().inner.pop()"].map(
      (call) => `pillar.map.${call}`,
    ),
    "pillar.pop('list')",
    "pillar.list['po' ~ 'p']()",
    "(pillar.values() | first).pop()",
    "salt['pillar.get']('map:inner').pop()",
    "salt['grains.filter_by'](pillar, default='map', merge={'a': 2})",
  ])("by %s changes its own view alone", (change) => {
    const shared = fromPlain(plain) as ValueMap;
    const context = { ...contextOf(), pillar: lookupOf(shared) };
    const untouched = templateOf("{{ pillar }}").render(context, none).text;
    expect(templateOf(`{% do ${change} %}{{ pillar }}`).render(context, none).text).not.toBe(untouched);
    expect(toPlain(shared)).toEqual(plain);
  });

  test("calls each Salt function once", () => {
    const calls: string[] = [];
    const context = contextOf({ __pillar__: plain, salt: (name) => calls.push(name) });
    const template = templateOf("{{ salt.a.b() }}{% do pillar.list.pop() %}{{ salt.c.d() }}");
    expect([template.render(context, none).text, calls]).toEqual(["12", ["a.b", "c.d"]]);
  });

  test("leaves imported data and Salt's answers as they were", () => {
    const answer = [1];
    const files = filesOf({ data: "[1]" });
    const template = templateOf("{% import_yaml 'data' as d %}{% do d.append(2), salt.a.b().append(2) %}{{ d }}");
    const context = contextOf({ salt: () => answer });
    expect([1, 2].map(() => template.render(context, files).text)).toEqual(["[1, 2]", "[1, 2]"]);
    expect(answer).toEqual([1]);
  });
});
