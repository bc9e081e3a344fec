import { expect, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";

const BUDGET = 100_000;
const bytesOf = (caches) => caches.counts().reduce((sum, { bytes }) => sum + bytes, 0);

test("all caches together stay within the one budget", () => {
  const caches = new Caches(BUDGET);
  const tables = [caches.create("a"), caches.shared("b")];
  for (let key = 0; key < 5000; key++) {
    tables[key % 2].set(key, key, (key % 7) * 500);
    expect(bytesOf(caches)).toBeLessThanOrEqual(BUDGET);
  }
  expect(tables[0].get(0)).toBeUndefined();
  expect(tables[1].get(4999)).toBe(4999);
});

test("an entry that is in use outlasts any number that are used once", () => {
  const cache = new Caches(BUDGET).create("a");
  cache.set("hot", "kept", 1000);
  for (let key = 0; key < 5000; key++) {
    cache.set(key, key, 1000);
    expect(cache.get("hot")).toBe("kept");
  }
});

test("an entry that is larger than the budget is given back, and not kept", () => {
  const caches = new Caches(BUDGET);
  const cache = caches.create("a");
  expect(cache.set("huge", "value", 2 * BUDGET)).toBe("value");
  expect([cache.get("huge"), bytesOf(caches)]).toEqual([undefined, 0]);
});

test("a reservation that grows for ever is evicted, however often it is used", () => {
  const caches = new Caches(BUDGET);
  let evictions = 0;
  const reservation = caches.reserve("trie", () => evictions++);
  for (let step = 0; step < 1000; step++) {
    reservation.hit();
    caches.charge(reservation, 1000);
  }
  expect(evictions).toBe(10);
});

test("counts follow hits, misses, replacements and deletions", () => {
  const caches = new Caches(BUDGET);
  const cache = caches.create("a");
  cache.set("k", 1, 5000);
  cache.set("k", 2, 800);
  expect([cache.get("k"), cache.get("other")]).toEqual([2, undefined]);
  expect(caches.counts()).toEqual([{ name: "a", hits: 1, misses: 1, evictions: 0, entries: 1, bytes: 1000 }]);
  cache.delete("k");
  expect(caches.counts()).toMatchObject([{ entries: 0, bytes: 0 }]);
});

test("a shared cache is one for each name and scope", () => {
  const caches = new Caches();
  caches.shared("a", "x").set("k", 1, 0);
  expect([caches.shared("a", "x").get("k"), caches.shared("a", "y").get("k")]).toEqual([1, undefined]);
});

test("the first eviction takes what was used longest ago, though all have been used", () => {
  const cache = new Caches(BUDGET).create("a");
  cache.set("hot", "kept", 1000);
  for (let key = 0; key < 100; key++) {
    cache.set(key, key, 1000);
    cache.get(key);
    expect(cache.get("hot")).toBe("kept");
  }
  expect([cache.get(0), cache.get(99)]).toEqual([undefined, 99]);
});
