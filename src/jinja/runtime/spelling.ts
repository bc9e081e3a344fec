import type { Expression } from "../syntax/ast.js";

/** An expression as a path of names and keys, for a message. Whatever could be a value is left out. */
export function spell(node: Expression): string {
  switch (node.kind) {
    case "name":
      return node.name;
    case "attribute":
      return `${spell(node.owner)}.${node.name}`;
    case "item": {
      const key = node.key.kind === "constant" ? node.key.value : undefined;
      const written = typeof key === "string" ? `'${key}'` : typeof key === "number" ? key : spell(node.key);
      return `${spell(node.owner)}[${written}]`;
    }
    case "call":
      return `${spell(node.callee)}(...)`;
    default:
      return "(...)";
  }
}
