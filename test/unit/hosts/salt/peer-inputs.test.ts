import { expect, test } from "vitest";
import { Caches } from "../../../../src/base/caches.js";
import { PeerInputs } from "../../../../src/hosts/salt/peer-inputs.js";

/** A host whose cache holds one minion, `web`. */
function setUp(caches = new Caches()) {
  const cache = { stamp: "1", os: "Debian", reads: 0 };
  const ask = (fields) => {
    const question = JSON.parse(`{${fields}}`);
    if (question.stamps !== undefined) return JSON.stringify({ value: question.stamps.map(() => cache.stamp) });
    cache.reads++;
    return JSON.stringify({ value: cache.os });
  };
  const peers = new PeerInputs(ask, caches);
  const request = (work = (inputs) => inputs.grains.get("os")) => {
    peers.begin("lb");
    const value = work(peers.inputsOf("web", true, { kind: "classes", cache: { files: { root: "/srv" } } }));
    return { value, version: peers.version() };
  };
  return { cache, request };
}

test("the version moves when a grain that was read changes, and not when the entry is only rewritten", () => {
  const { cache, request } = setUp();
  const first = request();
  expect(request()).toEqual(first);
  expect(cache.reads).toBe(1);
  cache.stamp = "2";
  expect(request()).toEqual(first);
  expect(cache.reads).toBe(2);
  Object.assign(cache, { stamp: "3", os: "Fedora" });
  const changed = request();
  expect(changed.value).toBe("Fedora");
  expect(changed.version).not.toBe(first.version);
});

test("a cache that gives no stamps is read by every request", () => {
  const { cache, request } = setUp();
  cache.stamp = null;
  request();
  cache.os = "Fedora";
  expect(request().value).toBe("Fedora");
});

test("exports that rest on a Salt call, or on answers that were evicted, last for one request", () => {
  const calls = setUp();
  const { version } = calls.request((inputs) => inputs.salt("test.ping", [], new Map()));
  expect(calls.request().version).not.toBe(version);

  const tiny = setUp(new Caches(10));
  expect(tiny.request().version).not.toBe(tiny.request().version);
});
