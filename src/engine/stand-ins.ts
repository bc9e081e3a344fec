import type { NodeInputs } from "../hierarchy/resolution.js";
import type { Overrides, Settings } from "../hierarchy/settings.js";
import type { FileCache } from "../sources/file-cache.js";

export class StandIns {
  constructor(
    readonly cache: FileCache,
    readonly overrides: Overrides,
  ) {}

  complete(_id: string, given: NodeInputs, _request: { readonly settings: Settings }): NodeInputs {
    return given;
  }
}
