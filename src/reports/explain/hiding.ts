import { equal } from "../../base/values/equality.js";
import { joinPath, segmentIndex, splitPath } from "../../base/values/path.js";
import { isScalar, type Key, Opaque, type Value } from "../../base/values/value.js";
import type { DroppedEntry, Hop, Origin, Statement } from "../../model/trace.js";
import { HIDDEN, type Hiding } from "../hiding/levels.js";
import type { NodeHider } from "../hiding/node-hider.js";
import { withoutExcerpt } from "../hiding/quoting.js";
import { isBareReference, withoutReferences } from "../hiding/source-lines.js";
import type { ExplainedOrigin, ExplanationOf } from "./explanation.js";

function keysOf(path: string | null): Key[] {
  return path === null ? [] : splitPath(path).map((segment) => segmentIndex(segment) ?? segment);
}

function isMarked(value: Value): boolean {
  return value instanceof Opaque && (value.reason === "secret" || value.reason === "encrypted");
}

/** The key that a hop reached. A reference such as `${db:password}` spells it. */
function keysReached({ reference }: Hop<Value>): Key[] {
  return isBareReference(reference) ? keysOf(reference.slice(2, -1)) : [];
}

/** Hides the values in all parts of an explanation, each by the key that it stands at. */
export class ExplanationHider {
  private readonly hides: boolean;

  constructor(
    private readonly node: NodeHider,
    hiding: Hiding,
  ) {
    this.hides = hiding !== "none";
  }

  /** The metadata holds names, which are no secret. */
  hide(whole: ExplanationOf<Value>, metadataKey: string | undefined): ExplanationOf<Value> {
    const path = keysOf(whole.key);
    const { value } = whole;
    const metadata = whole.key === null && value instanceof Map && value.has(metadataKey ?? null);
    const shown = path[0] === metadataKey && path.length > 0 ? value : this.node.pillar(value, path);
    return {
      ...whole,
      value: metadata ? (shown as Map<Key, Value>).set(metadataKey ?? null, value.get(metadataKey ?? null)) : shown,
      origins: whole.origins.map((origin) => this.origin(origin)),
      dropped: whole.dropped.map((entry) => this.dropped(entry)),
    };
  }

  /** What a hidden value overrode is hidden with it, and so is what a marked one refers to. */
  private origin(origin: Origin<Value>): ExplainedOrigin<Value> {
    const { key, kind, value, setBy, hops, overrides } = origin;
    const path = keysOf(key);
    const hidden = (kind === "leaf" && isScalar(value) && this.node.why(value, path)) || null;
    return {
      ...origin,
      key: this.keyText(key),
      value: this.node.pillar(value, path),
      setBy: this.statement(setBy, [path]),
      hops: hops.map((hop) => this.hop(hop, path, isMarked(setBy.written))),
      overrides: overrides.map((lost) => this.statement(lost, [path], isMarked(value))),
      hidden,
    };
  }

  private dropped(dropped: DroppedEntry<Value>): DroppedEntry<Value> {
    const { key, entry, because } = dropped;
    const paths = [[...keysOf(key), 0]];
    const isSecret = isMarked(entry.written) || isMarked(because.written);
    return {
      ...dropped,
      key: this.keyText(key),
      entry: this.statement(entry, paths, isSecret),
      because: this.statement(because, paths, isSecret),
    };
  }

  private keyText(path: string): string {
    return joinPath(splitPath(path).map((key) => this.node.key(key)));
  }

  private hop(hop: Hop<Value>, path: readonly Key[], isSecret: boolean): Hop<Value> {
    const named = { ...hop, written: hop.reference };
    const reference = hop.exporter === undefined ? String(this.written(named, [path], isSecret)) : hop.reference;
    return { ...this.statement(hop, [path, keysReached(hop)], isSecret), reference };
  }

  /** `paths` are the keys that the line gives a value to. */
  private statement<Line extends Statement<Value>>(
    line: Line,
    paths: readonly (readonly Key[])[],
    isSecret: boolean = false,
  ): Line {
    const written = this.written(line, paths, isSecret);
    const mayQuote = !this.hides || equal(written, line.written);
    return { ...line, written, position: mayQuote ? line.position : line.position && withoutExcerpt(line.position) };
  }

  /** A reference with no default says where a value is, and not what. */
  private written(line: Statement<Value>, paths: readonly (readonly Key[])[], isSecret: boolean): Value {
    const { written } = line;
    const isPrinted = line.position?.excerpt?.includes("{{") === true && !("reference" in line);
    if (typeof written === "string" && isBareReference(written) && !isPrinted) return written;
    if (isSecret && this.hides && !(written instanceof Opaque)) return HIDDEN;
    const hidden = (value: Value): Value =>
      paths.reduce((rest, path) => this.node.written({ ...line, written: rest }, path), value);
    // In `pg://app:${db:word}@db1` it is only the reference that looks like a password.
    const literal = typeof written === "string" && !isPrinted ? withoutReferences(written) : written;
    return literal !== written && hidden(literal) === literal ? written : hidden(written);
  }
}
