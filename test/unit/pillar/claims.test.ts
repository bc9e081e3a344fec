import { expect, test } from "vitest";
import { lookupOf } from "../../../src/base/values/lookup.js";
import { fromPlain } from "../../../src/base/values/plain.js";
import { claimsOf } from "../../../src/template/salt/matchers/claims.js";
import { compileTarget } from "../../../src/template/salt/matchers/compile.js";

function minionWith(claims) {
  const data = { grains: { env: "prod" }, pillar: {} };
  for (const { about, path, value } of claims) {
    const holder = path
      .slice(0, -1)
      .reduce((map, key) => Object.assign(map, { [key]: { ...map[key] } })[key], data[about]);
    holder[path.at(-1)] = value;
  }
  return { id: "web1", grains: lookupOf(fromPlain(data.grains)), pillar: lookupOf(fromPlain(data.pillar)) };
}

test.each([
  ["G@roles:db", 1],
  ["G@site:rack:[a-c]?-*", 1],
  ["G@roles:db and G@roles:backup and web*", 1],
  ["( G@a:1 or G@b:1 ) and ( I@c:1 or S@10.1.0.0/16 )", 4],
  ["not G@env:prod", 1],
  ["not ( G@env:prod or db* )", 1],
  ["N@stores", 2],
  ["P@os:(?:Red|Cent)\\w+", 1],
  ["P@host:^db[0-9]{2}\\.example\\..*$|other", 1],
  ["S@2001:db8::/32", 1],
])("each of the claims for %s makes a minion match it", (expression, count) => {
  const target = compileTarget(expression, "compound", fromPlain({ stores: "G@roles:db or G@roles:cache" }));
  expect(target.matches(minionWith([]))).toBe(false);
  expect(claimsOf(target).map((claims) => target.matches(minionWith(claims)))).toEqual(Array(count).fill(true));
});

test("a target with a matcher of its own has claims too, and one on the id has none", () => {
  expect(claimsOf(compileTarget("roles:db", "grain"))).toEqual([[{ about: "grains", path: ["roles"], value: "db" }]]);
  expect(claimsOf(compileTarget("db*", "glob"))).toEqual([[]]);
});
