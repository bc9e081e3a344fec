import type { ExpressionNode } from "../syntax/ast.js";

function spellKey(node: ExpressionNode): string {
  const key = node.kind === "constant" ? node.value : undefined;
  if (typeof key === "string") return `'${key}'`;
  return typeof key === "number" ? String(key) : spell(node);
}

/** An expression as a path of names and keys, for a message. Whatever could be a value is left out. */
export function spell(node: ExpressionNode): string {
  switch (node.kind) {
    case "name":
      return node.name;
    case "attribute":
      return `${spell(node.owner)}.${node.name}`;
    case "item":
      return `${spell(node.owner)}[${spellKey(node.key)}]`;
    case "call":
      return `${spell(node.callee)}(...)`;
    default:
      return "(...)";
  }
}
