import { type Diagnostic, diagnostic } from "../diagnostics/diagnostic.js";
import type { Source } from "../diagnostics/source.js";
import { diagnosticsOf } from "../diagnostics/tree-error.js";
import { pythonStr } from "../values/python.js";
import { isScalar, type Key } from "../values/value.js";
import { parseData } from "../yaml/data.js";
import { placesOf, setPlaces } from "../yaml/places.js";
import { type Parsed, type ParsedMap, Tag } from "../yaml/read.js";
import type { DocumentRules } from "./rules.js";
import {
  type Effect,
  itemsOf,
  listOf,
  Marked,
  mapOf,
  Query,
  Reference,
  RepeatedKey,
  Site,
  type Unresolved,
} from "./unresolved.js";

export const TAGS: readonly string[] = ["!replace", "!append", "!remove", "!final"];

const PREFIXES: Readonly<Record<string, Effect>> = { "~": "replace", "=": "final" };

/** Where a value stands. reclass makes keys text only in merged maps, and reads prefixes only outside lists. */
type Context = "merged" | "replacing" | "listed";

/** Turns a file's parsed YAML into what the merge takes: references, tags and markers become instances, once. */
export class Compiler {
  /** An alias shares its anchor's value, so that is compiled once. */
  private readonly compiled = new Map<Context, Map<object, Unresolved>>();
  private readonly texts = new Map<number, Unresolved>();

  constructor(
    private readonly source: Source,
    private readonly rules: DocumentRules,
    private readonly found: Diagnostic[],
  ) {}

  text(text: string, offset: number): Unresolved {
    if (!text.includes("$")) return text;
    const value = this.texts.get(offset) ?? this.parse(text, new Site(this.source, offset, text.length));
    this.texts.set(offset, value);
    return value;
  }

  value(parsed: Parsed, offset: number, context: Context = "merged"): Unresolved {
    if (typeof parsed === "string") return this.text(parsed, offset);
    if (isScalar(parsed)) return parsed;
    if (parsed instanceof Tag) return this.tagged(parsed, offset, context);
    const known = this.compiled.get(context) ?? new Map<object, Unresolved>();
    this.compiled.set(context, known);
    const value =
      known.get(parsed) ?? (parsed instanceof Map ? this.map(parsed, context) : this.list(parsed as Parsed[], true));
    known.set(parsed, value);
    return value;
  }

  private parse(text: string, site: Site): Unresolved {
    try {
      return this.rules.parseText(text, { site, readDefault: (written) => this.readDefault(written, site) });
    } catch (error) {
      this.found.push(...diagnosticsOf(error));
      return text;
    }
  }

  private readDefault(written: string, site: Site): Unresolved {
    const source: Source = { file: site.source.file, text: written, position: () => site.position(written) };
    const parsed = parseData(source, this.rules.yaml);
    if (typeof parsed === "string") return this.parse(parsed, site);
    return new Compiler(source, this.rules, this.found).value(parsed, 0, "listed");
  }

  private tagged({ name, value }: Tag, offset: number, context: Context): Unresolved {
    const effect = name.slice(1) as Effect;
    const inner = Array.isArray(value) ? this.list(value, false) : this.value(value, offset, context);
    const marked =
      inner instanceof Marked ? new Marked(effect, inner.value, inner.removals) : new Marked(effect, inner);
    if (effect === "remove" && value !== null) {
      this.refuse("!remove takes no value here", offset, 'to remove list entries, tag each one: "- !remove entry"');
    }
    if (effect === "append" && !(itemsOf(marked.value) || inner instanceof Reference || inner instanceof Query)) {
      this.refuse("!append takes a list", offset);
    }
    return marked;
  }

  private list(parsed: readonly Parsed[], readsCaret: boolean): Unresolved {
    const { source, offsets } = placesOf(parsed) ?? { source: this.source, offsets: [] };
    const replaces = readsCaret && parsed[0] === "^" && this.rules.markers === "caret";
    const kept = { items: [] as Unresolved[], offsets: [] as number[] };
    const removed = { items: [] as Unresolved[], offsets: [] as number[] };
    for (let index = replaces ? 1 : 0; index < parsed.length; index++) {
      const entry = parsed[index] ?? null;
      const offset = offsets[2 * index] ?? 0;
      if (entry instanceof Tag && entry.name !== "!remove") {
        this.refuse(`${entry.name} means nothing on a list entry`, offset, "put the tag on the whole list");
      }
      const into = entry instanceof Tag ? removed : kept;
      const item = this.value(entry instanceof Tag ? entry.value : entry, offsets[2 * index + 1] ?? 0, "listed");
      into.items.push(item instanceof Marked ? item.value : item);
      into.offsets.push(offset, offsets[2 * index + 1] ?? 0);
    }
    const unchanged = kept.items.length === parsed.length && kept.items.every((item, index) => item === parsed[index]);
    if (unchanged) return parsed as Unresolved;
    setPlaces(kept.items, { source, offsets: kept.offsets });
    if (!replaces && removed.items.length === 0) return listOf(kept.items);
    setPlaces(removed.items, { source, offsets: removed.offsets });
    return new Marked(replaces ? "replace" : undefined, listOf(kept.items), removed.items);
  }

  private map(parsed: ParsedMap, context: Context): Unresolved {
    const { source, offsets } = placesOf(parsed) ?? { source: this.source, offsets: [] };
    const prefixed = context !== "listed" && this.rules.markers === "prefixes";
    const entries = new Map<Key, Unresolved>();
    const places: number[] = [];
    let unchanged = true;
    let at = 0;
    for (const [written, item] of parsed) {
      const keyOffset = offsets[at++] ?? 0;
      const valueOffset = offsets[at++] ?? 0;
      let key = prefixed && context === "merged" ? pythonStr(written) : written;
      const effect = prefixed && typeof key === "string" ? PREFIXES[key.charAt(0)] : undefined;
      let value = this.value(item, valueOffset, effect === "replace" ? "replacing" : context);
      if (effect !== undefined) {
        key = String(key).slice(1);
        value = value instanceof Marked ? new Marked(effect, value.value, value.removals) : new Marked(effect, value);
      }
      const earlier = prefixed ? entries.get(key) : undefined;
      if (earlier === undefined) places.push(keyOffset, valueOffset);
      else
        value = new RepeatedKey(entries, key, [
          ...(earlier instanceof RepeatedKey ? earlier.values : [earlier]),
          value,
        ]);
      entries.set(key, value);
      unchanged &&= key === written && value === item;
    }
    if (unchanged) return parsed as Unresolved;
    setPlaces(entries, { source, offsets: places });
    return mapOf(entries);
  }

  private refuse(message: string, offset: number, help?: string): void {
    this.found.push(diagnostic("error", "invalid-document", message, [this.source.position(offset)], help));
  }
}
