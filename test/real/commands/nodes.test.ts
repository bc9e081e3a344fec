import { expect, test } from "vitest";
import { openTree, TreeError } from "../../../src/index.js";
import { makeTree, plainTree, run } from "../../support/trees.js";

const FILES = {
  "classes/base.yml": "states: [ssh]\npillars: {ports: [22], version: '16', debug: false}",
  "classes/roles/web.yml": "classes: [base]\nstates: [nginx]\npillars: {ports: [443], url: 'a=b: c', room: '#ops'}",
  "nodes/db.yml": "classes: [base]\nenvironment: dev\npillars: {debug: true, load: 4.0, room: null}",
  "nodes/web1.yml": "classes: [roles.web]",
  "nodes/web2.yml": "classes: [roles.web]\nstates: [~ssh]\npillars:\n  os: {{ grains.get('os') }}",
};

test.each([
  [[], "db web1 web2"],
  [["web*", "--state", "ssh"], "web1"],
  [["--class", "base"], "db web1 web2"],
  [["--class", "roles/*", "--class", "base"], "web1 web2"],
  [["--where", "ports=443", "--where", "version=16"], "web1 web2"],
  [["--where", "ports=[22]"], "db"],
  [["--where", "debug=yes"], "db"],
  [["--where", "debug!=false"], "db"],
  [["--where", "debug != yes", "--glob", "*1"], "web1"],
  [["--where", "url!=x", "--where", "ports!=443"], "db"],
  [["--where", "p*=443"], "web1 web2"],
  [["--where", "room=~"], "db"],
  [["--where", "url=a=b: c"], "web1 web2"],
  [["--where", "room=#ops"], "web1 web2"],
  [["--where", "__saltclass__:environment=dev"], "db"],
])("nodes %j", (args, ids) => {
  expect(run(makeTree(FILES), ["nodes", ...args])).toEqual({
    status: 0,
    stdout: `${ids.replaceAll(" ", "\n")}\n`,
    stderr: "",
  });
});

test("a name that no node has earns a warning, and a condition with no = is a wrong call", () => {
  const root = makeTree(FILES);
  const { status, stdout, stderr } = run(root, ["nodes", "--state", "ngnix", "--where", "a.b=1", "-o", "json"]);
  expect([status, stdout]).toEqual([0, "[]\n"]);
  expect(stderr).toMatch(/did you mean "nginx".*no node has the key "a.b"/s);
  expect(run(root, ["nodes", "--where", "debug"]).status).toBe(2);
});

test.each(["load>3", "load>=3", "debug==true", "url=~a.*", "!debug=true", "=1", "debug=true and load=4"])(
  "the condition %s is refused",
  (condition) => expect(run(makeTree(FILES), ["nodes", "--where", condition])).toMatchObject({ status: 2, stdout: "" }),
);

test.each([
  ["nodes"],
  ["inventory", "--key", "version"],
  ["values", "version"],
  ["find", "version"],
  ["secrets"],
  ["graph"],
])("%s takes the same selection", (...command) => {
  const root = makeTree({
    ...FILES,
    "classes/base.yml": FILES["classes/base.yml"].replace("debug", "token: t, debug"),
  });
  const selection = ["--glob", "*[b1]*", "--class", "base", "--state", "ssh", "--where", "debug!=true"];
  const { status, stdout } = run(root, [...command, ...selection]);
  expect([status, stdout.match(/\b(?:db|web\d)\b/g)]).toEqual([0, ["web1"]]);
});

test("a broken node is listed, but fails a filter that needs it", () => {
  const root = makeTree({ ...FILES, "nodes/bad.yml": "[" });
  expect(openTree(root).nodes()).toContain("bad");
  expect(run(root, ["nodes", "--state", "ssh"])).toMatchObject({ status: 1, stdout: "db\nweb1\n" });
  expect(() => openTree(root).nodes({ states: ["ssh"] })).toThrow(TreeError);
});

test("the library takes typed values, and grains by node", () => {
  const tree = openTree(makeTree(FILES));
  expect(tree.nodes({ where: { load: 4 } })).toEqual(["db"]);
  expect(tree.nodes({ where: { version: 16 } })).toEqual([]);
  expect(tree.nodes({ grains: { os: "a" }, grainsByNode: { web2: { os: "b" } }, where: { os: "b" } })).toEqual([
    "web2",
  ]);
});

test("in a plain pillar, a state counts that the states' top or an include gives", () => {
  const root = plainTree({
    "pillarclass.yml": "file_roots: {base: [salt]}",
    "top.sls": "base: {'*': [a]}",
    "a.sls": "a: 1",
    "salt/top.sls": "base: {'web*': [app]}",
    "salt/app.sls": "include: [nginx]",
    "salt/nginx.sls": "nginx: pkg.installed",
  });
  expect(openTree(root).nodes({ ids: ["db1", "web1"], states: ["nginx"], classes: ["a"] })).toEqual(["web1"]);
});

test("in reclass, a class that a reference chose counts", () => {
  const root = makeTree({
    "reclass-config.yml": "",
    "classes/first.yml": "parameters: {os: debian}",
    "classes/os/debian.yml": "applications: [apt]",
    "nodes/web.yml": "classes: [first, 'os.${os}']",
  });
  expect(openTree(root).nodes({ classes: ["os.debian"], states: ["apt"] })).toEqual(["web"]);
});
