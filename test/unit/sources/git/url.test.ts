import { expect, test } from "vitest";
import { isLocal, scrubbed, submoduleUrl, withoutCredentials } from "../../../../src/sources/git/url.js";

test.each([
  ["https://deploy:tr0ub4dor@example.com/a.git", "https://example.com/a.git"],
  ["https://t0ken@example.com/a.git", "https://example.com/a.git"],
  ["https://deploy:a/b@c@example.com/a.git", "https://example.com/a.git"],
  ["https://example.com/a.git?token=t0ken", "https://example.com/a.git"],
  ["file:///srv/a@b.git", "file:///srv/a@b.git"],
  ["git@example.com:ops/a.git", "git@example.com:ops/a.git"],
])("%s is shown as %s", (url, shown) => {
  expect(withoutCredentials(`cannot read '${url}' now`)).toBe(`cannot read '${shown}' now`);
});

test("a part of a password that git took for a host or a port is hidden too", () => {
  const url = "https://deploy:tr0u/b4 dor@example.com/a.git";
  expect(scrubbed(`cannot reach deploy:tr0u in ${url}`, url)).toBe("cannot reach ***:*** in https://example.com/a.git");
  expect(scrubbed("git cannot be run", "ssh://git@example.com/a.git")).toBe("git cannot be run");
});

test.each([
  ["../lib.git", "https://example.com/ops/a.git/", "https://example.com/ops/lib.git"],
  ["./lib", "file:///srv/a.git", "file:///srv/a.git/lib"],
  ["../../lib.git", "git@example.com:ops/a.git", "git@example.com:lib.git"],
  ["../../../../other/x", "ssh://example.com/a.git", "ssh://example.com/other/x"],
  ["../lib", "/srv/a", "/srv/lib"],
  ["https://example.org/lib", "/srv/a", "https://example.org/lib"],
])("the submodule %s of %s is at %s", (written, parent, url) => {
  expect(submoduleUrl(written, parent)).toBe(url);
});

test("only paths and file URLs are local", () => {
  expect(["/srv/a:b", "file:///a", "host:a", "ssh://host/a"].map(isLocal)).toEqual([true, true, false, false]);
});
