const forever = (body: string, before = "") => `${before}{% for i in range(10 ** 12) %}${body}{% endfor %}`;
const growing = (start: string, step: string, after = "") =>
  `{% set n = namespace(v=${start}) %}{% for i in range(100000) %}{% set n.v = ${step} %}{% endfor %}${after}`;
const onLarge = (value: string, use: string) => forever(`{% set _ = ${use} %}`, `{% set v = ${value} %}`);
const hoarding = (value: string, before = "") => forever(`{% do l.append(${value}) %}`, `${before}{% set l = [] %}`);
const selfHolding = (use: string) =>
  `{% set a = [] %}{% do a.append(a) %}{% set b = [] %}{% do b.append(b) %}{{ ${use} }}`;
const doubled = (use: string) =>
  `{% set n = namespace(a=[], b=[]) %}{% for i in range(99) %}{% set n.a, n.b = [n.a, n.a], [n.b, n.b] %}{% endfor %}{{ ${use} }}`;

export const LIMIT_FILES = {
  self: "{% include 'self' %}",
  imports: "{% import 'imports' as again %}",
  heir: "{% extends 'heir' %}",
  twice: "{% set d = d + 1 %}{% if d < 99 %}{% include 'twice' %}{% include 'twice' %}{% endif %}",
  data: "[1, 2, 3]",
};

const TEXT_USES = `v|upper v|title v|list v|reverse v|length v|tojson v|e v|wordwrap v|wordcount v|indent v|urlencode v|trim
  v|int v|float v|yaml v|yaml_dquote v|md5 v|base64_encode v|quote v|to_snake_case v|load_yaml v|regex_escape v|json v|sort
  v|regex_replace('a','b') v|regex_search('(.)z') v|unique|list v.split() v.rsplit('a') v.title() v.casefold() v.swapcase()
  v.isalpha() v.count('a') v.rfind('ab') v.splitlines() v.format() v%() v[::2] v[-1] [v]|string v<v~'a' {v:1} v.strip(v)`;

/** Templates that would take too long, too much memory or too much stack. */
export const LIMIT_CASES: string[] = [
  forever(""),
  forever("x"),
  forever("{{ i }}"),
  forever("{{ nope }}"),
  forever("{% for j in [] %}{% endfor %}"),
  forever("{{ m() }}", "{% macro m() %}{% endmacro %}"),
  forever("{% include 'data' %}"),
  forever("{% include i ~ '' ignore missing %}"),
  forever("{% import_yaml 'data' as d %}"),
  forever("{% do grains.get(i ~ '') %}"),
  forever("{% do 'a' | regex_search('(a|b)+' ~ i) %}"),
  forever("{% do 'a' | regex_search('\\\\b\\\\w' ~ i) %}"),
  forever("{% do d.update({i + 0.5: 1}) %}", "{% set d = {} %}"),
  forever("{% do d.update({(i,): 1}) %}", "{% set d = {} %}"),
  forever("{% do l.insert(0, i) %}", "{% set l = [] %}"),
  forever("{% do l.extend(l) %}", "{% set l = [1] %}"),
  "{% for i in range(10 ** 12) if false %}{% endfor %}",
  ...[
    "{}",
    "[]",
    "nope",
    "i | select",
    "('€' * 10 ** 6) | upper",
    "[i] * 1000",
    "namespace()",
    "'a'.upper",
    "10 ** 4000",
  ].map((value) => hoarding(value)),
  hoarding("v + v", "{% set v = [1] * 100000 %}"),
  hoarding("v.copy()", "{% set v = {}.fromkeys(range(1000)) %}"),
  ...`'a'*10**9 [1]*10**9 10**(10**10) 10**10**10**10**10 2**100000 range(10**12)|list range(10**12)|join range(10**12)|sum
    range(10**12)|max range(10**30)|list range(10**12)|sort range(10**12)|batch(10**12)|list [1]|batch(10**12,0)|list [1]|slice(10**12)|list
    'a'.center(10**10) 'a'.zfill(10**10) 'a'|center(10**30) '%999999999s'%'a' '%.999999999f'%1.0 '%.999999999d'%1 '{:999999999}'.format(1)
    '{:0999999999,}'.format(1) 'a'|indent(10**10) '\\t'.expandtabs(10**10) [[1]]|tojson(10**10) 1|round(-(10**9)) 1.5|round(10**9,'ceil')
    ('a'*10**6).replace('a','b'*10**6) ('a'*10**6).replace('','b'*10**6) ('a'*10**6).join(['b']*10**6) (['a'*10**6]*10**6)|string
    ('a\\n'*10**6)|indent(10**6) ('%s'*10**5)%(('a'*10**6,)*10**5) ('{0}'*10**5).format('a'*10**6) '€'*(3*10**6)
    ('a'*40~'b')|regex_match('(a+)+$') ('a'*10**5)|regex_search('a*a*a*b') ('a'*10**6)|regex_replace('a','b'*10**6)
    range(10**5)|list|difference([])`
    .split(/\s+/)
    .map((expression) => `{{ ${expression} }}`),
  ...TEXT_USES.split(/\s+/).flatMap((use) => [onLarge("'a b' * 10 ** 6", use), onLarge("'😀a\\n<' * 10 ** 5", use)]),
  ...[
    "v|sort",
    "v|unique|list",
    "v|string",
    "v|tojson",
    "v|yaml",
    "v==v[:]",
    "-1 in v",
    "v|flatten",
    "v|groupby(none)",
  ].map((use) => onLarge("range(10 ** 5) | list", use)),
  ...[
    "v*v//v",
    "v/v",
    "v|string",
    "'%d'%v",
    "v|round(-9)",
    "-v",
    "1e300|round(300)",
    "1.1**1000",
    "5e-324|round(330)",
  ].map((use) => onLarge("7 ** 2500", use)),
  growing("'ab'", "n.v ~ n.v"),
  growing("'ab'", "n.v + n.v"),
  growing("[1]", "n.v + n.v"),
  growing("3", "n.v * n.v"),
  growing("'\\\\'", "n.v | tojson"),
  growing("[]", "[n.v]", "{{ n.v }}"),
  growing("()", "(n.v,)", "{{ {n.v: 1} }}"),
  growing("[1]", "n.v | select", "{{ n.v | list }}"),
  growing("[1]", "n.v | zip([1])", "{{ n.v | list }}"),
  ...["a", "a == b", "a < b", "a | tojson", "a | yaml", "a | flatten", "a | pprint", "salt['test.echo'](a)"].map(
    selfHolding,
  ),
  ...["n.a", "n.a == n.b", "n.a | json", "n.a | flatten", "salt['test.echo'](n.a)"].map(doubled),
  "{% set n = namespace() %}{% set n.me = n %}{{ n }}",
  "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
  "{% macro m(a=m()) %}{% endmacro %}{{ m() }}",
  `{% macro m() %}{{ ${"[".repeat(190)}m()${"]".repeat(190)} }}{% endmacro %}{{ m() }}`,
  `{% macro m() %}${"{% for i in [1] %}".repeat(190)}{{ m() }}${"{% endfor %}".repeat(190)}{% endmacro %}{{ m() }}`,
  "{% macro m(d) %}{% if d %}{{ m(d - 1) }}{{ m(d - 1) }}{% endif %}{% endmacro %}{{ m(99) }}",
  "{% for i in [1] recursive %}{{ loop([1]) }}{% endfor %}",
  "{% block a %}{{ self.a() }}{% endblock %}",
  "{% include 'self' %}",
  "{% import 'imports' as m %}",
  "{% extends 'heir' %}",
  "{% set d = 0 %}{% include 'twice' %}",
  ...["(", "[", "-", "not ", "1 + ", "a.", "a | ", "f(", "1 if 1 else ", "a["].map(
    (piece) => `{{ ${piece.repeat(100000)} }}`,
  ),
  "{% if 1 %}".repeat(100000),
  `{% set ${"(".repeat(100000)} %}`,
  `{{ [${"a,".repeat(4000000)}] }}`,
];
