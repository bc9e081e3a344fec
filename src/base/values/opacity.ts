/** Values with `Opaque` scalars in them. */

import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { Annotation } from "./annotation.js";
import { pythonStr } from "./python.js";
import { isList, isScalar, type Key, Opaque, type Scalar, type Value } from "./value.js";

export type Opacity = Opaque["reason"] | "clear";

/** What is built from several values is as opaque as the last of these among them. */
const RISING: readonly Opacity[] = ["clear", "secret", "encrypted", "unknown", "failed"];

export function moreOpaque(one: Opacity, other: Opacity): Opacity {
  return RISING.indexOf(other) > RISING.indexOf(one) ? other : one;
}

class Searched extends Annotation {
  #opacity: Opacity = "clear";

  static get(value: object): Opacity | undefined {
    return #opacity in value ? value.#opacity : undefined;
  }

  static set(value: object, opacity: Opacity): void {
    new Searched(value).#opacity = opacity;
  }
}

/** That of the most opaque scalar at any depth. Nodes share their values, so each is searched once. */
export function opacityOf(value: Value): Opacity {
  if (isScalar(value)) return value instanceof Opaque ? value.reason : "clear";
  let opacity = Searched.get(value);
  if (opacity === undefined) {
    opacity = "clear";
    for (const item of value.values()) opacity = moreOpaque(opacity, opacityOf(item));
    Searched.set(value, opacity);
  }
  return opacity;
}

/** Whether a report cannot know the value. Such a value may be anything, so it is never at fault. */
export function isUnknowable(value: Value | undefined): boolean {
  return value instanceof Opaque && value.reason !== "secret";
}

/** Whether a report knows all of a value, though it may have to hide some. */
export function isReadable(value: Value): boolean {
  const opacity = opacityOf(value);
  return opacity === "clear" || opacity === "secret";
}

export function scalarsIn(value: Value): Scalar[] {
  return isScalar(value) ? [value] : [...value.values()].flatMap(scalarsIn);
}

/** A copy with each scalar changed, and each key if `changeKey` is given. What was shared stays shared. */
export function mapScalars(root: Value, change: (scalar: Scalar) => Value, changeKey?: (key: Key) => Key): Value {
  const copies = new Map<Value, Value>();
  const copyOf = (value: Value): Value => {
    if (isScalar(value)) return change(value);
    let copy = copies.get(value);
    copy ??= isList(value)
      ? value.map(copyOf)
      : new Map(Array.from(value, ([key, item]) => [changeKey ? changeKey(key) : key, copyOf(item)]));
    copies.set(value, copy);
    return copy;
  };
  return copyOf(root);
}

export function asSecret(value: Value): Value {
  return mapScalars(value, (scalar) =>
    scalar === null || scalar instanceof Opaque ? scalar : new Opaque("secret", scalar),
  );
}

/** With each secret's real value, and each encrypted value's ciphertext. */
export function contentOf(value: Value): Value {
  if (opacityOf(value) === "clear") return value;
  const content = (scalar: Scalar): Scalar => (scalar instanceof Opaque ? scalar.content : scalar);
  return mapScalars(value, content, content);
}

/** Keys that templates built from secrets. They merge as themselves, and are hidden afterwards. */
export class SecretKeys {
  private readonly texts: ReadonlySet<string>;

  constructor(keys: readonly Key[]) {
    this.texts = new Set(keys.map(pythonStr));
  }

  hideInValue(value: Value): Value {
    if (this.texts.size === 0) return value;
    const hide = (key: Key): Key =>
      key instanceof Opaque || !this.texts.has(pythonStr(key)) ? key : new Opaque("secret", key);
    return mapScalars(value, (scalar) => scalar, hide);
  }

  /** In a key path, or in a message that quotes one. */
  hideInText(text: string): string {
    let hidden = text;
    for (const key of this.texts) {
      const quoted = key.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
      hidden = hidden.replace(new RegExp(`(?<=^|[":])${quoted}(?=[":]|$)`, "g"), "(hidden)");
    }
    return hidden;
  }

  hideInDiagnostic(reported: Diagnostic): Diagnostic {
    if (this.texts.size === 0) return reported;
    const help = reported.help === undefined ? {} : { help: this.hideInText(reported.help) };
    return { ...reported, message: this.hideInText(reported.message), ...help };
  }
}
