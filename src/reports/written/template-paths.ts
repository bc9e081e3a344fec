/**
 * Where a template spells the keys that it reads, in every branch.
 *
 *     {% from 'nginx/map.jinja' import nginx %}
 *     {% set db = pillar.get('db', {'port': 1}) %}     db and db:port, from the pillar
 *     {{ db.port }} {{ nginx.ssl.cert }}               db:port from the pillar, and ssl:cert from the variable nginx
 *
 * `analyse` stops at the first computed key and at any name from outside the file, and keeps no place for each key.
 */

import type { SourceFile } from "../../base/diagnostics/source.js";
import { globRegex } from "../../base/values/glob.js";
import type { Parameter } from "../../jinja/analysis/analysis.js";
import type { Arguments, AssignTarget, Body, CallNode, ExpressionNode, StatementNode } from "../../jinja/syntax/ast.js";
import { endAt } from "../../jinja/syntax/extent.js";
import { SALT_GLOBALS } from "../../template/analyse.js";
import { FILLER, keysOf, pillarTestsIn, type Word, type WordPath, type WrittenWord } from "./words.js";

/** A name whose value the template gets from elsewhere. Each file that imports it from one file has the same. */
export interface Variable {
  readonly file: string;
  readonly name: string;
}

/** What an expression stands for: some keys below the pillar, or below a variable. */
export interface Access {
  readonly variable: Variable | undefined;
  readonly keys: WordPath;
}

export interface TemplateRead extends Access {
  /** The stretch of the file in which a render reports the read of its last key. */
  readonly span: readonly [start: number, end: number];
}

export interface TemplatePaths {
  readonly reads: readonly TemplateRead[];
  /** Its literal strings, which may hold references or targets. */
  readonly strings: readonly WrittenWord[];
  /** What its names stand for at its end, for the files that import them. */
  readonly names: ReadonlyMap<string, readonly Access[]>;
}

const PILLAR: Access = { variable: undefined, keys: [] };
const ANY_KEY: Word = { text: "*" };
const NOT_DATA = /^_*(?:grains|opts|salt|loop)_*$/;
/** What these give holds the same entries as what they are given. */
const KEEPS_ENTRIES = /^(?:copy|d|default|list|reject|rejectattr|reverse|select|selectattr|sort|unique)$/;
/** A variable that is set in branch after branch would otherwise double its meanings each time. */
const MOST_MEANINGS = 16;

function argument({ positional, named }: Arguments, [index, name]: Parameter): ExpressionNode | undefined {
  return positional[index] ?? named.get(name);
}

function argumentsOf({ positional, named, spread, spreadNamed }: Arguments): (ExpressionNode | undefined)[] {
  return [...positional, ...named.values(), spread, spreadNamed];
}

/** `pillar.get`, for both `salt['pillar.get']` and `salt.pillar.get`. */
function saltFunction(node: ExpressionNode): string | undefined {
  if (node.kind === "name") return SALT_GLOBALS.functionTables.includes(node.name) ? "" : undefined;
  if (node.kind !== "attribute" && node.kind !== "item") return undefined;
  const module = saltFunction(node.owner);
  const name = node.kind === "attribute" ? node.name : node.key.kind === "constant" ? String(node.key.value) : "*";
  return module === undefined ? undefined : module === "" ? name : `${module}.${name}`;
}

class TemplateWalk implements TemplatePaths {
  readonly reads: TemplateRead[] = [];
  readonly strings: WrittenWord[] = [];
  names = new Map<string, readonly Access[]>();
  /** The dictionaries that were written out and given a name, since one may serve as a default. */
  private readonly literals = new Map<string, ExpressionNode>();

  constructor(private readonly source: SourceFile) {}

  body(body: Body): void {
    for (const statement of body) this.statement(statement);
  }

  private statement(node: StatementNode): void {
    if ("filters" in node) for (const { args } of node.filters) this.all(argumentsOf(args));
    if ("file" in node) this.visit(node.file);
    if (node.kind === "print") this.all(node.values);
    else if (node.kind === "do" || node.kind === "extends") this.visit(node.value);
    else if (node.kind === "set") this.assign(node.target, this.visit(node.value), node.value);
    else if (node.kind === "if") this.branches([...node.branches, [undefined, node.otherwise]]);
    else if (node.kind === "import") this.names.delete(node.name);
    else if (node.kind === "from") {
      const file = node.file.kind === "constant" ? String(node.file.value) : this.source.file;
      for (const [name, alias] of node.names) this.names.set(alias, [{ variable: { file, name }, keys: [] }]);
    } else this.block(node);
  }

  /** What is set in a block ends with it. */
  private block(node: StatementNode): void {
    if (node.kind === "text") return;
    const outer = this.names;
    this.names = new Map(outer);
    if (node.kind === "for") {
      this.loopOver(node.items, node.target);
      this.visit(node.test);
    }
    if (node.kind === "with")
      for (const [target, value] of node.bindings) this.assign(target, this.visit(value), value);
    if (node.kind === "call-block") this.visit(node.call);
    const macro = node.kind === "macro" ? node.macro : node.kind === "call-block" ? node.caller : undefined;
    for (const [name, fallback] of macro?.parameters ?? []) {
      this.visit(fallback);
      this.names.set(name, [this.variable(`${macro?.name} ${name}`)]);
    }
    this.body(macro?.body ?? ("body" in node ? node.body : []));
    if ("otherwise" in node) this.body(node.otherwise);
    this.names = outer;
    if (node.kind === "set-block" || node.kind === "load") this.assign(node.target, []);
  }

  /** After an `if`, a name stands for whatever it does at the end of any branch. */
  private branches(branches: readonly (readonly [ExpressionNode | undefined, Body])[]): void {
    const outer = this.names;
    const joined = new Map<string, readonly Access[]>();
    for (const [test, body] of branches) {
      this.names = new Map(outer);
      this.visit(test);
      this.body(body);
      for (const [name, meanings] of this.names) {
        joined.set(name, [...new Set([...(joined.get(name) ?? []), ...meanings])].slice(0, MOST_MEANINGS));
      }
    }
    this.names = joined;
  }

  private variable(name: string): Access {
    return { variable: { file: this.source.file, name }, keys: [] };
  }

  private assign(target: AssignTarget, meanings: readonly Access[], value?: ExpressionNode): void {
    if (target.kind === "unpack") for (const each of target.targets) this.assign(each, []);
    if (target.kind !== "variable") return;
    this.names.set(target.name, meanings.length > 0 ? meanings : [this.variable(`${target.name} ${target.at}`)]);
    if (value?.kind === "dict") this.literals.set(target.name, value);
    else this.literals.delete(target.name);
  }

  private loopOver(items: ExpressionNode, target: AssignTarget): void {
    let [holder, way] = [items, ""];
    while (holder.kind === "filtered" && KEEPS_ENTRIES.test(holder.filter.name) && holder.operand.kind === "call") {
      this.all(argumentsOf(holder.filter.args));
      holder = holder.operand;
    }
    if (holder.kind === "filtered" && /^(?:dictsort|items)$/.test(holder.filter.name))
      [holder, way] = [holder.operand, "items"];
    else if (
      holder.kind === "call" &&
      holder.callee.kind === "attribute" &&
      /^(?:iter)?(?:items|values)$/.test(holder.callee.name)
    ) {
      [holder, way] = [holder.callee.owner, holder.callee.name];
    }
    const entries = this.visit(holder).map(({ variable, keys }) => ({ variable, keys: [...keys, ANY_KEY] }));
    const value = way.endsWith("items") && target.kind === "unpack" ? target.targets[1] : undefined;
    this.assign(target, way.endsWith("items") ? [] : entries);
    if (value !== undefined) this.assign(value, entries);
  }

  private all(nodes: readonly (ExpressionNode | undefined)[]): Access[] {
    return nodes.flatMap((node) => this.visit(node));
  }

  /** Lists what an expression reads, and gives what it stands for. */
  private visit(node: ExpressionNode | undefined): readonly Access[] {
    if (node === undefined) return [];
    switch (node.kind) {
      case "constant":
        if (typeof node.value === "string") this.strings.push(this.textOf(node));
        return [];
      case "name":
        if (SALT_GLOBALS.sections.get(node.name) === "pillar") return this.names.get(node.name) ?? [PILLAR];
        return this.names.get(node.name) ?? (NOT_DATA.test(node.name) ? [] : [this.variable(node.name)]);
      case "attribute": {
        const place = { source: this.source, start: node.at, end: node.at + node.name.length };
        return this.step(this.visit(node.owner), [{ text: node.name, place, isAttribute: true }], node.at);
      }
      case "item":
        return this.step(this.visit(node.owner), [this.keyAt(node.key)], node.at);
      case "call":
        return this.call(node);
      case "filtered": {
        const { name, args } = node.filter;
        const [first] = args.positional;
        const operand = this.visit(node.operand);
        this.all(argumentsOf(args));
        if (name === "traverse" && first) return this.step(operand, this.pathAt(first), node.at);
        if (name === "attr" && first) return this.step(operand, [this.keyAt(first)], node.at);
        if (name === "d" || name === "default") this.defaults(operand, first);
        const field = /^(?:groupby|(?:select|reject)attr)$/.test(name) ? first : args.named.get("attribute");
        if (field?.kind === "constant") this.step(operand, [ANY_KEY, this.keyAt(field)], field.at);
        return KEEPS_ENTRIES.test(name) ? operand : [];
      }
      case "compare": {
        let left = node.first;
        this.visit(left);
        for (const [operator, right] of node.rest) {
          const holders = this.visit(right);
          if (operator.endsWith("in") && left.kind === "constant") this.step(holders, [this.keyAt(left)], left.at);
          left = right;
        }
        return [];
      }
      case "and":
      case "or":
        return this.all([node.left, node.right]);
      case "choice":
        this.visit(node.test);
        return this.all([node.chosen, node.otherwise]);
      default:
        if ("items" in node) this.all(node.items);
        if ("left" in node) this.all([node.left, node.right]);
        if ("operand" in node) this.visit(node.operand);
        if (node.kind === "test") this.all(argumentsOf(node.args));
        if (node.kind === "dict") this.all(node.entries.flat());
        if (node.kind === "slice") this.all([node.owner, ...node.bounds]);
        return [];
    }
  }

  private call(node: CallNode): readonly Access[] {
    const { callee, args } = node;
    const name = saltFunction(callee);
    if (name !== undefined) return this.saltCall(name, node);
    const owners = this.visit(callee.kind === "attribute" ? callee.owner : callee);
    this.all(argumentsOf(args));
    if (callee.kind !== "attribute") return [];
    const [key, fallback] = args.positional;
    if (key === undefined) return /^(?:copy|keys)$/.test(callee.name) ? owners : [];
    if (!/^(?:get|has_key|pop|setdefault)$/.test(callee.name)) return [];
    return this.defaults(this.step(owners, [this.keyAt(key)], callee.at), fallback);
  }

  private saltCall(name: string, { args, callee }: CallNode): readonly Access[] {
    const merged = args.named.get("merge");
    this.all(argumentsOf(args).filter((node) => node !== merged));
    const overrides = this.visit(merged);
    const [first] = args.positional;
    const meaning = SALT_GLOBALS.meaningOf(name);
    const read = (path: ExpressionNode | undefined): readonly Access[] =>
      path === undefined
        ? []
        : this.step([PILLAR], args.named.has("delimiter") ? [ANY_KEY] : this.pathAt(path), callee.at);
    if (meaning?.kind === "get" && meaning.sections.includes("pillar")) {
      return this.defaults(read(argument(args, meaning.path)), argument(args, [1, "default"]));
    }
    if (meaning?.kind === "items" && meaning.section === "pillar") {
      for (const path of args.positional) read(path);
      return [PILLAR];
    }
    if (meaning?.kind === "match" && meaning.matcher.startsWith("pillar")) read(first);
    if (meaning?.kind !== "choose") return [];
    if (meaning.section === "pillar") read(argument(args, meaning.path));
    // Each row of the table holds the defaults of what is merged over it.
    for (const [, row] of this.entriesOf(first)) this.defaults(overrides, row);
    return overrides;
  }

  private entriesOf(node: ExpressionNode | undefined): readonly (readonly [ExpressionNode, ExpressionNode])[] {
    const literal = node?.kind === "name" ? this.literals.get(node.name) : node;
    return literal?.kind === "dict" ? literal.entries : [];
  }

  /** The keys of a default stand where those of the value would. */
  private defaults(value: readonly Access[], fallback: ExpressionNode | undefined): readonly Access[] {
    for (const [key, inner] of this.entriesOf(fallback)) {
      if (key.kind !== "constant") continue;
      const below = this.step(value, [this.keyAt(key)], key.at);
      if (inner.kind === "dict") this.defaults(below, inner);
    }
    return value;
  }

  private step(owners: readonly Access[], keys: WordPath, from: number): readonly Access[] {
    const span = [from, keys.at(-1)?.place?.end ?? from] as const;
    const reached = owners
      .slice(0, MOST_MEANINGS)
      .map(({ variable, keys: above }) => ({ variable, keys: [...above, ...keys] }));
    for (const access of reached) this.reads.push({ ...access, span });
    return reached;
  }

  private keyAt(node: ExpressionNode): Word {
    if (node.kind !== "constant") this.visit(node);
    const { text, place } = this.textOf(node);
    return { text: text.replace(new RegExp(`${FILLER}+`, "g"), "*"), place };
  }

  private pathAt(node: ExpressionNode): WordPath {
    return keysOf(this.textOf(node));
  }

  /** The stretch from an expression's first literal to its last, with filler for all that is not literal text. */
  private textOf(node: ExpressionNode): WrittenWord {
    const { source } = this;
    const place = (start: number, end: number): WrittenWord["place"] => ({ source, start, end });
    if (node.kind === "constant") {
      const quote = typeof node.value === "string" ? 1 : 0;
      const [start, end] = [node.at + quote, endAt(source, node.at) - quote];
      return { text: source.text.slice(start, end), place: place(start, end) };
    }
    const template = formatOf(node);
    if (template !== undefined) {
      const word = this.textOf(template);
      return { ...word, text: word.text.replace(/%(?:\(\w+\))?[sd]|\{\w*\}/g, (field) => FILLER.repeat(field.length)) };
    }
    const pieces = piecesOf(node).map((piece) => this.textOf(piece));
    const [start = node.at, end = node.at + 1] = [pieces[0]?.place.start, pieces.at(-1)?.place.end];
    const text = pieces.reduce((so, piece) => so.padEnd(piece.place.start - start, FILLER) + piece.text, "");
    return { text: text.padEnd(end - start, FILLER), place: place(start, end) };
  }
}

/** The operands of `a ~ b` or `a + b`. */
function piecesOf(node: ExpressionNode): readonly ExpressionNode[] {
  if (node.kind === "concat") return node.items;
  return node.kind === "arithmetic" && node.operator === "+" ? [node.left, node.right] : [];
}

/** The text with fields in it, in `text % x`, `text.format(x)` or `text | format(x)`. */
function formatOf(node: ExpressionNode): ExpressionNode | undefined {
  if (node.kind === "arithmetic" && node.operator === "%") return node.left;
  if (node.kind === "filtered" && node.filter.name === "format") return node.operand;
  return node.kind === "call" && node.callee.kind === "attribute" && node.callee.name === "format"
    ? node.callee.owner
    : undefined;
}

export function templatePathsOf(source: SourceFile, body: Body): TemplatePaths {
  const walk = new TemplateWalk(source);
  walk.body(body);
  for (const keys of walk.strings.flatMap(pillarTestsIn)) walk.reads.push({ ...PILLAR, keys, span: [0, 0] });
  return walk;
}

/** What a read's variable must stand for, if it is the read that a render made of `path` at the offset `at`. */
export function keysAbove({ keys, span }: TemplateRead, path: readonly string[], at: number): WordPath | undefined {
  const above = path.length - keys.length;
  if (at < span[0] || at > span[1] || above < 0) return undefined;
  const agrees = keys.every(({ text }, index) => globRegex(text).test(path[above + index] ?? ""));
  return agrees ? path.slice(0, above).map((text) => ({ text })) : undefined;
}
