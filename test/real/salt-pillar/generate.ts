/** Small plain pillar trees, with so few names and keys that files meet and override each other all the time. */
import fc from "fast-check";

const NAMES = ["a", "b", "web", "app", "app.web", "app.db", "app.sub.deep", "users.al", "users.bo"];
const GLOBS = ["users.*", "app.*", "app.?b", "[ab]"];
const KEYS = ["x", "y", "z", "l", "1"];
const SCALARS = ["1", "1.0", "true", "2", "one", "'1'", "null", "'${x}'", "2020-01-02", "0644", "''"];

const TEMPLATED = [
  "{{ grains.id }}",
  "{{ grains['os'] }}-{{ salt['grains.get']('site:rack', 'none') }}",
  "'{{ sls }} {{ saltenv }} {{ slspath }} {{ tpldir }} {{ tplfile }}'",
  "'{{ tpldot }} {{ sls_path }} {{ slsdotpath }} {{ slscolonpath }} {{ tplpath }}'",
  "{{ who | default('nobody') }}",
  "{{ who | default('nobody') }}",
  "{{ (grains.roles + ['web']) | unique | tojson }}",
  "{{ [3, 1, 2] | max }}",
  "{{ salt['pillar.get']('x', 'unset') }}",
  "'{{ opts.id }} {{ opts.pillarenv }}'",
  "{{ shared.port }}",
];

const TARGETS = [
  ["'*'"],
  ["'*'"],
  ["'web*'"],
  ["'*1'", "glob"],
  ["'^(web|db)\\d$'", "pcre"],
  ["'web1,db2'", "list"],
  ["'roles:cache'", "grain"],
  ["'os:(Deb|Ubu).*'", "grain_pcre"],
  ["'x:1'", "pillar"],
  ["'192.0.2.0/25'", "ipcidr"],
  ["front", "nodegroup"],
  ["'G@os:Debian or L@db2'"],
  ["'* and not ( N@front and G@site:rack:7 )'", "compound"],
  ["'{{ grains.id }}'"],
] as const;

export const MINIONS = {
  web1: { os: "Debian", roles: ["web", "cache"], ipv4: ["192.0.2.7"], site: { rack: 7 } },
  db2: { os: "RedHat", roles: [], ipv4: ["192.0.2.200"] },
};

/** Choices that come from one stream of numbers, so that a seed gives the same tree every time. */
class Dice {
  private next = 0;

  constructor(private readonly numbers: readonly number[]) {}

  below(bound: number) {
    return (this.numbers[this.next++ % this.numbers.length] ?? 0) % bound;
  }

  chance(percent: number) {
    return this.below(100) < percent;
  }

  pick<T>(choices: readonly T[]) {
    return choices[this.below(choices.length)] as T;
  }

  /** Between `least` and `most` different choices, in any order. */
  some<T>(choices: readonly T[], least: number, most: number) {
    const left = [...choices];
    return Array.from(
      { length: least + this.below(most - least + 1) },
      () => left.splice(this.below(left.length), 1)[0] as T,
    );
  }
}

class FileWriter {
  private readonly anchors: string[] = [];
  private anchorCount = 0;

  constructor(
    private readonly dice: Dice,
    private readonly isTemplate: boolean,
    private readonly aliasChance: number,
  ) {}

  value(depth: number): string {
    const { dice, anchors } = this;
    if (anchors.length > 0 && dice.chance(this.aliasChance)) return `*${dice.pick(anchors)}`;
    if (depth > 2 || dice.chance(15 + 20 * depth))
      return dice.pick(this.isTemplate && dice.chance(50) ? TEMPLATED : SCALARS);
    const entry = (key: string) => `${key}: ${key === "l" ? this.list(depth) : this.value(depth + 1)}`;
    const text = `{ ${dice.some(KEYS, 0, 3).map(entry).join(", ")} }`;
    if (!dice.chance(this.aliasChance)) return text;
    anchors.push(`n${this.anchorCount++}`);
    return `&${anchors.at(-1)} ${text}`;
  }

  list(depth: number) {
    const entries = ["1", "1.0", "true", "one", "two", "{x: 1, y: 2}", "{y: 2, x: 1}", "[1]"];
    const entry = () => (this.dice.chance(80) ? this.dice.pick(entries) : this.value(depth + 1));
    return `[${Array.from({ length: this.dice.below(4) }, entry).join(", ")}]`;
  }
}

function includeEntry(dice: Dice, sls: string) {
  const relative =
    sls === "app" ? [".web", ".db", ".sub.deep", ".*"] : sls.startsWith("app.") ? [".web", "..web"] : [".a"];
  const name = dice.pick(dice.chance(60) ? NAMES : dice.chance(50) ? relative : [...GLOBS, "app/db", "app.init"]);
  if (dice.chance(60)) return `'${name}'`;
  const options = dice.some(
    [`key: '${dice.pick(["x", "x:y", "y", "k"])}'`, `defaults: {who: ${dice.pick(["al", "bo"])}}`],
    0,
    2,
  );
  return `'${name}': {${options.join(", ")}}`;
}

function slsFile(dice: Dice, sls: string, aliasChance: number) {
  if (dice.chance(4)) return dice.pick(["", " \n", "# nothing\n", "[]\n", "{% if false %}x: 1{% endif %}\n"]);
  if (dice.chance(1))
    return dice.pick(["- x\n", "x: {{ nowhere }}\n", "x: 1\nx: 2\n", "include: a\n", "include:\n  - a:\n"]);
  if (dice.chance(6)) {
    const data = '"l": [{"y": 2, "x": 1}, 1e3], "x": {"1": 1, "z": "{{ sls }}"}';
    return `${dice.pick(["#!json", "#!jinja|json", "#!json_jinja"])}\n{${data}${dice.chance(30) ? ', "include": ["b"]' : ""}}\n`;
  }
  const isTemplate = dice.chance(50);
  const writer = new FileWriter(dice, isTemplate, aliasChance);
  const lines = dice.some(KEYS, 0, 4).map((key) => `${key}: ${key === "l" ? writer.list(0) : writer.value(0)}`);
  if (dice.chance(40)) {
    const entries = Array.from({ length: 1 + dice.below(3) }, () => `\n  - ${includeEntry(dice, sls)}`);
    lines.splice(dice.below(lines.length + 1), 0, `include:${entries.join("")}`);
  }
  if (isTemplate) {
    lines.unshift(
      dice.pick(["{% import_yaml 'shared.yaml' as shared %}", "{% from 'lib/map.jinja' import shared with context %}"]),
    );
    if (dice.chance(30)) lines.push("t: |\n  {% for role in grains.roles %}\n  {{ role }}\n  {% endfor %}\n  end");
  }
  if (dice.chance(10)) lines.unshift(isTemplate ? dice.pick(["#!jinja | yaml", "#!yaml_jinja"]) : "#!yaml");
  return `${lines.join("\n")}${dice.chance(90) ? "\n" : ""}`;
}

function topSection(dice: Dice, environment: string) {
  const targets = new Map(dice.some(TARGETS, 2, 5).map(([target, matcher]) => [target, matcher]));
  const sections = Array.from(targets, ([target, matcher]) => {
    const items = dice.some([...NAMES, ...GLOBS], 1, 4).map((name) => `'${name}'`);
    if (matcher !== undefined) items.unshift(`match: ${matcher}`);
    if (dice.chance(25)) items.push(`order: ${dice.pick(["-1", "1", "'2'", "last", "1.5"])}`);
    if (dice.chance(15)) items.push("ignore_missing: true", "hosts.{{ grains.id }}", "absent.*");
    if (dice.chance(1)) items.push("absent");
    return `  ${target}:\n${items.map((item) => `    - ${item}\n`).join("")}`;
  });
  return `${environment}:\n${sections.join("")}`;
}

function treeFrom(dice: Dice) {
  const roots: Record<string, string[]> = dice.pick([
    { base: ["."] },
    { base: ["."] },
    { base: ["one", "two"] },
    { dev: ["dev", "one"], base: ["one"] },
    { __env__: ["envs/__env__"] },
  ]);
  const pillarenv = dice.chance(50) && (roots.dev ?? roots.__env__) ? "dev" : undefined;
  const settings = {
    dialect: "pillar",
    pillar_roots: roots.base?.[0] === "." ? undefined : roots,
    pillarenv,
    pillar_source_merging_strategy: dice.pick([
      undefined,
      "smart",
      "recurse",
      "recurse",
      "overwrite",
      "overwrite",
      "none",
    ]),
    pillar_merge_lists: dice.chance(50),
    pillar_includes_override_sls: dice.chance(30),
    env_order: dice.pick([undefined, ["dev", "base"], ["base", "dev"], ["other", "dev"]]),
    nodegroups: { front: "web* or G@roles:cache" },
    jinja_sls_env: dice.chance(30) ? { trim_blocks: true, lstrip_blocks: dice.chance(50) } : undefined,
  };
  const files: Record<string, string> = { "pillarclass.yml": JSON.stringify(settings) };
  const aliasChance = dice.pick([0, 0, 40]);
  for (const [key, written] of Object.entries(roots)) {
    const environment = key === "__env__" ? (pillarenv ?? "base") : key;
    const folders = written.map((folder) => folder.replace("__env__", environment));
    const put = (path: string, text: string) => {
      files[`${dice.pick(folders)}/${path}`] = text;
    };
    for (const sls of [...NAMES, ...dice.some([...NAMES, "hosts.web1"], 0, 3)]) {
      const isInit = sls === "app" || dice.chance(25);
      put(`${sls.replaceAll(".", "/")}${isInit ? "/init" : ""}.sls`, slsFile(dice, sls, aliasChance));
    }
    put("shared.yaml", `port: ${dice.below(100)}\n`);
    put("lib/map.jinja", "{% set shared = {'port': grains.id | length} %}");
    const others = roots.dev && dice.chance(40) ? topSection(dice, environment === "dev" ? "base" : "dev") : "";
    const include = dice.chance(25) ? "include: [more, gone]\n" : "";
    put("top.sls", include + topSection(dice, dice.chance(30) ? "{{ saltenv }}" : environment) + others);
    put("more.sls", topSection(dice, environment));
  }
  return files;
}

export const plainTrees = fc
  .noBias(fc.array(fc.nat(), { minLength: 4001, maxLength: 4001 }))
  .map((numbers) => treeFrom(new Dice(numbers)));
