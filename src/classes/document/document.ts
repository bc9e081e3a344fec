import { type Diagnostic, diagnostic, isError, type Position } from "../../base/diagnostics/diagnostic.js";
import type { Source } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { contentOf, opacityOf, SecretKeys } from "../../base/values/opacity.js";
import { pythonStr } from "../../base/values/python.js";
import { isScalar, type Key, Opaque, revealed, type Scalar, type Value } from "../../base/values/value.js";
import type { Rendering } from "../../template/context.js";
import { firstUnknown, Printed, readPrinted } from "../../template/printed.js";
import { indexOf, placesOf, positionOf, rangeAt } from "../../yaml/places.js";
import { type Parsed, type ParsedMap, readYaml, Tag } from "../../yaml/read.js";
import { Compiler, TAGS } from "./compile.js";
import type { DocumentRules } from "./rules.js";
import { hasExports, isEmpty, shapeFaults } from "./shape.js";
import { isUnknown, type Reference, type Unresolved } from "./unresolved.js";

/** A class, a state or an environment, as a file names it. */
export interface Name {
  readonly written: string;
  readonly value: Unresolved;
  /** True where it must not be read as a glob. */
  readonly isLiteral?: boolean;
  /** True for a class or a glob that may be missing. */
  readonly isOptional?: boolean | undefined;
  /** Empty for a name that comes from no file. */
  positions(): readonly Position[];
}

/** One file, ready to merge. One with an error among its diagnostics is otherwise empty. */
export interface Document {
  readonly file: string;
  readonly classes: readonly Name[];
  readonly states: readonly Name[];
  readonly environment: Name | undefined;
  readonly pillars: Unresolved | undefined;
  readonly exports: Unresolved | undefined;
  readonly schema: { readonly value: Value; readonly position: Position } | undefined;
  readonly diagnostics: readonly Diagnostic[];
  /** The template's output that it was read from, if the file is one. */
  readonly rendering: Rendering | undefined;
  /** What is wrong with its exports, where that is not a fault of the file. */
  readonly exportFaults: readonly Diagnostic[] | undefined;
  /** References that stand in keys, and so never expand. */
  readonly keyReferences: readonly Reference[] | undefined;
  /** False where no scalar of the file is a query. */
  readonly mayQuery: boolean;
  /** Keys that the template built from secrets. */
  readonly secretKeys: readonly Key[] | undefined;
  /** What could not be read for lack of a key. Only a report gets such a document. */
  readonly gaps: readonly Diagnostic[] | undefined;
  /** True where the template needed an unknown value, so that keys and classes may be missing. */
  readonly isPartial: boolean;
}

/**
 * Every field is set, here and in all other documents. A field that is added to a copy gives each document a shape of
 * its own in V8, and that slows every read of one.
 */
export function emptyDocument(file: string, diagnostics: readonly Diagnostic[] = []): Document {
  return {
    file,
    classes: [],
    states: [],
    environment: undefined,
    pillars: undefined,
    exports: undefined,
    schema: undefined,
    diagnostics,
    rendering: undefined,
    exportFaults: undefined,
    keyReferences: undefined,
    mayQuery: false,
    secretKeys: undefined,
    gaps: undefined,
    isPartial: false,
  };
}

export function secretKeysOf(documents: readonly Document[]): SecretKeys {
  const keys: Key[] = [];
  for (const { secretKeys } of documents) if (secretKeys !== undefined) keys.push(...secretKeys);
  return new SecretKeys(keys);
}

export interface ReadingOptions {
  /** The source again, where it is a template's output. */
  readonly rendering?: Rendering;
  /** Replaces the encrypted values of a SOPS file. */
  readonly decrypt?: (parsed: Parsed) => Parsed;
}

/** Never throws for a fault in the file. */
export function readDocument(
  file: string,
  source: Source,
  rules: DocumentRules,
  { rendering, decrypt }: ReadingOptions = {},
): Document {
  const found = [...(rendering?.warnings ?? [])];
  const options = { flavour: rules.yaml, tags: TAGS };
  let secretKeys: readonly Key[] | undefined;
  let document = emptyDocument(file, found);
  try {
    const printed = rendering?.hasOpaqueText ? readPrinted(rendering, options, found) : undefined;
    secretKeys = printed?.secretKeys;
    const parsed = (printed === undefined ? readYaml(source, options, found) : printed.root) ?? new Map();
    const root = decrypt?.(parsed) ?? parsed;
    found.push(...shapeFaults(root, source, rules));
    if (!found.some(isError)) document = new SectionReader(root as ParsedMap, source, rules, found).read(file);
  } catch (error) {
    found.push(...diagnosticsOf(error));
  }
  if (found.some(isError)) document = emptyDocument(file, found);
  if (!rendering?.hasOpaqueText) return { ...document, rendering };
  return withOpaqueText({ ...document, secretKeys }, rendering);
}

function withOpaqueText(document: Document, rendering: Rendering): Document {
  const secretKeys = new SecretKeys(document.secretKeys ?? []);
  const diagnostics = document.diagnostics.map((found) => secretKeys.hideInDiagnostic(found));
  const unknown = firstUnknown(rendering);
  const gaps = [...(document.gaps ?? [])];
  // A Salt call with no answer is a gap already.
  if (unknown !== undefined && rendering.unanswered.length === 0) {
    const message = "a template needs a value that is encrypted or unknown";
    gaps.push(diagnostic("error", "decrypt", message, [rendering.position(unknown)]));
  }
  return { ...document, diagnostics, rendering, gaps, isPartial: unknown !== undefined };
}

function holdsTag(parsed: Parsed): boolean {
  return parsed instanceof Tag || (!isScalar(parsed) && [...parsed.values()].some(holdsTag));
}

/** Reads the sections of a file whose shape is sound. */
class SectionReader {
  private readonly compiler: Compiler;
  private readonly gaps: Diagnostic[] = [];

  constructor(
    private readonly root: ParsedMap,
    private readonly source: Source,
    private readonly rules: DocumentRules,
    private readonly found: Diagnostic[],
  ) {
    this.compiler = new Compiler(source, rules, found);
  }

  read(file: string): Document {
    const { sections, expandsNames } = this.rules;
    return {
      ...emptyDocument(file, this.found),
      classes: this.names("classes", true),
      states: this.names(sections.states, expandsNames),
      environment: this.environment(),
      pillars: this.values(sections.pillars),
      ...this.exports(),
      schema: this.schema(),
      keyReferences: this.compiler.keyReferences,
      mayQuery: this.compiler.mayQuery,
      gaps: this.gaps,
    };
  }

  private section(key: string): Parsed | undefined {
    const section = this.root.get(key);
    return isEmpty(section) ? undefined : section;
  }

  private offsetOf(key: string): number {
    return placesOf(this.root)?.offsets[2 * indexOf(this.root, key) + 1] ?? 0;
  }

  private names(key: string, expands: boolean): Name[] {
    const section = this.section(key) ?? [];
    if (section instanceof Opaque) return [this.name(section, this.offsetOf(key), expands)];
    const list = section as readonly (Scalar | Tag)[];
    const offsets = placesOf(list)?.offsets;
    return list.map((entry, index) => {
      const offset = offsets?.[2 * index + 1] ?? 0;
      // The shape lets only one tag through.
      if (entry instanceof Tag) return { ...this.name(entry.value as Scalar, offset, expands), isOptional: true };
      return this.name(entry, offset, expands);
    });
  }

  private environment(): Name | undefined {
    const section = (this.section("environment") ?? "") as Scalar;
    if (revealed(section) === "") return undefined;
    return this.name(section, this.offsetOf("environment"), this.rules.expandsNames);
  }

  /** Names are never hidden, since every report is made of them. */
  private name(given: Scalar, offset: number, expands: boolean): Name {
    const { source } = this;
    const positions = (): Position[] => [rangeAt(source, offset)];
    const scalar = revealed(given);
    if (scalar instanceof Opaque) {
      return { written: String(scalar), value: this.compiler.value(scalar, offset), positions };
    }
    const written = typeof scalar === "string" ? scalar : numberAsWritten(scalar, source, offset);
    const isDecrypted = given instanceof Opaque && !(given instanceof Printed);
    return { written, value: expands && !isDecrypted ? this.compiler.name(written, offset) : written, positions };
  }

  private values(key: string): Unresolved | undefined {
    const section = this.section(key);
    const values = section === undefined ? null : this.compiler.value(section, this.offsetOf(key));
    return values === null || isUnknown(values) ? undefined : values;
  }

  private exports(): Pick<Document, "exports" | "exportFaults"> {
    if (!hasExports(this.root, this.rules)) return { exports: undefined, exportFaults: undefined };
    const before = this.found.length;
    const exports = this.values("exports");
    return { exports, exportFaults: this.rules.exportsFail === "the file" ? undefined : this.found.splice(before) };
  }

  private schema(): Document["schema"] {
    const section = this.section("schema");
    const position = section === undefined ? undefined : positionOf(this.root, "schema");
    if (section === undefined || position === undefined) return undefined;
    if (holdsTag(section)) {
      this.found.push(diagnostic("error", "invalid-document", '"schema" cannot hold tags', [position]));
      return undefined;
    }
    const opacity = opacityOf(section as Value);
    if (opacity === "clear" || opacity === "secret") return { value: contentOf(section as Value), position };
    if (opacity === "encrypted") {
      this.gaps.push(diagnostic("error", "decrypt", "a schema is encrypted, and there is no key", [position]));
    }
    return undefined;
  }
}

/** The class `1.10` is not the class `1.1`. */
function numberAsWritten(number: Value, source: Source, offset: number): string {
  return /^[-+.\d][^\s,\]}]*/.exec(source.text.slice(offset, offset + 256))?.[0] ?? pythonStr(number);
}
