import { PythonObject, type PyValue } from "../python/objects.js";
import type { Output } from "./output.js";
import type { Page } from "./scope.js";
import { UNKNOWN } from "./unknowns.js";

/** An imported file. Its attributes are the macros and variables of its top level. */
export class Module extends PythonObject {
  readonly type: string = "module";

  constructor(
    private readonly page: Page,
    readonly output: Output,
  ) {
    super();
  }

  override attribute(name: string): PyValue | undefined {
    return this.page.exported.has(name) ? this.page.variables.get(name) : undefined;
  }

  override attributeNames(): Iterable<string> {
    return this.page.exported;
  }

  override contents(): Iterable<PyValue> {
    return [this.output.hasUnknown ? UNKNOWN : this.output.text];
  }

  override text(): string {
    return this.output.text;
  }
}
