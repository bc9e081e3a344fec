import type { Alias, ParsedNode, Scalar as ScalarNode, YAMLMap, YAMLSeq } from "yaml";
import type { Source } from "../base/diagnostics/source.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { diagnosticsOf, TreeError } from "../base/diagnostics/tree-error.js";
import { library } from "../base/libraries/library.js";
import { isScalar } from "../base/values/value.js";
import { blockScalar } from "./block-scalar.js";
import { Builder, type Reading } from "./builder.js";
import { MapBuilder, MERGE_KEY } from "./map-builder.js";
import { type Parsed, type ReadOptions, Tag } from "./parsed.js";
import { setPlaces } from "./places.js";
import { CORE_TAG, plainScalar, taggedScalar } from "./scalars.js";
import { syntaxTree } from "./syntax.js";
import { NO_BREAK_SPACE } from "./syntax-error.js";

type ValueNode = Exclude<ParsedNode, Alias.Parsed>;

const MERGE_TAG = `${CORE_TAG}merge`;

/** Where an ordinary space would have made a list entry or a key. */
const PASTED_SPACE = /^-?\u00a0|:\u00a0|\u00a0$/;

/** The whole language, and every error, from the syntax tree that `yaml` builds. Throws a `TreeError`. */
export function readFully(source: Source, options: ReadOptions): Reading {
  const builder = new Builder(source, options.flavour);
  let value: Parsed;
  try {
    value = new FullReader(builder, options.tags).read(syntaxTree(source), 0);
  } catch (error) {
    throw new TreeError([...builder.found, ...diagnosticsOf(error)]);
  }
  if (builder.hasErrors) throw new TreeError(builder.found);
  return builder.reading(value);
}

class FullReader {
  private readonly yaml = library("yaml");

  constructor(
    private readonly builder: Builder,
    private readonly tags: readonly string[],
  ) {}

  read(node: ParsedNode | null, depth: number, isKey: boolean = false): Parsed {
    if (node === null) return null;
    const [start, end] = node.range;
    if (this.yaml.isAlias(node)) {
      this.builder.extents.add(start, end);
      return this.builder.alias(node.source, depth, start);
    }
    if (node.srcToken?.type === "flow-collection") this.builder.extents.add(start, end);
    if (node.anchor === undefined) return this.readTagged(node, depth, isKey);
    return this.builder.anchor(node.anchor, depth, start, () => this.readTagged(node, depth, isKey));
  }

  private readTagged(node: ValueNode, depth: number, isKey: boolean): Parsed {
    const { tag } = node;
    const [start] = node.range;
    if (tag === undefined || tag === "!") return this.readUntagged(node, depth, isKey);
    if (this.tags.includes(tag)) return new Tag(tag, this.readUntagged(node, depth, isKey));
    if (!tag.startsWith(CORE_TAG)) {
      const help = didYouMean(tag, this.tags) ?? 'quote text that starts with "!"';
      // With no value after it, the "tag" may be a password that starts with "!".
      const named = this.yaml.isScalar(node) && node.source === "" ? "" : ` ${tag}`;
      return this.builder.refuse(`unknown tag${named}`, start, help);
    }
    if (this.yaml.isScalar(node)) {
      // sops writes its merge keys so.
      if (isKey && tag === MERGE_TAG && node.source === MERGE_KEY) return this.textOf(node);
      const value = taggedScalar(this.textOf(node), tag, this.builder.flavour);
      if (value !== undefined) return value;
    } else if (tag === CORE_TAG + (this.yaml.isSeq(node) ? "seq" : "map")) {
      return this.readUntagged(node, depth, isKey);
    }
    return this.builder.refuse(`the tag ${tag.replace(CORE_TAG, "!!")} is not supported on this value`, start);
  }

  private readUntagged(node: ValueNode, depth: number, isKey: boolean): Parsed {
    const [start] = node.range;
    if (!this.yaml.isScalar(node)) {
      this.builder.countCollection(depth + 1, start);
      return this.yaml.isSeq(node) ? this.readList(node, depth + 1) : this.readMap(node, depth + 1);
    }
    if (!isKey) this.builder.countScalar(start);
    const text = this.textOf(node);
    if (node.type !== "PLAIN") return text;
    if (PASTED_SPACE.test(text)) return this.builder.refuse(NO_BREAK_SPACE.message, start, NO_BREAK_SPACE.help);
    return plainScalar(text, this.builder.flavour);
  }

  private textOf({ range: [start, end], type, source, srcToken }: ScalarNode.Parsed): string {
    if (srcToken?.type === "block-scalar") {
      const block = blockScalar(this.builder.source.text, start, srcToken.indent);
      this.builder.extents.add(start, block.end);
      return block.text;
    }
    if (end > start) this.builder.extents.add(start, end);
    if (type === "QUOTE_DOUBLE" && /\p{Cs}/u.test(source)) {
      this.builder.refuse("an escape gives half of a surrogate pair, which is no character", start);
    }
    return source;
  }

  private readList(node: YAMLSeq.Parsed, depth: number): Parsed {
    const offsets: number[] = [];
    const list = node.items.map((item) => {
      offsets.push(item.range[0], this.valueOffset(item));
      if (node.flow) this.checkFlowEntry(item);
      return this.read(item, depth);
    });
    setPlaces(list, { source: this.builder.source, offsets });
    return list;
  }

  private readMap(node: YAMLMap.Parsed, depth: number): Parsed {
    const map = new MapBuilder(this.builder, node.range[0]);
    for (const { key: keyNode, value: valueNode } of node.items) {
      if (node.flow) for (const part of [keyNode, valueNode]) this.checkFlowEntry(part);
      const [keyOffset] = keyNode.range;
      const key = this.read(keyNode, depth, true);
      const value = this.read(valueNode, depth);
      if (key === MERGE_KEY && (this.isPlain(keyNode) || keyNode.tag === MERGE_TAG)) {
        map.merge(value, keyOffset);
      } else if (isScalar(key)) {
        // A value that is left out is taken to be written at its key.
        map.add(key, value, keyOffset, this.valueOffset(valueNode?.srcToken ? valueNode : keyNode));
      } else {
        const help = 'quote text that starts with "{" or "["';
        this.builder.refuse("a key cannot be a map, a list or a tagged value", keyOffset, help);
      }
    }
    return map.finish();
  }

  private valueOffset(node: ParsedNode): number {
    return (this.yaml.isAlias(node) ? this.builder.anchorOffset(node.source) : undefined) ?? node.range[0];
  }

  private isPlain(node: ParsedNode | null): node is ScalarNode.Parsed {
    return this.yaml.isScalar(node) && node.type === "PLAIN";
  }

  /** Inside brackets, libyaml takes any leading "?" to open a key, where the standard reads text. */
  private checkFlowEntry(node: ParsedNode | null): void {
    if (this.isPlain(node) && node.source.startsWith("?")) {
      this.builder.refuse('text that starts with "?" must be quoted inside [ ] or { }', node.range[0]);
    }
  }
}
