import type { SourceFile } from "../../base/diagnostics/source.js";
import type { Scalar } from "../../base/values/value.js";

/** Every node has `at`, its offset in the file as saved. */
type Node<Kind extends string, Fields = unknown> = { readonly kind: Kind; readonly at: number } & Readonly<Fields>;

export type ArithmeticOperator = "+" | "-" | "*" | "/" | "//" | "%" | "**";
export type ComparisonOperator = "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "not in";

export interface Arguments {
  readonly positional: ExpressionNode[];
  readonly named: Map<string, ExpressionNode>;
  spread?: ExpressionNode;
  spreadNamed?: ExpressionNode;
}

/** A name that is `local` is never looked for among the globals, or in the file that includes this one. */
export type NameNode = Node<"name", { name: string }> & { local: boolean };
export type CallNode = Node<"call", { callee: ExpressionNode; args: Arguments }>;
export type FilterNode = Node<"filter", { name: string; args: Arguments }>;

export type ExpressionNode =
  | NameNode
  | CallNode
  | Node<"constant", { value: Scalar }>
  | Node<"list" | "tuple" | "concat", { items: ExpressionNode[] }>
  | Node<"dict", { entries: [ExpressionNode, ExpressionNode][] }>
  | Node<"attribute", { owner: ExpressionNode; name: string }>
  | Node<"item", { owner: ExpressionNode; key: ExpressionNode }>
  | Node<"slice", { owner: ExpressionNode; bounds: (ExpressionNode | undefined)[] }>
  | Node<"filtered", { operand: ExpressionNode; filter: FilterNode }>
  | Node<"test", { operand: ExpressionNode; name: string; args: Arguments }>
  | Node<"not" | "negative" | "positive", { operand: ExpressionNode }>
  | Node<"and" | "or", { left: ExpressionNode; right: ExpressionNode }>
  | Node<"arithmetic", { operator: ArithmeticOperator; left: ExpressionNode; right: ExpressionNode }>
  | Node<"compare", { first: ExpressionNode; rest: [ComparisonOperator, ExpressionNode][] }>
  | Node<"choice", { test: ExpressionNode; chosen: ExpressionNode; otherwise: ExpressionNode | undefined }>;

export type AssignTarget =
  | Node<"variable", { name: string }>
  | Node<"member", { namespace: NameNode; name: string }>
  | Node<"unpack", { targets: AssignTarget[] }>;

export type Body = readonly StatementNode[];

export interface MacroDefinition {
  readonly name: string;
  readonly parameters: ReadonlyMap<string, ExpressionNode | undefined>;
  /** Those of `caller`, `varargs` and `kwargs` that the body reads. */
  readonly implicit: readonly string[];
  readonly body: Body;
}

export type ForNode = Node<
  "for",
  {
    target: AssignTarget;
    items: ExpressionNode;
    test: ExpressionNode | undefined;
    recursive: boolean;
    usesLoop: boolean;
    body: Body;
    otherwise: Body;
  }
>;
export type BlockNode = Node<
  "block",
  { name: string; scoped: boolean; required: boolean; body: Body; source: SourceFile }
>;
export type IncludeNode = Node<"include", { file: ExpressionNode; optional: boolean; withContext: boolean }>;
export type ImportNode = Node<"import", { file: ExpressionNode; withContext: boolean; name: string; format?: string }>;
export type FromNode = Node<"from", { file: ExpressionNode; withContext: boolean; names: [string, string][] }>;

export type StatementNode =
  | ForNode
  | BlockNode
  | IncludeNode
  | ImportNode
  | FromNode
  | Node<"text", { text: string }>
  | Node<"print", { values: ExpressionNode[] }>
  | Node<"do" | "extends", { value: ExpressionNode }>
  | Node<"if", { branches: [ExpressionNode, Body][]; otherwise: Body }>
  | Node<"set", { target: AssignTarget; value: ExpressionNode }>
  | Node<"set-block", { target: AssignTarget; filters: FilterNode[]; body: Body }>
  | Node<"load", { target: AssignTarget; format: string; body: Body }>
  | Node<"filter-block", { filters: FilterNode[]; body: Body }>
  | Node<"with", { bindings: [AssignTarget, ExpressionNode][]; body: Body }>
  | Node<"macro", { macro: MacroDefinition }>
  | Node<"call-block", { call: CallNode; caller: MacroDefinition }>
  | Node<"break" | "continue">;

export interface Template {
  readonly source: SourceFile;
  readonly body: Body;
  readonly blocks: ReadonlyMap<string, BlockNode>;
}

interface Names {
  has(name: string): boolean;
  keys(): Iterable<string>;
}

/** The names that a template may use beyond the language's own. Each format gives the tags `import_X` and `load_X`. */
export interface Vocabulary {
  readonly filters: Names;
  readonly tests: Names;
  readonly formats: Names;
}
