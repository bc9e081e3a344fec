import type { SourceFile } from "../../diagnostics/source.js";
import { ascend, descend, fail, spend } from "../python/fuel.js";
import { Namespace, type PyValue, truthy } from "../python/objects.js";
import { iterate, lengthOf, unpack } from "../python/sequences.js";
import { asText, str } from "../python/text.js";
import type { Body, Filter, For, MacroDefinition, Statement, Target } from "../syntax/ast.js";
import { renderBlock } from "./blocks.js";
import { applyFilter, call, evaluate, evaluateQuietly } from "./evaluate.js";
import { findTemplate, importFile, importNames, include, readData } from "./files.js";
import { Loop } from "./loop.js";
import { Macro } from "./macro.js";
import { Output } from "./output.js";
import type { Run } from "./run.js";
import { type Page, Scope } from "./scope.js";

type Jump = "break" | "continue" | undefined;

/** Runs the tags of one file, or of one block. */
export class Executor {
  /** The file that this one extends. From then on, only that file's text is written. */
  parent: SourceFile | undefined;

  constructor(
    private readonly run: Run,
    private readonly page: Page,
    /** The file's top scope and its output. A block has neither. */
    private readonly top?: { readonly scope: Scope; readonly output: Output },
    /** What a block sees, unless it is `scoped`. */
    private readonly blockScope: Scope = page.variables,
  ) {}

  body(body: Body, scope: Scope, output: Output): Jump {
    descend();
    let jump: Jump;
    for (const statement of body) {
      this.run.at = statement.at;
      spend(1);
      jump = this.statement(statement, scope, output);
      if (jump) break;
    }
    ascend();
    return jump;
  }

  private statement(node: Statement, scope: Scope, output: Output): Jump {
    const { run } = this;
    const muted = this.parent !== undefined && output === this.top?.output;
    switch (node.kind) {
      case "text":
        if (!muted) output.literal(node.text, run.source, node.at);
        return;
      case "print":
        if (!muted) for (const value of node.values) this.print(node.at, output, () => evaluate(run, value, scope));
        return;
      case "if": {
        const branch = node.branches.find(([test]) => truthy(evaluateQuietly(run, test, scope)));
        return this.body(branch?.[1] ?? node.otherwise, scope, output);
      }
      case "for":
        return this.loop(node, evaluateQuietly(run, node.items, scope), 0, scope, output);
      case "break":
      case "continue":
        return node.kind;
      case "do":
        evaluate(run, node.value, scope);
        return;
      case "set":
        this.assign(node.target, evaluate(run, node.value, scope), scope);
        return;
      case "with": {
        const inner = new Scope(scope);
        for (const [target, value] of node.bindings) this.assign(target, evaluate(run, value, scope), inner);
        return this.body(node.body, inner, output);
      }
      case "filter-block":
        return muted ? undefined : this.captureBlock(node, scope, output);
      case "set-block":
      case "load":
        return this.captureBlock(node, scope, output);
      case "macro":
        this.define(node.macro.name, this.macro(node.macro, scope), scope, true);
        return;
      case "call-block":
        this.print(node.at, output, () => call(run, node.call, scope, this.macro(node.caller, scope)));
        return;
      case "include":
        include(run, node, scope, output);
        return;
      case "import":
        this.define(node.name, importFile(run, node, scope), scope, node.format !== undefined);
        return;
      case "from":
        for (const [name, value] of importNames(run, node, scope)) this.define(name, value, scope, false);
        return;
      case "extends":
        if (this.parent) fail("a template extends more than one other");
        this.parent = findTemplate(run, node.value, scope);
        return;
      case "block":
        if (muted && scope === this.top?.scope) return;
        renderBlock(run, this.page, node, node.scoped ? scope : this.blockScope, output);
        return;
    }
  }

  private print(at: number, output: Output, produce: () => PyValue): void {
    const { run } = this;
    run.lastCall = undefined;
    const value = produce();
    const called = run.lastCall as Output | undefined;
    run.at = at;
    if (called !== undefined && called.text === value) output.append(called);
    else output.computed(str(value), run.source, at);
  }

  private captureBlock(
    node: Statement & { kind: "set-block" | "filter-block" | "load" },
    scope: Scope,
    output: Output,
  ): Jump {
    const { run } = this;
    const [inner, captured] = [new Scope(scope), new Output(run.source)];
    const jump = this.body(node.body, inner, captured);
    if (jump) return jump;
    run.at = node.at;
    const filter = (value: PyValue, next: Filter): PyValue => applyFilter(run, next, value, inner);
    const value =
      node.kind === "load" ? readData(run, node.format, captured) : node.filters.reduce(filter, captured.text);
    if (node.kind === "filter-block") output.computed(asText(value), run.source, node.at);
    else this.assign(node.target, value, scope);
    return undefined;
  }

  private define(name: string, value: PyValue, scope: Scope, exported: boolean): void {
    scope.set(name, value);
    if (scope !== this.top?.scope) return;
    this.page.variables.set(name, value);
    if (exported && !name.startsWith("_")) this.page.exported.add(name);
    else this.page.exported.delete(name);
  }

  private assign(target: Target, value: PyValue, scope: Scope): void {
    if (target.kind === "variable") this.define(target.name, value, scope, true);
    else if (target.kind === "unpack") {
      this.run.at = target.at;
      const values = unpack(value, target.targets.length);
      for (const [index, inner] of target.targets.entries()) this.assign(inner, values[index] ?? null, scope);
    } else {
      const owner = evaluate(this.run, target.namespace, scope);
      if (!(owner instanceof Namespace)) {
        fail(
          `"${target.namespace.name}" is not a namespace`,
          "make it with namespace(), or change a dict with update()",
        );
      }
      owner.members.set(target.name, value);
    }
  }

  /** Runs a body that was written in `source`, and gives its text. */
  private called(source: SourceFile, write: (output: Output) => void): string {
    const output = new Output(source);
    this.run.within(source, () => write(output));
    this.run.lastCall = output;
    return output.text;
  }

  private macro(definition: MacroDefinition, outer: Scope): Macro {
    const { run } = this;
    const { source } = run;
    spend(4);
    return new Macro(definition, outer, (scope, defaults) =>
      this.called(source, (output) => {
        for (const [name, value] of defaults) scope.set(name, evaluate(run, value, scope));
        this.body(definition.body, scope, output);
      }),
    );
  }

  private *passing({ target, test }: For, items: Iterable<PyValue>, scope: Scope): Generator<PyValue> {
    for (const item of items) {
      const inner = new Scope(scope);
      this.assign(target, item, inner);
      if (test && truthy(evaluateQuietly(this.run, test, inner))) yield item;
    }
  }

  private loop(node: For, items: PyValue, depth: number, scope: Scope, output: Output): Jump {
    const { run } = this;
    const { source } = run;
    run.at = node.items.at;
    spend(4);
    const recurse = (inner: PyValue): string =>
      this.called(source, (text) => this.loop(node, inner, depth + 1, scope, text));
    const rest = node.test ? this.passing(node, iterate(items), scope) : iterate(items);
    const loop = new Loop(
      rest,
      () => (node.test ? undefined : lengthOf(items)),
      depth,
      node.recursive ? recurse : undefined,
    );
    // As in Jinja2, `else` runs unless some pass reached the end of the body.
    let completed = false;
    for (let item = loop.advance(); item !== undefined; item = loop.advance()) {
      const inner = new Scope(scope);
      if (node.usesLoop) inner.set("loop", loop);
      this.assign(node.target, item, inner);
      const jump = this.body(node.body, inner, output);
      if (jump === "break") break;
      completed ||= jump === undefined;
      run.at = node.items.at;
    }
    return completed ? undefined : this.body(node.otherwise, new Scope(scope), output);
  }
}
