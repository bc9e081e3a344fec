import type { SourceFile } from "../../base/diagnostics/source.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import type {
  AssignTarget,
  BlockNode,
  Body,
  ExpressionNode,
  FilterNode,
  MacroDefinition,
  StatementNode,
  Template,
  Vocabulary,
} from "./ast.js";
import { ExpressionParser, type Parsing } from "./expression-parser.js";
import { parseFrom, parseImport, parseInclude } from "./file-tags.js";
import { Frames } from "./frames.js";
import type { Span, Token } from "./lexer.js";
import { declare, parseTarget } from "./targets.js";
import { TokenStream } from "./token-stream.js";
import type { Whitespace } from "./whitespace.js";

const TAGS = "if for set with macro call filter block extends include import from do print raw break continue";

/** `omitted` is a line of the file's head that is no part of the template. Throws a `TreeError`. */
export function parse(source: SourceFile, vocabulary: Vocabulary, whitespace: Whitespace, omitted?: Span): Template {
  return new Parser(new TokenStream(source, whitespace, omitted), vocabulary).template();
}

class Parser implements Parsing {
  readonly frames: Frames = new Frames();
  readonly expressions: ExpressionParser;
  private readonly blocks = new Map<string, BlockNode>();
  /** The tags whose bodies are being read, from the outermost. */
  private readonly open: Token[] = [];

  constructor(
    readonly stream: TokenStream,
    private readonly vocabulary: Vocabulary,
  ) {
    this.expressions = new ExpressionParser(stream, this.frames, vocabulary);
  }

  template(): Template {
    const body = this.statements([]);
    for (const { kind, name, token } of this.expressions.unknown) {
      const help = didYouMean(name, this.vocabulary[`${kind}s`].keys());
      throw this.stream.fault(`the ${kind} "${name}" is unknown or not supported`, token, help);
    }
    this.frames.finish();
    return { source: this.stream.source, body, blocks: this.blocks };
  }

  /** Stops at the name of one of the `ends` tags, or at the end of the file. */
  private statements(ends: readonly string[]): Body {
    const { stream } = this;
    const body: StatementNode[] = [];
    while (stream.current.type !== "end") {
      const { type, text, at } = stream.next();
      if (type === "text") body.push({ kind: "text", at, text });
      else if (text === "{{") {
        body.push({ kind: "print", at, values: [this.expressions.tuple()] });
        stream.expect("}}");
      } else if (ends.includes(stream.current.text)) break;
      else {
        body.push(this.statement());
        stream.expect("%}");
      }
    }
    return body;
  }

  /** The rest of a tag and its body. Reads the name of `end`, but leaves that of any of `others`. */
  private body(tag: Token, end: string, others: readonly string[] = []): Body {
    const { stream } = this;
    stream.accept(":");
    stream.expect("%}");
    this.open.push(tag);
    const body = stream.nested(() => this.statements([end, ...others]));
    this.open.pop();
    if (stream.current.type === "end") throw stream.fault(`"${tag.text}" is not closed`, tag, `add {% ${end} %}`);
    stream.accept(end);
    return body;
  }

  private scopedBody(tag: Token, end: string = `end${tag.text}`): Body {
    return this.frames.scope(() => this.body(tag, end));
  }

  private statement(): StatementNode {
    const { stream, expressions } = this;
    const tag = stream.current;
    const at = tag.tag;
    switch (stream.name()) {
      case "if":
        return this.frames.conditional(() => this.ifTag(tag));
      case "for":
        return this.forTag(tag);
      case "set":
        return this.setTag(tag);
      case "with":
        return this.withTag(tag);
      case "macro": {
        const name = stream.name();
        this.frames.assign(name);
        stream.expect("(");
        return { kind: "macro", at, macro: this.frames.scope(() => this.macro(tag, name, this.parameters())) };
      }
      case "call":
        return this.callTag(tag);
      case "filter":
        return { kind: "filter-block", at, filters: this.filters([expressions.filter()]), body: this.scopedBody(tag) };
      case "block":
        return this.blockTag(tag);
      case "extends":
        if (this.open.some(({ text }) => text !== "if")) throw stream.fault('"extends" must be at the top level', tag);
        return { kind: "extends", at, value: expressions.expression() };
      case "include":
        return parseInclude(this, at);
      case "import":
        return parseImport(this, at);
      case "from":
        return parseFrom(this, at);
      case "do":
        return { kind: "do", at, value: expressions.tuple() };
      case "print": {
        const values = stream.is("%}") ? [] : [expressions.expression()];
        while (stream.accept(",")) values.push(expressions.expression());
        return { kind: "print", at, values };
      }
      case "break":
      case "continue":
        if (this.open.findLast(({ text }) => ["for", "macro", "call", "block"].includes(text))?.text !== "for") {
          throw stream.fault(`"${tag.text}" is outside a loop`, tag, "it belongs in the body of a {% for %}");
        }
        return { kind: tag.text === "break" ? "break" : "continue", at };
      default:
        return this.dataTag(tag);
    }
  }

  private dataTag(tag: Token): StatementNode {
    const [, verb, format = ""] = /^(import|load)_(.*)/.exec(tag.text) ?? [];
    if (!this.vocabulary.formats.has(format)) throw this.unknownTag(tag);
    if (verb === "import") return { ...parseImport(this, tag.tag), format };
    this.stream.expect("as");
    const target = declare(this.frames, parseTarget(this));
    return { kind: "load", at: tag.tag, target, format, body: this.scopedBody(tag, "endload") };
  }

  private unknownTag(tag: Token): Error {
    if (!/^(?:end|else$|elif$)/.test(tag.text)) {
      const formats = Array.from(this.vocabulary.formats.keys(), (name) => [`import_${name}`, `load_${name}`]);
      const help = didYouMean(tag.text, [...TAGS.split(" "), "elif", "else", ...formats.flat()]);
      return this.stream.fault(`the tag "${tag.text}" is unknown or not supported`, tag, help);
    }
    const innermost = this.open.at(-1);
    const line = this.stream.source.position(innermost?.at ?? 0).line;
    const help = innermost ? `the innermost open tag is "${innermost.text}", on line ${line}` : "no tag is open here";
    return this.stream.fault(`the tag "${tag.text}" does not belong here`, tag, help);
  }

  private ifTag(tag: Token): StatementNode {
    const known = this.expressions.unknown.length;
    const branches: [ExpressionNode, Body][] = [];
    do branches.push([this.expressions.tuple(false), this.body(tag, "endif", ["elif", "else"])]);
    while (this.stream.accept("elif"));
    const otherwise = this.stream.accept("else") ? this.body(tag, "endif") : [];
    this.expressions.unknown.length = known;
    return { kind: "if", at: tag.tag, branches, otherwise };
  }

  private forTag(tag: Token): StatementNode {
    const { stream, frames, expressions } = this;
    const target = parseTarget(this);
    stream.expect("in");
    const items = expressions.tuple(false);
    const test = stream.accept("if") ? frames.scope(() => expressions.expression()) : undefined;
    const recursive = stream.accept("recursive");
    const blocks = this.blocks.size;
    const [body, implicit] = frames.scope(() => {
      declare(frames, target);
      return frames.watching(() => this.body(tag, "endfor", ["else"]));
    });
    const usesLoop = recursive || implicit.includes("loop") || this.blocks.size > blocks;
    // The `else` of a loop is outside it, so `break` does not belong there.
    const otherwise = stream.accept("else") ? this.scopedBody({ ...tag, text: "else" }, "endfor") : [];
    return { kind: "for", at: tag.tag, target, items, test, recursive, usesLoop, body, otherwise };
  }

  private setTag(tag: Token): StatementNode {
    const target = parseTarget(this, true);
    if (this.stream.accept("=")) {
      const value = this.expressions.tuple();
      return { kind: "set", at: tag.tag, target: declare(this.frames, target), value };
    }
    declare(this.frames, target);
    return { kind: "set-block", at: tag.tag, target, filters: this.filters([]), body: this.scopedBody(tag) };
  }

  private withTag(tag: Token): StatementNode {
    const bindings: [AssignTarget, ExpressionNode][] = [];
    while (!this.stream.is("%}")) {
      if (bindings.length > 0) this.stream.expect(",");
      const target = parseTarget(this);
      this.stream.expect("=");
      bindings.push([target, this.expressions.expression()]);
    }
    return this.frames.scope(() => {
      for (const [target] of bindings) declare(this.frames, target);
      return { kind: "with", at: tag.tag, bindings, body: this.body(tag, "endwith") };
    });
  }

  private callTag(tag: Token): StatementNode {
    const parameters = this.stream.accept("(") ? this.frames.scope(() => this.parameters()) : new Map();
    const call = this.expressions.expression();
    if (call.kind !== "call") throw this.stream.fault('"call" needs a call of a macro', tag, "write {% call name() %}");
    const caller = this.frames.scope(() => this.macro(tag, "caller", parameters));
    return { kind: "call-block", at: tag.tag, call, caller };
  }

  private blockTag(tag: Token): StatementNode {
    const { stream } = this;
    const name = stream.name();
    const [scoped, required] = [stream.accept("scoped"), stream.accept("required")];
    const body = this.frames.scope(() => this.body(tag, "endblock"), true);
    stream.accept(name);
    if (this.blocks.has(name)) throw stream.fault(`the block "${name}" is defined twice`, tag, "rename one of them");
    const block: BlockNode = { kind: "block", at: tag.tag, name, scoped, required, body, source: stream.source };
    this.blocks.set(name, block);
    return block;
  }

  private parameters(): MacroDefinition["parameters"] {
    const { stream } = this;
    const parameters = new Map<string, ExpressionNode | undefined>();
    let optional = false;
    stream.separated(")", () => {
      if (parameters.has(stream.current.text)) throw stream.fault("a parameter is named twice");
      const name = stream.name();
      if (optional && !stream.is("=")) throw stream.fault("a parameter with no default follows one that has one");
      optional = stream.accept("=");
      parameters.set(name, optional ? this.expressions.expression() : undefined);
    });
    return parameters;
  }

  private macro(tag: Token, name: string, parameters: MacroDefinition["parameters"]): MacroDefinition {
    for (const parameter of parameters.keys()) this.frames.assign(parameter);
    const [body, reads] = this.frames.watching(() => this.body(tag, `end${tag.text}`));
    return { name, parameters, body, implicit: reads.filter((read) => read !== "loop" && !parameters.has(read)) };
  }

  private filters(filters: FilterNode[]): FilterNode[] {
    while (this.stream.accept("|")) filters.push(this.expressions.filter());
    return filters;
  }
}
