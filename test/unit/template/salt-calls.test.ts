import { describe, expect, test, vi } from "vitest";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { diagnosticsOf } from "../../../src/base/diagnostics/tree-error.js";
import { lookupOf } from "../../../src/base/values/lookup.js";
import { fromPlain, toPlain } from "../../../src/base/values/plain.js";
import { Opaque } from "../../../src/base/values/value.js";
import { AnswerRecorder } from "../../../src/template/salt/answer-recorder.js";
import { Answers } from "../../../src/template/salt/answers.js";
import { SaltRefusal } from "../../../src/template/salt/caller.js";
import { toYaml } from "../../../src/yaml/write.js";
import { contextOf, faultOf, filesOf, render, templateOf } from "../jinja/support.js";

const answersOf = (text) => new Answers(new SourceFile("answers.yml", text));
const MASTER = { __role: "master", site: "ams", nodegroups: { webs: "web*" } };

describe("built-in functions", () => {
  test("a merge into the pillar leaves the shared value alone", () => {
    const context = contextOf({ __pillar__: { app: { port: 80 } } });
    const template = templateOf("{% do salt['defaults.merge'](pillar.app, {'port': 443}) %}{{ pillar.app.port }}");
    expect(template.render(context, filesOf()).text).toBe("443");
    expect(toPlain(context.pillar.all())).toEqual({ app: { port: 80 } });
  });

  test("match functions judge each minion, whatever id the options have", () => {
    const template = templateOf("{{ salt['match.compound']('web*') }}");
    const textFor = (id) => template.render(contextOf({ minion_id: id, __opts__: { id: "web9" } }), filesOf()).text;
    expect(["web1", "db1"].map(textFor)).toEqual(["True", "False"]);
  });

  test.each([
    "salt['slsutil.serialize']('toml', {})",
    "salt['slsutil.serialize']('json', {}, separators=[',', ':'])",
    "salt['slsutil.deserialize']('yaml', '!!python/name:os.sep a')",
    "salt['slsutil.merge']({}, {}, 'aggregate')",
    "salt['config.get']('token')",
    "salt['config.get']('site')",
    "salt['config.get']('a', merge='recurse')",
    "salt['grains.items'](sanitize=true)",
    "salt['pillar.item']('a', pillarenv='dev')",
    "salt['hashutil.base64_b64decode']('/w==')",
    "salt['hashutil.base64_b64decode']('YQ==YQ==')",
    "salt['match.compound']('R@%cluster')",
    "salt['match.data']('a:b')",
  ])("%s goes to Salt", (call) => {
    const world = { __opts__: MASTER, __grains__: { token: "sdb://vault/a" }, salt: (name) => name };
    expect(render(`{{ ${call} }}`, world).text).toBe(call.split("'")[1]);
  });

  test("a target that goes to Salt names the minion", () => {
    const salt = (_name, _args, kwargs) => kwargs.get("minion_id");
    expect(render("{{ salt['match.pcre']('(?>web)') }}", { salt }).text).toBe("web01");
  });

  test("config.get asks a running Salt only for the master's options", () => {
    const salt = vi.fn(() => "from Salt");
    const world = { __opts__: { port: 1, __master_opts__: MASTER }, __pillar__: { port: 80 }, salt };
    expect(render("{{ salt['config.get']('port') }} {{ salt['config.get']('site') }}", world).text).toBe(
      "80 from Salt",
    );
    expect(salt).toHaveBeenCalledTimes(1);
  });

  test("with no Salt, the answers stand for the master's options", () => {
    const salt = answersOf("config.get: [{args: [site], returns: ams}, {args: [nodegroups], returns: {w: web*}}]");
    const template = "{{ salt['config.get']('site'), salt['config.get']('port'), salt['match.compound']('N@w') }}";
    const world = { __pillar__: { port: 80 }, salt: salt.callerFor("web01") };
    expect(render(template, world).text).toBe("('ams', 80, True)");
    expect(faultOf("{{ salt['match.compound']('N@w') }}").code).toBe("salt-function");
  });

  test("a template that reads the clock is rendered every time", () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const template = templateOf("{{ none | strftime('%Y') }}");
    const years = ["2030", "2031"].map((year) => {
      vi.setSystemTime(new Date(`${year}-06-01`));
      return template.render(contextOf(), filesOf()).text;
    });
    vi.useRealTimers();
    expect(years).toEqual(["2030", "2031"]);
  });

  test.each([
    "'::/0' | network_hosts",
    "range(20) | permutations | list",
    "[1] | product(repeat=10 ** 9)",
    "[1] | json_query('[@, @][] | ' * 40 + '@')",
  ])("%s meets a limit", (expression) => {
    expect(faultOf(`{{ ${expression} }}`).code).toBe("limit-exceeded");
  });

  test("a glob with many stars is answered", () => {
    const world = { __grains__: { long: "a".repeat(5000) } };
    expect(render("{{ salt['grains.filter_by']({'*a' * 30 ~ 'b': 1}, 'long') }}", world).text).toBe("None");
  });

  test("invalid JSON is a fault of the template", () => {
    expect(faultOf("{{ '{a: 1}' | load_json }}").code).toBe("template");
  });
});

describe("secrets and unknown values in the pillar", () => {
  const app = new Map([
    ["password", new Opaque("secret", "hunter2")],
    ["peer", new Opaque("unknown")],
  ]);
  const pillar = lookupOf(new Map().set("app", app).set("db", new Map([...app].slice(0, 1))));

  test.each([
    ["salt['config.get']('app:password')", "secret"],
    ["salt['pillar.item']('app:password')", "secret"],
    ["salt['defaults.merge']({}, pillar.db).password", "secret"],
    ["salt['defaults.deepcopy'](pillar.db).password", "secret"],
    ["salt['slsutil.serialize']('json', pillar.db)", "secret"],
    ["salt['hashutil.base64_b64encode'](pillar.db.password)", "secret"],
    ["pillar.db | json_query('password')", "secret"],
    ["pillar.db | json_query('to_string(@)')", "secret"],
    ["pillar.db | to_entries", "secret"],
    ["{} | set_dict_key_value('a:b', pillar.db.password)", "secret"],
    ["{'r': pillar.db} | xml", "secret"],
    ["salt['config.get']('app:peer')", "unknown"],
    ["salt['match.pillar']('app:peer:a')", "unknown"],
    ["pillar.app | json_query('peer')", "unknown"],
    ["salt['mine.get']('a', 'b') | ipaddr", "unknown"],
  ])("%s is %s", (expression, opacity) => {
    const context = { ...contextOf(), pillar };
    const rendering = templateOf(`{{ ${expression} }}`).render(context, filesOf(), { forReport: true });
    expect(rendering.opacityAt(0, rendering.text.length)).toBe(opacity);
  });

  test.each([
    "d | set_dict_key_value('a', pillar.db.password)",
    "d | update_dict_key_value('a', pillar.db)",
    "d | append_dict_key_value('a', pillar.db.password)",
    "d | method_call('update', {'a': pillar.db.password})",
    "salt['defaults.merge'](d, {'a': pillar.db.password})",
    "salt['my.fill'](d, pillar.db.password)",
  ])("after %s, d holds a secret", (change) => {
    const salt = (_name, args, kwargs, changed) => {
      changed([new Map([["a", args[1]]]), args[1]], kwargs);
      return null;
    };
    const context = { ...contextOf({ salt }), pillar };
    const rendering = templateOf(`{% set d = {} %}{% do ${change} %}{{ d.a }}`).render(context, filesOf());
    expect(rendering.text).toContain("hunter2");
    expect(rendering.opacityAt(0, rendering.text.length)).toBe("secret");
  });

  test.each([
    "salt['defaults.merge'](d, salt['mine.get']('a', 'b'))",
    "salt['slsutil.update'](d, {'a': salt['mine.get']('a', 'b')})",
    "d | set_dict_key_value('a', salt['mine.get']('a', 'b'))",
  ])("after %s, d.a is unknown", (change) => {
    const context = contextOf();
    const rendering = templateOf(`{% set d = {'a': 1} %}{% do ${change} %}{{ d.a }}`).render(context, filesOf(), {
      forReport: true,
    });
    expect(rendering.opacityAt(0, rendering.text.length)).toBe("unknown");
  });
});

describe("calls of the real Salt", () => {
  test("a changed argument is carried back, to every name that it has, and the call is made once", () => {
    const salt = vi.fn((_name, _args, _kwargs, changed) => {
      changed(fromPlain([{ inner: { a: 2 }, added: [1] }]), fromPlain({ env: ["x"] }));
      return null;
    });
    const template = `{% set d = pillar.d %}{% set inner = d.inner %}{% set env = [] %}
      {%- do salt['my.change'](d, env=env) %}{{ d, inner, env }}`;
    const world = { __pillar__: { d: { inner: { a: 1 }, gone: 1 } }, salt };
    expect(render(template, world).text).toBe("({'inner': {'a': 2}, 'added': [1]}, {'a': 2}, ['x'])");
    expect(salt).toHaveBeenCalledTimes(1);
  });

  test("salt_functions refuses a call by name, and leaves the built-in functions alone", () => {
    const real = vi.fn(() => 1);
    // As the Salt host does, which judges each call in Python.
    const salt = (name) => {
      if (name.startsWith("network.")) return real();
      throw new SaltRefusal("is not allowed by salt_functions");
    };
    const world = { __opts__: MASTER, salt };
    expect(faultOf("{{ salt['cmd.run']('id') }}", world)).toMatchObject({
      code: "salt-function",
      message: 'the Salt function "cmd.run" is not allowed by salt_functions',
    });
    expect(real).not.toHaveBeenCalled();
    expect(render("{{ salt['network.ip_addrs']() }} {{ salt['config.get']('site') }}", world).text).toBe("1 ams");
  });
});

describe("answers", () => {
  test("the first entry that fits wins, and types count", () => {
    const answers = answersOf(`a.b:
      - {args: [1], kwargs: {x: 1, y: 2}, node: 'db*', returns: first}
      - {args: [1], kwargs: {}, returns: null}
      - {args: [1], returns: any kwargs}`);
    const ask = (id, args, kwargs) => answers.callerFor(id)("a.b", fromPlain(args), fromPlain(kwargs));
    expect(ask("db1", [1], { y: 2, x: 1 })).toBe("first");
    expect(ask("web1", [1], { y: 2, x: 1 })).toBe("any kwargs");
    expect(ask("db1", [1], {})).toBe(null);
    expect(ask("db1", ["1"], {})).toBe(undefined);
  });

  test("every fault of the file is reported at its line", () => {
    const text = "mine: []\na.b: {}\nc.d:\n  - 1\n  - args: x\n    retruns: 1\n  - {node: 1, returns: 1}";
    const faults = () => {
      try {
        answersOf(text);
      } catch (error) {
        return diagnosticsOf(error).map(({ code, positions }) => `${code} ${positions[0].line}`);
      }
    };
    expect(faults()).toEqual([1, 2, 4, 5, 6, 5, 7].map((line) => `invalid-config ${line}`));
  });

  test("the help for a call with no answer shows an entry that answers it", () => {
    const template = "{{ salt['mine.get']('roles:db, a', ['*', 'on', 1.0, 'a\nb', '{x}', 'a,'], tgt_type='grain') }}";
    const { help, message } = faultOf(template, { salt: () => undefined });
    expect(message).not.toContain("roles");
    const entry = help.slice(help.indexOf("mine.get")).replace("...", "found");
    expect(render(template, { salt: answersOf(entry).callerFor("web01") }).text).toBe("found");
  });

  test("what is recorded answers the same calls, and only a shared result answers other nodes", () => {
    const recorder = new AnswerRecorder();
    const template = "{{ salt['my.same'](1.0, k=[1]) }} {{ salt['my.own']() }}";
    const ids = ["web[1]", "web1"];
    const real = (id) => (name, args, kwargs) => {
      const returns = name === "my.own" ? id : "on";
      recorder.add(id, name, args, kwargs, returns);
      return returns;
    };
    const live = ids.map((id) => render(template, { salt: real(id) }).text);
    const answers = answersOf(toYaml(recorder.answers()));
    expect(ids.map((id) => render(template, { salt: answers.callerFor(id) }).text)).toEqual(live);
    expect(faultOf(template, { salt: answers.callerFor("new") }).message).toContain("my.own");
    expect(toYaml(recorder.answers(() => "hidden"))).not.toContain("'on'");
  });
});

test.each(["opts.key", "opts.get('key', 1)", "salt['config.get']('key', 1)", "salt['config.option']('key')"])(
  "%s of an option that is withheld is an error, and never a default",
  (expression) => {
    const refuse = (): never => {
      throw new SaltRefusal("is withheld");
    };
    const opts = {
      get: (key) => (key === "key" ? refuse() : key === "__role" ? "master" : undefined),
      all: () => new Map(),
    };
    const template = templateOf(`{{ ${expression} }}`);
    template.render(contextOf({ __opts__: { __role: "master", key: 1 } }), filesOf());
    expect(() => template.render({ ...contextOf({ salt: refuse }), opts }, filesOf())).toThrow(
      'the option "key" is withheld',
    );
  },
);

test.each([
  ["{{ 'now' | strftime }}", true, false],
  ["{{ [1, 2] | random }}", true, false],
  ["{{ salt.a.b() }}", false, true],
  ["{{ 0 | strftime }}", false, false],
])("%s is volatile: %s, and calls Salt: %s", (text, isVolatile, callsSalt) => {
  expect(render(text, { salt: () => 1 })).toMatchObject({ isVolatile, callsSalt });
});
