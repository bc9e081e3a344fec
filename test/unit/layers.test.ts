import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../support/python.js";

const manual = readFileSync(join(PROJECT, "docs/architecture.md"), "utf8");
const LAYERS = Array.from(manual.matchAll(/^\| `(?!src)(\w+)\/` \|/gm), ([, folder]) => folder);

const sources = readdirSync(join(PROJECT, "src"), { recursive: true }).filter((path) => /(?<!\.d)\.ts$/.test(path));

/** The files that one imports. A type's import is gone at run time, and makes no cycle. */
function importsOf(path, withTypes) {
  const text = readFileSync(join(PROJECT, "src", path), "utf8");
  return Array.from(text.matchAll(/^(?:import|export) (type )?[^;]*?from "(\.[^"]+)\.js"|import\("(\.[^"]+)\.js"\)/gm))
    .filter(([, isType]) => withTypes || !isType)
    .map(([, , named, loaded]) => `${posix.join(posix.dirname(path), named ?? loaded)}.ts`);
}

test("the manual lists every folder of src/", () => {
  const folders = new Set(sources.filter((path) => path.includes("/")).map((path) => path.split("/")[0]));
  expect([...folders].sort()).toEqual([...LAYERS].sort());
});

test("a folder imports only from those above it in the manual", () => {
  const layerOf = (path) => (path === "index.ts" ? LAYERS.length : LAYERS.indexOf(path.split("/")[0]));
  const upward = sources.flatMap((path) =>
    importsOf(path, true).flatMap((target) => (layerOf(target) > layerOf(path) ? `${path} -> ${target}` : [])),
  );
  expect(upward).toEqual([]);
});

test("no files import each other in a cycle", () => {
  const cycles = [];
  const finished = new Set();
  const visit = (path, trail) => {
    if (trail.includes(path)) cycles.push([...trail.slice(trail.indexOf(path)), path].join(" -> "));
    else if (!finished.has(path) && sources.includes(path)) {
      for (const target of importsOf(path, false)) visit(target, [...trail, path]);
      finished.add(path);
    }
  };
  for (const path of sources) visit(path, []);
  expect(cycles).toEqual([]);
});

test("nothing is kept at module level, but for what the manual explains", () => {
  const variableOrStore =
    /^(?:export )?(?:let |var |const \w+(?:: .*)? = new (?:Caches\(|(?:Weak)?(?:Map|Set)<.*>\(\)))/m;
  const holders = sources.filter((path) => variableOrStore.test(readFileSync(join(PROJECT, "src", path), "utf8")));
  const explained = manual.match(/\*\*No module keeps state.*?(?=\n- )/s)[0].matchAll(/`(\S+\.ts)`/g);
  expect(holders.sort()).toEqual(Array.from(explained, ([, path]) => path).sort());
});

test("no two types have one name, except the Tree that the library's manual shows", () => {
  const declared = /^(?:export )?(?:abstract )?(?:interface|class|type) (\w+)/gm;
  const names = sources.flatMap((path) =>
    Array.from(readFileSync(join(PROJECT, "src", path), "utf8").matchAll(declared), ([, name]) => name),
  );
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual(["Tree"]);
});

test("the class resolver and the plain pillar do not import each other", () => {
  const folderOf = (path) => path.split("/")[0];
  const crossing = sources.filter(
    (path) => folderOf(path) === "pillar" && importsOf(path, true).some((target) => folderOf(target) === "classes"),
  );
  expect(crossing).toEqual([]);
});
