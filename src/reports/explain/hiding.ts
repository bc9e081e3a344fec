import type { Position } from "../../base/diagnostics/diagnostic.js";
import { equal } from "../../base/values/equality.js";
import { segmentIndex, splitPath } from "../../base/values/path.js";
import { type Key, Opaque, type Value } from "../../base/values/value.js";
import type { DroppedEntry, Hop, Naming, Origin, Statement } from "../../model/trace.js";
import { type Excerpts, withoutExcerpt } from "../hiding/excerpts.js";
import type { Hider } from "../hiding/hider.js";
import { HIDDEN } from "../hiding/levels.js";
import { isBareReference } from "../hiding/source-lines.js";
import type { ExplanationOf } from "./explanation.js";

function keysOf(path: string | null): Key[] {
  return path === null ? [] : splitPath(path).map((segment) => segmentIndex(segment) ?? segment);
}

function isMarked(value: Value): boolean {
  return value instanceof Opaque && (value.reason === "secret" || value.reason === "encrypted");
}

/** Hides the values in all parts of an explanation. */
export function hideExplanation(
  whole: ExplanationOf<Value>,
  hider: Hider,
  excerpts: Excerpts,
  metadataKey: string | undefined,
): ExplanationOf<Value> {
  const hides = hider.hiding !== "none";
  const place = (position: Position | null): Position | null => position && excerpts.position(position);

  /** A reference with no default says where a value is, and not what. */
  function written(value: Value, path: readonly Key[], isSecret: boolean): Value {
    if (typeof value === "string" && isBareReference(value)) return value;
    return isSecret && hides && !(value instanceof Opaque) ? HIDDEN : hider.value(value, path);
  }

  function statement<Line extends Statement<Value>>(line: Line, path: readonly Key[], isSecret: boolean = false): Line {
    const shown = written(line.written, path, isSecret);
    const mayQuote = !hides || equal(shown, line.written);
    return {
      ...line,
      written: shown,
      position: mayQuote ? place(line.position) : line.position && withoutExcerpt(line.position),
    };
  }

  function hop(line: Hop<Value>, path: readonly Key[], isSecret: boolean): Hop<Value> {
    const reference = line.exporter !== undefined ? line.reference : String(written(line.reference, path, isSecret));
    return { ...statement(line, path, isSecret), reference };
  }

  /** What a marked value overrode or refers to is hidden with it, though it has no mark itself. */
  function origin(each: Origin<Value>): Origin<Value> {
    const path = keysOf(each.key);
    return {
      ...each,
      value: hider.pillar(each.value, path),
      setBy: statement(each.setBy, path),
      hops: each.hops.map((line) => hop(line, path, isMarked(each.setBy.written))),
      overrides: each.overrides.map((line) => statement(line, path, isMarked(each.value))),
    };
  }

  function dropped(each: DroppedEntry<Value>): DroppedEntry<Value> {
    const path = [...keysOf(each.key), 0];
    const isSecret = isMarked(each.entry.written) || isMarked(each.because.written);
    return { ...each, entry: statement(each.entry, path, isSecret), because: statement(each.because, path, isSecret) };
  }

  const naming = (each: Naming): Naming => ({ ...each, position: place(each.position) });
  // The metadata holds names, which are no secret.
  const isPillar = metadataKey === undefined || keysOf(whole.key)[0] !== metadataKey;
  return {
    ...whole,
    value: isPillar ? hider.pillar(whole.value, keysOf(whole.key)) : whole.value,
    origins: whole.origins.map(origin),
    dropped: whole.dropped.map(dropped),
    reasons: whole.reasons.map((each) => ({ ...each, chain: each.chain.map(naming), others: each.others.map(naming) })),
    gaps: whole.gaps.map((gap) => excerpts.diagnostic(gap)),
  };
}
