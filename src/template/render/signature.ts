import { SourceFile } from "../../base/diagnostics/source.js";
import { Annotation } from "../../base/values/annotation.js";
import { floatRepr } from "../../base/values/python.js";
import { Float, isList, Opaque, type Value, type ValueList, type ValueMap } from "../../base/values/value.js";

/** What the context or the files can give a template. */
export type InputValue = Value | SourceFile | undefined;

/** A longer or deeper value is told from others by its identity, which may miss an equal one. */
const LONGEST_SIGNATURE = 8192;
const DEEPEST_SIGNATURE = 32;

/** Nodes share their values, so each is signed once. */
class Signed extends Annotation {
  readonly #signature: string;

  private constructor(target: object, signature: string) {
    super(target);
    this.#signature = signature;
  }

  static signatureOf(answer: ValueList | ValueMap | SourceFile, depth: number): string {
    if (#signature in answer) return answer.#signature;
    const spelled = answer instanceof SourceFile ? undefined : spell(answer, depth);
    return new Signed(answer, spelled ?? newIdentity()).#signature;
  }
}

/** 104 random bits, which need no counter that all engines would have to share. */
function newIdentity(): string {
  return `#${Math.random().toString(36)}${Math.random().toString(36)}`;
}

function spell(container: ValueList | ValueMap, depth: number): string | undefined {
  if (depth > DEEPEST_SIGNATURE) return undefined;
  let text = isList(container) ? "[" : "{";
  for (const [key, item] of container.entries()) {
    text += `${isList(container) ? "" : signature(key)}:${signature(item, depth + 1)},`;
    if (text.length > LONGEST_SIGNATURE) return undefined;
  }
  return `${text}]`;
}

/** Text that two answers share only if no template can tell them apart. So, unlike in `fingerprint`, key order counts. */
export function signature(answer: InputValue, depth: number = 0): string {
  if (typeof answer === "string") return `${answer.length}"${answer}`;
  if (typeof answer !== "object" || answer === null) return String(answer);
  if (answer instanceof Float) return `f${floatRepr(answer.value)}`;
  if (answer instanceof Opaque) return `<${answer.reason} ${signature(answer.content)}`;
  return Signed.signatureOf(answer, depth);
}
