import { describe, expect, test } from "vitest";
import { diagnostic } from "../../../../src/base/diagnostics/diagnostic.js";
import { SourceFile } from "../../../../src/base/diagnostics/source.js";
import { fromPlain, toPlain } from "../../../../src/base/values/plain.js";
import { Opaque } from "../../../../src/base/values/value.js";
import { openTree } from "../../../../src/index.js";
import { Hider, reportOn, screened } from "../../../../src/reports/hiding/hider.js";
import { openWorkspace } from "../../../../src/workspace/workspace.js";
import { makeTree, plainTree } from "../../../support/trees.js";

function hiderOf(files, hiding = "secrets") {
  return new Hider(hiding, [openWorkspace({ root: makeTree(files) }).request()]);
}

function shown(data, settings = {}, hiding = "secrets") {
  const hider = hiderOf({ "pillarclass.yml": JSON.stringify(settings) }, hiding).node();
  const value = data instanceof Map ? data : fromPlain(data);
  hider.learn(value);
  return toPlain(hider.pillar(value));
}

describe("the guess", () => {
  test.each([
    "dump --password hunter2",
    "dump --db-password=hunter2",
    "cli --token hunter2",
    "mysql -u root -phunter2",
    "sshpass -p hunter2 ssh db",
    "curl -s -u app:hunter2 https://example.com",
    "Bearer hunter2",
    "Authorization: Basic aHVudGVyMg==",
    "app ALL=NOPASSWD: /bin/dump --password hunter2",
    "AGE-SECRET-KEY-1ABC",
    "MYSQL_PWD=hunter2",
    "ENCRYPTION_KEY=hunter2",
    "Server=db;Uid=app;Pwd=hunter2;",
    "port 6379\nrequirepass hunter2",
    "[wifi]\npsk=hunter2",
    "<password>hunter2</password>",
    "CREATE USER app IDENTIFIED BY 'hunter2'",
    "pg://app:hun/ter2@db",
    `https://${"a".repeat(20)}@git.example.com/a`,
    `ghp_${"a".repeat(36)}`,
    "alice:$apr1$abcdefgh$ijkl",
  ])("hides %j", (text) => {
    expect(shown({ line: text })).toEqual({ line: "(hidden)" });
  });

  test.each([
    { sudo: "app ALL=(ALL) NOPASSWD: ALL" },
    { sudo: { nopasswd: ["/bin/systemctl"] } },
    { ssh_keys: ["ssh-ed25519 AAAAC3NzaC1l ops@example.com", "AAAAB3NzaC1yc2E"] },
    { sshd: { PasswordAuthentication: "no", PermitEmptyPasswords: "no" }, answer: "no" },
    { sshd_config: "Port 22\nPasswordAuthentication=no\n" },
    { tls_key: "-----BEGIN PUBLIC KEY-----\nAAAA" },
    { url: "https://example.com:8443/users/@me", note: "Tokens expire", sort: "key=name" },
    { command: "login --password-stdin --password-file /etc/word" },
  ])("shows %j", (data) => {
    expect(shown(data)).toEqual(data);
  });

  test("a public key does not carry a private one with it", () => {
    const bundle = "-----BEGIN CERTIFICATE-----\nA\n-----BEGIN PRIVATE KEY-----\nB";
    expect(shown({ ssh_keys: ["ssh-rsa AAAAB3Nza\nhunter2"], pem: bundle })).toEqual({
      ssh_keys: ["(hidden)"],
      pem: "(hidden)",
    });
  });
});

describe("the settings", () => {
  test("hide takes a path with *, and follows copies", () => {
    const data = { apps: { shop: { licence: "L-1234", port: 80 } }, banner: "under L-1234" };
    expect(shown(data, { hide: ["apps:*:licence"] }, "marked")).toEqual({
      apps: { shop: { licence: "(hidden)", port: 80 } },
      banner: "(hidden)",
    });
  });

  test.each(["secrets", "marked"])("hide follows a value that a template has encoded, under %s", (hide) => {
    const files = {
      "pillarclass.yml": "hide: ['apps:*:licence']",
      "classes/a.yml": "pillars: {apps: {shop: {licence: L-1234, plan: gold}}}",
      "classes/b.yml": `{% set shop = pillar.apps.shop %}
pillars: {copy: {{ shop.licence | base64_encode }}, plan: {{ shop.plan | upper }} }`,
      "nodes/n.yml": "classes: [a, b]",
    };
    const root = makeTree(files);
    const { changes } = openTree(root).diff(makeTree({ ...files, "classes/b.yml": "" }), undefined, { hide });
    expect(changes.map(({ after }) => after)).toEqual(["(hidden)", "GOLD"]);
    const valueAt = (key) => openTree(root).explain("n", key, { hide }).value;
    expect(["copy", "plan"].map(valueAt)).toEqual(["(hidden)", "GOLD"]);
  });

  test("the longer path wins, and hide wins a tie", () => {
    const settings = { hide: ["a", "b:x", "c"], show: ["a:x", "b", "c"] };
    expect(shown({ a: { x: 1, y: 2 }, b: { x: 3, key: 4 }, c: 5 }, settings)).toEqual({
      a: { x: 1, y: "(hidden)" },
      b: { x: "(hidden)", key: 4 },
      c: "(hidden)",
    });
  });

  test("show does not beat a mark, and none does", () => {
    const data = new Map([["a", new Opaque("secret", "hunter2")]]);
    expect(shown(data, { show: ["a"] })).toEqual({ a: "(hidden)" });
    expect(shown(data, {}, "none")).toEqual({ a: "hunter2" });
  });

  test("marked makes no guess, and all leaves only keys", () => {
    expect(shown({ password: "x" }, {}, "marked")).toEqual({ password: "x" });
    expect(shown({ a: { b: [1] } }, {}, "all")).toEqual({ a: { b: ["(hidden)"] } });
  });
});

describe("an excerpt", () => {
  /** The fault is on the line that holds HERE. */
  function quoted(text, hiding = "secrets") {
    const position = new SourceFile("nodes/n.yml", text).position(text.indexOf("HERE"));
    const hider = hiderOf(
      { "pillarclass.yml": "{hide: ['apps:*:licence'], show: [shard_key]}", "nodes/n.yml": text },
      hiding,
    );
    const fault = diagnostic("error", "yaml-syntax", "broken", [position], "near HERE");
    return JSON.stringify(hider.diagnostic(fault)).includes("HERE");
  }

  test.each([
    "pillars:\n  password: HERE: x",
    "pillars:\n  secrets:\n    db:\n    - HERE",
    "pillars:\n  key: |\n    first\n\n    HERE",
    "pillars: {port: 1, db: {password: HERE}",
    "pillars:\n  env:\n  - name: DB_PASSWORD\n    value: HERE",
    "pillars:\n  url: pg://app:HERE@db",
    "pillars:\n  apps:\n    shop:\n      licence: HERE",
    "pillars:\n  password: $<a ?? HERE>",
    "pillars:\n  password: ${FROM_SHELL:-HERE}",
    "{% set password = 'HERE' %}",
    "{% set passwords = [\n'HERE' x] %}",
    "pillars:\n  password for db: HERE: x",
    "pillars:\n  private_key: |\n    first\nHERE",
    "pillars:\n  secrets:\n\tdb: HERE",
    "pillars:\n  port: 80  # the old password was HERE",
    "pillars:\n  a: !secret\n    b: 1\nHERE",
  ])("is left out of %j, unless nothing is hidden", (text) => {
    expect([quoted(text), quoted(text, "none")]).toEqual([false, true]);
  });

  test.each([
    "pillars:\n  password: x\n  port: HERE: x",
    "pillars:\n  password: ${vault:HERE}",
    "pillars:\n  url: pg://app:${db:password}@HERE",
    "pillars:\n  password: {{ vault.HERE }}",
    "pillars:\n  shard_key: HERE",
    "pillars:\n  licence: HERE",
  ])("stays in %j, unless all is hidden", (text) => {
    expect([quoted(text), quoted(text, "all")]).toEqual([true, false]);
  });
});

describe("a common word that is a secret", () => {
  /** The keys of `n` that are hidden. */
  function hiddenKeys(files, makeRoot = makeTree) {
    const { origins } = openTree(makeRoot(files)).explain("n");
    return origins.filter(({ value }) => value === "(hidden)").map(({ key }) => key);
  }

  test.each([
    ["a reference", "password: admin, user: admin, dsn: 'app/${password}', who: 'the ${user}'", "password dsn"],
    ["two references", "password: admin, a: '${password}', b: 'x${a}', c: xadmin", "password a b"],
    ["the key that it refers to", "word: admin, password: '${word}', user: admin", "word password"],
    ["a map", "credentials: {user: gerrit}, copy: '${credentials}', name: gerrit", "credentials:user copy:user"],
    ["an alias", "password: &p admin, other: *p, user: admin", "password other"],
    ["a number", "pin: 1234, code: 'x${pin}', port: 1234", "pin code"],
    ["nothing", "backends: {community: {mode: http}}, repo: 'http://a.example.com'", "backends:community:mode"],
    ["no shared origin", "name: gerrit, credentials: '${name}', home: '/srv/${name}'", "credentials"],
  ])("is followed through %s, and no further", (_, pillars, keys) => {
    expect(hiddenKeys({ "nodes/n.yml": `pillars: {${pillars}}` }).join(" ")).toBe(keys);
  });

  test("is followed through a template, in a plain pillar too", () => {
    const files = {
      "top.sls": "base: {n: [a]}",
      "d.yml": "{password: admin, user: admin, community: {mode: http}, url: 'http://a'}",
      "a.sls": "{% import_yaml 'd.yml' as d %}\ndsn: app/{{ d.password }}\nuser: admin\nurl: {{ d.url }}",
    };
    expect(hiddenKeys(files, plainTree)).toEqual(["dsn"]);
  });

  test("is followed through a query", () => {
    const files = {
      "nodes/db.yml": "pillars: {password: admin}\nexports:\n  login: app/${password}\n  user: admin",
      "nodes/n.yml": "pillars:\n  logins: $[ exports:login ]\n  users: $[ exports:user ]",
    };
    expect(hiddenKeys(files)).toEqual(["logins:db"]);
  });

  test("leaves the names in an error alone", () => {
    const tree = openTree(
      makeTree({ "nodes/n.yml": "pillars:\n  credentials: gerrit\n  url: ${gerrit:hots}\n  gerrit: {host: a}" }),
    );
    expect(tree.check().findings).toMatchObject([
      { message: expect.stringContaining("gerrit:hots"), help: expect.stringContaining("gerrit:host") },
    ]);
  });
});

test("a rare word that is a secret is hidden where it was pasted too, but only on its own node", () => {
  const files = {
    "nodes/n.yml": "pillars: {password: tr0ub4dor, dsn: a/tr0ub4dor}",
    "nodes/m.yml": "pillars: {dsn: x}",
  };
  expect(
    openTree(makeTree(files))
      .values("dsn")
      .groups.map(({ value }) => value),
  ).toEqual(["x", "(hidden)"]);
});

test.each([
  ["a reference's default", { "nodes/n.yml": "pillars:\n  dsn: a/$<db:password ?? tr0ub4dor>" }],
  ["a call's default", { "nodes/n.yml": "pillars:\n  dsn: a/{{ salt['pillar.get']('db:password', 'tr0ub4dor') }}" }],
  ["a key with no space after it", { "nodes/n.yml": "pillars: {user: a, password:tr0ub4dor}" }],
  ["the value beside a key", { "nodes/n.yml": "pillars:\n  env:\n  - key: DB_PASSWORD\n    value: tr0ub4dor" }],
  [
    "a file that is named like one",
    {
      "secrets.yml": "db: tr0ub4dor",
      "nodes/n.yml": "{% import_yaml 'secrets.yml' as d %}\npillars: {dsn: a/{{ d.db }} }",
    },
  ],
  [
    "a line that a note quotes",
    {
      "classes/a.yml": "pillars:\n  password: tr0ub4dor\n  dsn: a/tr0ub4dor",
      "nodes/n.yml": "classes: [a]\npillars:\n  dsn: a/tr0ub4dor",
    },
  ],
])("a secret in %s is in no report", (_, files) => {
  const tree = openTree(makeTree(files));
  expect(JSON.stringify(tree.resolve("n").pillars)).toContain("tr0ub4dor");
  expect(JSON.stringify([tree.explain("n"), tree.values("*"), tree.find("*"), tree.check()])).not.toContain("tr0ub");
});

test("a secret on a line does not blank the name of another entry's reference", () => {
  const tree = openTree(makeTree({ "nodes/n.yml": "pillars: {db: {password: x1}, conf: '${db:pasword}'}" }));
  const [{ message, help, positions }] = tree.check().findings;
  expect([message, help, positions[0].excerpt]).toEqual([
    expect.stringContaining("db:pasword"),
    expect.stringContaining("db:password"),
    undefined,
  ]);
});

test.each([
  ["password = hunter", "password = (hidden)"],
  ["  requirepass hunter", "  requirepass (hidden)"],
  ['{"user": "a", "token": "hunter"}', '{"user": "a", "token": (hidden)'],
  ["<password>hunter</password>", "<password>(hidden)"],
  ["define('DB_PASSWORD', 'hunter');", "define('DB_PASSWORD', (hidden)"],
  ["url pg://app:hunter@db", "(hidden)"],
  ["secrets:\n  db: hunter\nport: 80", "secrets:\n  (hidden)\nport: 80"],
  [
    "a\n-----BEGIN RSA PRIVATE KEY-----\nhunter\n-----END RSA PRIVATE KEY-----\nb",
    "a\n(hidden)\n(hidden)\n(hidden)\nb",
  ],
  ["ssl_certificate_key /etc/ssl/site.key;", undefined],
  ["PasswordAuthentication no", undefined],
  ["# Change the password once a year.", undefined],
  ["dsn=pg://app:(hidden)@db password=(hidden) port=5432", undefined],
])("in a file, %j", (text, expected = text) => {
  expect(new Hider().node().lines(text.split("\n")).join("\n")).toBe(expected);
});

describe("a report that knows nothing of hiding", () => {
  const text = "pillars:\n  password: tr0ub4dor\n  port: 80";
  const position = new SourceFile("nodes/n.yml", text).position(text.indexOf("tr0"));
  const fault = diagnostic("error", "yaml-syntax", 'broken at "tr0ub"', [position], "near tr0ub4dor");

  test("has its diagnostics, positions and maps hidden, at any depth", () => {
    const workspace = openWorkspace({ root: makeTree({ "nodes/n.yml": text }) });
    const report = reportOn(workspace, {}, (request) => ({
      deep: [{ fault, position, data: request.resolve("n").pillars }],
    }));
    const { data, ...rest } = report.deep[0];
    expect(toPlain(data)).toEqual({ password: "(hidden)", port: 80 });
    expect(JSON.stringify(rest)).not.toContain("tr0ub");
  });

  test("loses them at the host, if it goes around the step", () => {
    expect(JSON.stringify(screened(fault))).not.toContain("tr0ub");
  });
});
