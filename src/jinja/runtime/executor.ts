import type { SourceFile } from "../../base/diagnostics/source.js";
import { Opaque } from "../../base/values/value.js";
import { ascend, descend, fail, spend } from "../python/fuel.js";
import { Namespace, type PyValue } from "../python/objects.js";
import { iterate, lengthOf, unpack } from "../python/sequences.js";
import { asText } from "../python/text.js";
import { Undefined } from "../python/undefined.js";
import type { AssignTarget, Body, ExpressionNode, ForNode, MacroDefinition, StatementNode } from "../syntax/ast.js";
import { renderBlock } from "./blocks.js";
import { applyFilter, call, decide, evaluate, evaluateQuietly, evaluateToStore, toStore } from "./evaluate.js";
import { findTemplate, importFile, importNames, include, readData } from "./files.js";
import { Loop } from "./loop.js";
import { Macro } from "./macro.js";
import { Output } from "./output.js";
import { writesData } from "./printed-data.js";
import { print, writeEitherOf } from "./printing.js";
import type { Interpreter, Run } from "./run.js";
import { type Page, Scope } from "./scope.js";
import { UNKNOWN } from "./unknowns.js";

/** How a body ended early. It is `maybe` after a `break` or `continue` that depends on an unknown value. */
type Jump = "break" | "continue" | "maybe" | undefined;

/** Code that may or may not run. */
type Alternative = (scope: Scope, output: Output) => Jump;

type Capture = StatementNode & { kind: "set-block" | "filter-block" | "load" };

export const INTERPRETER: Interpreter = {
  file(run, page, body, scope, output) {
    const executor = new Executor(run, page, { scope, output });
    executor.body(body, scope, output);
    return executor.parent;
  },
  block(run, page, body, scope, outer, output) {
    new Executor(run, page, undefined, outer).body(body, scope, output);
  },
};

/** Runs the tags of one file, or of one block. */
class Executor {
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
    const { run } = this;
    const { touched } = run.secrets;
    descend();
    let jump: Jump;
    let done = 0;
    for (const statement of body) {
      run.at = statement.at;
      spend(1);
      jump = run.unknowns.tolerated ? this.attempt(statement, scope, output) : this.statement(statement, scope, output);
      done++;
      if (jump) break;
    }
    if (jump === "maybe") this.eitherOf([this.alternative(body.slice(done))], scope, output);
    ascend();
    run.secrets.touched = touched;
    return jump;
  }

  /** Runs a tag that may break off on an unknown value. What it would have set or written is then unknown. */
  private attempt(node: StatementNode, scope: Scope, output: Output): Jump {
    let jump: Jump;
    const finished = this.run.attempt(() => {
      jump = this.statement(node, scope, output);
    });
    if (finished) return jump;
    if (node.kind === "set" || node.kind === "set-block" || node.kind === "load") {
      this.run.speculate(() => this.assign(node.target, UNKNOWN, scope));
    } else if (node.kind !== "do") print(this.run, node.at, output, () => UNKNOWN);
    return undefined;
  }

  private statement(node: StatementNode, scope: Scope, output: Output): Jump {
    const { run } = this;
    const muted = this.parent !== undefined && output === this.top?.output;
    switch (node.kind) {
      case "text":
        if (!muted) output.literal(node.text, run.source, node.at);
        return;
      case "print":
        if (!muted) for (const value of node.values) this.print(value, node.at, scope, output);
        return;
      case "if":
        return this.branch(node, scope, output);
      case "for": {
        const items = toStore(run, () => evaluateQuietly(run, node.items, scope));
        return this.loop(node, items, 0, scope, output);
      }
      case "break":
      case "continue":
        return node.kind;
      case "do":
        evaluate(run, node.value, scope);
        return;
      case "set":
        this.assign(node.target, evaluateToStore(run, node.value, scope), scope);
        return;
      case "with": {
        const inner = new Scope(scope);
        for (const [target, value] of node.bindings) this.assign(target, evaluateToStore(run, value, scope), inner);
        return this.body(node.body, inner, output);
      }
      case "filter-block":
        return muted ? undefined : this.capture(node, scope, output);
      case "set-block":
      case "load":
        return this.capture(node, scope, output);
      case "macro":
        this.define(node.macro.name, this.macro(node.macro, scope), scope, true);
        return;
      case "call-block":
        print(run, node.at, output, () => call(run, node.call, scope, this.macro(node.caller, scope)));
        return;
      case "include":
        include(run, node, scope, output);
        return;
      case "import":
        if (node.format === undefined) this.define(node.name, importFile(run, node, scope), scope, false);
        else this.assign({ kind: "variable", at: node.at, name: node.name }, importFile(run, node, scope), scope);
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

  private print(node: ExpressionNode, at: number, scope: Scope, output: Output): void {
    const { run } = this;
    if (!writesData(node)) print(run, at, output, () => evaluate(run, node, scope));
    else {
      const filter = (data: PyValue): PyValue => applyFilter(run, node.filter, data, scope);
      print(run, at, output, () => evaluate(run, node.operand, scope), filter);
    }
  }

  private branch(node: StatementNode & { kind: "if" }, scope: Scope, output: Output): Jump {
    for (const [index, [test, body]] of node.branches.entries()) {
      const holds = decide(this.run, test, scope);
      if (holds) return this.body(body, scope, output);
      if (holds === false) continue;
      const bodies = [...node.branches.slice(index).map(([, later]) => later), node.otherwise];
      this.run.at = node.at;
      const alternatives = bodies.map((each) => this.alternative(each));
      return this.eitherOf(alternatives, scope, output);
    }
    return this.body(node.otherwise, scope, output);
  }

  private alternative(body: Body): Alternative {
    return (scope, output) => this.body(body, scope, output);
  }

  /** Runs each alternative only to learn what it would set, change and write. All of that becomes unknown. */
  private eitherOf(alternatives: readonly Alternative[], scope: Scope, output: Output): Jump {
    const { run } = this;
    const { at } = run;
    let jump: Jump;
    const texts = alternatives.map((alternative) => {
      const inner = new Scope(scope);
      const text = new Output(run.source);
      run.speculate(() => {
        if (alternative(inner, text)) jump = "maybe";
      });
      for (const name of inner.ownNames()) this.define(name, UNKNOWN, scope, true);
      return text;
    });
    writeEitherOf(run, at, output, texts);
    return jump;
  }

  private capture(node: Capture, scope: Scope, output: Output): Jump {
    const { run } = this;
    const inner = new Scope(scope);
    const captured = new Output(run.source);
    const jump = this.body(node.body, inner, captured);
    if (jump) return jump;
    run.at = node.at;
    const produce = (): PyValue => {
      if (node.kind === "load") return readData(run, node.format, captured);
      let value = run.textValue(captured);
      for (const filter of node.filters) value = applyFilter(run, filter, value, inner);
      return node.kind === "set-block" || value instanceof Opaque ? value : asText(value);
    };
    if (node.kind === "filter-block") print(run, node.at, output, produce);
    else this.assign(node.target, toStore(run, produce), scope);
    return undefined;
  }

  private define(name: string, value: PyValue, scope: Scope, exported: boolean): void {
    scope.set(name, value);
    if (scope !== this.top?.scope) return;
    this.page.variables.set(name, value);
    if (exported && !name.startsWith("_")) this.page.exported.add(name);
    else this.page.exported.delete(name);
  }

  private assign(target: AssignTarget, value: PyValue, scope: Scope): void {
    const { run } = this;
    if (target.kind === "variable") {
      run.suspects?.stored(target.name, value);
      this.define(target.name, value, scope, true);
    } else if (target.kind === "unpack") {
      run.at = target.at;
      const { targets } = target;
      const values = run.unknowns.is(value) ? targets.map(() => UNKNOWN) : unpack(value, targets.length);
      for (const [index, inner] of targets.entries()) this.assign(inner, values[index] ?? null, scope);
    } else {
      const owner = evaluate(run, target.namespace, scope);
      if (owner instanceof Opaque) return;
      if (!(owner instanceof Namespace)) {
        const help = "make it with namespace(), or change a dict with update()";
        fail(`"${target.namespace.name}" is not a namespace`, help);
      }
      run.suspects?.stored(target.name, value);
      owner.members.set(target.name, run.speculation > 0 ? UNKNOWN : value);
    }
  }

  /** Runs a body that was written in `source`, and gives its text. */
  private called(source: SourceFile, write: (output: Output) => void): PyValue {
    const output = new Output(source);
    this.run.within(source, () => write(output));
    return this.run.textValue(output);
  }

  private macro(definition: MacroDefinition, outer: Scope): Macro {
    const { run } = this;
    const { source } = run;
    spend(4);
    return new Macro(definition, outer, (scope, defaults) =>
      this.called(source, (output) => {
        for (const [name, value] of defaults) scope.set(name, evaluateToStore(run, value, scope));
        for (const name of run.suspects ? definition.parameters.keys() : [])
          run.suspects?.stored(name, scope.get(name) ?? null);
        this.body(definition.body, scope, output);
      }),
    );
  }

  /** The items that pass the loop's own `if`. One that may or may not pass is given too, after `onDoubt`. */
  private *passing({ target, test }: ForNode, items: PyValue, scope: Scope, onDoubt: () => void): Generator<PyValue> {
    for (const item of iterate(items)) {
      const inner = new Scope(scope);
      this.assign(target, item, inner);
      const holds = test && decide(this.run, test, inner);
      if (holds === undefined) onDoubt();
      if (holds !== false) yield item;
    }
  }

  private pass(node: ForNode, loop: PyValue, item: PyValue, scope: Scope, output: Output): Jump {
    const inner = new Scope(scope);
    if (node.usesLoop) inner.set("loop", loop);
    this.assign(node.target, item, inner);
    return this.body(node.body, inner, output);
  }

  /** A pass that may or may not happen. Whether it leaves the loop no longer matters. */
  private doubtfulPass(node: ForNode, loop: PyValue, item: PyValue): Alternative {
    return (scope, output) => {
      this.pass(node, loop, item, scope, output);
      return undefined;
    };
  }

  private loop(node: ForNode, items: PyValue, depth: number, scope: Scope, output: Output): Jump {
    const { run } = this;
    const { source } = run;
    run.at = node.items.at;
    spend(4);
    if (items instanceof Opaque) {
      const alternatives = [this.doubtfulPass(node, UNKNOWN, UNKNOWN), this.alternative(node.otherwise)];
      return this.eitherOf(alternatives, new Scope(scope), output);
    }
    run.opened(items);
    // Once we cannot tell whether a pass happens, we cannot tell where any later one stands in the loop.
    let inDoubt = false;
    const doubt = (): void => {
      inDoubt = true;
    };
    const recurse = (inner: PyValue): PyValue =>
      this.called(source, (text) => this.loop(node, inner, depth + 1, scope, text));
    // A key may well be missing on some minions, and then there is nothing to loop over. A missing variable is a slip.
    const entries = items instanceof Undefined && !items.isStrict && node.items.kind !== "name" ? [] : items;
    const rest = node.test ? this.passing(node, entries, scope, doubt) : iterate(entries);
    const measure = (): number | undefined => (node.test ? undefined : lengthOf(items));
    const loop = new Loop(rest, measure, depth, node.recursive ? recurse : undefined);
    // As in Jinja2, `else` runs unless some pass reached the end of the body.
    let completed = false;
    for (let item = loop.advance(); item !== undefined; item = loop.advance()) {
      if (inDoubt) {
        this.eitherOf([this.doubtfulPass(node, loop, item), this.alternative([])], scope, output);
      } else {
        const jump = this.pass(node, loop, item, scope, output);
        if (jump === "break") break;
        if (jump === "maybe") doubt();
        completed ||= jump === undefined;
      }
      run.at = node.items.at;
    }
    if (completed) return undefined;
    if (inDoubt) return this.eitherOf([this.alternative(node.otherwise)], new Scope(scope), output);
    return this.body(node.otherwise, new Scope(scope), output);
  }
}
