/** Trees where Salt does what few would guess, each with the pillar that it gives the minion `n`. */

const top = (...names: string[]) => `base: {'*': ${JSON.stringify(names)}}\n`;

export const HABITS: [title: string, files: Record<string, string>, pillar: string, on3006?: string][] = [
  [
    "what a template changes in opts, or inside a default, later files see",
    {
      "top.sls": top("a", "d"),
      "a.sls": "{% do opts.update({'z': 1}) %}\ninclude: [{b: {defaults: {given: {k: 1} } } }, c]\n",
      "b.sls": "{% do given.update({'k': 2}) %}b: 1\n",
      "c.sls": "k: {{ given.k }}\n",
      "d.sls": "z: {{ opts.z }}\n",
    },
    "{'b': 1, 'k': 2, 'z': 1}",
  ],
  [
    "opts has no saltenv unless one was asked for",
    { "top.sls": top("a"), "a.sls": "asked: {{ opts.saltenv | json }}\nown: {{ saltenv }}\n" },
    "{'asked': None, 'own': 'base'}",
  ],
  [
    "the option renderer is for a file with no first line, the top too",
    {
      "pillarclass.yml": "renderer: json\n",
      "top.sls": '{"base": {"*": ["a", "b"]}}',
      "a.sls": '{"a": "{{ 1 }}", "n": 1e3}',
      "b.sls": "#!jinja|yaml\nb: {{ 1 }}\n",
    },
    "{'a': '{{ 1 }}', 'n': 1000.0, 'b': 1}",
  ],
  [
    "allow_undefined prints nothing for a name that is not set",
    {
      "pillarclass.yml": "allow_undefined: true\n",
      "top.sls": top("a"),
      "a.sls": "a: x{{ nobody }}{{ grains.none }}\n",
    },
    "{'a': 'x'}",
  ],
  [
    "state_top names the pillar's top file too",
    { "pillarclass.yml": "dialect: pillar\nstate_top: site.sls\n", "site.sls": top("a"), "a.sls": "a: 1\n" },
    "{'a': 1}",
  ],
  [
    "jinja_trim_blocks beats jinja_sls_env",
    {
      "pillarclass.yml": "jinja_trim_blocks: true\njinja_sls_env: {trim_blocks: false}\n",
      "top.sls": top("a"),
      "a.sls": "a: x{% if true %}\ny{% endif %}\n",
    },
    "{'a': 'xy'}",
  ],
  [
    "the last environment of env_order wins",
    {
      "pillarclass.yml": "pillar_roots: {base: [base], dev: [dev]}\nenv_order: [dev, base]\n",
      "base/top.sls": top("a"),
      "base/a.sls": "v: base\n",
      "dev/top.sls": "dev: {'*': [a]}\n",
      "dev/a.sls": "v: dev\n",
    },
    "{'v': 'base'}",
  ],
  [
    "a glob in pillar_roots gives a root for each folder",
    {
      "pillarclass.yml": "pillar_roots: {base: [site, 'teams/*/pillar']}\n",
      "site/top.sls": top("a", "b"),
      "teams/one/pillar/a.sls": "a: 1\n",
      "teams/two/pillar/b.sls": "b: 1\n",
    },
    "{'a': 1, 'b': 1}",
  ],
  [
    "a merge into an aliased dictionary shows under every alias",
    { "top.sls": top("a", "b"), "a.sls": "x: &x {in: {k: 1}}\ny: *x\nl: [*x]\n", "b.sls": "x: {in: {j: 2}}\n" },
    "{'x': {'in': {'k': 1, 'j': 2}}, 'y': {'in': {'k': 1, 'j': 2}}, 'l': [{'in': {'k': 1, 'j': 2}}]}",
  ],
  [
    "a merge key shares only what is below it",
    { "top.sls": top("a", "b"), "a.sls": "x: &x {in: {k: 1}}\ny: {<<: *x}\n", "b.sls": "x: {in: {j: 2}, own: 1}\n" },
    "{'x': {'in': {'k': 1, 'j': 2}, 'own': 1}, 'y': {'in': {'k': 1, 'j': 2}}}",
  ],
  [
    "equal dictionaries that are not aliases stay apart",
    { "top.sls": top("a", "b"), "a.sls": "x: {}\ny: {}\n", "b.sls": "x: {j: 2}\n" },
    "{'x': {'j': 2}, 'y': {}}",
  ],
  [
    "a second include of a file lacks what that file includes",
    {
      "top.sls": top("a"),
      "a.sls": "include: [{b: {key: one}}, {b: {key: two}}]\n",
      "b.sls": "include: [c]\nb: 1\n",
      "c.sls": "c: 1\n",
    },
    "{'one': {'c': 1, 'b': 1}, 'two': {'b': 1}}",
  ],
  [
    "a second include of a file keeps the first one's defaults",
    {
      "top.sls": top("a"),
      "a.sls": "include: [{b: {key: one, defaults: {n: 1}}}, {b: {key: two, defaults: {n: 2}}}]\n",
      "b.sls": "n: {{ n }}\n",
    },
    "{'one': {'n': 1}, 'two': {'n': 1}}",
  ],
  [
    "defaults pass to the next include, and down",
    {
      "top.sls": top("a"),
      "a.sls": "include: [{b: {defaults: {n: 1}}}, c]\n",
      "b.sls": "",
      "c.sls": "include: [d]\nc: {{ n }}\n",
      "d.sls": "d: {{ n }}\n",
    },
    "{'d': 1, 'c': 1}",
  ],
  [
    "a relative name also brings in the file of that name in the root",
    { "top.sls": top("app"), "app/init.sls": "include: [.db]\n", "app/db.sls": "near: 1\n", "db.sls": "far: 1\n" },
    "{'far': 1, 'near': 1}",
  ],
  [
    "includes may go round",
    { "top.sls": top("a"), "a.sls": "include: [b]\nv: a\n", "b.sls": "include: [a]\nv: b\nb: 1\n" },
    "{'v': 'a', 'b': 1}",
  ],
  [
    "a file beats a folder's init, even in a later root",
    {
      "pillarclass.yml": "pillar_roots: {base: [one, two]}\n",
      "one/top.sls": top("a"),
      "one/a/init.sls": "v: init\n",
      "two/a.sls": "v: file\n",
    },
    "{'v': 'file'}",
  ],
  [
    "a name counts where it is first given, but a glob merges it again",
    {
      "top.sls": "base: {'*': [a, b], n: [a], 'n*': ['[c]', d, c]}\n",
      "a.sls": "v: a\n",
      "b.sls": "v: b\n",
      "c.sls": "w: c\n",
      "d.sls": "w: d\n",
    },
    "{'v': 'b', 'w': 'c'}",
  ],
  [
    "an included top replaces a target of the same text",
    { "top.sls": `include: [more]\n${top("a")}`, "more.sls": top("b"), "a.sls": "a: 1\n", "b.sls": "b: 1\n" },
    "{'b': 1}",
  ],
  [
    "ignore_missing holds for a name under any target",
    {
      "top.sls": "base: {'*': [a, gone], other: [{ignore_missing: true}, gone]}\n",
      "a.sls": "include: [gone]\na: 1\n",
    },
    "{'a': 1}",
  ],
  [
    "joined lists keep their own repeats, and compare as Python does",
    {
      "pillarclass.yml": "pillar_merge_lists: true\n",
      "top.sls": top("a", "b", "c"),
      "a.sls": "l: [1, {x: 1, y: 2}]\nm: [{x: 1, y: 2}]\n",
      "b.sls": "l: [true, 1.0, '1', '1', {y: 2, x: 1}]\n",
      "c.sls": '#!json\n{"m": [{"y": 2, "x": 1}]}\n',
    },
    "{'l': [1, {'x': 1, 'y': 2}, '1', '1', {'y': 2, 'x': 1}], 'm': [{'x': 1, 'y': 2}]}",
  ],
  [
    "no file sees what an earlier one set",
    { "top.sls": top("a", "b"), "a.sls": "a: 1\n", "b.sls": "b: {{ pillar.get('a', 'unset') }}\n" },
    "{'a': 1, 'b': 'unset'}",
  ],
  [
    "a file without the jinja renderer is no template",
    { "top.sls": top("a"), "a.sls": "#!yaml\nv: '{{ x }}'\n" },
    "{'v': '{{ x }}'}",
  ],
  [
    "jinja_env is for the top, and jinja_sls_env for the rest",
    {
      "pillarclass.yml": "jinja_env: {trim_blocks: true}\n",
      "top.sls": "base: {'*': [a{% if true %}\n{% endif %}b]}\n",
      "ab.sls": "v: |\n  {% if true %}\n  x{% endif %}\n",
    },
    "{'v': '\\nx\\n'}",
  ],
  [
    "an import that starts with ./ is beside the file",
    {
      "top.sls": top("app.web"),
      "app/web.sls": "{% from './map.jinja' import v %}\nv: {{ v }}\n",
      "app/map.jinja": "{% set v = 1 %}",
    },
    "{'v': 1}",
  ],
  [
    "logging needs no Salt",
    { "top.sls": top("a"), "a.sls": "{% do salt.log.debug('x') %}\nv: {{ salt['log.error']('x') }}\n" },
    "{'v': True}",
  ],
  [
    "what a template does to grains or pillar shows in later files, though not in targets",
    {
      "top.sls": "base: {'*': [a, b, c], 'G@new:1': [gone]}\n",
      "a.sls": "{% do grains.update({'new': 1, 'list': []}) %}{% do pillar.update({'p': 1}) %}p: 2\n",
      "b.sls": "{% do grains.list.append('x') %}",
      "c.sls": "v: {{ grains.new }} {{ grains.list[0] }} {{ pillar.p }} {{ salt['grains.get']('new') }}\n",
    },
    "{'p': 2, 'v': '1 x 1 1'}",
    // There, `grains.get` does not see the change.
    "{'p': 2, 'v': '1 x 1'}",
  ],
];
