import { expect, test } from "vitest";
import { isMisspelling } from "../../../src/reports/states/review.js";
import { brief, checked, site } from "./support.js";

const PILLAR = "\n  app:\n    prot: 8080\n    user: shop\n  users:\n    al: {shel: /bin/zsh}";
const state = (value) => `a:\n  test.nop:\n    - x: {{ ${value} }}\n`;
const warnings = (files, pillar = PILLAR) => checked(site(files, pillar)).map(brief);

test.each([
  [state("pillar.app.get('port', 80)"), "app.sls:3 nodes/n.yml:4"],
  [state("salt['pillar.get']('app:port', 80)"), "app.sls:3 nodes/n.yml:4"],
  [state("salt['config.get']('app:port', 80)"), "app.sls:3 nodes/n.yml:4"],
  [state("pillar.app.port | default(80)"), "app.sls:3 nodes/n.yml:4"],
  [state("'port' in pillar.app"), "app.sls:3 nodes/n.yml:4"],
  [
    `{% for name, user in pillar.users.items() %}\n${state("user.get('shell')")}{% endfor %}`,
    "app.sls:4 nodes/n.yml:7",
  ],
  [`{% from 'map.jinja' import app %}\n${state("app.port")}`, "app.sls:4 nodes/n.yml:4"],
  [
    "/a:\n  file.managed:\n    - source: salt://conf\n    - template: jinja\n    - context:\n        app: {{ pillar.app | json }}\n",
    "conf:1 nodes/n.yml:4",
  ],
  [
    "/a:\n  file.managed:\n    - source: salt://conf\n    - template: jinja\n    - app:\n        {{ pillar.app | yaml(false) | indent(8) }}\n",
    "conf:1 nodes/n.yml:4",
  ],
])("%j misses a key that is misspelt", (text, lines) => {
  const files = {
    "salt/app.sls": text,
    "salt/map.jinja":
      "{% set app = salt['grains.filter_by']({'default': {'port': 80}}, merge=salt['pillar.get']('app')) %}",
    "salt/conf": "{{ app.get('port', 80) }} {{ app.user }}\n",
  };
  expect(warnings(files)).toEqual([`warning misspelt-key ${lines}`]);
});

test.each([
  ["another minion has the key", { "nodes/m.yml": "pillars: {app: {port: 1}}" }],
  [
    "another state reads the near key",
    { "nodes/m.yml": "states: [b]\npillars: {app: {prot: 1}}", "salt/b.sls": state("pillar.app.prot") },
  ],
  [
    "another state uses the whole map",
    { "nodes/m.yml": "states: [b]\npillars: {app: {}}", "salt/b.sls": state("pillar.app | json") },
  ],
  ["a reference copies the near key", { "nodes/m.yml": "pillars: {app: {prot: 1}, copy: $<app:prot>}" }],
  ["the top matches on the near key", { "salt/top.sls": "base:\n  'I@app:prot:1': []\n" }],
  [
    "a file that we cannot render names the near key",
    {
      "salt/top.sls": "base: {'*': [b]}",
      "salt/b.sls": "#!py\n__pillar__['app']['prot']",
      "pillarclass.yml": "file_roots: {base: [salt]}\nallow_unknown: true",
    },
  ],
])("a miss is no fault where %s", (_, files) => {
  expect(warnings({ "salt/app.sls": state("pillar.app.get('port', 80)"), ...files })).toEqual([]);
});

test("the warning names only the minions that have the near key", () => {
  const files = {
    "salt/app.sls": state("pillar.app.get('port', 80)"),
    "nodes/m.yml": "states: [app]\npillars: {app: {}}",
  };
  expect(checked(site(files, PILLAR)).map(({ nodes }) => nodes)).toEqual([["n"]]);
});

test("a misspelt key is reported once, however many lines miss it", () => {
  const text = `{% set port = pillar.app.get('port') %}\n${state("pillar.app.get('port', 80)")}`;
  expect(warnings({ "salt/app.sls": text })).toEqual(["warning misspelt-key app.sls:1 nodes/n.yml:4"]);
});

test("a read that fails is reported once", () => {
  expect(warnings({ "salt/app.sls": state("pillar.app.port") })).toEqual([
    "error pillar-key-not-found app.sls:3 nodes/n.yml:4",
  ]);
});

test("a path is a fault only where it is taken for one key", () => {
  const codes = (read) => warnings({ "salt/app.sls": state(read) }, "{app: {db: {port: 1}}, 'a:b': 1, ips: {}}");
  expect(codes("pillar.get('app:db', 1)")).toEqual(["warning path-in-get app.sls:3"]);
  expect(codes("pillar.get('absent:db', 1)")).toEqual(["warning path-in-get app.sls:3"]);
  expect(codes("pillar.app.get('db:port', 1)")).toEqual(["warning path-in-get app.sls:3"]);
  expect(codes("pillar.get('a:b')")).toEqual([]);
  expect(codes("pillar.ips.get('db01:5432')")).toEqual([]);
});

test("--unread lists each key that nothing reads once, less those that Salt reads", () => {
  const pillar =
    "{app: {user: a, old: {x: 1}}, motd: hi, spare: 1, mine_functions: {}, mysql.user: a, users: {al: {uid: 1}}}";
  const text = `${state("pillar.app.user")}/motd: {file.managed: [contents_pillar: motd]}\n{% for name in pillar.users %}{% endfor %}`;
  const workspace = site({ "salt/app.sls": text }, pillar);
  expect(checked(workspace)).toEqual([]);
  expect(checked(workspace, true).map(({ message }) => /"(.*)"/.exec(message)[1])).toEqual([
    "app:old",
    "spare",
    "users:al:uid",
  ]);
});

test.each([
  ["port", "prot", true],
  ["password", "pasword", true],
  ["max_size", "max-size", true],
  ["user", "users", true],
  ["port", "host", false],
  ["ipv4", "ipv6", false],
  ["uid", "gid", false],
])("%s and %s are one key misspelt: %s", (one, other, expected) => {
  expect(isMisspelling(one, other)).toBe(expected);
});
