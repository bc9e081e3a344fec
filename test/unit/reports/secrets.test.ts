import { expect, test } from "vitest";
import { openTree } from "../../../src/index.js";
import { makeTree, plainTree } from "../../support/trees.js";

const PGP = JSON.stringify("-----BEGIN PGP MESSAGE-----\n\nAAAA\n-----END PGP MESSAGE-----\n");

function secretsOf(root, options = {}) {
  const { secrets, failed } = openTree(root).secrets(options);
  expect(failed).toEqual([]);
  return secrets.map(({ key, position, kind, nodes }) =>
    `${position?.file}:${position?.line} ${key} ${kind} ${nodes}`.trim(),
  );
}

test.each([
  ["word: !secret tr0ub4dor", "word marked"],
  ["word: !secret abc", "word marked"],
  [`word: ${PGP}`, "word encrypted"],
  ["password: tr0ub4dor", "password guessed"],
  ["password: admin", "password guessed"],
])("%s is listed once, with those who get a copy by a reference or a query", (entry, described) => {
  const [key] = entry.split(":");
  const root = makeTree({
    "classes/db.yml": `pillars:\n  ${entry}`,
    "nodes/db1.yml": `classes: [db]\npillars: {url: 'pg://app:\${${key}}@db'}\nexports: {login: 'app/\${${key}}', user: admin}`,
    "nodes/web1.yml": "pillars:\n  logins: $[ exports:login ]",
    "nodes/mail1.yml": "pillars:\n  users: $[ exports:user ]",
  });
  expect(secretsOf(root)).toEqual([`classes/db.yml:2 ${described} db1,web1`]);
});

test("a secret that is overridden, or in a class that no node uses, reaches nobody", () => {
  const root = makeTree({
    "classes/a.yml": "pillars:\n  password: changeme\n  token: changeme",
    "classes/old.yml": "pillars: {api_key: abc}",
    "nodes/n.yml": "classes: [a]\npillars: {password: other}",
  });
  expect(secretsOf(root)).toEqual([
    "classes/a.yml:2 password guessed",
    "classes/a.yml:3 token guessed n",
    "classes/old.yml:1 api_key guessed",
    "nodes/n.yml:2 password guessed n",
  ]);
  expect(secretsOf(root, { glob: "n" })).toHaveLength(2);
});

test.each([
  ["ssl_certificate_key: /etc/ssl/private/site.key", false],
  ["elasticsearch: {private: 10.0.0.1}", false],
  ["endpoints: {token: 'https://auth.example.com/v1/token'}", false],
  ["keys.example.org: {admin: Pat, keyid: '0x0B7F8B60E3EDFAE3'}", false],
  ["backends: {community: {mode: http, port: 80}}", false],
  ["db_secret: ops/secrets/db/root", false],
  ["uwsgi_pass: app", false],
  ["room_keys: 8591", false],
  ["csrf_token_lifetime: 14", false],
  ["HostKeyAlgorithms: ssh-ed25519", false],
  ["scm: {credentials: gerrit}", false],
  ["repo: {key_id: 9E3E53F19C7DE460}", false],
  ["tokens: {engine: fernet}", false],
  ["gpg_passphrase: none", false],
  ["password: db/users/mailManagement", false],
  ["start: 'run --token_ttl=30 password_file=/etc/word'", false],
  ["'~^(.*private_token)=[^&]*': masked", false],
  ["secret_id: 5f4dcc3b-5aa7", true],
  ["secrets: {db: hunter}", true],
  ["snmp: {community: public}", true],
  ["pin: 1234", true],
  ["password_admin: hunter", true],
  ["credentials: {user: app, pass: hunter}", true],
  ["keys: {signing: 5f4dcc3b5aa765d61d8327deb882cf99}", true],
  ["hook_token: 'https://example.com/T0AAAAAAAAAAAAAAAAAAAAAAA1'", true],
  ["env: [{name: API_KEY, value: hunter}]", true],
])("a guess is listed only where it is likely: %s", (entry, isListed) => {
  expect(secretsOf(makeTree({ "nodes/n.yml": `pillars: {${entry}}` }))).toHaveLength(isListed ? 1 : 0);
});

test("a value that a password refers to is the secret", () => {
  const root = makeTree({ "nodes/n.yml": "pillars:\n  word: hunter\n  password: ${word}" });
  expect(secretsOf(root)).toEqual(["nodes/n.yml:2 password guessed n"]);
});

test("a template's copy counts for the line that it was copied from, and a call's result for its own", () => {
  const root = makeTree({
    "classes/a.yml": "pillars: {word: !secret tr0ub4dor}",
    "classes/b.yml": "pillars:\n  word: !remove\n  dsn: a/{{ pillar.word }}\n  token: {{ salt['vault.read']('x') }}",
    "nodes/n.yml": "classes: [a, b]",
  });
  expect(secretsOf(root)).toEqual(["classes/a.yml:1 word marked n", "classes/b.yml:4 token computed n"]);
});

test("in a plain pillar, with an import and the gpg renderer", () => {
  const root = plainTree({
    "top.sls": "base: {'db*': [db], '*': [app]}",
    "db.sls": `#!yaml|gpg\nroot: ${PGP}`,
    "d.yml": "user: app\npassword: tr0ub4dor",
    "app.sls": "{% import_yaml 'd.yml' as d %}\ndsn: {{ d.user }}/{{ d.password }}",
  });
  expect(secretsOf(root, { ids: ["db1", "web1"] })).toEqual([
    "d.yml:2 password guessed db1,web1",
    "db.sls:2 root encrypted db1",
  ]);
});

test("each message of an imported file is listed once, at its own line", () => {
  const block = (body) => `|\n  -----BEGIN PGP MESSAGE-----\n\n  ${body.repeat(16)}\n  -----END PGP MESSAGE-----\n`;
  const root = plainTree({
    "top.sls": "base: {'*': [app]}",
    "db.sls": `#!yaml|gpg\ntoken: ${block("AAAA")}password: ${block("BBBB")}`,
    "app.sls": "#!jinja|yaml|gpg\n{% import_yaml 'db.sls' as db %}\nlogin: {{ db.password | json }}",
  });
  expect(secretsOf(root, { ids: ["web1"] })).toEqual(["db.sls:2 token encrypted", "db.sls:7 password encrypted web1"]);
});

test("a message is listed from a branch that no node takes, and from a file that only a node could render", () => {
  const root = plainTree({
    "top.sls": "base: {'*': [app]}",
    "app.sls": `db:\n{% if grains.id == 'db1' %}\n  root: ${PGP}\n{% endif %}\n  user: ${PGP}\n# old: ${PGP}`,
    "old.sls": `host: {{ grains.ips[0] }}\ntls:\n  key: |\n    ${JSON.parse(PGP).replaceAll("\n", "\n    ")}`,
  });
  expect(secretsOf(root, { ids: ["web1"] })).toEqual([
    "app.sls:3 db:root encrypted",
    "app.sls:5 db:user encrypted web1",
    "old.sls:3 tls:key encrypted",
  ]);
});
