import { globRegex } from "../values/glob.js";
import { splitPath } from "../values/path.js";
import { pythonStr } from "../values/python.js";
import { type Key, revealed } from "../values/value.js";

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
