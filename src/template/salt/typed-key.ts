import { SourceFile } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { isScalar, type Key } from "../../base/values/value.js";
import { parseData } from "../../yaml/data.js";

const MAY_BE_TYPED = /^(?:[-+.\d][-+.:\w]*|~|null|true|false|yes|no|on|off)$/i;
/** YAML would read these as something else, but Salt leaves them alone. */
const STAYS_TEXT = /^\d*_[\d_]*$|^---$|^\.\.\.$/;

/** The number, boolean or null that a path's segment spells. Salt tries it when no key has the segment's text. */
export function typedKey(segment: string): Key | undefined {
  if (segment === "None") return null;
  if (!MAY_BE_TYPED.test(segment) || STAYS_TEXT.test(segment)) return undefined;
  try {
    const key = parseData(new SourceFile("", segment));
    return isScalar(key) ? key : undefined;
  } catch (error) {
    diagnosticsOf(error);
    return undefined;
  }
}
