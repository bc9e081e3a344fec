import { FilledMap, MapSkeleton } from "./skeleton.js";
import { isList, isScalar, type Key, type Scalar, type Value, type ValueList, type ValueMap } from "./value.js";

// A writer has no share of an engine's budget, so its labels are held to a few megabytes.
const KEPT_LABELS = 20_000;
const LONGEST_KEPT_KEY = 100;

/** The text around and between the entries of a map that is not empty. */
export interface Punctuation {
  readonly opening: string;
  readonly separator: string;
  readonly closing: string;
}

/**
 * What the JSON and YAML writers have in common. Nodes share most of their maps and lists, so the text of each is kept
 * for as long as the value lives, and so is the text around the holes of a skeleton.
 */
export abstract class Writer {
  private readonly writtenAtDepth: WeakMap<object, string>[] = [];
  private readonly labels = new Map<string, string>();

  /** Without indentation, a value's text is the same at every depth. */
  constructor(private readonly isIndented: boolean) {}

  write(value: Value, depth: number = 0): string {
    if (isScalar(value)) return this.writeScalar(value, depth);
    const level = this.isIndented ? depth : 0;
    if (value instanceof FilledMap) {
      if (value.written?.writer !== this || value.written.depth !== level) {
        value.written = { writer: this, depth: level, text: this.fill(value, level) };
      }
      return value.written.text;
    }
    this.writtenAtDepth[level] ??= new WeakMap();
    const written = this.writtenAtDepth[level];
    let text = written.get(value);
    if (text === undefined) {
      text = isList(value) ? this.writeList(value, depth) : this.writeMap(value, depth);
      written.set(value, text);
    }
    return text;
  }

  protected abstract writeScalar(value: Scalar, depth: number): string;
  protected abstract writeList(list: ValueList, depth: number): string;
  protected abstract punctuation(depth: number): Punctuation;
  /** A key of a map at `depth`, with its colon. Only for a long key may the depth matter. */
  protected abstract label(key: Key, depth: number): string;
  /** What follows that label. */
  protected abstract afterLabel(key: Key, value: Value, depth: number): string;

  /** An override sees every map that has a key other than ordinary text. */
  protected writeMap(map: ValueMap, depth: number): string {
    return map.size === 0 ? "{}" : this.around(new MapSkeleton(map, []), depth).join("");
  }

  private fill(map: FilledMap, depth: number): string {
    const { skeleton, fillings } = map;
    if (skeleton.written?.writer !== this || skeleton.written.depth !== depth) {
      skeleton.written = { writer: this, depth, text: hasOrdinaryKeys(map) ? this.around(skeleton, depth) : null };
    }
    const pieces = skeleton.written.text;
    if (pieces === null) return this.writeMap(map, depth);
    const parts = [pieces[0]];
    for (let hole = 0; hole < fillings.length; hole++) {
      parts.push(this.afterLabel(skeleton.holes[hole] ?? null, fillings[hole] ?? null, depth), pieces[hole + 1]);
    }
    return parts.join("");
  }

  /** Each piece is joined, not added up, so that it is one flat string however often it is copied. */
  private around(skeleton: MapSkeleton, depth: number): string[] {
    const { opening, separator, closing } = this.punctuation(depth);
    const pieces: string[] = [];
    let parts: string[] = [];
    let before = opening;
    skeleton.forEach((key, value) => {
      parts.push(before, this.keptLabel(key, depth));
      before = separator;
      if (value !== undefined) parts.push(this.afterLabel(key, value, depth));
      else {
        pieces.push(parts.join(""));
        parts = [];
      }
    });
    parts.push(closing);
    pieces.push(parts.join(""));
    return pieces;
  }

  /** A map that holds one value of a node's own is written anew for each node, with much the same keys. */
  private keptLabel(key: Key, depth: number): string {
    if (typeof key !== "string" || key.length > LONGEST_KEPT_KEY) return this.label(key, depth);
    let label = this.labels.get(key);
    if (label === undefined) {
      if (this.labels.size >= KEPT_LABELS) this.labels.clear();
      label = this.label(key, depth);
      this.labels.set(key, label);
    }
    return label;
  }
}

/** The protocol with Salt marks its own maps with a NUL key. */
function hasOrdinaryKeys(map: ValueMap): boolean {
  for (const key of map.keys()) if (typeof key !== "string" || key === "\0") return false;
  return map.size > 0;
}
