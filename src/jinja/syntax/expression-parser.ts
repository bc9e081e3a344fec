import type {
  Arguments,
  ArithmeticOperator,
  ComparisonOperator,
  ExpressionNode,
  FilterNode,
  Vocabulary,
} from "./ast.js";
import type { Frames } from "./frames.js";
import type { Token } from "./lexer.js";
import { literal } from "./literals.js";
import type { TokenStream } from "./token-stream.js";

const COMPARISONS: readonly ComparisonOperator[] = ["==", "!=", "<", "<=", ">", ">=", "in"];

function noArguments(): Arguments {
  return { positional: [], named: new Map() };
}

/** What the parser of a tag works with. */
export interface Parsing {
  readonly stream: TokenStream;
  readonly frames: Frames;
  readonly expressions: ExpressionParser;
}

/** One method for each level of precedence, from the loosest. */
export class ExpressionParser {
  /** Filters and tests that do not exist. As in Jinja2, those under a condition are faults only if they run. */
  readonly unknown: { readonly kind: "filter" | "test"; readonly name: string; readonly token: Token }[] = [];

  constructor(
    private readonly stream: TokenStream,
    private readonly frames: Frames,
    private readonly vocabulary: Vocabulary,
  ) {}

  /** An expression, or a tuple without its parentheses. */
  tuple(withChoice: boolean = true): ExpressionNode {
    const { stream } = this;
    const { at } = stream.current;
    const item = (): ExpressionNode => (withChoice ? this.expression() : stream.nested(() => this.or()));
    const first = item();
    if (!stream.is(",")) return first;
    const items = [first];
    while (stream.accept(",") && stream.current.type !== "close" && !stream.is(")")) items.push(item());
    return { kind: "tuple", at, items };
  }

  expression(): ExpressionNode {
    const { stream } = this;
    const known = this.unknown.length;
    return stream.nested(() => {
      let chosen = this.or();
      for (let { at } = stream.current; stream.accept("if"); at = stream.current.at) {
        stream.deepen();
        const test = this.or();
        chosen = { kind: "choice", at, test, chosen, otherwise: stream.accept("else") ? this.expression() : undefined };
        this.unknown.length = known;
      }
      return chosen;
    });
  }

  /** A filter's name and arguments, after its bar. */
  filter(): FilterNode {
    const { at } = this.stream.current;
    const name = this.builtinName("filter");
    return { kind: "filter", at, name, args: this.stream.accept("(") ? this.arguments() : noArguments() };
  }

  /** Operators that group to the left. Each makes the tree one level deeper. */
  private chain(
    operators: readonly (ArithmeticOperator | "and" | "or")[],
    operand: () => ExpressionNode,
  ): ExpressionNode {
    const { stream } = this;
    const { depth } = stream;
    for (let left = operand(); ; stream.deepen()) {
      const { at } = stream.current;
      const operator = operators.find((candidate) => stream.accept(candidate));
      if (operator === undefined) {
        stream.depth = depth;
        return left;
      }
      const right = operand();
      left =
        operator === "and" || operator === "or"
          ? { kind: operator, at, left, right }
          : { kind: "arithmetic", at, operator, left, right };
    }
  }

  private or(): ExpressionNode {
    return this.chain(["or"], () => this.chain(["and"], () => this.not()));
  }

  private not(): ExpressionNode {
    const { stream } = this;
    const { at } = stream.current;
    return stream.accept("not") ? { kind: "not", at, operand: stream.nested(() => this.not()) } : this.compare();
  }

  private compare(): ExpressionNode {
    const { stream } = this;
    const first = this.sum();
    const { at } = stream.current;
    const rest: [ComparisonOperator, ExpressionNode][] = [];
    for (;;) {
      const operator = stream.acceptPair("not", "in") ? "not in" : COMPARISONS.find((text) => stream.accept(text));
      if (operator === undefined) return rest.length === 0 ? first : { kind: "compare", at, first, rest };
      rest.push([operator, this.sum()]);
    }
  }

  private sum(): ExpressionNode {
    return this.chain(["+", "-"], () => this.concat());
  }

  private concat(): ExpressionNode {
    const first = this.product();
    const { at } = this.stream.current;
    const items = [first];
    while (this.stream.accept("~")) items.push(this.product());
    return items.length === 1 ? first : { kind: "concat", at, items };
  }

  private product(): ExpressionNode {
    return this.chain(["*", "/", "//", "%"], () => this.chain(["**"], () => this.filtered()));
  }

  private filtered(): ExpressionNode {
    const { stream } = this;
    const { depth } = stream;
    for (let operand = this.unary(); ; stream.deepen()) {
      const { at } = stream.current;
      if (stream.accept("|")) operand = { kind: "filtered", at, operand, filter: this.filter() };
      else if (stream.accept("is")) operand = this.test(operand);
      else if (stream.accept("(")) operand = { kind: "call", at: operand.at, callee: operand, args: this.arguments() };
      else {
        stream.depth = depth;
        return operand;
      }
    }
  }

  private unary(): ExpressionNode {
    const { stream } = this;
    const { at } = stream.current;
    const kind = stream.is("-") ? "negative" : "positive";
    if (!stream.accept("-") && !stream.accept("+")) return this.postfix();
    return { kind, at, operand: stream.nested(() => this.unary()) };
  }

  private postfix(): ExpressionNode {
    const { stream } = this;
    const { depth } = stream;
    for (let owner = this.primary(); ; stream.deepen()) {
      if (stream.accept(".")) owner = this.dotted(owner);
      else if (stream.accept("[")) owner = this.subscript(owner);
      else if (stream.accept("(")) owner = { kind: "call", at: owner.at, callee: owner, args: this.arguments() };
      else {
        stream.depth = depth;
        return owner;
      }
    }
  }

  private dotted(owner: ExpressionNode): ExpressionNode {
    const { at, type } = this.stream.current;
    if (type === "integer") return { kind: "item", at, owner, key: this.primary() };
    return { kind: "attribute", at, owner, name: this.stream.name() };
  }

  private subscript(owner: ExpressionNode): ExpressionNode {
    const { stream } = this;
    const { at } = stream.current;
    const key = stream.is(":") ? undefined : this.tuple();
    if (key !== undefined && stream.accept("]")) return { kind: "item", at, owner, key };
    const bounds = [key];
    while (bounds.length < 3 && stream.accept(":")) {
      bounds.push(stream.is(":") || stream.is("]") ? undefined : this.expression());
    }
    stream.expect("]");
    return { kind: "slice", at, owner, bounds };
  }

  private primary(): ExpressionNode {
    const { stream } = this;
    const { at, type } = stream.current;
    const value = literal(stream);
    if (value !== undefined) return { kind: "constant", at, value };
    if (type === "name") return this.frames.read(stream.name(), at);
    if (stream.accept("[")) return { kind: "list", at, items: stream.separated("]", () => this.expression()) };
    if (stream.accept("{")) return { kind: "dict", at, entries: stream.separated("}", () => this.entry()) };
    if (!stream.accept("(")) throw stream.unexpected("an expression");
    const inner: ExpressionNode = stream.is(")") ? { kind: "tuple", at, items: [] } : this.tuple();
    stream.expect(")");
    return inner;
  }

  private entry(): [ExpressionNode, ExpressionNode] {
    const key = this.expression();
    this.stream.expect(":");
    return [key, this.expression()];
  }

  private test(operand: ExpressionNode): ExpressionNode {
    const { stream } = this;
    const negated = stream.accept("not");
    const { at } = stream.current;
    const name = this.builtinName("test");
    const { type, text } = stream.current;
    const bare = type === "operator" ? "[{".includes(text) : type !== "close" && !["else", "or", "and"].includes(text);
    if (stream.is("is")) throw stream.fault('tests cannot be chained with "is"');
    const args = stream.accept("(") ? this.arguments() : noArguments();
    if (bare) args.positional.push(stream.nested(() => this.postfix()));
    const test: ExpressionNode = { kind: "test", at, operand, name, args };
    return negated ? { kind: "not", at, operand: test } : test;
  }

  private builtinName(kind: "filter" | "test"): string {
    const token = this.stream.current;
    let name = this.stream.name();
    while (this.stream.accept(".")) name += `.${this.stream.name()}`;
    if (!this.vocabulary[`${kind}s`].has(name)) this.unknown.push({ kind, name, token });
    return name;
  }

  private arguments(): Arguments {
    const { stream } = this;
    const args = noArguments();
    stream.separated(")", () => {
      if (args.spreadNamed) throw stream.fault('no argument may follow "**"');
      if (stream.accept("**")) args.spreadNamed = this.expression();
      else if (!args.spread && stream.accept("*")) args.spread = this.expression();
      else if (stream.current.type === "name" && stream.peek().text === "=") {
        if (args.named.has(stream.current.text)) throw stream.fault("an argument is named twice");
        const name = stream.name();
        stream.next();
        args.named.set(name, this.expression());
      } else if (args.spread || args.named.size > 0) throw stream.fault("a positional argument follows a named one");
      else args.positional.push(this.expression());
    });
    return args;
  }
}
