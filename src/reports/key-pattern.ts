import { globRegex } from "../base/values/glob.js";
import { splitPath } from "../base/values/path.js";
import { pythonStr } from "../base/values/python.js";
import { type Key, revealed } from "../base/values/value.js";

/** A key path whose parts may be globs, such as `apps:*:licence`. */
export class KeyPattern {
  readonly parts: readonly string[];
  private readonly globs: readonly RegExp[];

  constructor(readonly written: string) {
    this.parts = splitPath(written);
    this.globs = this.parts.map((part) => globRegex(part));
  }

  /** Whether the part at `depth` matches `key`. */
  accepts(depth: number, key: Key): boolean {
    return this.globs[depth]?.test(pythonStr(revealed(key))) === true;
  }
}
