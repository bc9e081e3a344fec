import type { Key, Scalar } from "../../base/values/value.js";
import type {
  Arguments,
  AssignTarget,
  Body,
  CallNode,
  ExpressionNode,
  MacroDefinition,
  StatementNode,
  Template,
} from "../syntax/ast.js";
import { endAt } from "../syntax/extent.js";
import type { Span } from "../syntax/lexer.js";
import type { Analysis, CallMeaning, FileUse, Globals, Parameter, PossibleRead, TargetUse } from "./analysis.js";

/** What an expression may stand for: a part of an input, or one of the environment's modules or functions. */
type Meaning = PossibleRead | { readonly functionName: string | undefined };

/** A variable that is set over and over would otherwise double its meanings each time. */
const MOST_MEANINGS = 16;

/** These give what they are given, or something near enough that a comparison still tells of the input. */
const PASSING_FILTERS = /^(?:d|default|int|list|lower|string|trim|upper)$/;

function isRead(meaning: Meaning): meaning is PossibleRead {
  return "section" in meaning;
}

function argument({ positional, named }: Arguments, [index, name]: Parameter): ExpressionNode | undefined {
  return positional[index] ?? named.get(name);
}

function constantsIn(node: ExpressionNode | undefined): Scalar[] {
  if (node?.kind === "constant") return [node.value];
  if (node?.kind === "dict") return node.entries.flatMap(([key]) => constantsIn(key));
  return node?.kind === "list" || node?.kind === "tuple" ? node.items.flatMap(constantsIn) : [];
}

function partsOf(node: ExpressionNode): ExpressionNode[] {
  if (node.kind === "concat") return node.items.flatMap(partsOf);
  return node.kind === "arithmetic" && node.operator === "+" ? [node.left, node.right].flatMap(partsOf) : [node];
}

/** The literal pieces of some text, with a computed piece between each and the next. */
function literalPieces(node: ExpressionNode): string[] {
  const pieces = [""];
  for (const part of partsOf(node)) {
    if (part.kind === "constant" && typeof part.value === "string") pieces.push(`${pieces.pop()}${part.value}`);
    else pieces.push("");
  }
  return pieces;
}

/** The operands of a node that the analysis gives no meaning of its own. */
function operandsOf(node: ExpressionNode): (ExpressionNode | undefined)[] {
  if ("items" in node) return node.items;
  if (node.kind === "dict") return node.entries.flat();
  if (node.kind === "slice") return [node.owner, ...node.bounds];
  if ("left" in node) return [node.left, node.right];
  return "operand" in node ? [node.operand] : [];
}

export function analyseTemplate(template: Template, globals: Globals): Analysis {
  return new AnalysisWalk(template, globals).result();
}

class AnalysisWalk {
  private readonly files: FileUse[] = [];
  private readonly reads: PossibleRead[] = [];
  private readonly targets: TargetUse[] = [];
  private readonly constants = new Set<Scalar>();
  /** The literal text and the prints, in the order of the file. */
  private outline = "";
  /** Scopes and branches are not told apart, so a name has every meaning that it has been given so far. */
  private readonly variables = new Map<string, Meaning[]>();

  constructor(
    private readonly template: Template,
    private readonly globals: Globals,
  ) {}

  result(): Analysis {
    const { body, source } = this.template;
    this.body(body);
    const { files, reads, targets, constants } = this;
    return { files, reads, targets, constants: [...constants], outline: this.outline.padEnd(source.text.length, "\0") };
  }

  private body(body: Body): void {
    for (const statement of body) this.statement(statement);
  }

  private statement(node: StatementNode): void {
    if ("filters" in node) for (const filter of node.filters) this.useArguments(filter.args);
    if ("file" in node) this.useFile(node.file);
    switch (node.kind) {
      case "text":
        this.outline = this.outline.padEnd(node.at, "\0") + node.text;
        break;
      case "print":
        this.outline = `${this.outline.padEnd(node.at, "\0")}*`;
        for (const value of node.values) this.use(value);
        break;
      case "extends":
        this.useFile(node.value);
        break;
      case "do":
        this.use(node.value);
        break;
      case "set":
        this.assign(node.target, node.value);
        break;
      case "with":
        for (const [target, value] of node.bindings) this.assign(target, value);
        break;
      case "if":
        for (const [test, body] of node.branches) {
          this.use(test);
          this.body(body);
        }
        break;
      case "for":
        this.use(node.items);
        this.use(node.test);
        break;
      case "macro":
        this.macro(node.macro);
        break;
      case "call-block":
        this.use(node.call);
        this.macro(node.caller);
        break;
    }
    if ("body" in node) this.body(node.body);
    if ("otherwise" in node) this.body(node.otherwise);
  }

  private macro({ parameters, body }: MacroDefinition): void {
    for (const fallback of parameters.values()) this.use(fallback);
    this.body(body);
  }

  private assign(target: AssignTarget, value: ExpressionNode): void {
    const meanings = this.use(value);
    if (target.kind !== "variable") return;
    this.variables.set(target.name, [...meanings, ...(this.variables.get(target.name) ?? [])].slice(0, MOST_MEANINGS));
  }

  private useFile(node: ExpressionNode): void {
    this.use(node);
    for (const name of node.kind === "list" || node.kind === "tuple" ? node.items : [node]) this.noteFile(name);
  }

  private noteFile(node: ExpressionNode): void {
    const pieces = literalPieces(node);
    this.files.push({ name: pieces.at(-1) ?? "", isComputed: pieces.length > 1, ...this.spanOf(node) });
  }

  private useArguments({ positional, named, spread, spreadNamed }: Arguments): void {
    for (const node of [...positional, ...named.values(), spread, spreadNamed]) this.use(node);
  }

  /** Lists what the expression reads, and gives what it stands for. */
  private use(node: ExpressionNode | undefined, comparedWith: readonly Scalar[] = []): Meaning[] {
    const meanings = node === undefined ? [] : this.meaningsOf(node);
    for (const meaning of meanings) if (isRead(meaning)) this.reads.push({ ...meaning, comparedWith });
    return meanings;
  }

  /** The reads that it gives are not listed yet, since the caller may take them a key further. */
  private meaningsOf(node: ExpressionNode): Meaning[] {
    switch (node.kind) {
      case "constant":
        this.constants.add(node.value);
        return [];
      case "name":
        return this.named(node.name, this.spanOf(node));
      case "attribute":
        return this.members(this.meaningsOf(node.owner), [node.name], false, node);
      case "item":
        return this.item(this.meaningsOf(node.owner), node.key);
      case "call":
        return this.call(node);
      case "filtered": {
        const { name, args } = node.filter;
        const isFollowed = PASSING_FILTERS.test(name) || name === "traverse";
        const operand = isFollowed ? this.meaningsOf(node.operand) : this.use(node.operand);
        this.useArguments(args);
        if (name === "traverse") return this.along(operand, argument(args, [0, "key"]) ?? node);
        return isFollowed ? operand : [];
      }
      case "test":
        this.use(node.operand, node.args.positional.flatMap(constantsIn));
        this.useArguments(node.args);
        return [];
      case "compare": {
        const operands = [node.first, ...node.rest.map(([, operand]) => operand)];
        const constants = operands.flatMap(constantsIn);
        for (const operand of operands) this.use(operand, constants);
        return [];
      }
      case "and":
      case "or":
        return [...this.meaningsOf(node.left), ...this.meaningsOf(node.right)];
      case "choice":
        this.use(node.test);
        return [node.chosen, node.otherwise].flatMap((branch) => (branch ? this.meaningsOf(branch) : []));
      default:
        for (const operand of operandsOf(node)) this.use(operand);
        return [];
    }
  }

  private named(name: string, span: Span): Meaning[] {
    const section = this.globals.sections.get(name);
    const own = (this.variables.get(name) ?? []).map((meaning) => ({ ...meaning, ...span }));
    if (section !== undefined) return [...own, { section, path: [], isOpen: false, comparedWith: [], ...span }];
    return this.globals.functionTables.includes(name) ? [...own, { functionName: "" }] : own;
  }

  /** What `owners` hold under some keys, which are written at `node`. */
  private members(owners: readonly Meaning[], keys: readonly Key[], isOpen: boolean, node: ExpressionNode): Meaning[] {
    return owners.map((owner) => {
      if (!isRead(owner)) {
        const isKnown = owner.functionName !== undefined && !isOpen;
        return { functionName: isKnown ? [owner.functionName, ...keys].filter(Boolean).join(".") : undefined };
      }
      const end = Math.max(owner.end, this.spanOf(node).end);
      return owner.isOpen ? { ...owner, end } : { ...owner, path: [...owner.path, ...keys], isOpen, end };
    });
  }

  private item(owners: readonly Meaning[], key: ExpressionNode): Meaning[] {
    this.use(key);
    const isLiteral = key.kind === "constant";
    return this.members(owners, isLiteral ? [key.value] : [], !isLiteral, key);
  }

  /** What `owners` hold at a path such as `'a:b:' ~ name`. */
  private along(owners: readonly Meaning[], path: ExpressionNode): Meaning[] {
    const [literal = "", ...rest] = literalPieces(path);
    const keys = literal.split(":");
    return this.members(owners, rest.length > 0 ? keys.slice(0, -1) : keys, rest.length > 0, path);
  }

  private call(node: CallNode): Meaning[] {
    const { callee, args } = node;
    const method = callee.kind === "attribute" ? callee : undefined;
    const owners = this.meaningsOf(method?.owner ?? callee);
    const tables = owners.filter((owner) => !isRead(owner));
    const functions = method ? this.members(tables, [method.name], false, method) : tables;
    const inputs = owners.filter(isRead);
    const key = method?.name === "get" && inputs.length > 0 ? args.positional[0] : undefined;
    this.useArguments(key ? { ...args, positional: args.positional.slice(1) } : args);
    const results = functions.flatMap((each) => (isRead(each) ? [] : this.functionCall(each.functionName, node)));
    if (key !== undefined) return [...results, ...this.item(inputs, key)];
    if (method && PASSING_FILTERS.test(method.name)) return [...results, ...inputs];
    const comparedWith = /^(?:starts|ends)with$/.test(method?.name ?? "") ? constantsIn(args.positional[0]) : [];
    for (const input of inputs) this.reads.push({ ...input, comparedWith });
    return results;
  }

  private functionCall(name: string | undefined, node: CallNode): Meaning[] {
    // A function whose name is computed may be one that reads a file.
    if (name === undefined) this.noteFile(node);
    const meaning = name === undefined ? undefined : this.globals.meaningOf(name);
    return meaning === undefined ? [] : this.knownCall(meaning, node);
  }

  private knownCall(meaning: CallMeaning, node: CallNode): Meaning[] {
    const { args } = node;
    const span = this.spanOf(node);
    const top = (section: PossibleRead["section"], isOpen: boolean = false): PossibleRead[] => [
      { section, path: [], isOpen, comparedWith: [], ...span },
    ];
    const list = (meanings: readonly Meaning[], comparedWith: readonly Scalar[]): void => {
      for (const read of meanings.filter(isRead)) this.reads.push({ ...read, comparedWith });
    };
    const [first] = args.positional;
    switch (meaning.kind) {
      case "get": {
        const tops = meaning.sections.flatMap((section) => top(section, args.named.has("delimiter")));
        return this.along(tops, argument(args, meaning.path) ?? node);
      }
      case "items":
        for (const path of args.positional) list(this.along(top(meaning.section), path), []);
        return first === undefined ? top(meaning.section) : [];
      case "choose": {
        const usual: ExpressionNode = meaning.usual ? { kind: "constant", at: node.at, value: meaning.usual } : node;
        list(this.along(top(meaning.section), argument(args, meaning.path) ?? usual), constantsIn(first));
        return [];
      }
      case "match":
        for (const target of constantsIn(first)) {
          if (typeof target === "string") this.targets.push({ matcher: meaning.matcher, target, ...span });
        }
        return [];
      case "file":
        this.noteFile(argument(args, meaning.path) ?? node);
        return [];
    }
  }

  private spanOf({ at }: ExpressionNode): Span {
    return { start: at, end: endAt(this.template.source, at) };
  }
}
