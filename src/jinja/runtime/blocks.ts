import { fail } from "../python/fuel.js";
import { Callable, PythonObject, type PyValue } from "../python/objects.js";
import { absent } from "../python/undefined.js";
import type { BlockNode } from "../syntax/ast.js";
import { Output } from "./output.js";
import type { Run } from "./run.js";
import { type Page, Scope } from "./scope.js";

/** The variable `self`, whose attributes render the blocks. */
export class Blocks extends PythonObject {
  readonly type: string = "template";

  constructor(
    private readonly run: Run,
    private readonly page: Page,
  ) {
    super();
  }

  override attribute(name: string): PyValue | undefined {
    return renderer(this.run, this.page, this.page.blocks.get(name) ?? [], this.page.variables);
  }
}

function renderer(run: Run, page: Page, definitions: readonly BlockNode[], outer: Scope): Callable | undefined {
  if (definitions.length === 0) return undefined;
  return new Callable(() => {
    const output = new Output(run.source);
    write(run, page, definitions, outer, output);
    return run.textValue(output);
  });
}

function write(run: Run, page: Page, [block, ...inherited]: readonly BlockNode[], outer: Scope, output: Output): void {
  if (block === undefined) return;
  const scope = new Scope(outer, true);
  scope.set("super", renderer(run, page, inherited, outer) ?? absent(`the block "${block.name}" has no parent`));
  run.within(block.source, () => run.interpreter.block(run, page, block.body, scope, outer, output));
}

/** Writes the definition of a block that wins. One that is not `scoped` sees only `outer`. */
export function renderBlock(run: Run, page: Page, block: BlockNode, outer: Scope, output: Output): void {
  const definitions = page.blocks.get(block.name) ?? [];
  if (block.required && definitions.length < 2) fail(`the required block "${block.name}" is not given`);
  write(run, page, definitions, outer, output);
}
