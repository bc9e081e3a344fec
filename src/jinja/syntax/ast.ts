import type { SourceFile } from "../../base/diagnostics/source.js";
import type { Scalar } from "../../base/values/value.js";

/** Every node has `at`, its offset in the file as saved. */
type Node<Kind extends string, Fields = unknown> = { readonly kind: Kind; readonly at: number } & Readonly<Fields>;

export type Arithmetic = "+" | "-" | "*" | "/" | "//" | "%" | "**";
export type Comparison = "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "not in";

export interface Arguments {
  readonly positional: Expression[];
  readonly named: Map<string, Expression>;
  spread?: Expression;
  spreadNamed?: Expression;
}

/** A name that is `local` is never looked for among the globals, or in the file that includes this one. */
export type Name = Node<"name", { name: string }> & { local: boolean };
export type Call = Node<"call", { callee: Expression; args: Arguments }>;
export type Filter = Node<"filter", { name: string; args: Arguments }>;

export type Expression =
  | Name
  | Call
  | Node<"constant", { value: Scalar }>
  | Node<"list" | "tuple" | "concat", { items: Expression[] }>
  | Node<"dict", { entries: [Expression, Expression][] }>
  | Node<"attribute", { owner: Expression; name: string }>
  | Node<"item", { owner: Expression; key: Expression }>
  | Node<"slice", { owner: Expression; bounds: (Expression | undefined)[] }>
  | Node<"filtered", { operand: Expression; filter: Filter }>
  | Node<"test", { operand: Expression; name: string; args: Arguments }>
  | Node<"not" | "negative" | "positive", { operand: Expression }>
  | Node<"and" | "or", { left: Expression; right: Expression }>
  | Node<"arithmetic", { operator: Arithmetic; left: Expression; right: Expression }>
  | Node<"compare", { first: Expression; rest: [Comparison, Expression][] }>
  | Node<"choice", { test: Expression; chosen: Expression; otherwise: Expression | undefined }>;

export type Target =
  | Node<"variable", { name: string }>
  | Node<"member", { namespace: Name; name: string }>
  | Node<"unpack", { targets: Target[] }>;

export type Body = readonly Statement[];

export interface MacroDefinition {
  readonly name: string;
  readonly parameters: ReadonlyMap<string, Expression | undefined>;
  /** Those of `caller`, `varargs` and `kwargs` that the body reads. */
  readonly implicit: readonly string[];
  readonly body: Body;
}

export type For = Node<
  "for",
  {
    target: Target;
    items: Expression;
    test: Expression | undefined;
    recursive: boolean;
    usesLoop: boolean;
    body: Body;
    otherwise: Body;
  }
>;
export type Block = Node<"block", { name: string; scoped: boolean; required: boolean; body: Body; source: SourceFile }>;
export type Include = Node<"include", { file: Expression; optional: boolean; withContext: boolean }>;
export type Import = Node<"import", { file: Expression; withContext: boolean; name: string; format?: string }>;
export type From = Node<"from", { file: Expression; withContext: boolean; names: [string, string][] }>;

export type Statement =
  | For
  | Block
  | Include
  | Import
  | From
  | Node<"text", { text: string }>
  | Node<"print", { values: Expression[] }>
  | Node<"do" | "extends", { value: Expression }>
  | Node<"if", { branches: [Expression, Body][]; otherwise: Body }>
  | Node<"set", { target: Target; value: Expression }>
  | Node<"set-block", { target: Target; filters: Filter[]; body: Body }>
  | Node<"load", { target: Target; format: string; body: Body }>
  | Node<"filter-block", { filters: Filter[]; body: Body }>
  | Node<"with", { bindings: [Target, Expression][]; body: Body }>
  | Node<"macro", { macro: MacroDefinition }>
  | Node<"call-block", { call: Call; caller: MacroDefinition }>
  | Node<"break" | "continue">;

export interface Template {
  readonly source: SourceFile;
  readonly body: Body;
  readonly blocks: ReadonlyMap<string, Block>;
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
