import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { toPlain } from "../../../src/base/values/plain.js";
import { Builtins } from "../../../src/jinja/python/builtins.js";
import { Answers } from "../../../src/template/salt/answers.js";
import { SALT_EXTENSION } from "../../../src/template/salt/extension.js";
import { builtInFunctionNames } from "../../../src/template/salt/functions.js";
import { parseData } from "../../../src/yaml/data.js";
import { render } from "../jinja/support.js";

const page = readFileSync(new URL("../../../docs/salt-functions.md", import.meta.url), "utf8");

/** The rows of the tables that have this second heading. */
function rowsUnder(heading) {
  const tables = page.match(/(?:^\|.*\n)+/gm).map((table) => table.split("\n").map((row) => row.split("|").slice(1)));
  return tables.filter(([head]) => head[1].trim() === heading).flatMap((rows) => rows.slice(2, -1));
}

function namesIn(cell) {
  return Array.from(cell.matchAll(/`(\w+)`/g), ([, name]) => name);
}

test("the manual lists exactly the built-in functions", () => {
  const listed = rowsUnder("functions").flatMap(([module, names]) =>
    namesIn(names).map((name) => `${namesIn(module)}.${name}`),
  );
  expect(listed.sort()).toEqual(builtInFunctionNames());
});

test("the manual lists exactly Salt's filters", () => {
  const listed = rowsUnder("filters").flatMap(([, names]) => namesIn(names));
  expect(listed.sort()).toEqual([...new Builtins(SALT_EXTENSION.filters).keys()].sort());
});

test("the manual's examples render with its answers", () => {
  const [site, resolvers, answers, filters] = Array.from(page.matchAll(/```yaml\n(.*?)```/gs), ([, text]) => text);
  const world = {
    __grains__: { os: "Debian", ipv4: ["10.0.0.7", "8.8.8.8"] },
    __pillar__: { users: [{ name: "ann", admin: true }, { name: "bob" }] },
    salt: new Answers(new SourceFile("answers.yml", answers)).callerFor("web01"),
  };
  expect([site, resolvers, filters].map((text) => toPlain(parseData(render(text, world))))).toEqual([
    { pillars: { site: { port: 443, tls: true }, addresses: ["10.0.0.7"], databases: {} } },
    { pillars: { resolvers: {} } },
    { pillars: { gateway: "192.0.2.1", config: "/etc/app/app.conf", admins: ["ann"] } },
  ]);
});
