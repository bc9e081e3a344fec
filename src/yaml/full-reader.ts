import type { Alias, ParsedNode, Scalar as ScalarNode, YAMLMap, YAMLSeq } from "yaml";
import type { Source } from "../base/diagnostics/source.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { diagnosticsOf, TreeError } from "../base/diagnostics/tree-error.js";
import { library } from "../base/libraries/library.js";
import { isScalar } from "../base/values/value.js";
import { blockScalar } from "./block-scalar.js";
import { Builder, type Reading } from "./builder.js";
import { MapBuilder, MERGE_KEY } from "./map-builder.js";
import { type Parsed, type ParsedMap, type ReadOptions, Tag } from "./parsed.js";
import { placesOf, setPlaces } from "./places.js";
import { doubleQuoted, foldLines, singleQuoted } from "./quoted-scalar.js";
import { refuseAsSalt } from "./salt-refusals.js";
import { CORE_TAG, plainScalar, SCALAR_TAGS, taggedScalar } from "./scalars.js";
import { syntaxTree } from "./syntax.js";
import { NO_BREAK_SPACE } from "./syntax-error.js";

type ValueNode = Exclude<ParsedNode, Alias.Parsed>;

const MERGE_TAG = `${CORE_TAG}merge`;

/** The tags that a map or a list may have, less `CORE_TAG`. */
const MAP_TAGS = ["map", "omap", "set"];
const LIST_TAGS = ["seq", "omap", "pairs"];

/** The whole language, and every error, from the syntax tree that `yaml` builds. Throws a `TreeError`. */
export function readFully(source: Source, options: ReadOptions): Reading {
  const builder = new Builder(source, options.flavour);
  let value: Parsed;
  try {
    const root = syntaxTree(source);
    value = new FullReader(builder, options.tags).read(root, 0);
    if (options.predictsSalt && !builder.hasErrors) refuseAsSalt(root, builder);
  } catch (error) {
    throw new TreeError([...builder.diagnostics, ...diagnosticsOf(error)]);
  }
  if (builder.hasErrors) throw new TreeError(builder.diagnostics);
  return builder.reading(value);
}

/** `list` in place of `written`, with one entry for each of its entries, and at the same lines. */
function inPlaceOf(written: ParsedMap | readonly Parsed[], list: readonly Parsed[]): Parsed {
  const places = placesOf(written);
  if (places !== undefined) setPlaces(list, places);
  return list;
}

/** Python's sets and tuples reach a minion as lists. Undefined where the value does not have the tag's shape. */
function taggedCollection(value: Parsed, tag: string): Parsed | undefined {
  if (value instanceof Map) {
    if (tag !== "set") return value;
    return [...value.values()].every((member) => member === null) ? inPlaceOf(value, [...value.keys()]) : undefined;
  }
  if (tag === "seq" || !Array.isArray(value)) return value;
  if (!value.every((entry) => entry instanceof Map && entry.size === 1)) return undefined;
  return inPlaceOf(
    value,
    value.map((entry: ParsedMap) => [...entry].flat()),
  );
}

class FullReader {
  private readonly yaml = library("yaml");
  /** To libyaml, U+0085 is one more way to write a line break. */
  private readonly text: string;

  constructor(
    private readonly builder: Builder,
    private readonly tags: readonly string[],
  ) {
    this.text = builder.source.text.replaceAll("\x85", "\n");
  }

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
    const [start, end] = node.range;
    if (tag === undefined) return this.readUntagged(node, depth, isKey);
    // Under a bare "!", libyaml reads even quoted text as unquoted. With nothing after it, it was meant as text itself.
    if (tag === "!" && end > start) {
      const value = this.readUntagged(node, depth, isKey);
      return typeof value === "string" ? plainScalar(value, this.builder.flavour) : value;
    }
    if (this.tags.includes(tag)) return new Tag(tag, this.readUntagged(node, depth, isKey));
    const name = tag.startsWith(CORE_TAG) ? tag.slice(CORE_TAG.length) : "";
    if (this.yaml.isScalar(node)) {
      // sops writes its merge keys so.
      if (isKey && tag === MERGE_TAG && node.source === MERGE_KEY) return this.textOf(node);
      const value = taggedScalar(this.textOf(node), name, this.builder.flavour);
      if (value !== undefined) return value;
    } else if ((this.yaml.isSeq(node) ? LIST_TAGS : MAP_TAGS).includes(name)) {
      const value = taggedCollection(this.readUntagged(node, depth, isKey), name);
      if (value !== undefined) return value;
    }
    if ([...SCALAR_TAGS, ...MAP_TAGS, ...LIST_TAGS].includes(name)) {
      return this.builder.refuse(`the tag !!${name} does not fit this value`, start);
    }
    // The "tag" may be a password that starts with "!", so the message does not name it.
    return this.builder.refuse("unknown tag", start, didYouMean(tag, this.tags) ?? 'quote text that starts with "!"');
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
    if (text.includes("\u00a0") && this.isPastedSpace(node, isKey)) {
      return this.builder.refuse(NO_BREAK_SPACE.message, start, NO_BREAK_SPACE.help);
    }
    return plainScalar(text, this.builder.flavour);
  }

  /**
   * Whether an ordinary space in place of a no-break one would have made a key, a list entry or a number. Salt loses
   * that in silence. Anywhere else in a value, a no-break space is text.
   */
  private isPastedSpace({ range: [start, end], source }: ScalarNode.Parsed, isKey: boolean): boolean {
    const { text } = this;
    if (typeof plainScalar(source.trim(), this.builder.flavour) !== "string") return true;
    if (isKey) return /^-?\u00a0|:\u00a0|\u00a0$/.test(source);
    const followsKey = /: +$/.test(text.slice(Math.max(0, start - 200), start));
    const lines = text.slice(start, end).split("\n");
    return lines.slice(followsKey ? 1 : 0).some((line) => /^ *-?\u00a0|:\u00a0/.test(line));
  }

  private textOf({ range: [start, end], type, srcToken }: ScalarNode.Parsed): string {
    if (srcToken?.type === "block-scalar") {
      const block = blockScalar(this.text, start, srcToken.indent);
      this.builder.extents.add(start, block.end);
      return block.text;
    }
    if (end === start) return "";
    this.builder.extents.add(start, end);
    // `yaml` folds lines by YAML 1.2, and loses a blank line after an escaped line break.
    if (type === "PLAIN") return foldLines(this.text.slice(start, end));
    const written = this.text.slice(start + 1, end - 1);
    if (type === "QUOTE_SINGLE") return singleQuoted(written);
    const text = doubleQuoted(written);
    if (/\p{Cs}/u.test(text)) {
      this.builder.refuse("an escape gives half of a surrogate pair, which is no character", start);
    }
    return text;
  }

  private readList(node: YAMLSeq.Parsed, depth: number): Parsed {
    // Below a comment, `yaml` takes an indented value for one more entry, though it has no dash.
    for (const { start, value } of node.srcToken?.type === "block-seq" ? node.srcToken.items : []) {
      if (value === undefined || start.some(({ type }) => type === "seq-item-ind")) continue;
      this.builder.refuse('an entry of a list has no "-"', value.offset, "is its first line commented out?");
    }
    const offsets: number[] = [];
    const list = node.items.map((item) => {
      offsets.push(item.range[0], this.valueOffset(item));
      return this.read(item, depth);
    });
    setPlaces(list, { source: this.builder.source, offsets });
    return list;
  }

  private readMap(node: YAMLMap.Parsed, depth: number): Parsed {
    const map = new MapBuilder(this.builder, node.range[0]);
    for (const { key: keyNode, value: valueNode } of node.items) {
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
}
