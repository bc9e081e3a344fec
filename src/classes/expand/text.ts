import { contentOf, moreOpaque, type Opacity, opacityOf } from "../../base/values/opacity.js";
import { pythonStr } from "../../base/values/python.js";
import { isScalar, Opaque, type Value } from "../../base/values/value.js";
import { PGP_END } from "../../secrets/pgp-text.js";
import { FAILED } from "./evaluation.js";

/** In a report, what cannot be worked out without Salt or without a key. */
export const UNKNOWN: Opaque = new Opaque("unknown");

const LAST_PGP_LINE = `${PGP_END}\n`;

/** A PGP message in a block scalar ends in a newline, which Salt's gpg renderer drops only from the end of a value. */
export function insideText(value: string | number): string {
  if (typeof value === "number") return String(value);
  return value.length > LAST_PGP_LINE.length && value.endsWith(LAST_PGP_LINE) ? value.slice(0, -1) : value;
}

/** Text that is built from values. It is a secret, encrypted or unknown if any of them is. */
export class TextBuilder {
  text = "";

  constructor(private opacity: Opacity) {}

  insert(value: Value): void {
    if (typeof value === "string") {
      this.text += insideText(value);
    } else if (value instanceof Opaque) {
      this.opacity = moreOpaque(this.opacity, value.reason);
      this.insert(value.content);
    } else {
      if (!isScalar(value)) this.opacity = moreOpaque(this.opacity, opacityOf(value));
      this.text += pythonStr(contentOf(value));
    }
  }

  finish(): Value {
    if (this.opacity === "clear") return this.text;
    if (this.opacity === "failed") return FAILED;
    return this.opacity === "unknown" ? UNKNOWN : new Opaque(this.opacity, this.text);
  }
}
