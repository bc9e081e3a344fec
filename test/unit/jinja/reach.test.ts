import { describe, expect, test } from "vitest";
import { toPlain } from "../../../src/base/values/plain.js";
import { contextOf, faultOf, filesOf, outcome, render, templateOf } from "./support.js";

/** Every property of JavaScript's own types, and the fields of ours. */
const JAVASCRIPT_NAMES = [
  ...new Set([
    ...[Object, Function, Array, String, Number, Map, RegExp].flatMap((type) =>
      Object.getOwnPropertyNames(type.prototype),
    ),
    ..."prototype type value dict iterator members explain place definition outer invoke run page output host lookup copyOnWrite fetched".split(
      " ",
    ),
  ]),
];

/** Those that Python or Jinja has too. */
const SHARED = /^(?:name|arguments|caller|length|keys|values|get|clear|pop|sort|reverse|find|join|split|replace)$/;

const OWNERS =
  `'a' 1 1.5 none true [] {} () range(1) grains 'a'.upper range []|select 'a'|safe {}.items() namespace() cycler(1)
  joiner() loop m lib self`.split(/\s+/);

describe("JavaScript is out of reach", () => {
  test.each(OWNERS)("from %s", (owner) => {
    const names = JAVASCRIPT_NAMES.filter((name) => !SHARED.test(name));
    const template = `{% macro m() %}{% endmacro %}{% import 'lib' as lib %}{% for _ in [1] %}{% set o = ${owner} %}
      {%- for n in pillar.names if o[n] is defined or o | attr(n) is defined %}{{ n }} {% endfor %}{% endfor %}`;
    expect(render(template, { __pillar__: { names } }, { lib: "" }).text).toBe("");
  });

  test("as a variable, filter, test, tag or format", () => {
    for (const name of [
      ...JAVASCRIPT_NAMES.filter((each) => each !== "dict"),
      "globalThis",
      "process",
      "require",
      "this",
    ]) {
      expect(render(`{{ ${name} is defined }}`).text).toBe("False");
      expect(outcome({ template: `{% import_${name} 'a' as b %}`, files: { a: "" } }).error).toContain("unknown");
    }
    for (const name of Object.getOwnPropertyNames(Object.prototype)) {
      for (const use of [`1 | ${name}`, `1 is ${name}`, `[1] | map('${name}') | list`, `'{0.${name}}'.format([])`]) {
        expect(faultOf(`{{ ${use} }}`).code).toBe("template");
      }
    }
  });

  test("and __proto__ is an ordinary key", () => {
    const template =
      "{% set n = namespace() %}{% set n.__proto__ = {'polluted': 1} %}{{ dict(__proto__=1) }}{{ n.polluted is defined }}";
    expect(render(template).text).toBe("{'__proto__': 1}False");
    expect(faultOf("{{ ''.__class__ }}").message).toContain("not supported");
  });
});

describe("an include", () => {
  const included = (name: string, files: Record<string, string>) =>
    templateOf(`{% include '${name}' %}`, "classes/app/web.yml").render(contextOf(), filesOf(files)).text;

  test("is found beside the class, then beside the including file, then from the root", () => {
    const files = {
      "classes/app/a": "beside",
      a: "root",
      b: "root",
      "lib/b": "sibling",
      "lib/x": "{% include 'a' %} {% include 'b' %}",
    };
    expect(["a", "b", "./a", "/a", "../../a", "lib//x"].map((name) => included(name, files))).toEqual([
      "beside",
      "root",
      "beside",
      "beside",
      "root",
      "beside sibling",
    ]);
  });

  test.each(["../../../x", "/../../../x", "a/../../../../x", "../../..", "../..", "", "/etc/passwd", "a\\x00"])(
    "of %j asks for no path outside the tree",
    (name) => {
      const asked: string[] = [];
      const files = { include: (path: string) => void asked.push(path) };
      expect(() => templateOf(`{% include '${name}' %}`, "classes/app/web.yml").render(contextOf(), files)).toThrow(
        "there is no file",
      );
      expect(asked.filter((path) => /^\/|(?:^|\/)\.\.?(?:\/|$)|\0/.test(path))).toEqual([]);
    },
  );
});

describe("a Salt function", () => {
  test("gets plain data, by either spelling", () => {
    const salt = (name, args, kwargs) => JSON.stringify([name, toPlain(args), toPlain(kwargs)]);
    const { text } = render("{{ salt['mine.get']('*', (1,), a={'b': 'c' | safe}) }} {{ __salt__.test.ping() }}", {
      salt,
    });
    expect(text).toBe('["mine.get",["*",[1]],{"a":{"b":"c"}}] ["test.ping",[],{}]');
  });

  test("is an error offline, and when it throws", () => {
    expect(faultOf("{{ salt['mine.get']() }}")).toMatchObject({
      code: "salt-function",
      message: expect.stringContaining("mine.get"),
    });
    const salt = () => {
      throw new Error("secret reason");
    };
    expect(faultOf("{{ salt.a.b() }}", { salt })).toMatchObject({
      code: "salt-function",
      message: 'the Salt function "a.b" failed',
      help: "secret reason",
    });
  });

  test("pillar.get obeys pillar_raise_on_missing", () => {
    const world = { __opts__: { pillar_raise_on_missing: true } };
    expect(faultOf("{{ salt.pillar.get('a') }}", world).code).toBe("salt-function");
    expect(render("{{ salt.pillar.get('a', 1) }}", world).text).toBe("1");
  });
});
