// The fast path: a reader for the YAML that nearly all trees are written in, about ten times as fast as `yaml`.
//
// It reads indented maps and lists, [ ] and { }, the five kinds of scalar, comments, anchors, aliases, `<<` and the
// caller's tags. At anything else, and at any error, it declines the whole text, and full-reader.ts starts again.
// The rule is that it either declines, or gives the same values, places and warnings as the full reader.
import type { Source } from "../base/diagnostics/source.js";
import { Builder, type Reading } from "./builder.js";
import { MapBuilder, MERGE_KEY } from "./map-builder.js";
import { type Parsed, type ReadOptions, Tag } from "./parsed.js";
import { setPlaces } from "./places.js";
import { Declined, YamlScanner } from "./scanner.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const UNUSUAL_CHARACTER = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/;
const LONE_SURROGATE = /\p{Cs}/u;

/** Undefined where it declines. Throws a `TreeError` only for a text that is past a limit. */
export function readFast(source: Source, options: ReadOptions): Reading | undefined {
  if (UNUSUAL_CHARACTER.test(source.text) || LONE_SURROGATE.test(source.text)) return undefined;
  const builder = new Builder(source, options.flavour);
  try {
    const value = new FastReader(builder, options.tags).document();
    return builder.hasErrors ? undefined : builder.reading(value);
  } catch (error) {
    // A pattern that repeats millions of times in one match runs out of stack.
    if (error instanceof Declined || error instanceof RangeError || builder.hasErrors) return undefined;
    throw error;
  }
}

/**
 * `outer` is the indentation of the map or list that holds what is being read. Outside brackets, each method ends at
 * the first content of a later line.
 */
class FastReader {
  private readonly scanner: YamlScanner;
  /** Where the value that was read last is written. For an alias that is its anchor; for an empty value, nowhere. */
  private valueOffset: number | undefined;

  constructor(
    private readonly builder: Builder,
    private readonly tags: readonly string[],
  ) {
    this.scanner = new YamlScanner(builder.source.text, builder.flavour, builder.extents);
  }

  document(): Parsed {
    this.scanner.openDocument();
    const value = this.scanner.peek() === "" ? null : this.content(-1, 0, true);
    if (this.scanner.peek() !== "") throw new Declined();
    return value;
  }

  private map(depth: number): Parsed {
    const { scanner } = this;
    const { indent, at: start } = scanner;
    this.builder.countCollection(depth, start);
    const map = new MapBuilder(this.builder, start);
    while (scanner.indent === indent) {
      const keyOffset = scanner.at;
      const key = scanner.takeKey(false);
      const value = this.entryValue(indent, depth, "map");
      if (key === MERGE_KEY && !scanner.atQuote(keyOffset)) map.merge(value, keyOffset);
      else map.add(key, value, keyOffset, this.valueOffset ?? keyOffset);
    }
    if (scanner.indent > indent) throw new Declined();
    return map.finish();
  }

  private list(depth: number): Parsed {
    const { scanner } = this;
    const { indent } = scanner;
    this.builder.countCollection(depth, scanner.at);
    const list: Parsed[] = [];
    const offsets: number[] = [];
    while (scanner.indent === indent && scanner.atDash()) {
      scanner.takeDash();
      const aliasOffset = scanner.peek() === "*" ? scanner.at : undefined;
      list.push(this.entryValue(indent, depth, "list"));
      if (this.valueOffset === undefined) throw new Declined();
      offsets.push(aliasOffset ?? this.valueOffset, this.valueOffset);
    }
    if (scanner.indent > indent) throw new Declined();
    setPlaces(list, { source: this.builder.source, offsets });
    return list;
  }

  /** What follows a key's colon, or a list's dash. */
  private entryValue(outer: number, depth: number, holder: "map" | "list"): Parsed {
    const { scanner } = this;
    if (scanner.peek() === "*") {
      const value = this.alias(depth);
      scanner.nextLine();
      return value;
    }
    const anchor = scanner.takeProperty("&");
    const tag = scanner.takeProperty("!");
    if (anchor !== undefined && this.builder.hasAnchor(anchor)) throw new Declined();
    if (tag !== undefined && !this.tags.includes(tag)) throw new Declined();
    // In `- &a key: value`, the anchor is the key's.
    let mayBeIndented = holder === "list" && anchor === undefined && tag === undefined;
    if (scanner.atLineEnd()) {
      scanner.nextLine();
      const isListUnderKey = holder === "map" && scanner.indent === outer && scanner.atDash();
      if (scanner.indent <= outer && !isListUnderKey) return this.emptyValue(anchor, tag);
      mayBeIndented = true;
    }
    const offset = scanner.at;
    const value =
      anchor === undefined
        ? tagged(tag, this.content(outer, depth, mayBeIndented))
        : this.builder.anchor(anchor, depth, offset, () => tagged(tag, this.content(outer, depth, mayBeIndented)));
    this.valueOffset = offset;
    return value;
  }

  private emptyValue(anchor: string | undefined, tag: string | undefined): Parsed {
    if (anchor !== undefined) throw new Declined();
    this.builder.countScalar(this.scanner.at);
    this.valueOffset = undefined;
    return tagged(tag, null);
  }

  /** An indented map or list cannot start on the line of its key. */
  private content(outer: number, depth: number, mayBeIndented: boolean): Parsed {
    const { scanner } = this;
    if (mayBeIndented && scanner.atDash()) return this.list(depth + 1);
    if (mayBeIndented && scanner.atKey()) return this.map(depth + 1);
    const next = scanner.peek();
    let value: Parsed;
    if (next === "[" || next === "{") value = this.brackets(depth + 1);
    else {
      this.builder.countScalar(scanner.at);
      if (next === "|" || next === ">") value = scanner.takeBlockScalar(outer);
      else if (scanner.atQuote()) value = scanner.takeQuoted();
      else return unlessReserved(scanner.takePlainLines(outer));
    }
    scanner.nextLine();
    return value;
  }

  private alias(depth: number): Parsed {
    const offset = this.scanner.at;
    const name = this.scanner.takeAlias();
    this.valueOffset = this.builder.anchorOffset(name);
    if (this.valueOffset === undefined) throw new Declined();
    return this.builder.alias(name, depth, offset);
  }

  private brackets(depth: number): Parsed {
    const { scanner, builder } = this;
    const start = scanner.at;
    builder.countCollection(depth, start);
    const extent = builder.extents.add(start, start);
    const value = scanner.peek() === "[" ? this.flowList(depth) : this.flowMap(depth);
    builder.extents.extend(extent, scanner.at);
    return value;
  }

  private flowList(depth: number): Parsed {
    const list: Parsed[] = [];
    const offsets: number[] = [];
    this.eachInBrackets("]", (offset) => {
      list.push(this.flowValue(depth));
      offsets.push(offset, this.valueOffset ?? offset);
    });
    setPlaces(list, { source: this.builder.source, offsets });
    return list;
  }

  private flowMap(depth: number): Parsed {
    const { scanner } = this;
    const map = new MapBuilder(this.builder, scanner.at);
    this.eachInBrackets("}", (keyOffset) => {
      const key = scanner.takeKey(true);
      scanner.nextInBrackets();
      const value = this.flowValue(depth);
      if (key === MERGE_KEY && !scanner.atQuote(keyOffset)) map.merge(value, keyOffset);
      else map.add(key, value, keyOffset, this.valueOffset ?? keyOffset);
    });
    return map.finish();
  }

  /** Goes from the opening bracket to past the closing one. */
  private eachInBrackets(closing: string, read: (offset: number) => void): void {
    const { scanner } = this;
    scanner.at++;
    while (scanner.nextInBrackets() !== closing) {
      read(scanner.at);
      const after = scanner.nextInBrackets();
      if (after === closing) break;
      if (after !== ",") throw new Declined();
      scanner.at++;
    }
    scanner.at++;
  }

  private flowValue(depth: number): Parsed {
    const { scanner } = this;
    const offset = scanner.at;
    const next = scanner.peek();
    if (next === "*") return this.alias(depth);
    let value: Parsed;
    if (next === "[" || next === "{") value = this.brackets(depth + 1);
    else {
      this.builder.countScalar(offset);
      value = scanner.atQuote() ? scanner.takeQuoted() : unlessReserved(scanner.takePlain(true));
    }
    this.valueOffset = offset;
    return value;
  }
}

/** Salt cannot read these two as values. */
function unlessReserved(value: Parsed): Parsed {
  if (value === "=" || value === MERGE_KEY) throw new Declined();
  return value;
}

function tagged(tag: string | undefined, value: Parsed): Parsed {
  return tag === undefined ? value : new Tag(tag, value);
}
