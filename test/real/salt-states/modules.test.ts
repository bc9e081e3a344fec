import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fg from "fast-glob";
import { expect, test } from "vitest";
import { MANAGED_ARGUMENTS } from "../../../src/states/files/variables.js";
import { STATE_FUNCTIONS, WATCHING_MODULES } from "../../../src/states/modules.js";
import { venv } from "../../support/python.js";

/** The source of each state module of a Salt, by the name that states call it by. */
function modulesOf(salt) {
  const [folder] = fg.sync(join(venv(salt), "../lib/*/site-packages/salt/states"), { onlyDirectories: true });
  const modules = new Map();
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".py"))) {
    const source = readFileSync(join(folder, file), "utf8");
    const name = /^__virtualname__ = "(\w+)"/m.exec(source)?.[1] ?? file.slice(0, -3);
    modules.set(name, (modules.get(name) ?? "") + source);
  }
  return modules;
}

function functionsIn(source) {
  const names = source.matchAll(/^(?:def ([a-z]\w*)\(|([a-z]\w*) = salt\.utils\.functools\.alias_function)/gm);
  return [...new Set(Array.from(names, ([, defined, alias]) => (defined ?? alias).replace(/_$/, "")))];
}

const MODULES = modulesOf("salt");

test.each([...STATE_FUNCTIONS])("we know each function of %s that Salt has", (module, functions) => {
  const real = functionsIn(MODULES.get(module)).filter((name) => !/^(?:mod_|pip_has_|purge_pip)/.test(name));
  expect(functions).toEqual(real.sort());
});

test("we know which of Salt's modules act on a watch", () => {
  const watching = [...MODULES].filter(([, source]) => functionsIn(source).includes("mod_watch")).map(([name]) => name);
  expect(WATCHING_MODULES.filter((name) => MODULES.has(name))).toEqual(watching.sort());
});

test("no parameter of file.managed becomes a variable of its template", () => {
  const [, signature] = /^def managed\(\n\s+name,(.*?)\*\*kwargs/ms.exec(MODULES.get("file"));
  const parameters = Array.from(signature.matchAll(/^\s+(\w+)=/gm), ([, name]) => name);
  expect(parameters.length).toBeGreaterThan(40);
  expect(parameters.filter((name) => !MANAGED_ARGUMENTS.has(name))).toEqual([]);
});
