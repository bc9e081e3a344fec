/** Small state trees, with so few IDs, names and files that requisites, extensions and includes meet all the time. */
import fc from "fast-check";

const FILES = ["a.sls", "b/init.sls", "b/one.sls", "b/two.sls", "c/deep/three.sls"];
const SLS_NAMES = ["a", "b", "b.one", "b.two", "c.deep.three"];
const CALLS = ["test.nop", "file.managed", "pkg.installed", "service.running", "cmd.run", "user.present"];
const REQUISITES = [
  "require",
  "require",
  "watch",
  "onchanges",
  "onfail",
  "require_any",
  "watch_any",
  "listen",
  "prereq",
];
const INVERTED = ["require_in", "watch_in", "onchanges_in", "onfail_in", "prereq_in", "use", "use_in"];
const ORDERS = ["1", "5", "last", "first", "-1", "-3", "2.5", "10002", "soon"];
const VALUES = [
  ["1", "0644", "no", "[1, {a: b}]", "{{ pillar.app.port }}", "{{ salt['pillar.get']('app:missing', 'x') }}"],
  ["{{ grains.os }}", "'{{ sls }} {{ tpldir }} {{ slspath }} {{ saltenv }}'", "{{ pillar.app | json }}"],
].flat();

export const MINION = {
  id: "web1",
  grains: { os: "Debian", roles: ["web"] },
  pillar: { app: { port: 80, hosts: ["a", "b"] }, role: "web" },
};

interface State {
  readonly id: string;
  readonly name: string | undefined;
  readonly call: string;
  readonly file: number;
}

class TreeMaker {
  private next = 0;
  private readonly states: State[];
  /** Most trees are sound, and the rest each have a few slips. */
  private readonly slips: number;

  constructor(private readonly numbers: readonly number[]) {
    this.slips = this.chance(25) ? 4 : 0;
    this.states = Array.from({ length: 4 + this.below(9) }, (_, index) => ({
      id: `s${this.slip() ? 0 : index}`,
      name: this.chance(40) ? `/n/${index}` : undefined,
      call: this.pick(CALLS),
      file: this.below(FILES.length),
    }));
  }

  tree() {
    const files: Record<string, string> = { "pillarclass.yml": "file_roots: {base: [base], dev: [dev]}\n" };
    for (const [index, path] of FILES.entries()) files[`base/${path}`] = this.slsFile(index);
    files["base/b/map.jinja"] = "{% set map = salt['grains.filter_by']({'Debian': {'port': 1}}, 'os', pillar.app) %}";
    files["base/conf"] =
      "{% from 'b/map.jinja' import map with context %}\n{{ name }} {{ mode }} {{ map.port }} {{ x | default(0) }} {{ y | default(0) }}\n";
    files["base/top.sls"] = this.top("base");
    files["base/more.sls"] = `base:\n  ${this.pick(["'web*'", "'*1'"])}: [${this.pick(SLS_NAMES)}]\n`;
    files["dev/d.sls"] = "in-dev: test.nop\n";
    files["dev/e.sls"] = "include: [d]\nalso-in-dev: test.nop\n";
    if (this.chance(50)) files["dev/top.sls"] = this.top("dev");
    files["nodes/web1.yml"] = `pillars: ${JSON.stringify(MINION.pillar)}\n`;
    const settings = {
      ...(this.chance(40) ? { top_file_merging_strategy: this.pick(["same", "merge_all"]) } : {}),
      ...(this.chance(15) ? { env_order: ["dev", "base"] } : {}),
      ...(this.chance(15) ? { state_auto_order: false } : {}),
    };
    for (const [key, value] of Object.entries(settings))
      files["pillarclass.yml"] += `${key}: ${JSON.stringify(value)}\n`;
    return { files, settings };
  }

  private below(bound: number) {
    return (this.numbers[this.next++ % this.numbers.length] ?? 0) % bound;
  }

  private chance(percent: number) {
    return this.below(100) < percent;
  }

  private slip() {
    return this.chance(this.slips);
  }

  private pick<T>(choices: readonly T[]) {
    return choices[this.below(choices.length)] as T;
  }

  private some(most: number, make: () => string) {
    return Array.from({ length: this.below(most + 1) }, make);
  }

  private top(environment: string) {
    const targets = ["'web*':", "'db*':", "'I@role:web and G@os:Deb*':", "'roles:web':\n    - match: grain"];
    const base = [...new Set(this.some(3, () => this.pick(targets)))].map((target) => {
      const names = this.some(2, () => this.pick([...SLS_NAMES, "b.*", "dev: d", "order: 1"]));
      return `  ${target}\n${[this.pick(SLS_NAMES), ...names].map((name) => `    - ${name}\n`).join("")}`;
    });
    const all = `  '*': [${[...SLS_NAMES].sort(() => this.below(3) - 1)}${this.slip() ? ", absent" : ""}]\n`;
    const dev = this.chance(50) ? `dev:\n  '*': [${this.pick(["d", "e"])}]\n` : "";
    const include = environment === "base" && this.chance(30) ? "include: [more]\n" : "";
    return `${include}base:\n${base.join("")}${all}${dev}`;
  }

  private slsFile(file: number) {
    const relative = [[".b"], [".one", "..a"], [".two", "..a"], [".one"], ["...b.two"]][file] ?? [];
    const includes = this.some(2, () =>
      this.pick([...SLS_NAMES, ...relative, "b.t*", this.slip() ? "....up" : "{dev: d}"]),
    );
    const own = this.states.filter((state) => state.file === file);
    const extended = this.pick(this.states);
    const extension = `extend:\n  ${this.slip() ? "nowhere" : this.pick([extended.id, extended.name ?? extended.id])}:\n`;
    const call = this.pick([extended.call, extended.call.split(".")[0]]);
    return [
      includes.length > 0 ? `include: [${includes.join(", ")}]\n` : "",
      ...own.map((state) => this.state(state)),
      this.chance(25) ? `${extension}    ${call}: [${this.arguments(extended).join(", ")}]\n` : "",
      this.chance(4) ? `exclude: [${this.pick(["{id: s3}", "{sls: c.*}", "b.two"])}]\n` : "",
    ].join("");
  }

  private state(state: State) {
    const { id, name, call } = state;
    const [module, fun] = call.split(".");
    const entries = [...(name === undefined ? [] : [`{name: ${name}}`]), ...this.arguments(state)];
    if (call === "file.managed") entries.push("{source: 'salt://conf'}", "{template: jinja}");
    if (entries.length === 0 && this.chance(50)) return `${id}: ${call}\n`;
    if (this.slip())
      entries.push(this.pick(["latest", "{require: s0}", "{names: one}", "{watch: [{a.b: s0}]}", "no colon"]));
    const second = this.chance(15) ? "  group.present: []\n" : "";
    if (this.chance(25)) return `${id}:\n  ${module}: [${[fun, ...entries].join(", ")}]\n${second}`;
    return `${id}:\n  ${call}: ${this.slip() ? "" : `[${entries.join(", ")}]`}\n${second}`;
  }

  private arguments(state: State) {
    const index = this.states.indexOf(state);
    // Requisites mostly point backwards, or few trees would be free of cycles.
    const [earlier, later] = this.slip()
      ? [this.states, this.states]
      : [this.states.slice(0, index), this.states.slice(index + 1)];
    const kinds = this.some(4, () =>
      this.pick(["x", "mode", "context", "defaults", "order", "names", "needs", "needs", "in"]),
    );
    return [...new Set(kinds)].flatMap((kind) => {
      if (kind === "order") return `{order: ${this.pick(ORDERS)}}`;
      if (kind === "mode") return `{mode: ${this.pick(["644", "'0600'", "0755"])}}`;
      if (kind === "context" || kind === "defaults")
        return `{${kind}: {${this.pick(["x", "y"])}: ${this.pick(VALUES)} }}`;
      if (kind === "names")
        return state.name ? [] : `{names: [/${state.id}/p, {/${state.id}/q: [{x: 2}]}, /${state.id}/p]}`;
      if (kind === "x") return `{x: ${this.pick(VALUES)} }`;
      const requisite = this.pick(kind === "in" ? INVERTED : REQUISITES);
      const others = (kind === "in") === requisite.startsWith("prereq") ? earlier : later;
      if (others.length === 0) return [];
      const reference = () => this.reference(this.pick(others), kind === "needs");
      return `{${requisite}: [${[reference(), ...this.some(2, reference)].join(", ")}]}`;
    });
  }

  private reference({ id, name, call, file }: State, takesGlobs: boolean) {
    const [module] = call.split(".");
    if (this.slip()) return this.pick(["nowhere", `{${module}: nowhere}`, `{mount: ${id}}`]);
    if (this.chance(4)) return `{sls: ${SLS_NAMES[file]}}`;
    if (takesGlobs && this.chance(10)) return `{${module}: '[s]${id.slice(1)}'}`;
    const target = this.pick([id, name ?? id]);
    return this.chance(25) ? target : `{${module}: ${target}}`;
  }
}

export const stateTrees = fc
  .array(fc.noBias(fc.nat(1_000_000)), { minLength: 997, maxLength: 997 })
  .map((numbers) => new TreeMaker(numbers).tree());
