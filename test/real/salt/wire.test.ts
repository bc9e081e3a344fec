import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Float } from "../../../src/base/values/value.js";
import { checkSendable } from "../../../src/hosts/salt/sendable.js";
import { Server } from "../../../src/hosts/salt/server.js";
import { parseMessage, toWire, unpack } from "../../../src/hosts/salt/wire.js";
import { PROJECT, runPython, SALT } from "../../support/python.js";
import { seeded } from "../../support/seeded.js";
import { makeTree } from "../../support/trees.js";
import { anyValue, typed } from "../../support/values.js";

const LOOKALIKES = [
  new Map([["\0", [["a", 1]]]]),
  new Map([["map", [["a", 1]]]]),
  new Map([["float", "1.5"]]),
  new Map([["__proto__", '{"\\u0000":']]),
  [new Float(Number.NaN), new Float(-0), new Float(Number.NEGATIVE_INFINITY), 2n ** 53n, -(2n ** 200n), "\ud800"],
  Array.from({ length: 199 }).reduce((inner) => new Map([[1, inner]]), null),
];

test("every value goes to Python and back with its types and its order", () => {
  const values = [...LOOKALIKES, ...fc.sample(anyValue, seeded(2000))];
  const lines = values.map((value) => `{"args":${toWire(value)}}`);
  const task = { modules: join(PROJECT, "src/hosts/salt/python"), lines };
  const echoes = runPython(SALT, join(import.meta.dirname, "support/echo_wire.py"), task)
    .trimEnd()
    .split("\n");
  expect(echoes).toHaveLength(values.length);
  for (const [index, echo] of echoes.entries()) {
    expect(typed(unpack(parseMessage(echo).value)), lines[index]).toEqual(typed(values[index]));
  }
});

test("whatever the host sends, the engine answers in the format, and the next request works", () => {
  const root = makeTree({
    "nodes/plain.yml": "pillars: {a: 1}",
    "nodes/asks.yml": "{% do [grains.a, opts | length, pillar.get('b'), salt['x.y'](1, k=2)] %}",
  });
  const { packed } = fc.letrec((tie) => ({
    packed: fc.oneof(
      { maxDepth: 3 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.record({ float: fc.oneof(fc.string(), fc.double().map(String)) }),
      fc.record({ integer: fc.oneof(fc.string(), fc.stringMatching(/^-?0x[0-9a-g]{0,20}$/)) }),
      {
        weight: 3,
        arbitrary: fc.record({ map: fc.array(fc.array(tie("packed"), { maxLength: 2 }), { maxLength: 3 }) }),
      },
      fc.array(tie("packed"), { maxLength: 3 }),
    ),
  }));
  const tree = fc.record({ root: fc.constant(root), reclass: fc.option(packed, { nil: undefined, freq: 2 }) });
  const request = fc.record({
    want: fc.constantFrom("pillar", "top", "nodes", "other"),
    id: fc.oneof(fc.constantFrom("asks", "asks", "plain"), fc.string({ unit: "binary" })),
    tree: fc.oneof(fc.constant({ root }), tree, packed),
  });
  const answer = fc.oneof({ weight: 6, arbitrary: fc.record({ value: packed }) }, fc.record({ error: packed }));
  const lineOf = (message) =>
    fc.oneof(
      { weight: 8, arbitrary: message.map((json) => JSON.stringify(json)) },
      fc.tuple(message, fc.nat(60)).map(([json, length]) => JSON.stringify(json).slice(0, length)),
      fc.json(),
    );

  let [incoming, sent] = [[], []];
  const server = new Server({ receive: () => incoming.shift(), send: (line) => sent.push(line) });
  const serve = (lines) => {
    [incoming, sent] = [[...lines], []];
    server.serveOne();
    expect(sent.join("")).not.toContain("\n");
    return JSON.parse(sent.at(-1));
  };
  const plain = JSON.stringify({ want: "pillar", id: "plain", tree: { root } });
  fc.assert(
    fc.property(lineOf(request), fc.array(lineOf(answer), { minLength: 3, maxLength: 5 }), (first, answers) => {
      const reply = serve([first, ...answers]);
      expect(reply.trace).toBeUndefined();
      expect(Object.keys(reply).join()).toMatch(/^(result|error),warnings(,helps)?$/);
      expect(serve([plain]).result.a).toBe(1);
    }),
    { ...seeded(500), examples: [[plain.replace("plain", "asks"), ['{"error": "no grains"}']]] },
  );
}, 600_000);

test("half a surrogate pair is refused by its key path, and text that only looks like one is not", () => {
  const check = (value) => () => checkSendable(value, toWire(value));
  expect(check(new Map([["a", ["fine", "x\udc00"]]]))).toThrow(/error\[encoding\]: "a:1" holds text that is not valid/);
  expect(check(new Map([["\ud800", 1]]))).toThrow("error[encoding]");
  expect(check(["\\ud800", "😀", "\udc80"])).not.toThrow();
});
