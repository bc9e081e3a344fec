// Trees for the no-leak law: a secret of some kind, in some dialect, that is used rightly or wrongly, and then broken.
/** The first is hidden wherever it turns up. The second could be a common word, and so has to be traced. */
export const SECRETS = ["zqxw7vkjq", "zqxwvkjq"];

/** A break may cut a secret in two, and a filter may change its case or encode it. */
export const LEAK = /zqxw|vkjq|enF4d/i;

const indented = (text, by) => text.trimEnd().replace(/^/gm, " ".repeat(by));

/**
 * Where the secret is kept, which `@` stands for. `pillars` go into the file `vault`, and give the key `password`
 * unless `key` names another. `read` is how a template gets at it, after `prelude`. `seal` encrypts it.
 */
export const KEEPINGS = {
  tag: { pillars: "word: !secret @", key: "word", classesOnly: true },
  quotedTag: { pillars: 'word: !secret "a @ b"', key: "word", classesOnly: true },
  blockTag: { pillars: "word: !secret |\n  @", key: "word", classesOnly: true },
  mapTag: { pillars: "vault: !secret\n  inner: @\nword: ${vault:inner}", key: "word", classesOnly: true },
  listTag: { pillars: "vault: !secret\n  - '@'\nword: ${vault:0}", key: "word", dialect: "saltclass" },
  anchoredTag: { pillars: "first: &anchor !secret @\nword: *anchor", key: "word", classesOnly: true },
  defaultTag: { pillars: "word: !secret $<nothing ?? @>", key: "word", dialect: "saltclass" },
  setting: { pillars: "word: @", key: "word", hide: "[word]" },
  name: { pillars: "password: @" },
  quotedName: { pillars: "password: '@'" },
  blockName: { pillars: "password: |\n  @" },
  anchoredName: { pillars: "password: &anchor @\ncopy_of_it: *anchor" },
  nestedName: { pillars: "secrets:\n  db: @\npassword: ${secrets:db}", classesOnly: true },
  imported: { files: { "d.yml": "password: @\n" }, prelude: "{% import_yaml 'd.yml' as d %}", read: "d.password" },
  importedJson: {
    files: { "d.json": '{"api": {"token": "@"}}' },
    prelude: "{% import_json 'd.json' as d %}",
    read: "d.api.token",
  },
  variable: { prelude: "{% set db_password = '@' %}", read: "db_password" },
  answer: { inputs: { answers: "vault.read:\n- returns: @\n" }, read: "salt['vault.read']('db')" },
  grain: { inputs: { grains: "api_token: @\n" }, read: "grains.api_token" },
  grainByNode: { inputs: { grainsByNode: "n:\n  secrets:\n    db: @\n" }, read: "grains.secrets.db" },
  hostPillar: { inputs: { pillar: "root_password: @\n" }, read: "pillar.root_password" },
  pgp: { pillars: "word: |\n@", key: "word", seal: "pgp" },
  sops: { pillars: "word: @", key: "word", seal: "sops" },
};

/** Lines of the node's pillars that use the key `@`, rightly or wrongly. The node's file has no secret of its own. */
export const USES = [
  "copy: ${@}",
  "url: db://${@}/shop",
  "list: ['${@}', '${@}']",
  "path: ${table:${@}}",
  "@: ${@}",
  "@: {now: map}",
  "@: !remove",
  "asked: $[ exports:login ]",
  "asked: $[ exports:login if exports:login == self:@ ]",
];

/** The same for templates, where `@` is the expression that reads the secret. */
export const TEMPLATES = [
  "printed: {{ @ }}",
  "printed: app/{{ @ | trim }}/db1",
  "printed: {{ @ | upper | tojson }}",
  "printed: {{ @ | base64_encode }}",
  "{% set copy = @ %}printed: {{ copy | tojson }}",
  "printed: {{ {'a': [@]} | tojson }}",
  "{{ @ | trim }}: 1",
  "{{ @ | trim }}: 1\n{{ @ | trim }}: 2",
  "printed: {{ @ }}: x",
  "printed: *{{ @ }}",
  "printed: !{{ @ }}",
  "printed: ${ {{- @ | trim -}} }",
  "printed: {{ {}[@].x }}",
  "printed: {{ {}.pop(@) }}",
  "printed: {{ {}.pop(@ | upper) }}",
  "printed: {{ @ | load_json }}",
  "printed: {{ @ | regex_search('(' ~ @) }}",
  "printed: {{ ('%(' ~ @ ~ ')s') % {} }}",
  "printed: {{ [1] | map(@) | list }}",
  "printed: {{ salt['cmd.run'](@) }}",
  "printed: {{ salt[@]() }}",
  "printed: {{ raise(@) }}",
  "{% include @ %}",
];

/** States that put the key `@` into an argument, an ID or a file. */
export const STATES = [
  "run:\n  cmd.run:\n    - name: login {{ pillar.get('@', '') | trim | tojson }}",
  "/etc/a:\n  file.managed:\n    - contents_pillar: @",
  "/etc/a:\n  file.managed:\n    - source: salt://a.j2\n    - template: jinja",
  "/etc/a:\n  file.managed:\n    - contents: {{ pillar.get('@', '') | base64_encode | tojson }}",
  "{{ pillar.get('@', 'x') | trim | tojson }}:\n  test.nop:\n    - require: [{test: nothing}]",
  "/etc/a:\n  file.managed:\n    - contents: '{{ \"{{ all }}\" }}'\n    - template: jinja\n    - context: {all: {{ pillar | json }} }",
  "run:\n  test.nop:\n    - data: {{ [1, pillar.get('@', ''), {'b': pillar.get('@', '') | upper}] | yaml }}",
  "run:\n  test.nop:\n    - require: [{test: {{ pillar.get('@', 'x') | trim | tojson }} }]",
];

export const SCHEMAS = ["", "{properties: {@: {type: integer}}}", "{properties: {@: {pattern: '^a$', enum: [a]}}}"];

export const JUNK = [
  ": ",
  " #",
  "'",
  '"',
  "[",
  "{",
  "}",
  "\t",
  "\\",
  "*",
  "&",
  "!",
  "${",
  "$<",
  "$[ ",
  "{{ ",
  "{% ",
  "\u0001",
];

export const DIALECTS = ["saltclass", "reclass", "pillar"];

const NO_FLAW = [0, ""];
const insert = (text, at, what) => text.slice(0, at % (text.length + 1)) + what + text.slice(at % (text.length + 1));
const fill = (text, what) => text.replaceAll("@", () => what);

export function fits(keeping, dialect) {
  const { classesOnly, dialect: only = dialect } = KEEPINGS[keeping];
  return only === dialect && !(classesOnly && dialect === "pillar");
}

/** The files of a tree, and the names of the options that read its input files. `keys` encrypt. */
export function treeOf(recipe, keys) {
  const { dialect = "saltclass", keeping = "tag", secret = SECRETS[0], flaws = [], strict = false } = recipe;
  const { uses = "", templates = "", states = "", schema = "" } = recipe;
  const [inSecret = NO_FLAW, inVault = NO_FLAW, inClass = NO_FLAW, inNode = NO_FLAW] = flaws;
  const {
    pillars = "",
    key = "password",
    seal,
    files = {},
    inputs = {},
    prelude = "",
    read,
    hide = "[]",
  } = KEEPINGS[keeping];
  const isPlain = dialect === "pillar";
  const section = (text) =>
    isPlain ? text : `${dialect === "reclass" ? "parameters" : "pillars"}:\n${indented(text, 2)}`;
  const planted = seal === "pgp" ? indented(keys.pgp(secret), 2) : insert(secret, ...(seal ? NO_FLAW : inSecret));

  let vault = `${section(`${fill(pillars, planted)}\n${insert("table: {a: 1}", ...(seal ? NO_FLAW : inVault))}`)}\n`;
  if (seal === "sops") vault = keys.sops(vault);
  if (seal === "pgp" && isPlain) vault = `#!yaml|gpg\n${vault}`;
  // An SLS file does not see another's keys, so it imports that file.
  const [opening, expression] =
    read !== undefined || !isPlain
      ? [fill(prelude, planted), read ?? `pillar.${key}`]
      : ["{% import_yaml 'vault.sls' as vault %}", `vault.${key}`];
  const user = `${opening}\n${insert(section(fill(templates, expression) || "other: 1"), ...inClass)}\n`;
  const settings = `dialect: ${dialect}\nstrict: ${strict}\nhide: ${hide}\nfile_roots: {base: [salt]}\n`;
  const own = isPlain
    ? { "pillarclass.yml": settings, "top.sls": "base:\n  '*': [vault, user]\n", "vault.sls": vault, "user.sls": user }
    : {
        "pillarclass.yml": `${settings}jinja: true\n`,
        "classes/vault.yml": vault,
        "classes/user.yml": user + (schema && `schema: ${fill(schema, key)}\n`),
        "nodes/n.yml": insert(`classes: [vault, user]\n${section(fill(uses, key) || "own: 1")}\n`, ...inNode),
        "nodes/peer.yml": `classes: [vault]\nexports:\n  login: ${pillars === "" ? "none" : `app/\${${key}}`}\n`,
      };
  const filled = (texts, folder = "") =>
    Object.entries(texts).map(([name, text]) => [folder + name, fill(text, planted)]);
  return {
    inputs: Object.keys(inputs),
    files: {
      ...own,
      ...Object.fromEntries([...filled(files), ...filled(inputs, "given/")]),
      "salt/top.sls": "base:\n  n: [app]\n",
      "salt/app.sls": `${fill(states, key)}\n`,
      "salt/a.j2": `user app\nlogin {{ pillar.get('${key}', '') }} {{ pillar.get('printed', '') }}\n`,
    },
  };
}
