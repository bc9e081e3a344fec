/**
 * The short way to expand a reference, which most can take: through maps that are fully merged, and perhaps a few other
 * references, to a scalar. That way has no cycle and nothing to report, so it needs none of evaluation.ts's records.
 * For anything else the answer here is undefined, and the expander takes the long way.
 */

import { isScalar, type Scalar } from "../../base/values/value.js";
import {
  type Expression,
  entriesOf,
  Interpolation,
  type Part,
  Reference,
  type Unresolved,
} from "../document/unresolved.js";
import { insideText } from "./text.js";

/** The long way counts longer text against the limit on a result's size. */
const LONGEST_TEXT = 256;
/** This way recurses, so it leaves longer chains to the one that can empty the stack. */
const LONGEST_CHAIN = 16;

export interface PlainResult {
  readonly value: Scalar;
  /** The longest chain of references behind the value. */
  readonly chain: number;
}

export class PlainReferences {
  /** Null for a path that is not plain, or is being followed: to meet it again is a cycle. */
  private readonly byPath = new Map<string, PlainResult | null>();

  constructor(private readonly root: Unresolved) {}

  /** `depth` is the number of references that have led here. */
  expand(expression: Expression, depth: number = 0): PlainResult | undefined {
    if (expression.scalar.isSecret) return undefined;
    if (expression instanceof Reference) return this.follow(expression, depth);
    return expression instanceof Interpolation ? this.join(expression.parts, depth) : undefined;
  }

  private follow(reference: Reference, depth: number): PlainResult | undefined {
    const { fixedPath } = reference;
    if (fixedPath === undefined || depth === LONGEST_CHAIN) return undefined;
    const known = this.byPath.get(fixedPath);
    if (known !== undefined) return known ?? undefined;
    const plain = this.lookUp(reference, fixedPath, depth);
    this.byPath.set(fixedPath, plain ?? null);
    return plain;
  }

  private lookUp({ segments = [] }: Reference, path: string, depth: number): PlainResult | undefined {
    let target: Unresolved | undefined = this.root;
    for (const segment of segments) target = entriesOf(target)?.get(segment);
    if (isScalar(target)) return { value: target, chain: 1 };
    if (!(target instanceof Reference || target instanceof Interpolation)) return undefined;
    this.byPath.set(path, null);
    const next = this.expand(target, depth + 1);
    return next === undefined || next.chain === LONGEST_CHAIN
      ? undefined
      : { value: next.value, chain: next.chain + 1 };
  }

  private join(parts: readonly Part[], depth: number): PlainResult | undefined {
    let text = "";
    let chain = 0;
    for (const part of parts) {
      if (typeof part === "string") text += part;
      else {
        const plain = part instanceof Reference ? this.follow(part, depth) : undefined;
        if (typeof plain?.value !== "string" && typeof plain?.value !== "number") return undefined;
        text += insideText(plain.value);
        chain = Math.max(chain, plain.chain);
      }
      if (text.length > LONGEST_TEXT) return undefined;
    }
    return { value: text, chain };
  }
}
