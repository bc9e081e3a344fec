/** Reads a template's output, parts of which may be built from secrets or stand for what is not known. */

import { type Diagnostic, diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import type { Source } from "../base/diagnostics/source.js";
import { diagnosticsOf, TreeError } from "../base/diagnostics/tree-error.js";
import { isScalar, type Key, Opaque, type Scalar } from "../base/values/value.js";
import { endOf, placesOf, setPlaces } from "../yaml/places.js";
import { type Parsed, type ParsedMap, type ReadOptions, readYaml, Tag } from "../yaml/read.js";
import type { Rendering } from "./context.js";

/** A scalar that a template built from a secret. Unlike a decrypted one, it may hold references. */
export class Printed extends Opaque {
  constructor(content: Opaque["content"]) {
    super("secret", content);
  }
}

export interface PrintedYaml {
  /** Unknown and secret scalars are `Opaque`. An entry whose key is unknown is left out. */
  readonly root: Parsed;
  /** Keys that were built from a secret. They stay as they are, since they must merge. */
  readonly secretKeys: readonly Key[];
}

/** Throws a `TreeError`, and adds to `warnings`. */
export function readPrinted(rendering: Rendering, options: ReadOptions, warnings: Diagnostic[]): PrintedYaml {
  let parsed: Parsed;
  try {
    parsed = readYaml(rendering, options, warnings);
  } catch (error) {
    throw error instanceof TreeError ? new TreeError(certainFaults(rendering, options)) : error;
  }
  const marker = new Marker(rendering);
  // The file's one value has no place of its own to ask about.
  const isUnknown = isScalar(parsed) && parsed !== null && firstUnknown(rendering) !== undefined;
  return { root: isUnknown ? null : marker.mark(parsed, 0), secretKeys: marker.secretKeys };
}

/** The offset of the first text that stands for an unknown value. */
export function firstUnknown(rendering: Rendering): number | undefined {
  const holdsOne = (end: number): boolean => rendering.opacityAt(0, end) === "unknown";
  let high = rendering.text.length;
  if (!holdsOne(high)) return undefined;
  let low = 0;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (holdsOne(middle)) high = middle;
    else low = middle;
  }
  return low;
}

/** The faults of YAML that the real text must have too, with nothing of a secret in them. */
function certainFaults(rendering: Rendering, options: ReadOptions): Diagnostic[] {
  const { file, text } = rendering;
  const ranges = new Map<Position | undefined, { start: number; end: number }>();
  const position: Source["position"] = (start, end) => {
    const found = rendering.position(start, end);
    ranges.set(found, { start, end: end ?? start + 1 });
    return found;
  };
  try {
    readYaml({ file, text, position }, options);
    return [];
  } catch (error) {
    return diagnosticsOf(error).flatMap((found) => {
      const range = ranges.get(found.positions[0]);
      const opacity = range && rendering.opacityAt(range.start, range.end);
      if (opacity === undefined) return [found];
      if (opacity === "unknown") return [];
      const help = "print it with the filter tojson or yaml_encode";
      return [
        diagnostic(found.severity, found.code, "a secret is printed where it breaks the YAML", found.positions, help),
      ];
    });
  }
}

class Marker {
  readonly secretKeys: Key[] = [];
  /** Aliases share their containers. */
  private readonly marked = new Map<Parsed, Parsed>();

  constructor(private readonly rendering: Rendering) {}

  mark(parsed: Parsed, offset: number): Parsed {
    if (isScalar(parsed)) return this.scalar(parsed, offset);
    if (parsed instanceof Tag) return new Tag(parsed.name, this.mark(parsed.value, offset));
    const copy = this.marked.get(parsed) ?? (parsed instanceof Map ? this.map(parsed) : this.list(parsed as Parsed[]));
    this.marked.set(parsed, copy);
    return copy;
  }

  private scalar(scalar: Scalar, offset: number): Scalar {
    const end = endOf(this.rendering, offset);
    const opacity = end === undefined ? undefined : this.rendering.opacityAt(offset, end);
    if (opacity === "unknown") return new Opaque("unknown");
    return opacity === undefined || scalar === null || scalar instanceof Opaque ? scalar : new Printed(scalar);
  }

  private list(list: readonly Parsed[]): Parsed {
    const offsets = placesOf(list)?.offsets ?? [];
    const copy = list.map((entry, index) => this.mark(entry, offsets[2 * index + 1] ?? 0));
    setPlaces(copy, { source: this.rendering, offsets });
    return copy;
  }

  private map(map: ParsedMap): Parsed {
    const offsets = placesOf(map)?.offsets ?? [];
    const copy = new Map<Key, Parsed>();
    const places: number[] = [];
    for (const [index, [key, value]] of [...map].entries()) {
      const keyOffset = offsets[2 * index] ?? 0;
      const valueOffset = offsets[2 * index + 1] ?? 0;
      const keyEnd = endOf(this.rendering, keyOffset) ?? keyOffset;
      const opacity = this.rendering.opacityAt(keyOffset, keyEnd);
      if (opacity === "unknown") continue;
      // Where the colon is secret too, a whole map was printed, and its keys are as plain as those of a `!secret` one.
      if (opacity === "secret" && this.rendering.opacityAt(keyEnd, keyEnd + 1) === undefined) this.secretKeys.push(key);
      copy.set(key, this.mark(value, valueOffset));
      places.push(keyOffset, valueOffset);
    }
    setPlaces(copy, { source: this.rendering, offsets: places });
    return copy;
  }
}
