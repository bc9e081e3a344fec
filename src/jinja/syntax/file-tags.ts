import type { FromNode, ImportNode, IncludeNode } from "./ast.js";
import type { Parsing } from "./expression-parser.js";
import type { TokenStream } from "./token-stream.js";

function contextClause(stream: TokenStream): boolean | undefined {
  if (stream.acceptPair("with", "context")) return true;
  return stream.acceptPair("without", "context") ? false : undefined;
}

export function parseInclude({ stream, expressions }: Parsing, at: number): IncludeNode {
  const file = expressions.expression();
  const optional = stream.acceptPair("ignore", "missing");
  return { kind: "include", at, file, optional, withContext: contextClause(stream) ?? true };
}

export function parseImport({ stream, expressions, frames }: Parsing, at: number): ImportNode {
  const file = expressions.expression();
  stream.expect("as");
  const name = stream.name();
  frames.assign(name);
  return { kind: "import", at, file, name, withContext: contextClause(stream) ?? false };
}

export function parseFrom({ stream, expressions, frames }: Parsing, at: number): FromNode {
  const file = expressions.expression();
  stream.expect("import");
  const names: [string, string][] = [];
  let withContext = contextClause(stream);
  while (withContext === undefined) {
    if (stream.current.text.startsWith("_")) {
      throw stream.fault('a name that starts with "_" cannot be imported', stream.current, "rename it");
    }
    const name = stream.name();
    const alias = stream.accept("as") ? stream.name() : name;
    frames.assign(alias);
    names.push([name, alias]);
    withContext = stream.accept(",") ? contextClause(stream) : (contextClause(stream) ?? false);
  }
  return { kind: "from", at, file, names, withContext };
}
