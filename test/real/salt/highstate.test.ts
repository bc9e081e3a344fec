// What `pillarclass highstate` predicts, against what a minion of a real master compiles and writes.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { IS_3006, Site } from "./support/site.js";

const tree = (out) => ({
  "pillarclass.yml": "file_roots: {base: [../states]}",
  "classes/app.yml": `
states: [app]
pillars:
  out: ${out}
  app:
    port: 8080
    url: http://{{ minion_id }}:$<app:port>
    workers: [a, b]
    ratio: 2.0
    banner: |
      Grüße
      from two lines`,
  "nodes/web.yml": "classes: [app]\npillars: {app: {port: 9090}}",
});

const STATES = {
  "top.sls": "base:\n  '*': [common, contents]\n  'role:web': [{match: grain}, tuning]\n  'db*': [absent]",
  "common.sls": `
{{ pillar.out }}/motd:
  file.managed:
    - contents_pillar: app:banner
markers:
  file.managed:
    - contents: [one, two]
    - names:
      - {{ pillar.out }}/first
      - {{ pillar.out }}/second:
        - contents: its own
    - require_in:
      - file: config
      - test: restart`,
  "contents.sls": `
{% for name, arguments in {
  'unended': [{'contents': 'text'}, {'contents_newline': false}],
  'two-keys': [{'contents_pillar': ['app:banner', 'app:url']}],
  'templated': [{'contents': '{{ who }} on {{ grains.id }}'}, {'template': 'jinja'}, {'context': {'who': 'app'} }],
  'integer': [{'contents': 42}],
  'fallback': [{'source': ['salt://files/absent', 'salt://files/crlf']}],
  'gathered': [{'source': 'salt://files/gathered'}, {'template': 'jinja'}],
}.items() %}
{{ pillar.out }}/{{ name }}:
  file.managed: {{ arguments | json }}
{% endfor %}
{% for text in ['one', ['two', 'one']] %}
gather {{ loop.index }}:
  file.accumulated:
    - name: lines
    - filename: {{ pillar.out }}/gathered
    - text: {{ text | json }}
    - require_in:
      - file: {{ pillar.out }}/gathered
{% endfor %}`,
  "files/crlf": "one\r\ntwo {{ kept }}\r\n",
  "files/gathered": "{% for line in accumulator.lines %}{{ line }};{% endfor %}\n",
  "app/conf.d/skipped.bak": "",
  "app/conf.d/sub/too/deep": "",
  "app/map.jinja": "{% set app = salt['pillar.get']('app', {'user': 'app', 'port': 1}, merge=True) %}",
  "app/init.sls": `{% from tpldir ~ '/map.jinja' import app with context %}
include: [.service]
config:
  file.managed:
    - name: {{ pillar.out }}/app.conf
    - source: salt://app/files/app.conf.jinja
    - template: jinja
    - defaults: {level: info, app: {} }
    - context: {app: {{ app | json }} }
    - watch:
      - file: {{ pillar.out }}/motd
{{ pillar.out }}/conf.d:
  file.recurse:
    - source: salt://app/conf.d
    - template: jinja
    - exclude_pat: '*.bak'
    - maxdepth: 1
    - order: last`,
  "app/service.sls": `
restart:
  test.succeed_without_changes:
    - watch:
      - file: config
drain:
  test.succeed_with_changes:
    - prereq:
      - file: config`,
  "app/files/app.conf.jinja": `# {{ grains.id }} as {{ app.user }}, {{ level }}
url = {{ app.url }}
ratio = {{ app.ratio }}
{% for worker in app.workers -%}
worker.{{ loop.index }} = {{ worker }}
{% endfor %}
`,
  "app/conf.d/.hidden": "{{ pillar.company }}\n",
  "app/conf.d/sub/port": "{{ pillar.app.port }}",
  "tuning.sls": "include: [app]\nextend:\n  config:\n    file.managed:\n      - mode: '0640'",
};

let site: Site;
const at = (path) => join(site.dir, path);

async function predict(...args) {
  const inputs = ["--root", site.tree, "--grains", at("grains.yml"), "--pillar", at("pillar")];
  const { status, stdout, stderr } = await site.cli("highstate", "web", ...inputs, ...args);
  expect(status, stderr).toBe(0);
  return stdout;
}

beforeAll(async () => {
  site = new Site({}, Object.fromEntries(Object.entries(STATES).map(([path, text]) => [`states/${path}`, text])));
  site.write(Object.fromEntries(Object.entries(tree(at("out"))).map(([path, text]) => [`tree/${path}`, text])));
  site.write({
    "pillar/top.sls": "base: {'*': [own]}",
    "pillar/own.sls": "company: Example",
    "grains.yml": "role: web",
  });
  await site.configureMaster();
  site.configureMinion("web", { grains: { role: "web" } });
  await site.install(site.master, "--path", site.tree);
  await site.startMaster();
});
afterAll(() => site.close());

test("the minion's state.show_lowstate is ours", async () => {
  const { value } = await site.call("web", "state.show_lowstate");
  // We follow 3008. Salt 3006 has the same states in another order, and lists no trial run for a prereq.
  const identities = (chunks) =>
    new Set(chunks.map(({ __id__, state, fun, name }) => [__id__, state, fun, name].join()));
  const compared = IS_3006 ? identities : (chunks) => chunks;
  expect(value).toHaveLength(IS_3006 ? 15 : 16);
  expect(compared(JSON.parse(await predict("--low", "--output", "json")))).toEqual(compared(value));
});

test("each file that its highstate writes is ours", async () => {
  const { status, text } = await site.call("web", "state.apply");
  expect(status, text).toBe(0);
  const entries = readdirSync(at("out"), { recursive: true, withFileTypes: true });
  const files = entries
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath ?? entry.path, entry.name));
  expect(files).toHaveLength(12);
  for (const file of files) expect.soft(await predict("--file", file), file).toBe(readFileSync(file, "utf8"));
  for (const name of ["skipped.bak", "sub/too/deep"]) {
    await expect(predict("--file", at(`out/conf.d/${name}`))).rejects.toThrow(/no state/);
  }
});
