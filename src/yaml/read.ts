import {
  type Alias,
  type CST,
  isAlias,
  isScalar,
  isSeq,
  type ParsedNode,
  type Scalar as ScalarNode,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { type Diagnostic, diagnostic, isError } from "../diagnostics/diagnostic.js";
import type { Source } from "../diagnostics/source.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { diagnosticsOf, fault, TreeError } from "../diagnostics/tree-error.js";
import { intern } from "../values/intern.js";
import { keyIn } from "../values/keys.js";
import { LIMITS } from "../values/limits.js";
import { pythonStr } from "../values/python.js";
import { Float, type Key, type Scalar } from "../values/value.js";
import { blockScalar } from "./block-scalar.js";
import { placesOf, setPlaces } from "./places.js";
import { CORE_TAG, type Flavour, plainScalar, taggedScalar } from "./scalars.js";
import { compose, parseTokens, tooDeep, tooMany } from "./syntax.js";
import { NO_BREAK_SPACE } from "./syntax-error.js";
import { TidyReader } from "./tidy.js";

/** A value under one of the caller's own tags. */
export class Tag {
  constructor(
    readonly name: string,
    readonly value: Parsed,
  ) {}
}

export type ParsedMap = ReadonlyMap<Key, Parsed>;
export type Parsed = Scalar | readonly Parsed[] | ParsedMap | Tag;

export interface ReadOptions {
  readonly flavour: Flavour;
  /** Tags to keep as `Tag`s. Any other that is not YAML's own is an error. */
  readonly tags: readonly string[];
}

/** Reads one YAML document as Salt's loader or PyYAML does. Throws a `TreeError`; adds to `warnings`. */
export function readYaml(source: Source, options: ReadOptions, warnings: Diagnostic[] = []): Parsed {
  const tokens = parseTokens(source);
  return new TidyReader(source, options.flavour).read(tokens) ?? readTokens(tokens, source, options, warnings);
}

/** The whole language, and every fault. */
export function readTokens(
  tokens: readonly CST.Token[],
  source: Source,
  options: ReadOptions,
  warnings: Diagnostic[],
): Parsed {
  const reader = new Reader(source, options);
  let value: Parsed = null;
  try {
    value = reader.read(compose(tokens, source), 0);
  } catch (error) {
    reader.found.push(...diagnosticsOf(error));
  }
  if (reader.found.some(isError)) throw new TreeError(reader.found);
  for (const warning of reader.found) warnings.push(warning);
  return value;
}

interface Anchored {
  readonly value: Parsed;
  readonly count: number;
  readonly height: number;
  readonly offset: number;
}

type Entry = readonly [key: Key, value: Parsed, keyOffset: number, valueOffset: number];

class Reader {
  readonly found: Diagnostic[] = [];
  /** Undefined while the anchor's own value is being read. */
  private readonly anchors = new Map<string, Anchored | undefined>();
  private count = 0;
  private deepest = 0;

  constructor(
    private readonly source: Source,
    private readonly options: ReadOptions,
  ) {}

  read(node: ParsedNode | null, depth: number): Parsed {
    if (node === null) return null;
    if (isAlias(node)) return this.readAlias(node, depth);
    if (node.anchor === undefined) return this.readTagged(node, depth);
    const { count, deepest } = this;
    this.anchors.set(node.anchor, undefined);
    this.deepest = depth;
    const value = this.readTagged(node, depth);
    this.anchors.set(node.anchor, {
      value,
      count: this.count - count,
      height: this.deepest - depth,
      offset: node.range[0],
    });
    this.deepest = Math.max(deepest, this.deepest);
    return value;
  }

  private readAlias(node: Alias.Parsed, depth: number): Parsed {
    const anchored = this.anchors.get(node.source);
    if (anchored !== undefined) {
      this.tally(anchored.count, depth + anchored.height, node);
      return anchored.value;
    }
    if (this.anchors.has(node.source)) return this.refuse("an alias stands inside the value that it names", node);
    const help = didYouMean(node.source, this.anchors.keys()) ?? 'quote text that starts with "*"';
    return this.refuse("an alias names no anchor above it in this file", node, help);
  }

  /** An alias's value is written at its anchor. */
  private valueOffset(node: ParsedNode): number {
    return (isAlias(node) ? this.anchors.get(node.source)?.offset : undefined) ?? node.range[0];
  }

  private tally(values: number, depth: number, node: ParsedNode): void {
    this.count += values;
    if (depth > this.deepest) this.deepest = depth;
    // The section that holds the pillars is not one of their levels.
    if (depth > LIMITS.nesting + 1) throw tooDeep(this.source, node.range[0]);
    if (this.count > LIMITS.resultValues) throw tooMany(this.source, node.range[0]);
  }

  private readTagged(node: Exclude<ParsedNode, Alias.Parsed>, depth: number): Parsed {
    const { tag } = node;
    if (tag === undefined || tag === "!") return this.readUntagged(node, depth);
    if (this.options.tags.includes(tag)) return new Tag(tag, this.readUntagged(node, depth));
    if (!tag.startsWith(CORE_TAG)) {
      const help = didYouMean(tag, this.options.tags) ?? 'quote text that starts with "!"';
      // With no value after it, the "tag" may be a password that starts with "!".
      const named = isScalar(node) && node.source === "" ? "" : ` ${tag}`;
      return this.refuse(`unknown tag${named}`, node, help);
    }
    const value = isScalar(node)
      ? taggedScalar(this.textOf(node), tag, this.options.flavour)
      : tag === CORE_TAG + (isSeq(node) ? "seq" : "map")
        ? this.readUntagged(node, depth)
        : undefined;
    const name = tag.replace(CORE_TAG, "!!");
    return value === undefined ? this.refuse(`the tag ${name} is not supported on this value`, node) : value;
  }

  private readUntagged(node: Exclude<ParsedNode, Alias.Parsed>, depth: number): Parsed {
    if (isScalar(node)) {
      this.count++;
      if (node.type !== "PLAIN") return this.textOf(node);
      const pasted = node.source.includes("\u00a0") && /^-?\u00a0|:\u00a0|\u00a0$/.test(node.source);
      return pasted
        ? this.refuse(NO_BREAK_SPACE[0], node, NO_BREAK_SPACE[1])
        : plainScalar(node.source, this.options.flavour);
    }
    this.tally(1, depth + 1, node);
    return isSeq(node) ? this.readList(node, depth + 1) : this.readMap(node, depth + 1);
  }

  private textOf(node: ScalarNode.Parsed): string {
    if (node.type === "QUOTE_DOUBLE" && /\p{Cs}/u.test(node.source)) {
      this.refuse("an escape gives half of a surrogate pair, which is no character", node);
    }
    return node.srcToken?.type === "block-scalar" ? blockScalar(node.srcToken, this.source.text) : node.source;
  }

  /** Inside brackets, libyaml takes any leading "?" to open a key, where the standard reads text. */
  private checkFlowEntry(node: ParsedNode | null): void {
    if (isScalar(node) && node.type === "PLAIN" && node.source.startsWith("?")) {
      this.refuse('text that starts with "?" must be quoted inside [ ] or { }', node);
    }
  }

  private readList(node: YAMLSeq.Parsed, depth: number): Parsed {
    const offsets: number[] = [];
    const list = node.items.map((item) => {
      offsets.push(item.range[0], this.valueOffset(item));
      if (node.flow) this.checkFlowEntry(item);
      return this.read(item, depth);
    });
    setPlaces(list, { source: this.source, offsets });
    return list;
  }

  private readMap(node: YAMLMap.Parsed, depth: number): Parsed {
    const map = new Map<Key, Parsed>();
    const offsets: number[] = [];
    let inherited: Entry[] | undefined;
    for (const { key: keyNode, value: valueNode } of node.items) {
      if (node.flow) for (const part of [keyNode, valueNode]) this.checkFlowEntry(part);
      const key = this.read(keyNode, depth);
      this.count--;
      const value = this.read(valueNode, depth);
      if (key === "<<" && isScalar(keyNode) && keyNode.type === "PLAIN") {
        const again = inherited !== undefined && this.options.flavour === "pyyaml";
        if (again) this.reportRepeat(key, keyNode.range[0], node.range[0]);
        inherited = [...(again ? [] : (inherited ?? [])), ...this.mergedEntries(value, keyNode)];
      } else if (typeof key !== "object" || key === null || key instanceof Float) {
        this.add(
          map,
          offsets,
          [key, value, keyNode.range[0], this.valueOffset(valueNode?.srcToken ? valueNode : keyNode)],
          true,
        );
      } else {
        this.refuse(
          "a key cannot be a map, a list or a tagged value",
          keyNode,
          'quote text that starts with "{" or "["',
        );
      }
    }
    setPlaces(map, { source: this.source, offsets });
    return inherited === undefined ? map : this.inherit(inherited, map);
  }

  private add(map: Map<Key, Parsed>, offsets: number[], entry: Entry, checked: boolean): void {
    const key = typeof entry[0] === "string" ? intern(entry[0]) : keyIn(map, entry[0]);
    const size = map.size;
    map.set(key, entry[1]);
    if (map.size > size) {
      offsets.push(entry[2], entry[3]);
      return;
    }
    const at = 2 * [...map.keys()].indexOf(key);
    if (checked) this.reportRepeat(key, entry[2], offsets[at] ?? 0);
    offsets.splice(at, 2, entry[2], entry[3]);
  }

  private reportRepeat(key: Key, offset: number, firstOffset: number): void {
    const positions = [
      this.source.position(offset),
      { ...this.source.position(firstOffset), label: "first written here" },
    ];
    const message = `the key "${pythonStr(key)}" is repeated`;
    if (this.options.flavour === "pyyaml") {
      this.found.push(diagnostic("warning", "duplicate-key", message, positions, "the last value is used"));
    } else if (this.found.length < 100) this.found.push(diagnostic("error", "duplicate-key", message, positions));
    else throw fault("duplicate-key", message, positions);
  }

  /** The entries that a `<<` brings in. Of several maps, the first wins, so it comes last. */
  private mergedEntries(value: Parsed, node: ParsedNode): Entry[] {
    const maps: readonly Parsed[] = Array.isArray(value) ? value.toReversed() : [value];
    return maps.flatMap((map) => {
      if (map instanceof Map) return entriesOf(map);
      this.refuse('"<<" takes a map, or a list of maps', node);
      return [];
    });
  }

  /** Salt leaves an overridden key where the override stands; PyYAML leaves it among the inherited ones. */
  private inherit(inherited: readonly Entry[], own: ParsedMap): ParsedMap {
    const salt = this.options.flavour === "salt";
    const map = new Map<Key, Parsed>();
    const offsets: number[] = [];
    for (const entry of inherited) if (!salt || !own.has(keyIn(own, entry[0]))) this.add(map, offsets, entry, salt);
    for (const entry of entriesOf(own)) this.add(map, offsets, entry, false);
    setPlaces(map, { source: this.source, offsets });
    return map;
  }

  private refuse(message: string, node: ParsedNode, help?: string): null {
    const found = diagnostic("error", "yaml-syntax", message, [this.source.position(node.range[0])], help);
    if (this.found.length >= 100) throw new TreeError([found]);
    this.found.push(found);
    return null;
  }
}

function entriesOf(map: ParsedMap): Entry[] {
  const offsets = placesOf(map)?.offsets ?? [];
  return Array.from(map, ([key, value], index) => [key, value, offsets[2 * index] ?? 0, offsets[2 * index + 1] ?? 0]);
}
