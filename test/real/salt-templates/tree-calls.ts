/** Calls of the functions that look at the tree. `ROOT` stands for its folder, and `! ` marks a call that must fail. */

export const TREE = {
  "pillar/hosts/n.yml": "roles: [web]\nos: {{ grains.os }}\n",
  "pillar/hosts/given.yml": "who: {{ who }} {{ saltenv }} [{{ sls }}] {{ tplfile }}\n",
  "pillar/hosts/imports.yml": "{% from 'app/map.jinja' import port %}port: {{ port }}\n",
  "pillar/hosts/strict.yml": "a: {{ nothing }}\n",
  "pillar/hosts/text": "#!jinja\nline {{ 1 }}\n",
  "pillar/hosts/data.json": '#!json\n{"a": 1e3}\n',
  "pillar/hosts/empty": "",
  "pillar/hosts/comment": "# nothing\n",
  "pillar/.hidden": "",
  "more/extra.sls": "",
  "dev/only.sls": "",
  "salt/app/map.jinja": "{% set port = 80 %}",
  "salt/app/conf/deep/x.conf": "a: {{ 1 + 1 }}",
  "salt/.dot": "",
  "formula/app/defaults.yaml": "{% include './map.jinja' %}a: 1",
  "formula/top.yaml": "",
};

export const ROOTS = {
  pillar_roots: { base: ["pillar", "more"], dev: ["dev"] },
  file_roots: { base: ["salt", "formula"] },
};

const exists = (name, paths) => `[${paths.map((path) => `salt['${name}']('${path}')`)}]`;
const SPELLINGS = [
  "app",
  "app/",
  "app/map.jinja",
  "./app/map.jinja",
  "/app",
  "top.yaml",
  "app/../top.yaml",
  "no",
  ".dot",
];

/** Both a pillar and a state can make these. */
export const OF_FILE_ROOTS = [
  exists("slsutil.file_exists", SPELLINGS),
  exists("slsutil.dir_exists", SPELLINGS),
  exists("slsutil.path_exists", [...SPELLINGS, "hosts/n.yml", ".", ""]),
  "salt['slsutil.findup']('app/conf/deep', 'map.jinja')",
  "salt['slsutil.findup']('app/conf/deep/x.conf', ['top.yaml', 'defaults.yaml'])",
  "[salt['slsutil.findup']('app//conf/', 'top.yaml'), salt['slsutil.findup']('', 'app')]",
  "! salt['slsutil.findup']('app', 'nothing')",
  "! salt['slsutil.findup']('nowhere', 'top.yaml')",
  "salt['slsutil.renderer']('salt://app/conf/deep/x.conf')",
  "salt['slsutil.renderer']('salt://app/gone')",
  "salt['slsutil.renderer'](string='a: ' ~ '{' ~ '{ n + 1 }' ~ '}', n=1)",
  "salt['slsutil.renderer'](string='{' ~ '{ n }' ~ '}', default_renderer='jinja', context={'n': 5})",
  "! salt['slsutil.renderer']()",
];

/** These look at the master's own disk. */
export const OF_THE_MASTER = [
  exists("pillar.file_exists", ["hosts/n.yml", "hosts", "extra.sls", "only.sls", "no", ".hidden", "../dev/only.sls"]),
  "[salt['pillar.file_exists']('only.sls', 'base'), salt['pillar.file_exists']('only.sls', saltenv='dev'), salt['pillar.file_exists']('only.sls', 'no')]",
  exists("file.file_exists", [
    "ROOT/pillar/hosts/n.yml",
    "ROOT/pillar/hosts",
    "ROOT/pillar//hosts/./n.yml",
    "ROOT/pillar/hosts/n.yml/",
    "ROOT/no/no",
    "ROOT/pillar/hosts/n.yml/x",
  ]),
  exists("file.directory_exists", ["ROOT/pillar/hosts/n.yml", "ROOT/pillar/hosts/", "ROOT", "ROOT/no"]),
  ...["n.yml", "imports.yml", "text", "data.json", "empty", "comment", "gone"].map(
    (name) => `salt['slsutil.renderer']('ROOT/pillar/hosts/${name}')`,
  ),
  "salt['slsutil.renderer'](path='ROOT/pillar/hosts/given.yml', who='me')",
  "salt['slsutil.renderer']('ROOT/pillar/hosts/n.yml', default_renderer='jinja')",
  "! salt['slsutil.renderer']('ROOT/pillar/hosts/strict.yml')",
];
