import { expect, test } from "vitest";
import { brief, compiled, shown } from "./support.js";

const CALL = "salt['site.ask']()";
const NEEDS = "needs:\n  test.nop:\n    - require:\n      - pkg: maybe\n";
const ENCRYPTED = `{word: "-----BEGIN PGP MESSAGE-----\\n\\nhQEMA\\n-----END PGP MESSAGE-----\\n"}`;

test.each([
  `{% if ${CALL} %}\nmaybe: pkg.installed\n{% endif %}\n`,
  `{% for name in ${CALL} %}\n{{ name }}: pkg.installed\n{% endfor %}\n`,
  `{{ ${CALL} }}\n`,
  `include:\n  - {{ ${CALL} }}\n`,
  `include:\n{% for name in ${CALL} %}\n  - {{ name }}\n{% endfor %}\n`,
  `a:\n  pkg.installed:\n    - name: {{ ${CALL} }}\n`,
  `a:\n  pkg.installed:\n    - names: {{ ${CALL} }}\n`,
  `maybe:\n  pkg.{{ ${CALL} }}: []\n`,
  `maybe:\n{% if ${CALL} %}\n  pkg.installed:\n{% else %}\n  pkg.latest:\n{% endif %}\n    - refresh: true\n`,
  `maybe:\n  pkg.installed:\n    - require:\n{% for name in ${CALL} %}\n      - pkg: {{ name }}\n{% endfor %}\n`,
  `maybe:\n  pkg:\n    - {{ ${CALL} }}\n`,
  `#!py\ndef run(): return {}\n`,
])("%j leaves a gap, and causes no fault", (text) => {
  const { diagnostics, gaps } = compiled({ "salt/app.sls": `include: [other]\n${NEEDS}`, "salt/other.sls": text });
  expect(diagnostics.map(brief)).toEqual([]);
  expect(gaps).toHaveLength(1);
});

test("an unknown that only fills in a value hides no fault", () => {
  const text = `a:\n  cmd.run:\n    - name: echo {{ ${CALL} }}\n    - cwd: {{ ${CALL} }}\n${NEEDS}`;
  const { diagnostics, mayReadMore } = compiled({ "salt/app.sls": text });
  expect(diagnostics.map(brief)).toEqual(["error requisite-not-found app.sls:8"]);
  expect(mayReadMore).toBe(false);
});

test("a key that an unknown may have kept out of the pillar is not missed", () => {
  const files = {
    "salt/app.sls": "a: {test.nop: [x: {{ pillar.db }}]}",
    "nodes/n.yml": `states: [app]\npillars:\n  a: 1\n{% if ${CALL} %}\n  db: 1\n{% endif %}\n`,
  };
  expect(compiled(files)).toMatchObject({ diagnostics: [], mayReadMore: true });
});

test("a file template is not blamed for a variable that an unknown may give it", () => {
  const state = `/a:\n  file.managed:\n    - source: salt://a\n    - template: jinja\n    - context: {{ ${CALL} }}\n`;
  const { diagnostics, files } = compiled({ "salt/app.sls": state, "salt/a": "{{ port }}" });
  expect(diagnostics).toEqual([]);
  expect(files[0].content.kind).toBe("unknown");
});

test("an encrypted value is a gap only where it chooses something", () => {
  const gapsOf = (text) => compiled({ "salt/app.sls": text, "salt/a": "{{ pillar.word }}" }, ENCRYPTED).gaps.length;
  expect(gapsOf("a:\n  cmd.run:\n    - name: login {{ pillar.word }}\n")).toBe(0);
  expect(gapsOf("/a: {file.managed: [source: salt://a, template: jinja]}")).toBe(0);
  expect(gapsOf("/a: {file.managed: [contents_pillar: word]}")).toBe(0);
  expect(gapsOf("{% if pillar.word == 'x' %}\na: test.nop\n{% endif %}\n")).toBe(1);
  expect(gapsOf("/a:\n  file.managed:\n    - source: salt://{{ pillar.word }}\n")).toBe(1);
  expect(gapsOf(`a:\n  pkg.installed:\n    - name: {{ pillar.word }}\n${NEEDS}`)).toBe(1);
});

test("an encrypted value spoils no other value of a formula's merged settings", () => {
  const text = `{% set map = salt['grains.filter_by']({'default': {'pkg': 'db', 'word': {'a': 1}} }, merge=pillar) %}
{% do salt['defaults.merge'](map, {'port': 1}) %}
{{ map.pkg }}: {pkg.installed: [port: {{ map.port }}, word: {{ map.word }}]}`;
  const { chunks, gaps } = compiled({ "salt/app.sls": text }, ENCRYPTED);
  expect(gaps).toEqual([]);
  expect(chunks.map(({ id, args }) => `${id} ${args.get("port")} ${args.get("word")}`)).toEqual(["db 1 (unknown)"]);
});

test("an encrypted value in a map that is printed into context leaves the rest of the file known", () => {
  const state =
    "/a: {file.managed: [source: salt://a, template: jinja, context: {{ {'port': 80, 'word': pillar.word} | json }}]}";
  const { files, gaps } = compiled({ "salt/app.sls": state, "salt/a": "{{ port }} {{ word }}" }, ENCRYPTED);
  expect(gaps).toEqual([]);
  expect(files[0].content).toMatchObject({
    text: expect.stringMatching(/^80 /),
    spans: [{ start: 3, opacity: "unknown" }],
  });
});

test("a call with no answer is not taken for an encrypted value in the template that gets its result", () => {
  const state = `/a:\n  file.managed:\n    - source: salt://a\n    - template: jinja\n    - context:\n        ip: {{ ${CALL} }}\n`;
  const { gaps } = compiled({ "salt/app.sls": state, "salt/a": "{% if ip %}{{ ip }}{% endif %}" });
  expect(gaps.map(brief)).toEqual(["error salt-function app.sls:6"]);
});

test("an option that only the minion knows is asked of it, and is otherwise unknown", () => {
  const files = { "salt/app.sls": "/a: {file.managed: [contents: '{{ opts.cachedir }} {{ opts.id }}']}" };
  const answers = { "config.get": [{ args: ["cachedir"], returns: "/cache" }] };
  expect(shown({ file: "/a" }, files, "{}", { answers }).value).toBe("/cache n\n");
  expect(shown({}, files).diagnostics.map(({ code }) => code)).toEqual(["salt-function"]);
  expect(compiled(files)).toMatchObject({ diagnostics: [], gaps: [{ code: "salt-function" }] });
});

test("a template language that we lack is refused by name, and is a gap in a report", () => {
  const files = { "salt/app.sls": "/a: {file.managed: [source: salt://app.sls, template: mako]}" };
  expect(shown({ file: "/a" }, files).diagnostics[0].message).toBe('the template language "mako" is not supported');
  expect(compiled(files)).toMatchObject({ diagnostics: [], gaps: [{ code: "unsupported" }] });
});
