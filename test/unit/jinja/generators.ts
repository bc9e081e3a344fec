import fc from "fast-check";

type Text = fc.Arbitrary<string>;

/** One of the words of a list that is written with spaces between them. `␣` stands for a space inside a word. */
export const word = (words: string): Text =>
  fc.constantFrom(...words.split(/\s+/).map((each) => each.replaceAll("␣", " ")));

/** A tagged template whose holes are arbitraries. */
export const join = (fixed: TemplateStringsArray, ...holes: Text[]): Text =>
  fc.tuple(...holes).map((parts) => fixed.map((text, index) => text + (parts[index] ?? "")).join(""));

export const many = (item: Text, separator: string, maxLength: number, minLength = 0): Text =>
  fc.array(item, { minLength, maxLength }).map((items) => items.join(separator));

export const textOf = (alphabet: string, maxLength: number): Text => many(word(alphabet), "", maxLength);

const quote = (text: Text): Text => text.map((each) => JSON.stringify(each));

export const string = quote(textOf("a b B ab 1 0 ␣ ␣ , - _ . é ß 😀 ' < %s", 6));
export const integer = fc.oneof(
  { weight: 6, arbitrary: fc.integer({ min: -4, max: 9 }).map((each) => `(${each})`) },
  { weight: 1, arbitrary: fc.bigInt({ min: -(2n ** 70n), max: 2n ** 70n }).map((each) => `(${each})`) },
);
const small = fc.integer({ min: -3, max: 7 }).map(String);
export const float = fc
  .oneof(
    fc.integer({ min: -9999, max: 9999 }).map((each) => each / 8),
    fc.integer({ min: -99999, max: 99999 }).map((each) => each / 1000),
    fc.double({ min: -1e30, max: 1e30, noNaN: true }),
  )
  .map((each) => `(${each.toExponential()})`);

/** Expressions that mostly have the right types, with some of any type among them. */
export const { any: expression } = fc.letrec<Record<string, string>>((tie) => {
  const [any, number, text, list, dict, truth] = ["any", "number", "text", "list", "dict", "truth"].map(tie);
  const choose = (leaf: Text, ...rest: Text[]) =>
    fc.oneof({ maxDepth: 4, depthIdentifier: "expression", depthSize: "small" }, leaf, ...rest);
  const bound = fc.oneof(small, fc.constant(""));
  const bounds = join`[${bound}:${bound}:${word("1 2 -1 -2 none")}]`;
  return {
    any: choose(
      word("none true false nope () (1,'a') range(3) grains.roles"),
      ...[number, number, text, text, list, list, dict, truth],
      join`(${any} ${word("and or + * ~ % -")} ${any})`,
      join`(${any} if ${any} else ${any})`,
      join`(${fc.oneof(list, text, dict)})[${fc.oneof(small, string)}]`,
      join`(${list} | ${word("first last min max sum")})`,
      join`(${any} | ${word("default(1) default(1,true) int float string list length abs round first tojson e")})`,
    ),
    number: choose(
      fc.oneof(integer, float),
      join`(${number} ${word("+ - * / // %")} ${number})`,
      join`(${number} ${word("+ - * / // %")} ${number} ${word("+ - * / // %")} ${number})`,
      join`(${integer} ** ${word("0 1 2 3 7")})`,
      join`(${number} | ${word("abs int float round")})`,
      join`(${number} | round(${small}, ${word("'common' 'ceil' 'floor'")}))`,
      join`(${fc.oneof(text, list, dict)} | length)`,
      join`(${text} | ${word("int float wordcount")})`,
      join`${text}.${word("find rfind count")}(${string}${fc.oneof(fc.constant(""), join`, ${small}`, join`, ${small}, ${small}`)})`,
    ),
    text: choose(
      string,
      join`(${text} ~ ${any})`,
      join`${text}${bounds}`,
      join`${text}.${word("upper lower title capitalize swapcase casefold strip lstrip rstrip")}()`,
      join`${text}.${word("strip lstrip rstrip removeprefix removesuffix")}(${string})`,
      join`${text}.${word("center ljust rjust zfill")}(${small})`,
      join`${text}.replace(${string}, ${text}, ${small})`,
      join`(${text} | ${word("title capitalize trim reverse urlencode indent(1,true) truncate(4,leeway=0) wordwrap(3)")})`,
      join`(${any} | ${word("string tojson upper e")})`,
      join`(${list} | join(${string}))`,
    ),
    list: choose(
      fc.oneof(join`[${many(integer, ", ", 4)}]`, join`[${many(string, ", ", 4)}]`),
      join`[${many(any, ", ", 3)}]`,
      join`(${list} + ${list})`,
      join`${list}${bounds}`,
      join`${text}.${word("split rsplit")}(${fc.oneof(string, word("none '␣' 'a'"))}, ${small})`,
      join`(${text}.${word("partition rpartition")}(${string}) | list)`,
      join`(${list} | ${word("sort sort(true) unique reverse select reject('string') map('string') batch(2,0) slice(2)")} | list)`,
      join`(${dict}${word(".items() .keys() .values() |dictsort |items")} | list)`,
      join`(range(${small}, ${small}, ${small})${bounds} | list)`,
    ),
    dict: choose(
      fc.constant("grains.systemd"),
      join`{ ${many(join`${fc.oneof(string, small, word("true 1.0 none (1,)"))}: ${any}`, ", ", 3)} }`,
      join`dict(${dict}, a=${any})`,
    ),
    truth: choose(
      word("true false"),
      join`(${any} ${word("== != < <= > >= in not␣in")} ${any})`,
      join`(${number} ${word("== < >=")} ${number} ${word("!= <= >")} ${number})`,
      join`(not ${any})`,
      join`(${any} is ${word("string number integer float mapping sequence iterable defined none odd lower upper")})`,
      join`${text}.${word("isalpha isalnum isdigit isspace islower isupper istitle isidentifier")}()`,
      join`${text}.${word("startswith endswith")}(${string}, ${small})`,
    ),
  };
});

/** Whole templates that assign and read a few names across every kind of scope, with every way to trim. */
export const { body: template } = fc.letrec<Record<string, string>>((tie) => {
  const body = tie("body");
  const name = word("a b c minion_id");
  const value = fc.oneof(name, small, join`${name} ~ ${small}`, word("(loop.index␣if␣loop) [] none"));
  const tag = (inside: Text | string) =>
    join`${word("{% {% {%- {%+")} ${typeof inside === "string" ? fc.constant(inside) : inside} ${word("%} %} -%} +%}")}`;
  const block = (opening: Text, end: string) => join`${tag(opening)}${body}${tag(end)}`;
  const items = word("[] [1] [1,2,3] 'xy'");
  return {
    body: many(tie("statement"), "", 4, 1),
    statement: fc.oneof(
      { maxDepth: 2, depthSize: "medium" },
      fc.oneof(
        fc.constantFrom("x", " ", "\n", " y\n ", "{# c #}", "{#- c -#}", "{% raw -%} {{ {%- endraw %}"),
        join`${word("{{ {{-")} ${value} ${word("}} -}}")}`,
        join`[{{ ${name} }}]`,
        tag(join`set ${name} = ${value}`),
        word("{%␣include␣'show'␣%} {{␣m(1)␣if␣m␣}} {%␣from␣'show'␣import␣c␣with␣context␣%}"),
      ),
      block(join`if ${value}`, "endif"),
      join`${tag(join`if ${value}`)}${body}${tag(join`elif ${value}`)}${body}${block(fc.constant("else"), "endif")}`,
      block(join`for ${name} in ${items}`, "endfor"),
      join`${tag(join`for ${name} in ${items} if ${name}`)}${body}${block(fc.constant("else"), "endfor")}`,
      join`{% for ${name} in ${items} %}${body}{% if ${value} %}{% ${word("break continue")} %}{% endif %}${body}{% endfor %}`,
      block(join`with ${name} = ${value}`, "endwith"),
      block(join`set ${name}`, "endset"),
      block(fc.constant("filter upper"), "endfilter"),
      join`{% macro m(${name}) %}${body.map((text) => text.replaceAll("m(1)", "1"))}{% endmacro %}`,
    ),
  };
});

const maybe = (text: Text): Text => fc.oneof(fc.constant(""), text);
const formatted = fc.oneof(integer, float, float, string, word("true none (1e308*10)"));

export const format = fc.oneof(
  join`'%${textOf("- + ␣ # 0", 2)}${maybe(word("1 8 12"))}${maybe(word(".0 .1 .3 .17"))}${word("s r d x X o e E f g G")}' % ${formatted}`,
  join`'{:${maybe(word("< > ^ = *^ 0> 0="))}${maybe(word("+ - ␣"))}${maybe(word("#"))}${maybe(word("0"))}${maybe(word("1 8 12"))}${maybe(word(", _"))}${maybe(word(".0 .1 .3 .17"))}${maybe(word("s d x b e f F g G % n"))}}'.format(${formatted})`,
);

export const { pattern } = fc.letrec<Record<string, string>>((tie) => {
  const atom = word(
    "a b A . \\d \\w \\s \\W \\S \\. \\- [ab] [^a] [a-c1] [\\W1] [^\\Wa] []a] [a-] é \\n \\x61 { } ] - ␣",
  );
  const repeat = word("* + ? *? +? ?? {2} {,2} {1,}");
  return {
    pattern: many(tie("piece"), "", 3, 1),
    piece: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(atom, atom, join`${atom}${repeat}`, word("^ $ \\b \\B \\A \\Z (?<=a) (?<!b)")),
      join`${word("( ( (?: (?= (?! (?s: (?m:")}${tie("pattern")})`,
      join`(${tie("pattern")}|${tie("pattern")})${maybe(word("? ??"))}`,
      join`(${atom}${atom})${repeat}`,
    ),
  };
});
