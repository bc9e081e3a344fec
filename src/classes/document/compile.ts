import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { Source } from "../../base/diagnostics/source.js";
import { pythonStr } from "../../base/values/python.js";
import { isScalar, type Key, Opaque, revealed, type Scalar } from "../../base/values/value.js";
import { placesOf, rangeAt, setPlaces } from "../../yaml/places.js";
import { type Parsed, type ParsedMap, Tag } from "../../yaml/read.js";
import type { DocumentRules } from "./rules.js";
import { isPlainText, type Marks, NO_MARKS, ScalarCompiler } from "./scalars.js";
import {
  type Effect,
  isIndirect,
  isUnknown,
  itemsOf,
  listOf,
  Marked,
  mapOf,
  type Reference,
  RepeatedKey,
  type Unresolved,
} from "./unresolved.js";

/** These say how a value merges. */
const EFFECTS: Readonly<Record<string, Effect>> = {
  "!replace": "replace",
  "!append": "append",
  "!remove": "remove",
  "!final": "final",
};

/** This goes before the name of a class, or a glob, that may be missing. */
export const OPTIONAL_TAG = "!optional";

/** The others say what kind of value it is. */
export const TAGS: readonly string[] = [...Object.keys(EFFECTS), "!secret", "!vault", "!unsafe", OPTIONAL_TAG];

const PREFIXES: Readonly<Record<string, Effect>> = { "~": "replace", "=": "final" };
const ANCHOR = /(?:^|[\s[{,])&[^\s&]/;

/** Where a value stands. reclass makes keys text only in merged maps, and reads prefixes only outside lists. */
type Context = "merged" | "replacing" | "listed";

/** Entries with their places. */
interface Entries {
  readonly items: Unresolved[];
  readonly offsets: number[];
}

/** Turns a file's parsed YAML into what the merge takes: references, tags and markers become instances, once. */
export class Compiler {
  /** References never expand in keys, so each of these may be a slip. */
  readonly keyReferences: Reference[] = [];
  mayQuery = false;
  private readonly scalars: ScalarCompiler;
  /** An alias shares its anchor's value, so that is compiled once. Undefined in a file with no anchor. */
  private readonly compiled: Map<string, Map<object | number, Unresolved>> | undefined;
  /** An alias has its anchor's offset, and is a secret if that is one. */
  private readonly secretOffsets = new Set<number>();

  constructor(
    private readonly source: Source,
    private readonly rules: DocumentRules,
    private readonly findings: Diagnostic[],
    private marks: Marks = NO_MARKS,
  ) {
    this.compiled = ANCHOR.test(source.text) ? new Map() : undefined;
    this.scalars = new ScalarCompiler(source, rules, findings, (parsed, inner, innerMarks) =>
      new Compiler(inner, rules, findings, innerMarks).value(parsed, 0, "listed"),
    );
  }

  /** The name of a class, a state or an environment. */
  name(text: string, offset: number): Unresolved {
    this.mayQuery ||= text.includes("$[");
    return text.includes("$") ? this.scalars.name(text, offset) : text;
  }

  value(parsed: Parsed, offset: number, context: Context = "merged"): Unresolved {
    if (isScalar(parsed)) return this.scalar(parsed, offset);
    if (parsed instanceof Tag) return this.tagged(parsed, offset, context);
    if (this.compiled === undefined) return this.container(parsed, context);
    return this.once(parsed, context, () => this.container(parsed, context));
  }

  private container(parsed: ParsedMap | readonly Parsed[], context: Context): Unresolved {
    return parsed instanceof Map ? this.map(parsed, context) : this.list(parsed as readonly Parsed[], true);
  }

  private scalar(scalar: Scalar, offset: number): Unresolved {
    if (this.marks.secret) this.secretOffsets.add(offset);
    const isSecret = this.secretOffsets.size > 0 && this.secretOffsets.has(offset);
    const marks = isSecret ? { ...this.marks, secret: true } : this.marks;
    const isPlain = typeof scalar === "string" ? isPlainText(scalar) : !(scalar instanceof Opaque);
    if (isPlain && marks === NO_MARKS) return scalar;
    this.mayQuery ||= String(revealed(scalar)).includes("$[");
    if (this.compiled === undefined || scalar === null) return this.scalars.compile(scalar, offset, marks);
    return this.once(offset, `${isSecret}`, () => this.scalars.compile(scalar, offset, marks));
  }

  private once(identity: object | number, variety: string, compile: () => Unresolved): Unresolved {
    const name = this.marks === NO_MARKS ? variety : `${variety} ${this.marks.secret} ${this.marks.unsafe}`;
    const known = this.compiled?.get(name) ?? new Map<object | number, Unresolved>();
    this.compiled?.set(name, known);
    const value = known.get(identity) ?? compile();
    known.set(identity, value);
    return value;
  }

  private tagged({ name, value }: Tag, offset: number, context: Context): Unresolved {
    const effect = EFFECTS[name];
    if (effect !== undefined) return this.withEffect(effect, value, offset, context);
    if (name === "!vault") return this.vault(value, offset);
    if (name === OPTIONAL_TAG) {
      this.refuse(`${name} means nothing on a value`, offset, 'it goes before an entry of "classes"');
    }
    const outer = this.marks;
    this.marks = name === "!secret" ? { ...outer, secret: true } : { ...outer, unsafe: true };
    const compiled = this.value(value, offset, context);
    this.marks = outer;
    return compiled;
  }

  private vault(value: Parsed, offset: number): Unresolved {
    const ciphertext = revealed(value);
    if (typeof ciphertext === "string") return this.scalars.vault(ciphertext, offset);
    if (ciphertext instanceof Opaque) return this.scalar(ciphertext, offset);
    this.refuse("!vault takes the text that ansible-vault prints", offset);
    return null;
  }

  private withEffect(effect: Effect, value: Parsed, offset: number, context: Context): Unresolved {
    const inner = Array.isArray(value) ? this.list(value, false) : this.value(value, offset, context);
    const marked = mark(effect, inner);
    if (isUnknown(inner)) return marked;
    if (effect === "remove" && value !== null) {
      this.refuse("!remove takes no value here", offset, 'to remove list entries, tag each one: "- !remove entry"');
    }
    if (effect === "append" && !(itemsOf(marked.value) || isIndirect(inner))) {
      this.refuse("!append takes a list", offset);
    }
    return marked;
  }

  private list(parsed: readonly Parsed[], readsCaret: boolean): Unresolved {
    const { source, offsets } = placesOf(parsed) ?? { source: this.source, offsets: [] };
    // SOPS encrypts the caret with the rest, and the file must mean what it meant before.
    const replaces = readsCaret && this.rules.markers === "caret" && revealed(parsed[0]) === "^";
    const kept: Entries = { items: [], offsets: [] };
    const removed: Entries = { items: [], offsets: [] };
    let unchanged = !replaces;
    for (let index = replaces ? 1 : 0; index < parsed.length; index++) {
      const entry = parsed[index] ?? null;
      const entryOffset = offsets[2 * index] ?? 0;
      const valueOffset = offsets[2 * index + 1] ?? 0;
      const hasEffect = entry instanceof Tag && entry.name in EFFECTS;
      if (hasEffect && entry.name !== "!remove") {
        this.refuse(`${entry.name} means nothing on a list entry`, entryOffset, "put the tag on the whole list");
      }
      const item = this.value(hasEffect ? entry.value : entry, valueOffset, "listed");
      const into = hasEffect ? removed : kept;
      into.items.push(item instanceof Marked ? item.value : item);
      into.offsets.push(entryOffset, valueOffset);
      unchanged &&= item === entry;
    }
    if (unchanged) return parsed as Unresolved;
    setPlaces(kept.items, { source, offsets: kept.offsets });
    if (!replaces && removed.items.length === 0) return listOf(kept.items);
    setPlaces(removed.items, { source, offsets: removed.offsets });
    return new Marked(replaces ? "replace" : undefined, listOf(kept.items), removed.items);
  }

  private map(parsed: ParsedMap, context: Context): Unresolved {
    const { source, offsets } = placesOf(parsed) ?? { source: this.source, offsets: [] };
    const readsPrefixes = context !== "listed" && this.rules.markers === "prefixes";
    const keys: Key[] = [];
    const values: Unresolved[] = [];
    let unchanged = true;
    parsed.forEach((item, written) => {
      const at = 2 * keys.length;
      if (typeof written === "string" && written.includes("$")) this.noteKey(written, offsets[at] ?? 0);
      const key = readsPrefixes && context === "merged" ? pythonStr(written) : written;
      const effect = readsPrefixes && typeof key === "string" ? PREFIXES[key.charAt(0)] : undefined;
      const value = this.value(item, offsets[at + 1] ?? 0, effect === "replace" ? "replacing" : context);
      keys.push(effect === undefined ? key : String(key).slice(1));
      values.push(effect === undefined ? value : mark(effect, value));
      unchanged &&= effect === undefined && key === written && value === item;
    });
    return unchanged ? (parsed as Unresolved) : buildMap(keys, values, source, offsets);
  }

  private noteKey(key: string, offset: number): void {
    if (!this.marks.unsafe) this.keyReferences.push(...this.scalars.referencesInKey(key, offset));
  }

  private refuse(message: string, offset: number, help?: string): void {
    this.findings.push(diagnostic("error", "invalid-tag", message, [rangeAt(this.source, offset)], help));
  }
}

function mark(effect: Effect, value: Unresolved): Marked {
  return value instanceof Marked ? new Marked(effect, value.value, value.removals) : new Marked(effect, value);
}

/** A key can come twice once it has lost its prefix or its type. */
function buildMap(keys: Key[], values: Unresolved[], source: Source, offsets: readonly number[]): Unresolved {
  const entries = new Map<Key, Unresolved>();
  const places: number[] = [];
  keys.forEach((key, index) => {
    const value = values[index] ?? null;
    const earlier = entries.get(key);
    if (earlier === undefined) {
      entries.set(key, value);
      places.push(offsets[2 * index] ?? 0, offsets[2 * index + 1] ?? 0);
      return;
    }
    const before = earlier instanceof RepeatedKey ? earlier.values : [earlier];
    entries.set(key, new RepeatedKey(entries, key, [...before, value]));
  });
  setPlaces(entries, { source, offsets: places });
  return mapOf(entries);
}
