import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { Caches } from "../../../../src/base/caches.js";
import { SourceFile } from "../../../../src/base/diagnostics/source.js";
import { MergeMemo } from "../../../../src/classes/merge/merge-memo.js";
import { parseData } from "../../../../src/yaml/data.js";

const fromFile = (text) => parseData(new SourceFile("file", text));

test("merges draw on the budget, and go when it is spent", () => {
  const caches = new Caches(100_000);
  const memo = new MergeMemo(caches);
  const first = [fromFile("a: 1")];
  memo.set(first, undefined, first[0]);
  expect(memo.get(first, undefined)).toBe(first[0]);
  for (let index = 0; index < 1000; index++) memo.set([fromFile("a: 1")], undefined, first[0]);
  expect(memo.get(first, undefined)).toBeUndefined();
  expect(caches.counts()[0].bytes).toBeLessThanOrEqual(100_000);
});

test("a map that no file holds is not kept", () => {
  const memo = new MergeMemo(new Caches());
  const maps = [fromFile("a: 1"), new Map()];
  memo.set(maps, undefined, maps[0]);
  expect(memo.get(maps, undefined)).toBeUndefined();
});

test("a merge keeps none of its maps alive", async () => {
  setFlagsFromString("--expose-gc");
  const memo = new MergeMemo(new Caches());
  const lasting = fromFile("a: 1");
  const remember = (render) => {
    memo.set([lasting, render], undefined, new Map([["inner", render]]));
    return new WeakRef(render);
  };
  const render = remember(fromFile("b: 2"));
  await new Promise(setImmediate);
  runInNewContext("gc")();
  expect([render.deref(), memo.get([lasting], undefined)]).toEqual([undefined, undefined]);
});
